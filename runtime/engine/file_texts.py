"""Keeping the bytes of a reply that is not UTF-8 on a way through JSON, which would keep only its text."""

import base64
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeAlias

import msgspec

from runtime.engine.errors import StepError
from runtime.engine.values import FileText, Value, dump_json

_Path: TypeAlias = list[str | int]
Bytes: TypeAlias = list[tuple[_Path, str]]
"""Where each stands in a value, and its bytes as base64."""
_TEXT, _BYTES = "$text", "$bytes"


def _file_texts_in(value: Value) -> list[FileText]:
    """Most values have none, and this is the quick way to see that."""
    met: list[FileText] = []
    msgspec.json.encode(value, enc_hook=met.append)
    return met


def bytes_in(value: Value) -> Bytes:
    return list(_found(value, [])) if _file_texts_in(value) else []


def _found(value: Value, path: _Path) -> Iterator[tuple[_Path, str]]:
    if isinstance(value, FileText):
        yield path, base64.b64encode(value.data).decode()
    elif isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _found(member, [*path, key])


def with_bytes(value: Value, found: Bytes) -> Value:
    """Changes the value, so it must be fresh from JSON."""
    top = [value]
    for path, encoded in found:
        *way, last = 0, *path
        holder: Value = top
        for key in way:
            holder = holder[key]
        holder[last] = FileText(holder[last], base64.b64decode(encoded))
    return top[0]


def with_bytes_from(given: Value, made: Value) -> Value:
    """What a script made, with each text that it left as it was given. Two files may read alike, and stay texts."""
    known: dict[str, FileText | None] = {}
    for text in _file_texts_in(given):
        earlier = known.setdefault(text, text)
        known[text] = text if earlier and earlier.data == text.data else None

    return _replaced(made, lambda value: known.get(value) if isinstance(value, str) else None) if known else made


def to_storable(value: Value) -> Value:
    """The value as plain JSON, in which each such reply is a group of its text and its bytes."""

    def as_group(text: Value) -> Value:
        return {_TEXT: str(text), _BYTES: base64.b64encode(text.data).decode()} if isinstance(text, FileText) else None

    return _replaced(value, as_group) if _file_texts_in(value) else value


def from_storable(value: Value) -> Value:
    """The reverse of `to_storable`."""

    def as_file_text(group: Value) -> FileText | None:
        if isinstance(group, dict) and group.keys() == {_TEXT, _BYTES} and isinstance(group[_TEXT], str):
            with suppress(TypeError, ValueError):
                return FileText(group[_TEXT], base64.b64decode(group[_BYTES], validate=True))
        return None

    return _replaced(value, as_file_text) if _BYTES.encode() in dump_json(value) else value


def check_is_text(value: Value) -> None:
    """For a place that holds only text. Raises StepError if the value holds a reply that its text does not express."""
    if any(text.is_binary for text in _file_texts_in(value)):
        raise StepError(
            "this reply is a file and not text, so it would be spoilt here; "
            "in HTTP request, fill in “Keep the reply as a file named”",
            permanent=True,
            did_nothing=True,
        )


def _replaced(value: Value, replacement_for: Callable[[Value], Value]) -> Value:
    """A copy, with each part replaced for which the function gives something other than None."""
    if (replacement := replacement_for(value)) is not None:
        return replacement
    if isinstance(value, dict):
        return {name: _replaced(field, replacement_for) for name, field in value.items()}
    return [_replaced(member, replacement_for) for member in value] if isinstance(value, list) else value
