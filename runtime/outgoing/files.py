"""Files as nodes meet them. A payload holds only a reference: `{"$file": id, "name", "type", "size"}`."""

import re
from typing import NamedTuple, Protocol

from runtime.engine.errors import StepError, TooLarge
from runtime.engine.values import Value, wrong_value

FILE_KEY = "$file"
MAX_FILE_BYTES = 200 * 1024 * 1024

_NOT_IN_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a]")
_SAVE_IT = "in HTTP request, fill in “Keep the reply as a file named”"


class Content(NamedTuple):
    name: str
    media_type: str
    data: bytes


class Files(Protocol):
    """The files of the workspace for which a call is made."""

    async def read(self, value: Value) -> Content:
        """Takes a reference, or text such as the body of a reply."""

    async def write(self, name: str, media_type: str, data: bytes) -> dict[str, Value]:
        """Returns the reference."""


def is_file(value: Value) -> bool:
    return isinstance(value, dict) and isinstance(value.get(FILE_KEY), str)


def not_a_file(value: Value) -> StepError:
    fields = value.items() if isinstance(value, dict) else ()
    likely = next((name for name, field in fields if is_file(field) or name == "body"), None)
    fix = f"; did you mean its field “{likely}”?" if likely else f"; {_SAVE_IT}" if isinstance(value, str) else ""
    error = wrong_value(value, f"is not a file{fix}")
    error.permanent = True
    return error


def bytes_of(text: str) -> bytes:
    if "\ufffd" in text and _NOT_IN_TEXT.search(text):
        cause = "this is a file's content that was turned into text on its way, as Memory does, which spoils it"
        raise StepError(f"{cause}; {_SAVE_IT}", permanent=True, did_nothing=True)
    return text.encode()


def check_size(name: str, size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise TooLarge(f"“{name}” is larger than {MAX_FILE_BYTES >> 20} MiB, the most that a file may be; split it up")
