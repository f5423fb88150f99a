"""How a kind of node is declared. Its form, checks, help and reference page all come from this."""

from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeAlias

from runtime.engine.effects import ERROR, NEXT, Act, Status
from runtime.engine.forms import Settings, form_fields
from runtime.engine.formulas.words import Words
from runtime.engine.redaction import MASK
from runtime.engine.setting_parts import inside
from runtime.engine.templates import Templates
from runtime.engine.values import Value, as_text

Shape: TypeAlias = Literal["start", "step", "decision", "loop", "ending", "terminal", "jump"]


@dataclass(frozen=True)
class Example:
    text: str
    config: dict[str, Value]
    input: Value = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Kind:
    type: str
    title: str
    group: str
    icon: str
    summary: str
    help: str
    example: Example
    synonyms: tuple[str, ...] = ()
    defaults: Mapping[str, Value] = field(default_factory=dict)
    """The settings of a node that has just been added."""

    shape: Shape = "step"
    ports: Mapping[str, str] = field(default_factory=lambda: {NEXT: "Next"})
    """Names and labels, without `error`."""
    on_failure: Literal["error_port", "ends_run", "fails_run"] = "error_port"
    """`ends_run` is for nodes that end the run themselves, so that it can be retried."""
    calls_out: bool = False
    waits: bool = False
    joins: bool = False
    has_item: bool = False
    """Its formulas can read `item`."""
    writes_log: bool = False
    idle_seconds: float = 30
    passes_on: bool = False
    """It sends the payload it took."""
    result_if_confirmed: Value = None
    """Stands for the result of an unsafe call that gave none, once a person has found that it did take effect."""
    sample_result: Value = None
    """Stands in for the results of its effects in the editor's previews."""


@dataclass(frozen=True)
class SecretPlace:
    """Where in a node's settings a secret stands."""

    path: tuple[str, ...]
    """It may lead into a list, or to a part of an address or a text."""
    host: str = ""
    """It may be sent here alone, and is asked for again if this changes."""
    former_host: str = ""
    """What a stored mask may be bound to instead, while the address still shows its password."""
    is_guess: bool = False
    """It may be no secret, so it is hidden in the flow, and left as it is in replies."""
    is_data: bool = False
    """It stands in a path or a body, where an empty value would make another request rather than a refused one."""

    @property
    def when_exported(self) -> str:
        """A bare mask keeps the flow from running until the value is entered again."""
        return MASK if self.is_guess or self.is_data else ""

    def holder(self, config: MutableMapping[str, Value]) -> MutableMapping[str, Value]:
        for name in self.path[:-1]:
            config = inside(config, name)
        return config

    def text_in(self, config: dict[str, Value]) -> str:
        """A key of digits alone may have been typed as a number, and as a formula it stays one."""
        typed = self.holder(config)[self.path[-1]]
        return typed if isinstance(typed, str) else f"{{{{ {as_text(typed)} }}}}"


@dataclass(frozen=True)
class Declared:
    """What an ending says of itself."""

    status: Status
    message: str
    suits_loops: bool = False


class Node(Settings):
    """A subclass sets `kind`, and its fields are the node's settings."""

    kind: ClassVar[Kind]

    def compile(self, templates: Templates) -> Act:
        """Do once whatever does not depend on the message, and return what is done for each."""
        raise NotImplementedError

    def describe(self, words: Words) -> str:
        """The rule in words, for the node's card."""
        return self.kind.summary

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        """The names of the fields that it sends, given those that come in. None where only a run can tell."""
        return incoming if self.kind.passes_on or port == ERROR else None

    def cause_in(self, port: str, sent: Value) -> str:
        """Why it took that port, if what it sent says so."""
        return ""

    def declared(self) -> Declared | None:
        return None

    def overlaps_passes(self) -> bool:
        return False

    def run_memory_key(self) -> str | None:
        """The key under which it uses the run's own memory, if it does. Empty where only a run can tell."""
        return None

    def keys_rows(self) -> bool:
        """It gives rows keys that last from run to run, so that a later run can learn what was done for a row."""
        return False

    def flows_called(self) -> tuple[str, ...]:
        return ()

    def fields_set(self) -> Mapping[str, Value]:
        """The fields that it sets in the payload or in rows, each with its template."""
        return {}

    def own_zone(self) -> str:
        """Start's is also that of a flow whose settings name none."""
        return ""

    # These two take the settings as typed, since a half-filled draft has ports and secrets too.

    @classmethod
    def own_ports(cls, config: Mapping[str, Value]) -> Mapping[str, str]:
        return cls.kind.ports

    @classmethod
    def secret_places(cls, config: Mapping[str, Value]) -> Iterator[SecretPlace]:
        for name, _, form in form_fields(cls):
            if form.widget == "secret" and isinstance(config.get(name), str) and config[name]:
                yield SecretPlace((name,))

    @classmethod
    def ports(cls, config: Mapping[str, Value]) -> dict[str, str]:
        return {**cls.own_ports(config), **({ERROR: "If it fails"} if cls.kind.on_failure == "error_port" else {})}


def ports_named_in(rows: Value, setting: str) -> dict[str, str]:
    """A port for each row of a list as it is typed, which may be anything."""
    names = [row.get(setting) for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    return {name: name for name in names if name and isinstance(name, str)}
