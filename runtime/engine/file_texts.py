"""Keeping the bytes of a reply that is not UTF-8 on a way through JSON, which would keep only its text."""

import base64
from collections.abc import Iterator
from typing import TypeAlias

import msgspec

from runtime.engine.values import FileText, Value

_Path: TypeAlias = list[str | int]
Bytes: TypeAlias = list[tuple[_Path, str]]
"""Where each stands in a value, and its bytes as base64."""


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

    def restored(value: Value) -> Value:
        if isinstance(value, dict):
            return {name: restored(field) for name, field in value.items()}
        if isinstance(value, list):
            return [restored(member) for member in value]
        return (isinstance(value, str) and known.get(value)) or value

    return restored(made) if known else made
