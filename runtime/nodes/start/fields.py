"""The fields of a run's input."""

import re
from functools import reduce
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from runtime.engine.errors import StepError
from runtime.engine.forms import Form, Settings
from runtime.engine.formulas.comparing import as_truth, iso_date
from runtime.engine.formulas.numbers import as_number
from runtime.engine.formulas.words import field_label
from runtime.engine.templates import as_fields
from runtime.engine.values import Value, as_list, as_text, shorten, wrong_value
from runtime.outgoing.files import is_file, not_a_file

_TYPES = {
    "text": "Text",
    "long_text": "Long text",
    "email": "Email address",
    "number": "Number",
    "boolean": "Yes or no",
    "date": "Date",
    "choice": "Choice",
    "file": "File",
    "list": "List",
    "object": "Group of fields",
}
_SAMPLES = {
    "email": "someone@example.com",
    "number": 1,
    "boolean": True,
    "date": "2030-01-31",
    "file": {"$file": "", "name": "example.csv", "type": "text/csv", "size": 1024},
    "list": [],
    "object": {},
}
_ADDRESS = re.compile(r"""[^\s\x00-\x1f@<>()\[\]\\,;:"]+@(?:[\w-]+\.)+[\w-]{2,}""")
_MAX_ADDRESS_CHARACTERS = 254


class BadInput(ValueError):
    """A run's input does not fit the fields that its flow declares."""


def _tidied(choices: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, choices))))


def _with_member(group: Value, name: str) -> Value:
    """The group, with the field of this dotted name as null if it lacks one."""
    if not isinstance(fields := {} if group is None else group, dict):
        return group
    first, dot, rest = name.partition(".")
    return fields | {first: _with_member(fields.get(first), rest) if dot else fields.get(first)}


class InputField(Settings):
    model_config = ConfigDict(extra="ignore")

    name: Annotated[str, Field(min_length=1, max_length=200), Form("Name", "plain", placeholder="total")]
    type: Annotated[
        Literal["text", "long_text", "email", "number", "boolean", "date", "choice", "file", "list", "object"],
        BeforeValidator(lambda name: "text" if name == "string" else name),
        Form("Type", "choice", choices=_TYPES),
    ] = "text"
    required: Annotated[bool, Form("Required", "toggle")] = False
    choices: Annotated[
        list[str],
        Field(max_length=1000),
        AfterValidator(_tidied),
        Form("Choices", "lines", "One on each line.", show_if={"type": ["choice"]}),
    ] = []
    example: Annotated[
        Value,
        Form(
            "Example",
            "plain",
            "Shown while you build the flow.",
            type_from="type",
            show_if={"type": [name for name in _TYPES if name != "choice"]},
        ),
    ] = None
    label: Annotated[str, Form("Label", "plain", "What people see in place of the name.", advanced=True)] = ""
    help: Annotated[str, Form("Hint", "plain", "Shown under the label on a form.", advanced=True)] = ""
    members: Annotated[
        list[Annotated[str, Field(max_length=200)]],
        Field(max_length=1000),
        AfterValidator(_tidied),
        Form(
            "Its fields",
            "lines",
            "One on each line, such as address.city. Each is empty when it is left out.",
            advanced=True,
            show_if={"type": ["object"]},
        ),
    ] = []
    converts: Annotated[
        bool, Form("Convert it to this type", "toggle", "If off, any value is taken as it comes.", advanced=True)
    ] = True
    fills: Annotated[
        bool, Form("Empty when left out", "toggle", "If off, a step that uses it then fails.", advanced=True)
    ] = True

    @model_validator(mode="after")
    def _has_something_to_choose(self) -> Self:
        if self.type == "choice" and not self.choices:
            raise ValueError("List the choices, one on each line.")
        return self

    @property
    def title(self) -> str:
        return self.label or field_label(self.name)

    def sample(self) -> Value:
        usual = self.choices[0] if self.type == "choice" else _SAMPLES.get(self.type, "Example")
        try:
            return self.with_members(usual if self.example in (None, "") else self.fit(self.example))
        except StepError:
            return self.with_members(usual)

    def with_members(self, value: Value) -> Value:
        return reduce(_with_member, self.members, value) if self.type == "object" else value

    def fit(self, value: Value) -> Value:
        """The value as the declared type. Forms send everything as text."""
        match self.type:
            case "number":
                return as_number(value)
            case "list":
                return as_list(value)
            case "date":
                return iso_date(value)
            case "boolean":
                return as_truth(value)
            case "object":
                return as_fields(value)
            case "file" if not (isinstance(value, str) or is_file(value)):
                raise not_a_file(value)
            case "text" | "long_text" | "email" | "choice":
                return self._fit_text(value)
        return value

    def _fit_text(self, value: Value) -> str:
        if isinstance(value, dict | list):
            raise wrong_value(value, "is not text")
        if self.type in {"text", "long_text"}:
            return as_text(value)
        text = as_text(value).strip()
        if self.type == "email" and (len(text) > _MAX_ADDRESS_CHARACTERS or not _ADDRESS.fullmatch(text)):
            raise wrong_value(value, "is not an email address like name@example.com")
        if self.type == "choice" and text not in self.choices:
            raise wrong_value(value, f"is not one of the choices: {shorten(', '.join(self.choices), 200)}")
        return text


def fitted(fields: list[InputField], given: Value) -> Value:
    """The input with each declared field as its type; one that is optional and left out is null."""
    if not isinstance(given, dict):
        if any(field.required or field.fills for field in fields):
            raise BadInput(f"The input must have the fields {', '.join(field.name for field in fields)}.")
        return given
    result = dict(given)
    for field in fields:
        value = given.get(field.name)
        is_blank = value is None or (isinstance(value, str) and not value.strip())
        if is_blank and field.required:
            raise BadInput(f"The input's field “{field.name}” is required. Give it a value.")
        if field.converts and is_blank:
            value = value if field.type in {"text", "long_text"} else None
        elif field.converts:
            try:
                value = field.fit(value)
            except StepError as error:
                raise BadInput(f"In the input's field “{field.name}”, {error.message}.") from None
        if field.fills or field.name in given:
            result[field.name] = field.with_members(value) if field.members else value
    return result
