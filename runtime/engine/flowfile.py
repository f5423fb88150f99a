"""The flow file. Only what makes it a graph is demanded here; every other mistake is a problem of the draft."""

from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from pydantic.alias_generators import to_camel

from runtime.engine.formulas.numbers import spelt_number
from runtime.engine.values import Value, as_text, shorten

MAX_NODES = 2000
MAX_WIRES = 10_000


def _if_readable(value: Value, read: ValidatorFunctionWrapHandler) -> Value:
    try:
        return read(value)
    except ValidationError:
        return None


def _as_pair(point: Value) -> Value:
    return [point.get("x"), point.get("y")] if isinstance(point, dict) else point


_OR_NONE = WrapValidator(_if_readable)
_NULL_IS_EMPTY = BeforeValidator(lambda rows: [] if rows is None else rows)

Text = Annotated[str, BeforeValidator(as_text)]
NodeId = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Name = Annotated[Text, AfterValidator(lambda text: shorten(" ".join(text.replace("\0", "").split()), 200))]
Coordinate = Annotated[float, PlainSerializer(lambda number: int(number) if number.is_integer() else number)]
Point = Annotated[list[Coordinate], Field(min_length=2, max_length=2), BeforeValidator(_as_pair)]


class NotAGraph(ValueError):
    pass


class _Part(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )


class Pin(_Part):
    """A result that stands in for its node in test runs."""

    port: str | None = "next"
    payload: Value = None
    run_ids: list[str] | None = None
    """The runs whose data it was made from. Erasing one of them erases it too."""


class FileNode(_Part):
    node_id: NodeId
    type: Text = ""
    label: Name | None = None
    position: Annotated[Point | None, _OR_NONE] = None
    config: Value = Field(default_factory=dict)
    retry: Value = None
    timeout_seconds: Value = None
    pin: Annotated[Pin | None, _OR_NONE] = None


class FileWire(_Part):
    source: str
    source_port: Annotated[Text | None, AfterValidator(lambda port: port or "next")] = "next"
    target: str


class Note(_Part):
    note_id: NodeId
    text: Text = ""
    position: Annotated[Point | None, _OR_NONE] = None
    size: Annotated[Point | None, _OR_NONE] = None


class FlowFile(_Part):
    format: Annotated[
        Literal[1], BeforeValidator(lambda given: 1 if given is None or spelt_number(given) == 1 else given)
    ] = 1
    name: Annotated[Name, AfterValidator(lambda name: name or "Untitled flow")] = "Untitled flow"
    description: Text = ""
    settings: Value = Field(default_factory=dict)
    nodes: Annotated[list[FileNode], Field(max_length=MAX_NODES)]
    edges: Annotated[list[FileWire], Field(max_length=MAX_WIRES), _NULL_IS_EMPTY] = Field(default_factory=list)
    notes: Annotated[list[Note], Field(max_length=MAX_NODES), _NULL_IS_EMPTY] = Field(default_factory=list)

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_none=True)


def read_flow(data: Value) -> FlowFile:
    if not isinstance(data, dict):
        raise NotAGraph("This is not a flow file: it should be a JSON object with “nodes” and “edges”.")
    try:
        file = FlowFile.model_validate(data)
    except ValidationError as error:
        raise NotAGraph(_explain(error)) from None
    ids = Counter(node.node_id for node in file.nodes)
    for node_id, count in ids.items():
        if count > 1:
            raise NotAGraph(f"The nodeId “{node_id}” is used {count} times. Give each node its own.")
    for wire in file.edges:
        for end in (wire.source, wire.target):
            if end not in ids:
                raise NotAGraph(f"A wire leads to or from “{shorten(end, 60)}”, but there is no such node.")
    return file


def _explain(error: ValidationError) -> str:
    detail = error.errors()[0]
    where = ".".join(map(str, detail["loc"]))
    if where == "format" and (spelt_number(detail["input"]) or 0) > 1:
        return "This flow file has a format that this version of Circus does not know. Upgrade Circus to open it."
    if detail["type"] == "too_long" and len(detail["loc"]) == 1:
        return f"A flow holds at most {detail['ctx']['max_length']:,} {where}. Move some into a sub flow."
    return f"This is not a flow file. At “{where}”: {detail['msg'].lower()}."
