"""Putting an operation's values where its declaration says: in the path, the query, the headers or the body."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field

from runtime.engine.values import Value, as_text
from runtime.outgoing.files import is_file
from runtime.outgoing.headers import name_from_data
from runtime.services.operations import Encoding, Input, Operation, Values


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
    is_safe: bool | None = None
    """None leaves it to the method."""
    is_signed: bool = True
    save_as: str = ""
    """The reply is kept as a file of this name."""


def ask_for(operation: Operation, values: Values) -> Ask:
    ask = Ask(operation.method, operation.path, query=dict(operation.query), headers=dict(operation.headers))
    ask.send, ask.is_safe = operation.send or "json", operation.repeat_safe or None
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
    if ask.send == "form" and ask.body:
        ask.body = {deep: inner for name, value in ask.body.items() for deep, inner in _in_brackets(name, value)}
    return ask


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
    if given.style == "deep":
        return dict(_in_brackets(given.at[0], value))
    if given.style:
        return {given.at[0]: _joined(value, given.style)}
    return value if isinstance(value, dict) else {given.at[0]: value}


def _in_brackets(name: str, value: Value) -> Iterator[tuple[str, Value]]:
    """`filter[status]=open`. A list of plain values stays one, and so repeats its name."""
    if isinstance(value, dict) and not is_file(value):
        for inner, member in value.items():
            yield from _in_brackets(f"{name}[{inner}]", member)
    elif isinstance(value, list) and any(isinstance(member, dict) for member in value):
        for position, member in enumerate(value):
            yield from _in_brackets(f"{name}[{position}]", member)
    else:
        yield name, value
