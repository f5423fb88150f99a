from typing import Annotated, Self

from pydantic import Field, model_validator

from runtime.engine.effects import ERROR, NEXT, Act, Steps, Stored
from runtime.engine.forms import Form
from runtime.engine.formulas.numbers import EXACT, as_number, calculate, spelt_number
from runtime.engine.formulas.words import Words, field_label
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scales import checked_json
from runtime.engine.scope import Scope
from runtime.engine.templates import Filled, Templates, has_formula, one_of
from runtime.engine.values import Value, wrong_value
from runtime.nodes.patching import with_fields

MAX_KEY_CHARACTERS = 500

_ACTIONS = {"get": "Look up", "set": "Remember", "add": "Add to a count", "delete": "Forget"}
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
    return {"get": before, "set": value, "delete": None}[action]


class Memory(Node):
    kind = Kind(
        type="MEMORY",
        title="Memory",
        group="Data",
        icon="database",
        summary="Remember a value, look it up or count",
        help="Keeps values under a key, for this run or for longer. Counting is exact even when many runs count at "
        "once. Looking up a key that holds nothing gives an empty value. A test run reads what is really remembered, "
        "but its changes are gone when it ends.",
        synonyms=("remember", "store", "save", "variable", "counter", "count", "state", "recall", "last time"),
        defaults={"action": "set", "scope": "persist"},
        example=Example("Count the runs.", {"action": "add", "scope": "persist", "key": "runs", "value": 1}),
    )

    action: Annotated[str, one_of(_ACTIONS), Form("Do", "choice", choices=_ACTIONS)]
    scope: Annotated[str, one_of(_SCOPES), Form("For", "choice", choices=_SCOPES)] = "run"
    key: Annotated[Filled, Form("Key", "text", "The name to keep it under.")]
    value: Annotated[Value, Form("Value", "value", show_if={"action": ["set", "add"]})] = None
    into: Annotated[
        str, Field(min_length=1), Form("Put it in the field", "text", show_if={"action": ["get", "add"]})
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
            value, payload, field = value_of(scope) if action in {"set", "add"} else None, scope.payload, into(scope)
            if not 0 < len(key) <= MAX_KEY_CHARACTERS or "\0" in key:
                raise wrong_value(key, f"cannot be a key, which is text of 1 to {MAX_KEY_CHARACTERS} characters")
            checked_json(as_number(value) if action == "add" else value)
            if where == "run":
                scope.memory[key] = after = remembered_after(action, scope.memory.get(key), value)
            else:
                request = {"action": action, "scope": where, "key": key, "value": value}
                after = yield Stored("memory", request, lasting=action != "get")
            if action in {"set", "delete"}:
                return NEXT, payload, None
            return with_fields(NEXT, payload, {field: after})

        return act

    def describe(self, words: Words) -> str:
        key, value = f"“{words(self.key)}”", words(self.value)
        what = {
            "get": f"Look up {key} as {field_label(self.into)}",
            "set": f"Remember {value} as {key}",
            "add": f"Add {value} to {key}",
            "delete": f"Forget {key}",
        }
        where = _SCOPES.get(self.scope, words(self.scope))
        return f"{what.get(self.action, f'{words(self.action)} {key}')} ({where.lower()})"

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        if incoming is None or port == ERROR or self.action in {"set", "delete"}:
            return incoming
        return None if has_formula([self.into, self.action]) else incoming | {self.into}
