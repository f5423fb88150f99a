"""How a service's operations are declared, whether by a connector or by an OpenAPI description."""

from collections.abc import Callable, Generator
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from runtime.engine.effects import Effect
from runtime.engine.values import Value
from runtime.outgoing.credentials.web import Web

ValueType: TypeAlias = Literal["text", "number", "integer", "boolean", "list", "object", "rows", "pairs", "file", "any"]
Place: TypeAlias = Literal["path", "query", "header", "body"]
Encoding: TypeAlias = Literal["json", "form", "multipart", "file"]
Values: TypeAlias = dict[str, Value]
"""By the inputs' names. Those that are empty are left out."""
Calls: TypeAlias = Generator[Effect, Value, Value]


class Input(Struct, frozen=True, omit_defaults=True):
    name: str
    """The setting in a flow file."""
    label: str
    help: str = ""
    type: ValueType = "text"
    required: bool = False
    place: Place | None = None
    """None if the operation's course deals with it."""
    at: tuple[str, ...] = ()
    """The service's name for it, after those of the objects around it. Empty for a whole body, or for pairs."""
    style: str = ""
    """How a list or an object is written in an address: `json`, `deep`, or the sign between its members."""
    members: ValueType = "any"
    choices: dict[str, str] = {}
    default: Value = None
    placeholder: str = ""
    advanced: bool = False
    narrows: bool = False
    """It may be left empty, but a formula that comes out empty must not widen a search or change its target."""
    is_long: bool = False
    read: Callable[[Value], Value] | None = None
    """Checks the value, and may change it, as from a link to the ID in it."""
    escape: Callable[[str], str] | None = None
    """For what formulas fill into its text."""


class Operation(Struct, frozen=True, omit_defaults=True, kw_only=True):
    key: str
    title: str
    summary: str = ""
    help: str = ""
    synonyms: tuple[str, ...] = ()
    inputs: tuple[Input, ...] = ()
    card: str = ""
    """Its rule in words, with the names of inputs in braces."""
    sample: Value = None
    """The shape of what it sends on."""

    method: str = "GET"
    path: str = ""
    query: dict[str, Value] = {}
    headers: dict[str, str] = {}
    send: Encoding | None = None
    body: Value = None
    """What it holds before the inputs are put in. None if it may be left out."""
    field_styles: dict[str, str] = {}
    """How the fields of a form are written, each as an input's `style`."""
    repeat_safe: bool = False
    paging: Any = None
    """A Paging, if the reply is a list that is always fetched whole."""
    shape: Callable[[Value], Value] | None = None
    """From the reply's body, or from each row if it is paged, to what is sent on."""
    course: Callable[[Any, Values], Calls] | None = None
    """Takes a Caller, and makes the calls itself, where one request is not enough."""

    server: str = ""
    """Set if it has another address than the rest of its service."""
    needs_connection: bool = True
    preset: dict[str, Value] = {}
    """The `kind` and `settings` of a connection that would suit it."""


class Connector(Struct, frozen=True):
    credentials: type[Web]
    operations: tuple[Operation, ...]
    synonyms: tuple[str, ...] = ()
    pause_seconds: float = 0
    """Between the requests of one step."""
