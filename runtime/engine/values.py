"""JSON values as flows hold them: integers exact, fractions decimal, and never changed once made."""

import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Any, Self, TypeAlias

import msgspec

from runtime.engine.errors import StepError

Value: TypeAlias = Any

MAX_JSON_BYTES = 32 * 1024 * 1024
MAX_NESTING = 100
MAX_DIGITS = 1000
_MAX_INTEGER_DIGITS = 4300


class BadJson(ValueError):
    """The message completes a sentence such as "The reply …"."""


class FileText(str):
    """A body that is not UTF-8. It reads as text, and keeps its bytes for a file reader."""

    __slots__ = ("data",)
    data: bytes

    def __new__(cls, text: str, data: bytes) -> Self:
        made = super().__new__(cls, text)
        made.data = data
        return made

    @property
    def is_binary(self) -> bool:
        """Its text is not all that it holds."""
        return "\ufffd" in self


_decoder = msgspec.json.Decoder(float_hook=Decimal)
_encoder = msgspec.json.Encoder(decimal_format="number", enc_hook=str)
dump_json = _encoder.encode
load_json = _decoder.decode  # For JSON that we wrote. Anything from outside goes through parse_json.


def _fraction(text: str) -> Decimal:
    """One such as 9…9e0 is written back as an integer, so it may be no longer than Python reads those."""
    if len(text) > _MAX_INTEGER_DIGITS:
        raise InvalidOperation
    return Decimal(text)


_load_outside_json = msgspec.json.Decoder(float_hook=_fraction).decode
_ONLY_STRUCTURE = (bytes.maketrans(b"{}", b"[]"), bytes(set(range(256)) - set(b'"[]{}')))
_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_OTHER_SPELLINGS = re.compile(rb"\\[u/]")
_QUOTED = re.compile(rb'"[^"]*"')
_HALF_OF_A_PAIR = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)


def nests_too_deep(data: bytes) -> bool:
    """Judge valid JSON by stripping it to its brackets, then peeling one level a round: all at C speed."""
    if len(data) <= 2 * MAX_NESTING:
        return False
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    brackets = _QUOTED.sub(b"", data.translate(*_ONLY_STRUCTURE).replace(b'""', b""))
    for _ in range(MAX_NESTING):
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)


def parse_json(data: bytes, read: Callable[[bytes], Value] = _load_outside_json) -> Value:
    too_deep = f"is nested more than {MAX_NESTING} levels deep"
    if len(data) > MAX_JSON_BYTES:
        raise BadJson(f"is larger than {MAX_JSON_BYTES >> 20} MiB")
    try:
        value = read(data.removeprefix(b"\xef\xbb\xbf"))
    except RecursionError:
        raise BadJson(too_deep) from None
    except (InvalidOperation, msgspec.ValidationError):
        raise BadJson("holds a number with too many digits") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if (mended := _without_half_characters(data)) != data:
            return parse_json(mended, read)
        raise BadJson(f"is not valid JSON ({str(error).removeprefix('JSON is malformed: ')})") from None
    if nests_too_deep(data):
        raise BadJson(too_deep)
    return value


def _without_half_characters(data: bytes) -> bytes:
    """JavaScript can cut a text in the middle of an emoji. The half that is left becomes U+FFFD, as on a page."""
    if b"\\ud" not in data and b"\\uD" not in data:
        return data
    return _HALF_OF_A_PAIR.sub(lambda found: rb"\ufffd" if found["half"] else found[0], data)


def tidied_json(data: bytes) -> bytes:
    """JSON from outside, checked and spelt as we store it.

    Only two escapes have other spellings, and only long numbers can be refused, so mostly no value need be built.
    """
    if (b"\\" in data and _OTHER_SPELLINGS.search(data)) or b"0" * 18 in data.translate(_DIGITS_AS_ZEROS):
        return dump_json(parse_json(data))
    tidied: bytes = parse_json(data, lambda json: msgspec.json.format(json.decode(), indent=-1).encode())
    return tidied


def as_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    if value is None:
        return ""
    if isinstance(value, Decimal) and abs(value.adjusted()) < MAX_DIGITS:
        text = f"{value:f}" if value else "0"
        return text.rstrip("0").rstrip(".") if "." in text else text
    return dump_json(value).decode()


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quote(value: Value) -> str:
    """A value as an error message shows it."""
    if value is None:
        return "an empty value"
    if isinstance(value, FileText) and value.is_binary:
        return "a reply's content"
    if isinstance(value, list):
        return f"the list {shorten(as_text(value[:20]), 60)}"
    if isinstance(value, dict):
        return f"a group of fields ({shorten(', '.join(value), 60)})"
    return f"“{shorten(as_text(value), 60)}”"


def wrong_value(value: Value, complaint: str) -> StepError:
    shown = value if value is None or isinstance(value, int) else shorten(as_text(value), 200)
    return StepError(f"{quote(value)} {complaint}", value=shown)


def as_list(value: Value) -> list[Value]:
    if isinstance(value, list):
        return value
    lists = [name for name, field in value.items() if isinstance(field, list)] if isinstance(value, dict) else []
    raise wrong_value(value, f"is not a list; did you mean its field “{lists[0]}”?" if lists else "is not a list")


def is_empty(value: Value) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


_CONTROLS = {code: ascii(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)}


def escape_controls(text: str) -> str:
    """Keep text on one line of a log, and out of a terminal's control."""
    return text.translate(_CONTROLS)
