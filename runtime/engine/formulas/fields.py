"""Reading data: the names a formula starts from, and the fields and items below them."""

import difflib
from collections.abc import Callable, Iterable
from itertools import islice
from operator import attrgetter
from typing import TypeAlias

from runtime.engine.errors import Missing
from runtime.engine.formulas.numbers import spelt_number
from runtime.engine.scope import Scope
from runtime.engine.values import Value, as_text, quote, shorten

Formula: TypeAlias = Callable[[Scope], Value]

_MISSPELT = 0.6
"""Two names at least this alike are taken for one name with a typing mistake."""


def nearest(name: str, names: Iterable[str], least_likeness: float = 0) -> str | None:
    by_lower = {known[:100].lower(): known for known in islice(names, 500)}
    found = difflib.get_close_matches(name[:100].lower(), by_lower, 1, least_likeness)
    return by_lower[found[0]] if found else None


class MissingField(Missing):
    """Finding the nearest name is slow and `default` never needs it, so the message is made on first use."""

    def __init__(self, holder: Value, name: str) -> None:
        super().__init__("")
        del self.message
        self._holder, self._name = holder, name

    def __getattr__(self, attribute: str) -> str:
        if attribute != "message":
            raise AttributeError(attribute)
        holder, missing = self._holder, f"there is no field “{shorten(self._name, 60)}”"
        if isinstance(holder, list | str) and self._name.lower() in {"length", "count", "size"}:
            return f"{missing} in {quote(holder)}; use the function “Count”, written | length"
        if isinstance(holder, list):
            return f"{missing}, because this is a list of {len(holder)} items; go through them with For Each"
        if not isinstance(holder, dict):
            return f"{missing} in {quote(holder)}"
        if (guess := nearest(self._name, holder)) is None:
            return f"{missing}, because the data has no fields at all"
        told = f"{missing}; the nearest is “{shorten(guess, 60)}”"
        if difflib.SequenceMatcher(None, self._name[:100].lower(), guess[:100].lower()).ratio() >= _MISSPELT:
            return told
        return f"{told}; if it can be left out, add the function “Or, if missing” to it"


def read(holder: Value, key: Value) -> Value:
    if isinstance(holder, list) and (position := spelt_number(key)) is not None:
        if -len(holder) <= position < len(holder):
            if type(position) is int:
                return holder[position]
            if position == int(position):
                return holder[int(position)]
        shown = shorten(as_text(position), 60)
        raise Missing(f"there is no item [{shown}] in a list of {len(holder)}; the first item is [0]")
    name = as_text(key)
    if isinstance(holder, dict) and name in holder:
        return holder[name]
    raise MissingField(holder, name)


def field_of(source: Formula, name: str) -> Formula:
    def field(scope: Scope) -> Value:
        holder = source(scope)
        try:
            return holder[name]
        except (KeyError, TypeError):
            return read(holder, name)

    return field


def payload_field(name: str) -> Formula:
    """`field_of` for the commonest case, with one call less."""

    def field(scope: Scope) -> Value:
        try:
            return scope.payload[name]
        except (KeyError, TypeError):
            return read(scope.payload, name)

    return field


def item_field(name: str) -> Formula:
    """The same for a list's row."""

    def field(scope: Scope) -> Value:
        try:
            return scope.item[name]
        except (KeyError, TypeError):
            return read(scope.item, name)

    return field


def sent_by(node_id: str) -> Formula:
    def sent(scope: Scope) -> Value:
        if found := scope.branch.sent.get(node_id):
            return found[1]
        raise Missing(
            "a step whose result it uses has sent nothing on this branch; use a step that comes before this one"
        )

    return sent


def _nodes(scope: Scope) -> Value:
    sent = {node_id: payload for node_id, (_, payload) in scope.branch.sent.items()}
    scope.scales.check_fields(sent.values())
    return sent


def _loop(scope: Scope) -> Value:
    if not (current := scope.branch.within).number:
        raise Missing("there is no loop item here, because this step is not inside a loop")
    return {"item": current.item, "index": current.number}


def _error(scope: Scope) -> Value:
    if scope.branch.error is None:
        raise Missing("there is no error to read, because nothing has failed on this branch")
    return scope.branch.error


def _request(scope: Scope) -> Value:
    if scope.request is None:
        raise Missing("there is no request to read, because no webhook started this run")
    return scope.request


NAMES: dict[str, Formula] = {
    "payload": attrgetter("payload"),
    "input": attrgetter("input"),
    "item": attrgetter("item"),
    "run": attrgetter("run"),
    "nodes": _nodes,
    "loop": _loop,
    "error": _error,
    "request": _request,
}
