"""What an Approval can ask people to fill in."""

from typing import Annotated, Literal

from runtime.engine.forms import Form
from runtime.engine.values import Value
from runtime.nodes.start import InputField

_TYPES = {
    "text": "Text",
    "long_text": "Long text",
    "number": "Number",
    "boolean": "Yes or no",
    "date": "Date",
    "choice": "Choice",
}


class AskedField(InputField):
    type: Annotated[
        Literal["text", "long_text", "number", "boolean", "date", "choice"], Form("Type", "choice", choices=_TYPES)
    ] = "text"
    required: Annotated[bool, Form("Required to approve", "toggle")] = False
    example: Value = None
    value: Annotated[Value, Form("Starts as", "value", "They can change it.")] = None
