"""What a flow takes from its workspace. A file names these, since their ids differ in every installation."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from runtime.engine.flowfile import FlowFile, Name
from runtime.engine.values import Value
from runtime.tables.models import Column

FLOW = "flow:"
SECRET_VARIABLES = "CIRCUS_FLOW_"  # noqa: S105
CONNECTION_VARIABLES = "CIRCUS_CONNECTION_"


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class NeededConnection(_Part):
    name: Name
    kind: str

    @property
    def variable(self) -> str:
        return variable_name(CONNECTION_VARIABLES, self.name)


_ColumnName: TypeAlias = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"^[^\x00]+$")]


class NeededColumn(_Part):
    name: _ColumnName
    type: Annotated[str, AfterValidator(lambda name: Column.Type(name).value)] = "text"
    former_names: Annotated[list[_ColumnName], Field(alias="formerNames")] = []
    """By which the flow may still name it."""


class NeededTable(_Part):
    name: Name
    columns: Annotated[list[NeededColumn], Field(min_length=1)]


class Needs(_Part):
    """Connections and tables are listed by the text that stands for them in the flow's settings."""

    connections: dict[str, NeededConnection] = {}
    tables: dict[str, NeededTable] = {}
    # The prefix keeps a file from asking for any other variable of whoever imports it.
    secrets: dict[
        Annotated[str, Field(pattern=rf"^{SECRET_VARIABLES}\w+$")], Annotated[list[str], Field(min_length=2)]
    ] = {}
    """For each variable, the node's id and the way to the secret in its settings."""


def variable_name(prefix: str, *words: str) -> str:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", " ".join(words)))
    return prefix + "_".join(re.findall(r"[^\W_]+", plain.upper()))


def texts_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from texts_in(member)


def texts_of(file: FlowFile) -> list[str]:
    """Any of them may be a reference, so a new kind of node needs to declare nothing for its flows to travel."""
    return list(dict.fromkeys(texts_in([file.settings, *(node.config for node in file.nodes)])))


def relinked(file: FlowFile, replace: Callable[[str, str], str]) -> FlowFile:
    """A copy in which each text of the settings has been put to `replace`, after the name that it stands under."""

    def walk(name: str, value: Value) -> Value:
        if isinstance(value, dict):
            return {key: walk(key, member) for key, member in value.items()}
        if isinstance(value, list):
            return [walk(name, member) for member in value]
        return replace(name, value) if isinstance(value, str) else value

    nodes = [node.model_copy(update={"config": walk("", node.config)}) for node in file.nodes]
    return file.model_copy(update={"nodes": nodes, "settings": walk("", file.settings)})
