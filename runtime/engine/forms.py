"""Settings are pydantic models. Their forms, and the words for what is wrong with them, come from the same fields."""

import typing
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from runtime.engine.values import Value, shorten


class Settings(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True
    )


@dataclass(frozen=True, eq=False)
class Form:
    """How a setting is asked for: `Annotated[str, Form("Message", "text")]`."""

    label: str
    widget: str
    """text, value or json for templates; plain, secret, number, toggle or choice for what is fixed; pairs, rules, list,
    group, flow; or the name of a `NAME.widget.tsx` in the browser app."""
    help: str = ""
    placeholder: str = ""
    advanced: bool = False
    choices: Mapping[str, str] = field(default_factory=dict)
    show_if: Mapping[str, list[Value]] = field(default_factory=dict)
    expects: str | None = None
    """The type that a template should give."""
    items_from: str | None = None
    """The setting whose list gives this one its `item`."""
    inputs_of: str | None = None
    """The setting that names the flow whose input this is."""
    type_from: str | None = None
    """The setting that names this one's type."""
    names_port: bool = False


def form_fields(model: type[BaseModel]) -> Iterator[tuple[str, FieldInfo, Form]]:
    for name, info in model.model_fields.items():
        for form in [mark for mark in info.metadata if isinstance(mark, Form)][-1:]:
            yield info.alias or name, info, form


def describe_form(model: type[BaseModel]) -> list[dict[str, Value]]:
    return [
        {
            "name": name,
            "label": form.label,
            "help": form.help,
            "widget": form.widget,
            "required": info.is_required(),
            "default": None if info.is_required() else info.get_default(call_default_factory=True),
            "placeholder": form.placeholder,
            "advanced": form.advanced,
            "choices": [{"value": value, "label": label} for value, label in form.choices.items()],
            "showIf": dict(form.show_if),
            "expects": form.expects,
            "itemsFrom": form.items_from,
            "inputsOf": form.inputs_of,
            "typeFrom": form.type_from,
            "namesPort": form.names_port,
            "fields": describe_form(inner) if (inner := _inner_model(info.annotation)) else [],
        }
        for name, info, form in form_fields(model)
    ]


def _inner_model(annotation: Any) -> type[BaseModel] | None:
    return next(
        (arg for arg in typing.get_args(annotation) if isinstance(arg, type) and issubclass(arg, BaseModel)), None
    )


def refuse_repeats(things: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"Two {things} have the same name, “{shorten(name, 60)}”. Rename one.")


def complaints(model: type[BaseModel], error: ValidationError) -> Iterator[tuple[str | None, str]]:
    """For each mistake, the setting it is in and a sentence. No value is quoted, since it may be a secret."""
    for detail in error.errors(include_input=False)[:10]:
        labels, form = [], None
        within: type[BaseModel] | None = model
        for part in detail["loc"]:
            known = {name: (info, form) for name, info, form in form_fields(within)} if within else {}
            if isinstance(part, int):
                labels.append(f"row {part + 1}")
            elif part in known:
                info, form = known[part]
                labels.append(f"“{form.label}”")
                within = _inner_model(info.annotation)
            elif detail["type"] == "extra_forbidden":
                labels.append(f"“{shorten(part, 40)}”")
        yield (str(detail["loc"][0]) if detail["loc"] else None), _sentence(detail, ", ".join(labels), form)


_COMPLAINTS = {
    "missing": "needs to be filled in.",
    "too_short": "needs at least one entry.",
    "too_long": "holds at most {max_length} entries.",
    "string_too_short": "needs to be filled in.",
    "string_too_long": "holds at most {max_length} characters. Shorten it.",
    "greater_than": "must be more than {gt:,g}.",
    "greater_than_equal": "must be at least {ge:,g}.",
    "less_than_equal": "must be at most {le:,.0f}.",
    "extra_forbidden": "is not a setting here. Remove it.",
    "int": "must be a whole number.",
    "float": "must be a number.",
    "decimal": "must be a number.",
    "bool": "must be on or off.",
    "string": "must be text.",
    "list": "must be a list with its rows written out.",
}


def _sentence(detail: ErrorDetails, subject: str, form: Form | None) -> str:
    kind, context = detail["type"], detail.get("ctx", {})
    if kind == "value_error":
        return f"{subject}: {context['error']}" if subject else str(context["error"])
    if kind == "literal_error" and form:
        return f"{subject} must be one of: {', '.join(form.choices)}."
    complaint = _COMPLAINTS.get(kind) or _COMPLAINTS.get(kind.partition("_")[0], "cannot be read. Fill it in again.")
    return f"{subject or 'The settings'} {complaint.format(**context)}"
