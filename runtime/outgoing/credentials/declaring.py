"""How a kind of connection is declared."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from runtime.engine.errors import StepError
from runtime.engine.forms import Form, Settings, form_fields
from runtime.engine.redaction import as_password
from runtime.engine.values import Value

if TYPE_CHECKING:
    from runtime.outgoing.attempts import Attempt
    from runtime.outgoing.connections import Connection

PASSWORD = "password"  # noqa: S105 (the name of a widget)
NOT_PROVEN = "NOT_PROVEN"


@dataclass(frozen=True)
class ConnectionKind:
    name: str
    title: str
    icon: str
    summary: str
    harmless: frozenset[str] = frozenset()
    """Settings with no say in where a secret goes or what it opens. Changing any other asks for the secrets again."""
    presets: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    """The settings of well-known providers, by their names."""
    test_sends: bool = False
    """Its test is seen by people, so it is made only on request."""
    guide: tuple[str, ...] = ()
    """Where to get what the form asks for, step by step."""


class NotProven(StepError):
    """A test met no refusal, and yet wrong credentials would have fared the same."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"Not proven: {cause}", NOT_PROVEN)


def secret(label: str, help_text: str = "", placeholder: str = "") -> Form:
    return Form(label, PASSWORD, help_text, placeholder)


class Credentials(Settings):
    """A subclass sets `kind`, and its fields are the connection's settings."""

    kind: ClassVar[ConnectionKind]

    @classmethod
    def secret_fields(cls) -> dict[str, str]:
        """Their names and labels."""
        return {name: form.label for name, _, form in form_fields(cls) if form.widget == PASSWORD}

    def hidden_fields(self) -> Collection[str]:
        """The settings that are stored encrypted. A kind may add some to its secret fields, judging by their values."""
        return self.secret_fields().keys()

    def secrets(self) -> Iterator[str]:
        """Every text that must stay out of history."""
        data = self.model_dump(by_alias=True)
        for name in self.secret_fields():
            if data[name]:
                yield as_password(data[name]) if name == "password" else data[name]

    def destination(self) -> dict[str, Value]:
        """Where the secrets go."""
        left_out = {*self.kind.harmless, *self.hidden_fields()}
        return {name: value for name, value in self.model_dump(by_alias=True).items() if name not in left_out}

    def describe(self) -> str:
        """Where it leads, without secrets. It is asked when the connection is saved, and may raise StepError."""
        raise NotImplementedError

    async def test(self, connection: Connection[Any], attempt: Attempt) -> str:
        """Says in a sentence what was found to work, or raises StepError."""
        raise NotImplementedError

    def __repr_args__(self) -> list[tuple[str, Value]]:
        return []  # Or a traceback could show the secrets.
