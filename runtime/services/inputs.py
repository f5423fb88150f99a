"""An operation's inputs: how each is asked for, and how a setting becomes a value of its type."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from runtime.engine.errors import StepError
from runtime.engine.forms import Form
from runtime.engine.formulas.comparing import as_truth
from runtime.engine.formulas.numbers import EXACT, as_number, calculate
from runtime.engine.formulas.syntax import lone_formula, parse_template
from runtime.engine.scope import Scope
from runtime.engine.templates import Filled, Templates, as_fields, chosen, unless_formula
from runtime.engine.values import Value, as_list, as_text, wrong_value
from runtime.services.operations import Input, ValueType

_WIDGETS = {"text": "text", "object": "json", "rows": "json", "any": "json", "pairs": "pairs"}


def as_field(given: Input) -> tuple[Any, Any]:
    """Its annotation and default, for a pydantic model."""
    check = unless_formula(partial(_typed_out, given))
    # A list or an object may hold formulas deep inside, so only a run can judge it.
    validator = AfterValidator(lambda typed: typed if isinstance(typed, dict | list) else check.func(typed))  # type: ignore[call-arg]
    annotation = Annotated[Filled if given.required else Value, validator, _form(given)]  # type: ignore[valid-type]
    has_default = given.default is not None or not given.required
    return annotation, Field(given.default if has_default else ..., alias=given.name)


def _form(given: Input) -> Form:
    widget, choices = _WIDGETS.get(given.type, "value"), given.choices
    if given.type == "boolean":
        widget, choices = ("choice", {"true": "Yes", "false": "No"}) if given.default is None else ("toggle", {})
    if choices:
        widget, choices = "choice", choices if given.required or given.default else {"": "Not set", **choices}
    placeholder = given.placeholder or ("Pick a file" if given.type == "file" else "")
    expects = "long_text" if given.is_long else "list" if given.type == "rows" else None
    return Form(given.label, widget, given.help, placeholder, given.advanced, choices, expects=expects)


def compile_input(given: Input, setting: Value, templates: Templates) -> Callable[[Scope], Value]:
    """Gives None for what is empty."""
    evaluate = _formula(given, setting, templates)

    def value_of(scope: Scope) -> Value:
        value = evaluate(scope)
        if value is None or value == "":
            if given.required or (given.narrows and setting != ""):
                raise StepError(f"“{given.label}” came out empty")
            return None
        try:
            return _converted(given, value)
        except StepError as error:
            error.message = f"in “{given.label}”, {error.message}"
            raise

    return value_of


def _formula(given: Input, setting: Value, templates: Templates) -> Callable[[Scope], Value]:
    if isinstance(setting, str) and given.escape:
        return templates.escaped(setting, given.escape)
    value = templates.value(setting)
    # Commas that were typed part a list. Those in data belong to the data.
    if given.type == "list" and isinstance(setting, str) and setting and not lone_formula(parse_template(setting)):
        return lambda scope: _parts(value(scope))
    return value


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _typed_out(given: Input, setting: Value) -> Value:
    return _converted(given, _parts(setting) if given.type == "list" and isinstance(setting, str) else setting)


def _converted(given: Input, value: Value) -> Value:
    if given.choices:
        value = chosen(as_text(value), given.choices)
    if given.type == "list":
        members = value if isinstance(value, list) else [value]
        return _read(given, [_as_type(given.members, member) for member in members])
    return _read(given, _as_type(given.type, value))


def _read(given: Input, value: Value) -> Value:
    return given.read(value) if given.read else value


def _as_type(value_type: ValueType, value: Value) -> Value:
    match value_type:
        case "text":
            return as_text(value)
        case "number":
            return as_number(value)
        case "integer":
            # Calculating bounds it: as an int, 1e999999999 would take hours to make.
            if type(number := calculate(EXACT.add, value, 0)) is not int:
                raise wrong_value(value, "is not a whole number")
            return number
        case "boolean":
            return as_truth(value)
        case "object" | "pairs":
            return as_fields(value)
        case "rows":
            return [value] if isinstance(value, dict) else [as_fields(row) for row in as_list(value)]
    return value
