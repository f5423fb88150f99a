"""Headers: which of them are credentials, and keeping people's text from becoming more headers."""

import re
from collections.abc import Iterator
from functools import lru_cache

from runtime.engine.errors import BadFormula, StepError
from runtime.engine.formulas.syntax import parse_template
from runtime.engine.redaction import MASK
from runtime.engine.templates import secrets_in_formulas
from runtime.engine.values import Value, as_text, wrong_value
from runtime.outgoing.key_shapes import is_key_in_header, names_a_record

_SURELY_CREDENTIAL = re.compile(
    r"authorization|cookie|(?<!page-)token|secret|passw|signature|credential|^(x-)?(key|auth)$|-auth$"
    r"|(api|access|auth|app|client|private|master|license|subscription|functions|account|service)[-_]?key",
    re.IGNORECASE,
)
_LIKELY_CREDENTIAL = re.compile(
    r"authenticat|jwt|bearer|passphrase|passcode|session([-_]?id)?$|(^|[-_])(pass|pwd)$"
    r"|(admin|application|consumer|developer|ingest|insert|integration|partner|security|session|user|write)[-_]?key",
    re.IGNORECASE,
)
# An ordinary word after "Basic", as in "Basic subscription", is no token.
_SIGNS_IN = re.compile(r"\s*+(?:(?i:bearer) ++\S|(?i:basic) ++(?:\{\{|\S[a-z]*+\S++\s*+$))")
_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SCHEME = re.compile(r"\s*([A-Za-z]{1,12}[ =]\s*)?")
_OURS_TO_SET = frozenset({"content-length", "transfer-encoding", "connection"})
_NAMING_A_HOST = frozenset({"host", "x-forwarded-host"})
_NAME_IN_A_FORMULA = re.compile(r"""(?<![\w-])([\w-]{1,200}+)["']?\s*+:""")


@lru_cache(maxsize=256)
def is_credential(name: str) -> bool:
    return bool(_SURELY_CREDENTIAL.search(name) or _LIKELY_CREDENTIAL.search(name))


def holds_credential(name: str, value: str) -> bool:
    return is_credential(name) or _SIGNS_IN.match(value) is not None


def is_typed_credential(name: str, template: str) -> bool:
    """Sure enough to refuse a setting for. What only looks like a credential is hidden, and never stops a flow."""
    return _SURELY_CREDENTIAL.search(name) is not None and _is_typed_out(template)


def _is_typed_out(template: str) -> bool:
    """`Bearer {{ nodes.login.body.token }}` holds no secret of its own, and stays open to editing."""
    if "{{" not in template:
        return bool(template.strip())
    try:
        return not _SCHEME.fullmatch("".join(piece for piece in parse_template(template) if isinstance(piece, str)))
    except BadFormula:
        return not _SCHEME.fullmatch(template.partition("{{")[0])


def holds_typed_text(template: str) -> bool:
    """Beside its formulas or in them, and so not only what they read from the data."""
    return _is_typed_out(template) or bool(secrets_in_formulas(template))


def secrets_among(headers: Value) -> Iterator[tuple[str, ...]]:
    """The paths to the credentials that are typed into a setting of headers, or to their masks."""
    if isinstance(headers, str) and (
        MASK in headers or any(map(_SURELY_CREDENTIAL.search, _NAME_IN_A_FORMULA.findall(headers)))
    ):
        yield ()
    for name, value in headers.items() if isinstance(headers, dict) else ():
        text = "" if isinstance(value, bool | list | dict) else as_text(value)
        if MASK in text or (holds_credential(name, text) and holds_typed_text(text)):
            yield (name,)


def hidden_headers(headers: Value) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Those of `secrets_among`, and what only looks like a key under any name. Each with whether it is a guess."""
    sure = set(secrets_among(headers))
    if isinstance(headers, str) and (sure or any(is_key_in_header("", text) for text in secrets_in_formulas(headers))):
        yield (), False
    for name, value in headers.items() if isinstance(headers, dict) else ():
        texts = [value, *secrets_in_formulas(value)] if isinstance(value, str) else []
        if (name,) in sure or any(is_key_in_header(name, text) for text in texts):
            yield (name,), names_a_record(name) and not is_credential(name)


def names_a_host(name: str) -> bool:
    """Many sites share a server, which such a header would make hand the request to another."""
    return name.strip().lower() in _NAMING_A_HOST


def name_from_data(name: str) -> str:
    if not _NAME.fullmatch(name := name.strip()):
        raise wrong_value(name, "is not a header's name, which is one word of letters, digits and dashes")
    if name.lower() in _OURS_TO_SET | _NAMING_A_HOST:
        raise wrong_value(name, "is a header that data may not set; leave it out")
    return name


def check_header_name(name: str) -> str:
    if not _NAME.fullmatch(name := name.strip()):
        raise ValueError("A header's name is one word of letters, digits and dashes, such as X-Api-Key.")
    if name.lower() in _OURS_TO_SET:
        raise ValueError(f"Circus sets the header {name} itself. Remove it.")
    return name


def header_value(name: str, text: str) -> str:
    if _CONTROL.search(text := text.strip()):
        raise StepError(f"the header {name} would hold a line break or another control character; remove it")
    return text
