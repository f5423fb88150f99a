"""JSON as people save it, with mistakes told by line."""

import json
from collections import Counter
from pathlib import Path

from runtime.charsets import decode
from runtime.engine.values import MAX_JSON_BYTES, BadJson, Value, parse_json, shorten

_SIGNS = {
    ("<<<<<<<", "=======", ">>>>>>>"): "A merge left its conflict markers here. Settle the conflict",
    ("```",): "This is a fence from Markdown. Remove it, and the one at the end",
    ("//", "/*", "#"): "JSON has no comments. Remove this one",
    ("“", "”", "„", "‘", "’", "'"): 'JSON needs straight double quotes (")',
    ("\xa0", "\u200b", "\ufeff"): "There is an invisible character here. Delete it, or type a plain space",
}


class BadFile(Exception):
    """The message names the file."""


def read_bytes(path: Path, most: int) -> bytes:
    """One byte more than `most` if there is more, so that the caller can refuse it without reading it all."""
    try:
        with path.open("rb") as file:
            return file.read(most + 1)
    except (OSError, ValueError) as error:
        raise BadFile(f"{path} cannot be read ({getattr(error, 'strerror', error)}).") from None


def read_json(path: Path) -> Value:
    return json_in(read_bytes(path, MAX_JSON_BYTES), str(path))


def json_in(data: bytes, name: str) -> Value:
    if len(data) > MAX_JSON_BYTES:
        raise BadFile(f"{name} is larger than {MAX_JSON_BYTES >> 20} MiB.")
    text, _, is_damaged = decode(data, json.detect_encoding(data))
    if is_damaged:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise BadFile(f"{name}, line {line}: This is not UTF-8. Save the file again with that encoding.")
    if not text.strip():
        raise BadFile(f"{name} is empty.")
    try:
        # Only the standard library's reader knows lines, and sees a name that is given twice.
        json.loads(text, object_pairs_hook=_refuse_repeats, parse_int=str, parse_constant=_refuse_constant)
        return parse_json(text.encode())
    except json.JSONDecodeError as error:
        raise BadFile(f"{name}, line {error.lineno}, column {error.colno}: {_mistake(error)}.") from None
    except RecursionError:
        raise BadFile(f"{name} is nested too deeply.") from None
    except BadJson as error:
        raise BadFile(f"{name} {error}.") from None


def _refuse_repeats(pairs: list[tuple[str, object]]) -> None:
    if len(dict(pairs)) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise BadJson(f"has “{shorten(name, 60)}” twice in one object. Keep the one that you mean")


def _refuse_constant(name: str) -> None:
    raise BadJson(f"has {name}, which is not a number in JSON. Write a number, or null")


def _mistake(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip(" \t\r\n")
    if known := next((advice for signs, advice in _SIGNS.items() if rest.startswith(signs)), None):
        return known
    if (before.endswith(",") and rest.startswith(("]", "}"))) or "trailing comma" in error.msg:
        return "JSON allows no comma before a closing bracket. Remove it"
    if not rest:
        return "The JSON stops before its end. Part of it may be missing"
    return f"This is not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting').lower()})"
