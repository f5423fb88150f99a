"""Finding a service's own reason in a reply that refuses a request."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress

from runtime.engine.values import BadJson, Value, parse_json

_NAMES = ("message", "errormessage", "errormessages", "detail", "errordescription", "description", "msg", "reason")
_LESSER_NAMES = ("error", "title", "fault", "faultstring", "errorsummary")
_LISTS_OF_MISTAKES = ("errors", "validationerrors", "fielderrors", "elements")
_IN_MARKUP = re.compile(r"(?i)<(?:\w+:)?(?:faultstring|message|text|description|error|title)\b[^<>]*+>([^<]++)</")
_MOST_MISTAKES = 3


def reason_in(text: str) -> str:
    """Empty if there is none. The text may be JSON, XML, a web page or plain words."""
    with suppress(BadJson):
        return reason_of(parse_json(text.encode()))
    if text.lstrip().startswith("<"):
        return _one_line(html.unescape(next(filter(str.strip, _IN_MARKUP.findall(text)), "")))
    return _one_line(text) if text.replace("\n", "").replace("\r", "").replace("\t", "").isprintable() else ""


def reason_of(body: Value) -> str:
    """Where no field has a name that is known, the first sentence in it."""
    return _one_line(_said(body) or next((text for text in _texts(body) if " " in text.strip()), ""))


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(member)


def _one_line(text: str) -> str:
    return " ".join(text.split()).rstrip(".")


def _said(value: Value) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, (_one_line(_said(member)) for member in value[:_MOST_MISTAKES])))
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    fields = {re.sub("[_-]", "", name.lower()): field for name, field in value.items()}
    summary = next(filter(None, (_said(fields.get(name)) for name in (*_NAMES, *_LESSER_NAMES))), "")
    if summary and isinstance(place := fields.get("loc"), list) and place:  # As Pydantic names the field.
        summary = f"{place[-1]}: {summary}"
    mistakes = next(filter(None, (_mistakes(fields.get(name)) for name in _LISTS_OF_MISTAKES)), "")
    return ": ".join(dict.fromkeys(filter(None, map(_one_line, (summary, mistakes))))) or _by_field(value)


def _mistakes(value: Value) -> str:
    if isinstance(value, dict):
        return _said(value) or _said([f"{name}: {text}" for name, text in value.items() if isinstance(text, str)])
    return _said(value)


def _by_field(fields: dict[str, Value]) -> str:
    """As in `{"email": ["is required"]}`."""
    lists = {name: _said(field) for name, field in fields.items() if isinstance(field, list)}
    return _said([f"{name}: {said}" for name, said in lists.items() if said])
