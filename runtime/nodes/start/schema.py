"""Declared fields as JSON Schema, which is how models are told of a flow's input and of the answer that is wanted."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, count

from runtime.engine.values import Value
from runtime.nodes.start.fields import InputField

_TYPES: dict[str, dict[str, Value]] = {
    "email": {"type": "string", "format": "email"},
    "number": {"type": "number"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "list": {"type": "array", "items": {}},
    "object": {"type": "object", "additionalProperties": True},
}
_PROPERTY_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
"""Anthropic refuses a whole request for one other name, also when it comes from an MCP client that uses Claude."""


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "_".join(re.findall(r"[a-z0-9]+", letters))


def tool_name(flow_name: str) -> str:
    """In the letters that every provider allows. Different flows may get the same one."""
    name = _plain(flow_name)
    return (name if name[:1].isalpha() else f"flow_{name}")[:50].rstrip("_")


def property_names(field_names: Sequence[str]) -> dict[str, str]:
    """Each field's name in a schema: “Order number” is `order_number`. No two fields get the same one."""
    names, taken = {}, set(field_names)
    for field_name in field_names:
        if _PROPERTY_NAME.fullmatch(name := field_name) is None:
            stem = _plain(field_name)[:56] or "field"
            name = next(name for name in chain([stem], (f"{stem}_{n}" for n in count(2))) if name not in taken)
            taken.add(name)
        names[field_name] = name
    return names


def by_field_names(field_names: Sequence[str], given: dict[str, Value]) -> dict[str, Value]:
    """What was filled in for a schema, under the fields' own names. Other names stay as they are."""
    own = {name: field_name for field_name, name in property_names(field_names).items()}
    return {own.get(name, name): value for name, value in given.items()}


def input_schema(fields: Sequence[InputField]) -> dict[str, Value]:
    """A file is asked for as its text, which `fitted` takes too."""
    names = property_names([field.name for field in fields])
    return {
        "type": "object",
        "properties": {names[field.name]: _property(field, names[field.name]) for field in fields},
        "required": [names[field.name] for field in fields if field.required],
    }


def _property(field: InputField, name: str) -> dict[str, Value]:
    schema = dict(_TYPES.get(field.type, {"type": "string"}))
    if field.type == "choice":
        schema["enum"] = list(field.choices)
    texts = [field.name if name != field.name else "", field.label, field.help]
    texts += [f"Its fields: {', '.join(field.members)}"] if field.type == "object" and field.members else []
    if told := list(dict.fromkeys(filter(None, [*texts, "The file's text." if field.type == "file" else ""]))):
        schema["description"] = " — ".join(told)
    return schema
