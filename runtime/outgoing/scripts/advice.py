"""How to mend the slips of someone who knows formulas, or another language, better than Python."""

import re
from collections.abc import Iterator
from itertools import islice

from runtime.engine.formulas.fields import nearest
from runtime.engine.values import Value, shorten

_MOST_NAMES = 500
_LEAST_LIKENESS = 0.6
_CONSTANTS = {"true": "True", "false": "False", "null": "None", "undefined": "None"}
_TEXT_WITH_NUMBER = re.compile(
    r"multiply sequence by non-int|concatenate str \(not \"(int|decimal)"
    r"|'str' and '(int|decimal\.Decimal)'|'(int|decimal\.Decimal)' and 'str'"
)
_JAVASCRIPT = re.compile(r"^\s*((const|let|var|function) +\w|//)|\) *=>|===")


def for_unreadable(line: str) -> str:
    """A sentence, or nothing."""
    if _JAVASCRIPT.search(line):
        return "It looks like JavaScript, which has to be rewritten in Python."
    if re.search("[“”‘’„]", line) and not re.search("[\"']", line):
        return 'Use straight quotes, such as "price".'
    return 'Write a field without double braces, such as payload["price"].' if "{{" in line else ""


def for_error(kind: str, said: str, payload: Value) -> str:
    """A clause, or nothing."""
    match kind:
        case "KeyError" if (name := _nearest(said, _names_in(payload))) and name != said:
            return f"the nearest is “{shorten(name, 60)}”"
        case "AttributeError" if dotted := re.fullmatch(r"'dict' object has no attribute '(\w+)'", said):
            return f'a field is read with brackets, so write ["{dotted[1]}"] instead of .{dotted[1]}'
        case "NameError" if unknown := re.fullmatch(r"name '(\w+)' is not defined", said):
            if constant := _CONSTANTS.get(unknown[1]):
                return f"in Python that is {constant}"
            name = _nearest(unknown[1], iter(payload if isinstance(payload, dict) else ()))
            return f'for the field, write payload["{shorten(name, 60)}"]' if name else ""
        case "TypeError" if _TEXT_WITH_NUMBER.search(said):
            return "text and a number do not mix, so use float(…) on the text or str(…) on the number"
        case "TypeError" if "unhashable type: 'set'" in said:
            return "write a field without double braces"
        case "TypeError" if said.startswith("list indices must be"):
            return "this is a list, so go through it with “for”, or take its first item with [0]"
    return ""


def _nearest(name: str, names: Iterator[str]) -> str | None:
    known = list(islice(names, _MOST_NAMES))
    return name if name in known else nearest(name, known, _LEAST_LIKENESS)


def _names_in(value: Value) -> Iterator[str]:
    """Of a list, only the first item is looked at."""
    if isinstance(value, dict):
        yield from value
        for member in islice(value.values(), _MOST_NAMES):
            yield from _names_in(member)
    elif isinstance(value, list) and value:
        yield from _names_in(value[0])
