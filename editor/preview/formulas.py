"""What a formula or a condition comes to for a sample, while it is being typed."""

from contextlib import suppress
from dataclasses import asdict

from pydantic import ValidationError

from editor.preview.dry_run import fresh
from editor.preview.fields import in_brief, type_of
from editor.preview.misspelt_names import misspelt_name
from runtime.engine.errors import BadFormula, StepError
from runtime.engine.rules import COMPARISONS, Rule
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, as_list, shorten
from runtime.outgoing.files import is_file
from runtime.sentences import as_sentence

MAX_RESULT_CHARACTERS = 300


def with_first_item(scope: Scope, items: Value) -> Scope:
    """A scope of the caller's own, in which `item` is the first row of the list that the setting `items` gives."""
    own = fresh(scope)
    if items is not None:
        with suppress(BadFormula, StepError):
            own.item = next(iter(as_list(Templates().value(items)(own))), None)
    return own


def formula_result(scope: Scope, setting: Value, *, gives_text: bool, has_item: bool) -> dict[str, Value]:
    templates = Templates(has_item=has_item)
    try:
        value = (templates.text(setting) if gives_text else templates.value(setting))(scope)
        if is_file(value):
            return {"words": f"The file {in_brief(value)}", "type": None, "error": None}
        return {"words": _in_words(value), "type": None if gives_text else type_of(value), "error": None}
    except (BadFormula, StepError) as error:
        return {"words": "", "type": None} | _explained(error, setting, scope.item if has_item else scope.payload)


def rule_result(scope: Scope, typed: Value, *, has_item: bool) -> dict[str, Value]:
    """An unfinished rule is no error here: the draft's problems say what it lacks."""
    templates, left = Templates(has_item=has_item), None
    result: dict[str, Value] = {"words": "", "type": None, "holds": None, "error": None}
    try:
        left = templates.optional_value(typed.get("left"))(scope)
        result |= {"words": f"In the sample: {_in_words(left)}", "type": type_of(left)}
        rule = Rule.model_validate(typed)
        comparison = COMPARISONS[templates.choice(rule.op, COMPARISONS)(scope)]
        holds = rule.compile(templates)(scope)
        right = templates.value(rule.right)(scope) if comparison.needs_value else None
    except ValidationError:
        return result
    except (BadFormula, StepError) as error:
        return result | _explained(error, typed, scope.item if has_item else scope.payload)
    if rule.op == "=" and not holds and _look_alike(left, right):
        result["hint"] = "Capitals and spaces count: tidy the field with a function, such as “Upper case”."
    ending = f" {_quoted(right)}?" if comparison.needs_value else "?"
    return result | {
        "words": f"{_quoted(left)} {comparison.words(of_dates=type_of(left) == 'date')}{ending}",
        "holds": holds,
    }


def _look_alike(left: Value, right: Value) -> bool:
    return isinstance(left, str) and isinstance(right, str) and left.strip().casefold() == right.strip().casefold()


def _explained(error: BadFormula | StepError, setting: Value, fields: Value) -> dict[str, Value]:
    if isinstance(error, StepError):
        return {"error": as_sentence(error.message)}
    if misspelt := misspelt_name(setting, str(error), fields if isinstance(fields, dict) else ()):
        return {"error": str(misspelt), "misspelt": asdict(misspelt)}
    return {"error": as_sentence(str(error))}


def _quoted(value: Value) -> str:
    return f"“{in_brief(value, 40)}”" if type_of(value) == "text" else in_brief(value, 40) or "nothing"


def _in_words(value: Value) -> str:
    if value is None or value == "":
        return "nothing" if value is None else "empty text"
    members = value[:20] if isinstance(value, list) else list(value)[:20] if isinstance(value, dict) else []
    if members and not any(isinstance(member, list | dict) for member in members):
        return f"{in_brief(value)}: {shorten(', '.join(map(in_brief, members)), 80)}"
    return in_brief(value, MAX_RESULT_CHARACTERS)
