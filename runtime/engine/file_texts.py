"""Taking the bytes of a reply that is not UTF-8 from one run to another. JSON alone would keep only its text."""

import base64
from collections.abc import Iterator
from typing import TypeAlias

import msgspec

from runtime.engine.values import FileText, Value

_Path: TypeAlias = list[str | int]
Bytes: TypeAlias = list[tuple[_Path, str]]
"""Where each stands in a value, and its bytes as base64."""


def bytes_in(value: Value) -> Bytes:
    met: list[object] = []
    msgspec.json.encode(value, enc_hook=met.append)  # Most values have none, and this is the quick way to see that.
    return list(_found(value, [])) if met else []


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
