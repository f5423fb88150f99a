"""The answers that an Agent can be asked for, and reading them."""

import re
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from runtime.engine.effects import ERROR
from runtime.engine.errors import StepError
from runtime.engine.forms import Form, Settings
from runtime.engine.values import BadJson, Value, parse_json, quote
from runtime.nodes.start import InputField
from runtime.nodes.start.schema import by_field_names, input_schema

_TYPES = {
    "text": "Text",
    "number": "Number",
    "boolean": "Yes or no",
    "date": "Date",
    "choice": "Choice",
    "list": "List of texts",
}
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class Unusable(Exception):
    """The message says what is wrong with an answer, for the model and for people."""


class AnswerField(InputField):
    type: Annotated[
        Literal["text", "number", "boolean", "date", "choice", "list"], Form("Type", "choice", choices=_TYPES)
    ] = "text"
    required: Annotated[bool, Form("Required", "toggle")] = True
    example: Value = None
    label: str = ""
    help: Annotated[str, Field(max_length=2000), Form("What goes in it", "plain", placeholder="Told to the model")] = ""


class Label(Settings):
    name: Annotated[
        str, Field(min_length=1, max_length=100), Form("Label", "plain", placeholder="Complaint", names_port=True)
    ]
    meaning: Annotated[
        str,
        StringConstraints(strip_whitespace=True, max_length=2000),
        Form("When it fits", "plain", placeholder="Told to the model"),
    ] = ""

    @field_validator("name")
    @classmethod
    def _is_free(cls, name: str) -> str:
        if name == ERROR or not name.strip():
            raise ValueError(f"A label cannot be named “{name}”. Choose another name.")
        return name


def fields_schema(fields: list[AnswerField]) -> dict[str, Value]:
    """A model that is held to a schema must fill in every field, so one that is not required may be null."""
    properties = input_schema(fields)["properties"]
    for field, name in zip(fields, properties, strict=True):
        if field.type == "list":
            properties[name]["items"] = {"type": "string"}
        if not field.required:
            properties[name] = {"anyOf": [properties[name], {"type": "null"}]}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def labels_schema(labels: list[Label]) -> dict[str, Value]:
    field = AnswerField.model_validate({"name": "label"})
    schema = fields_schema([field])
    schema["properties"]["label"]["enum"] = [label.name for label in labels]
    return schema


def labels_in_words(labels: list[Label]) -> str:
    lines = (f"- {label.name}: {label.meaning}" if label.meaning else f"- {label.name}" for label in labels)
    return "\n".join(["Answer with the one label that fits best:", *lines])


def _object_in(text: str) -> dict[str, Value] | None:
    fenced = _FENCED.fullmatch(text.strip())
    try:
        value = parse_json((fenced[1] if fenced else text).encode())
    except BadJson:
        return None
    return value if isinstance(value, dict) else None


def read_text(text: str) -> str:
    if not text.strip():
        raise Unusable("it is empty")
    return text.strip()


def read_fields(fields: list[AnswerField], text: str) -> dict[str, Value]:
    """Only the declared ones, each as its type."""
    if (given := _object_in(read_text(text))) is None:
        raise Unusable(f"{quote(text)} is not a JSON object with the fields {', '.join(f.name for f in fields)}")
    given = by_field_names([field.name for field in fields], given)
    answer: dict[str, Value] = {}
    for field in fields:
        value = given.get(field.name)
        is_blank = value is None or (isinstance(value, str) and not value.strip())
        if is_blank and field.required:
            raise Unusable(f"the field “{field.name}” is missing or empty")
        try:
            answer[field.name] = None if is_blank else field.fit(value)
        except StepError as error:
            raise Unusable(f"in the field “{field.name}”, {error.message}") from None
    return answer


def read_label(labels: list[Label], text: str) -> str:
    """A label is never looked for inside a sentence, which might as well say that it does not fit."""
    given = _object_in(read_text(text))
    said = text if given is None else given.get("label", text)
    for label in labels if isinstance(said, str) else ():
        if label.name.strip().casefold() in {said.strip().casefold(), said.strip(" \n\"'*.").casefold()}:
            return label.name
    raise Unusable(f"{quote(said)} is not one of the labels {', '.join(label.name for label in labels)}")
