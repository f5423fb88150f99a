"""Headers: which of them are credentials, and keeping people's text from becoming more headers."""

import re
from collections.abc import Iterator

from runtime.engine.errors import BadFormula, StepError
from runtime.engine.formulas.syntax import parse_template
from runtime.engine.redaction import MASK
from runtime.engine.values import Value, wrong_value

_CREDENTIAL = re.compile(
    r"authorization|cookie|(?<!page-)token|secret|passw|signature|credential|^(x-)?(key|auth)$|-auth$"
    r"|(api|access|auth|app|client|private|master|license|subscription|functions|account|service)[-_]?key",
    re.IGNORECASE,
)
_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SCHEME = re.compile(r"\s*([A-Za-z]{1,12}[ =]\s*)?")
_OURS_TO_SET = frozenset({"content-length", "transfer-encoding", "connection"})
_NAMING_A_HOST = frozenset({"host", "x-forwarded-host"})
_NAME_IN_A_FORMULA = re.compile(r"""(?<![\w-])([\w-]{1,200}+)["']?\s*+:""")


def is_credential(name: str) -> bool:
    return _CREDENTIAL.search(name) is not None


def is_typed_credential(name: str, template: str) -> bool:
    """`Bearer {{ nodes.login.body.token }}` holds no secret of its own, and stays open to editing."""
    if not is_credential(name) or not template.strip():
        return False
    if "{{" not in template:
        return True
    try:
        return not _SCHEME.fullmatch("".join(piece for piece in parse_template(template) if isinstance(piece, str)))
    except BadFormula:
        return not _SCHEME.fullmatch(template.partition("{{")[0])


def secrets_among(headers: Value) -> Iterator[tuple[str, ...]]:
    """The paths to the credentials that are typed into a setting of headers, or to their masks."""
    if isinstance(headers, str) and (MASK in headers or any(map(is_credential, _NAME_IN_A_FORMULA.findall(headers)))):
        yield ()
    for name, value in headers.items() if isinstance(headers, dict) else ():
        if isinstance(value, str) and (MASK in value or is_typed_credential(name, value)):
            yield (name,)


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
