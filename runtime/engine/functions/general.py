"""Functions for any kind of value."""

import uuid as uuids

from runtime.engine.errors import Missing
from runtime.engine.formulas.comparing import paid_text
from runtime.engine.functions.declaring import Group
from runtime.engine.scope import Scope
from runtime.engine.values import BadJson, Value, dump_json, parse_json, wrong_value

function = Group("General", ("text", "number", "boolean", "date", "list", "object"))


@function("Or, if missing", 'payload.phone | default("unknown")', "unknown", forgives_missing=True)
def default(_: Scope, value: Value, fallback: Value = "", also_if_blank: Value = False) -> Value:
    """Uses the fallback when the field is missing or has no value."""
    if value is not None and (value or not also_if_blank):
        return value
    if isinstance(fallback, Missing):
        raise fallback
    return fallback


@function("As text", "12 | text", "12")
def text(scope: Scope, value: Value) -> str:
    """Turns any value into text."""
    return paid_text(scope, value)


@function("As JSON", '["a", 1] | to_json', '["a",1]')
def to_json(scope: Scope, value: Value) -> str:
    """Writes a value as JSON, the text format that programs exchange."""
    return paid_text(scope, dump_json(value).decode())


@function("Read JSON", '"[1, 2]" | from_json', [1, 2], takes=("text",))
def from_json(scope: Scope, value: Value) -> Value:
    """Turns JSON text into the list or fields that it describes."""
    source = paid_text(scope, value)
    scope.spend(6 * len(source))
    try:
        return parse_json(source.encode())
    except BadJson as error:
        raise wrong_value(value, str(error)) from None


@function("New unique id", "uuid() | length", 36, takes=())
def uuid(scope: Scope) -> Value:
    """A random id that nothing else will have."""
    return scope.draw(lambda: str(uuids.uuid4()))
