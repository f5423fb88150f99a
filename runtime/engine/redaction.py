"""Keeping secrets out of what is stored, even when a service echoes them."""

import base64
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from html.entities import codepoint2name

from runtime.engine.errors import StepError
from runtime.engine.values import Value, dump_json, load_json

MASK = "••••"

# Anything shorter is also found by chance, even in a message.
_MIN_CHARACTERS = 8
_MIN_PASSWORD_CHARACTERS = 3

_WORD = r"[^\W\d_]{2,15}+"
_ONE_WORD = re.compile(r"[^\W\d_][^\W\dA-Z_]{1,14}|[A-Z]{2,15}")
_EVERYDAY = re.compile(rf"{_WORD}(?:[ ./_-]{_WORD}){{0,2}}(?:[ ._-]?\d{{1,6}})?[!?.]?|[\d./-]{{1,14}}|\S+@\S+\.{_WORD}")
_CREDENTIAL_NAME = r"(?i:pass(?:word|wd|phrase)?|pwd|secret|token|api[-_ ]?key|authorization|bearer)"
_ENDS_IN_A_CREDENTIAL_NAME = re.compile(rf"{_CREDENTIAL_NAME}$")
_LEADS_TO_A_CREDENTIAL = re.compile(
    rf"""(?:{_CREDENTIAL_NAME}\\?["']?\s?(?:[:=>]|%3[Dd])\s?\\?["']?|Bearer |://[^/:\s]*:)$"""
)
_AFTER_ITS_SCHEME = re.compile(r"""[A-Za-z][\w-]*+(?:[ =]\w++=(?=[^=])|[ =])\s*+"?([^\s"]++)"?""")
_PLAIN_RUN = re.compile(r"[A-Za-z0-9]+")
_PIECE = re.compile(r"([A-Za-z0-9]+)|(\\+)|(.)", re.DOTALL)
_SHORT_ESCAPES = {"\n": "n", "\r": "r", "\t": "t", " ": "+"}


class MayBeData(str):
    """A secret whose text can also be ordinary data, such as the password "Hamburg2026" or a guessed key.

    Messages always mask it. Data keeps it, except where a name such as `password` introduces it.
    """

    __slots__ = ()


def as_password(text: str) -> str:
    """People choose passwords, unlike keys, and often choose words, names, dates and numbers."""
    return MayBeData(text) if len(text) < _MIN_CHARACTERS or _EVERYDAY.fullmatch(text.strip()) else text


class _Secret:
    def __init__(self, text: str, *, may_be_data: bool) -> None:
        self.text, self.may_be_data = text, may_be_data
        self._encoded = [] if may_be_data else sorted(set(_encoded_whole(text)), key=len, reverse=True)
        # Escaping leaves letters and digits alone, so a text without any of these needs no closer look.
        # None holds a backslash, so that they read the same in JSON.
        self.traces = [
            max(_PLAIN_RUN.findall(text), key=len, default=""),
            *(each.lstrip("\\").partition("\\")[0] for each in self._encoded),
        ]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        escaped = "".join(_however_escaped(*piece) for piece in _PIECE.findall(self.text))
        return re.compile("|".join([*map(re.escape, self._encoded), escaped]))

    def masked(self, text: str, *, in_data: bool) -> str:
        needs_a_name = self.may_be_data and (in_data or len(self.text) < _MIN_CHARACTERS)

        def mask(found: re.Match[str]) -> str:
            before, after = text[max(found.start() - 60, 0) : found.start()], text[found.end() : found.end() + 1]
            return found[0] if needs_a_name and (after.isalnum() or not _LEADS_TO_A_CREDENTIAL.search(before)) else MASK

        masked = self._pattern.sub(mask, text) if any(trace in text for trace in self.traces) else text
        return text if masked == text else masked  # An untouched text keeps its class, and so a reply its bytes.


def _however_escaped(plain: str, backslashes: str, sign: str) -> str:
    """A pattern for a piece of a secret as JSON, addresses, HTML and programs write it, also one inside another."""
    if plain:
        return plain
    if backslashes:
        return r"(?:\\|(?i:%(?:25){0,3}5c|u005c|&#0*92;|&#x0*5c;))++"
    code, units = ord(sign), sign.encode("utf-16-be", "replace").hex(" ", 2).split()
    entities = filter(None, [f"#0*{code}", f"#x0*{code:x}", codepoint2name.get(code), "apos" if sign == "'" else ""])
    escapes = [
        "".join(f"%(?:25){{0,3}}{byte:02x}" for byte in sign.encode(errors="replace")),
        f"&(?:amp;){{0,3}}(?:{'|'.join(entities)});",
        r"\\{0,15}+".join(f"u{unit}" for unit in units),
        f"x{code:02x}",
    ]
    literals = map(re.escape, filter(None, [sign, _SHORT_ESCAPES.get(sign)]))
    return rf"(?:\\|%5[Cc]){{0,15}}+(?:(?i:{'|'.join(escapes)})|{'|'.join(literals)})"


def _encoded_whole(text: str) -> Iterator[str]:
    """The spellings in which not even its letters stay."""
    data = text.encode(errors="replace")
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(data).decode()
        for before, first in enumerate((0, 2, 3)):  # Inside longer base64, what its neighbours cannot change.
            yield encode(bytes(before) + data).decode()[first : (before + len(data)) * 4 // 3]
    for spelling in ("%{:02X}", "\\u{:04x}", "&#{};", "&#x{:x};"):
        yield "".join(map(spelling.format, data))


@lru_cache(maxsize=256, typed=True)
def _secrets_in(secret: str) -> list[_Secret]:
    """The whole text, and the token alone if the text is like `Bearer KEY` or `Token token=KEY`."""
    bare = _AFTER_ITS_SCHEME.fullmatch(whole := secret.strip())
    return [
        _Secret(text, may_be_data=isinstance(secret, MayBeData) or _ONE_WORD.fullmatch(text) is not None)
        for text in (whole, bare[1] if bare else "")
        if len(text) >= _MIN_CHARACTERS or (len(text) >= _MIN_PASSWORD_CHARACTERS and isinstance(secret, MayBeData))
    ]


class Redactor:
    def __init__(self, secrets: Iterable[str] = (), *, is_for_display: bool = False) -> None:
        """With `is_for_display`, no step works with what comes out, so data is masked as strictly as messages are."""
        found = {(each.text, each.may_be_data): each for secret in secrets for each in _secrets_in(secret)}
        self._secrets = sorted(found.values(), key=lambda each: len(each.text), reverse=True)
        self._keeps_data = not is_for_display

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def text(self, text: str) -> str:
        """For a message."""
        return _masked(text, self._secrets, in_data=False)

    def data(self, data: bytes) -> bytes:
        if not (secrets := self._traced_in(data)):
            return data
        text = _masked(data.decode(errors="surrogateescape"), secrets, in_data=self._keeps_data)
        return text.encode(errors="surrogateescape")

    def json(self, data: bytes) -> bytes:
        secrets = self._traced_in(data)
        return dump_json(_walk(load_json(data), secrets, in_data=self._keeps_data)) if secrets else data

    def result(self, result: Value) -> Value:
        if not self._secrets:
            return result
        if isinstance(result, StepError):
            fields = result.as_data().items()
            return StepError(**{name: _walk(field, self._secrets, in_data=False) for name, field in fields})
        secrets = self._traced_in(dump_json(result))
        return _walk(result, secrets, in_data=self._keeps_data) if secrets else result

    def _traced_in(self, data: bytes) -> list[_Secret]:
        return [secret for secret in self._secrets if any(trace.encode() in data for trace in secret.traces)]


def _masked(text: str, secrets: list[_Secret], *, in_data: bool) -> str:
    for secret in secrets:
        text = secret.masked(text, in_data=in_data)
    return text


def _walk(value: Value, secrets: list[_Secret], *, in_data: bool) -> Value:
    if isinstance(value, dict):
        return {
            _masked(name, secrets, in_data=in_data): MASK
            if any(field == secret.text for secret in secrets) and _ENDS_IN_A_CREDENTIAL_NAME.search(name)
            else _walk(field, secrets, in_data=in_data)
            for name, field in value.items()
        }
    if isinstance(value, list):
        return [_walk(member, secrets, in_data=in_data) for member in value]
    return _masked(value, secrets, in_data=in_data) if isinstance(value, str) else value
