from typing import Annotated, Self

from pydantic import Field, model_validator

from runtime.engine.effects import ERROR, NEXT, Act, Steps, Stored
from runtime.engine.file_texts import from_storable, to_storable
from runtime.engine.forms import Form
from runtime.engine.formulas.numbers import EXACT, as_number, calculate, spelt_number
from runtime.engine.formulas.words import Words, field_label
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scales import BULKY, checked_json, too_large
from runtime.engine.scope import Scope
from runtime.engine.templates import Filled, Templates, has_formula, one_of
from runtime.engine.values import MAX_JSON_BYTES, Value, dump_json, wrong_value
from runtime.nodes.patching import with_fields

MAX_KEY_CHARACTERS = 500

_ACTIONS = {
    "get": "Look up",
    "set": "Remember",
    "add": "Add to a count",
    "append": "Add to a list",
    "delete": "Forget",
}
_WITH_A_VALUE = ["set", "add", "append"]
_WITH_A_RESULT = ["get", "add"]
_SCOPES = {
    "run": "This run",
    "session": "Runs with the same session key",
    "persist": "This flow, from run to run",
    "shared": "Every flow in the workspace",
}


def remembered_after(action: str, before: Value, value: Value) -> Value:
    """Null stands for nothing remembered."""
    if action == "add":
        return calculate(EXACT.add, 0 if before is None else before, value)
    if action == "append":
        if not isinstance(before, list | None):
            raise wrong_value(before, "is remembered under this key, and is not a list; use another key, or forget it")
        return [*(before or ()), value]
    return {"get": before, "set": value, "delete": None}[action]


def _remember_for_the_run(scope: Scope, action: str, key: str, value: Value) -> Value:
    after = remembered_after(action, before := scope.memory.get(key), value)
    size_bytes = scope.scales.weigh(value) if type(value) in BULKY else 0
    if action == "append":  # Weighing the whole list each time would make filling it quadratic.
        size_bytes = scope.scales.weigh(before or []) + len(dump_json(value)) + bool(before)
        scope.scales.remember(after, size_bytes)
    if size_bytes > MAX_JSON_BYTES:
        raise too_large()
    scope.memory[key] = after
    return after


class Memory(Node):
    kind = Kind(
        type="MEMORY",
        title="Memory",
        group="Data",
        icon="database",
        summary="Remember a value, look it up, count or collect a list",
        help="Keeps values under a key, for this run or for longer. Counts and lists are exact even when many runs "
        "add to them at once. Looking up a key that holds nothing gives an empty value. What is kept for longer than "
        "a run is still there in the next: a total then goes on from where it was. A test run reads what is really "
        "remembered, but its changes are gone when it ends.",
        synonyms=(
            "remember",
            "store",
            "save",
            "variable",
            "counter",
            "count",
            "state",
            "recall",
            "last time",
            "append",
            "collect",
        ),
        defaults={"action": "set", "scope": "run"},
        example=Example("Count the runs.", {"action": "add", "scope": "persist", "key": "runs", "value": 1}),
    )

    action: Annotated[str, one_of(_ACTIONS), Form("Do", "choice", choices=_ACTIONS)]
    scope: Annotated[str, one_of(_SCOPES), Form("For", "choice", choices=_SCOPES)] = "run"
    key: Annotated[Filled, Form("Key", "text", "The name to keep it under.")]
    value: Annotated[Value, Form("Value", "value", show_if={"action": [*_WITH_A_VALUE]})] = None
    into: Annotated[
        str, Field(min_length=1), Form("Put it in the field", "text", show_if={"action": [*_WITH_A_RESULT]})
    ] = "value"

    @model_validator(mode="after")
    def _has_an_amount(self) -> Self:
        if self.action == "add" and not has_formula(self.value) and spelt_number(self.value) is None:
            raise ValueError("Enter the value to add as a number, such as 1.")
        return self

    def compile(self, templates: Templates) -> Act:
        action_of, kept_for = templates.choice(self.action, _ACTIONS), templates.choice(self.scope, _SCOPES)
        key_of, into = templates.text(self.key), templates.text(self.into)
        value_of = templates.value(None if self.action in {"get", "delete"} else self.value)

        def act(scope: Scope) -> Steps:
            action, where, key = action_of(scope), kept_for(scope), key_of(scope)
            value, payload, field = value_of(scope) if action in _WITH_A_VALUE else None, scope.payload, into(scope)
            if not 0 < len(key) <= MAX_KEY_CHARACTERS or "\0" in key:
                raise wrong_value(key, f"cannot be a key, which is text of 1 to {MAX_KEY_CHARACTERS} characters")
            if action == "add":
                as_number(value)
            if where == "run":
                after = _remember_for_the_run(scope, action, key, value)
            else:
                checked_json(value)
                request = {"action": action, "scope": where, "key": key, "value": to_storable(value)}
                after = from_storable((yield Stored("memory", request, lasting=action != "get")))
            if action not in _WITH_A_RESULT:
                return NEXT, payload, None
            return with_fields(NEXT, payload, {field: after})

        return act

    def describe(self, words: Words) -> str:
        key, value = f"“{words(self.key)}”", words(self.value)
        what = {
            "get": f"Look up {key} as {field_label(self.into)}",
            "set": f"Remember {value} as {key}",
            "add": f"Add {value} to {key}",
            "append": f"Add {value} to the list {key}",
            "delete": f"Forget {key}",
        }
        where = _SCOPES.get(self.scope, words(self.scope))
        return f"{what.get(self.action, f'{words(self.action)} {key}')} ({where.lower()})"

    def run_memory_key(self) -> str | None:
        if self.scope != "run" and not has_formula(self.scope):
            return None
        return "" if has_formula(self.key) else str(self.key)

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        if incoming is None or port == ERROR or self.action in {"set", "append", "delete"}:
            return incoming
        return None if has_formula([self.into, self.action]) else incoming | {self.into}
