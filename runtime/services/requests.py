"""Putting an operation's values where its declaration says: in the path, the query, the headers or the body."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from runtime.engine.values import Value, as_text
from runtime.outgoing.files import is_file
from runtime.outgoing.headers import name_from_data
from runtime.services.operations import Encoding, Input, Operation, Values

Action: TypeAlias = Literal["read", "set", "act"]
"""What a request does: it changes nothing that lasts; it sets something, the same however often it comes; or it may do
its work once more each time, and so is unsafe to repeat."""


def usual_action(method: str) -> Action:
    """No method makes a write safe to repeat: some services create by PUT."""
    return "read" if method in {"GET", "HEAD", "OPTIONS", "QUERY"} else "act"


@dataclass
class Ask:
    """One request, before it has a host."""

    method: str
    path: str
    """With the names of `values` in braces."""
    values: Values = field(default_factory=dict)
    query: Values = field(default_factory=dict)
    body: Value = None
    send: Encoding = "json"
    headers: Values = field(default_factory=dict)
    does: Action | None = None
    """None for what is usual with its method."""
    is_signed: bool = True
    save_as: str = ""
    """The reply is kept as a file of this name."""


def ask_for(operation: Operation, values: Values) -> Ask:
    ask = Ask(operation.method, operation.path, query=dict(operation.query), headers=dict(operation.headers))
    ask.send, ask.does = operation.send or "json", "set" if operation.repeat_safe else None
    ask.body = copy(operation.body)
    for given in operation.inputs:
        if (value := values.get(given.name)) is None:
            continue
        match given.place:
            case "path":
                ask.values |= {given.at[0]: _joined(value, ",")} if given.at else value
            case "header":
                named = {given.at[0]: value} if given.at else {name_from_data(name): one for name, one in value.items()}
                ask.headers |= {name.strip(): _joined(one, given.style or ",") for name, one in named.items()}
            case "query":
                ask.query |= _in_query(given, value)
            case "body":
                for name in reversed(given.at):
                    value = {name: value}
                ask.body = _merged(ask.body, value)
    if ask.send in {"form", "multipart"} and ask.body:
        fields = (_styled(name, value, operation.field_styles.get(name, "")) for name, value in ask.body.items())
        ask.body = {name: value for written in fields for name, value in written.items()}
    if ask.send == "multipart" and ask.body:
        ask.body = {name: _as_parts(value) for name, value in ask.body.items()}
    return ask


def _as_parts(value: Value) -> Value:
    """A group of fields is one part, in JSON."""
    if isinstance(value, list):
        return [_as_parts(member) for member in value]
    return as_text(value) if isinstance(value, dict) and not is_file(value) else value


def _merged(earlier: Value, later: Value) -> Value:
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {name: _merged(earlier.get(name), value) for name, value in later.items()}


def _joined(value: Value, sign: str) -> str:
    if sign == "json" or not isinstance(value, list | dict):
        return as_text(value)
    members = value if isinstance(value, list) else [part for pair in value.items() for part in pair]
    return sign.join(map(as_text, members))


def _in_query(given: Input, value: Value) -> Values:
    return value if isinstance(value, dict) and not given.style else _styled(given.at[0], value, given.style)


def _styled(name: str, value: Value, style: str) -> Values:
    """Without a style, a list stays one, and so repeats its name."""
    if style == "deep":
        return dict(_numbered_in_brackets(name, value))
    has_file = any(map(is_file, value if isinstance(value, list) else [value]))
    return {name: _joined(value, style) if style and not has_file else value}


def _numbered_in_brackets(name: str, value: Value) -> Iterator[tuple[str, Value]]:
    """`filter[status]=open` and `expand[0]=customer`."""
    if isinstance(value, dict | list) and not is_file(value):
        for inner, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbered_in_brackets(f"{name}[{inner}]", member)
    else:
        yield name, value
