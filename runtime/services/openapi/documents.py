"""From a file to plain values, within limits. JSON is tried first, and YAML is read as version 1.2."""

import json
import re
from dataclasses import dataclass
from typing import Any

from runtime.charsets import decode
from runtime.engine.values import Value

MAX_BYTES = 20 * 1024 * 1024
MAX_DEPTH = 200
MAX_VALUES = 5_000_000
"""With every alias written out."""

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS |= {spell(word): value for word, value in _WORDS.items() for spell in (str.title, str.upper)}
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,30})")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_MISTAKES = {
    "\t": "it is indented with a tab; use spaces",
    "\xa0": "there is a no-break space here or in the line above; type a plain space",
    "```": "this is a fence from Markdown; remove it, and the one at the end",
}


class BadDescription(Exception):
    """The message says why, to an admin."""


def read_document(data: bytes) -> Value:
    if len(data) > MAX_BYTES:
        raise BadDescription(f"The file is larger than {MAX_BYTES >> 20} MiB. Leave out the paths that you don't need.")
    text = decode(data).text
    if text.lstrip().startswith("<"):
        raise BadDescription("This is a web page. Save the description itself, often linked as openapi.json.")
    if not text.lstrip().startswith("{"):
        return _read_yaml(text)
    try:
        return json.loads(text, strict=False, parse_float=str, parse_constant=str)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        try:
            return _read_yaml(text)  # Which also takes JSON with a comma too many.
        except BadDescription:
            raise BadDescription(f"The file is not valid JSON: {error}.") from None


def _too_deep() -> BadDescription:
    return BadDescription(f"The file is nested more than {MAX_DEPTH} levels deep.")


@dataclass
class _Open:
    members: list[Value]
    anchor: str | None
    values_before: int


def _read_yaml(text: str) -> Value:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        return _built(yaml.parse(_UNPRINTABLE.sub(" ", text), loader))
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "")
        where = f" at line {mark.line + 1}" if mark else ""
        lines = "".join(text.split("\n")[max(mark.line - 1, 0) : mark.line + 1]) if mark else ""
        cause = next((cause for sign, cause in _MISTAKES.items() if sign in lines), problem)
        raise BadDescription(f"The file is neither JSON nor valid YAML{where}: {cause}.") from None


def _built(events: Any) -> Value:
    """From the parser's events, since PyYAML's loaders count no aliases, and would make `no` false and 1:30 ninety."""
    import yaml

    stack, count = [_Open([], None, 0)], 0
    anchors: dict[str | None, tuple[Value, int]] = {}
    for event in events:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            value, anchor, size = _scalar(event), event.anchor, 1
            count += 1
        elif kind in (yaml.MappingStartEvent, yaml.SequenceStartEvent):
            stack.append(_Open([], event.anchor, count))
            count += 1
            if len(stack) > MAX_DEPTH:
                raise _too_deep()
            continue
        elif kind in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
            done = stack.pop()
            value = _mapping(done.members) if kind is yaml.MappingEndEvent else done.members
            anchor, size = done.anchor, count - done.values_before
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                line = event.start_mark.line + 1
                raise BadDescription(f"The alias at line {line} stands inside what it names, or names nothing.")
            (value, size), anchor = anchors[event.anchor], None
            count += size
        else:
            continue
        if count > MAX_VALUES:
            raise BadDescription(f"With its aliases written out, the file has more than {MAX_VALUES:,} values.")
        anchors[anchor] = value, size
        stack[-1].members.append(value)
    return next(iter(stack[0].members), None)


def _scalar(event: Any) -> Value:
    text = event.value
    if not event.implicit[0]:
        return text
    return int(text) if _WHOLE.fullmatch(text) else _WORDS.get(text, text)


def _mapping(members: list[Value]) -> dict[str, Value]:
    pairs = zip(members[::2], members[1::2], strict=True)
    own = {str(name): value for name, value in pairs if not isinstance(name, dict | list)}
    merged = own.pop("<<", ())
    for other in merged if isinstance(merged, list) else [merged]:
        own = other | own if isinstance(other, dict) else own
    return own
