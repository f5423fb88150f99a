"""What a node can ask of the run loop.

A node that needs nothing from outside returns its outcome. One that does is a generator: it yields effects, is sent
their results (or has a StepError raised at the yield), and returns its outcome. It must decide by its scope and those
results alone, because a resumed run plays it again from the journal.
"""

from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from runtime.engine.errors import StepError
from runtime.engine.scope import Scope
from runtime.engine.values import Value

Status: TypeAlias = Literal["success", "failure", "cancelled", "failed_transient"]

NEXT = "next"
ERROR = "error"


@dataclass(frozen=True, slots=True)
class Call:
    """Reach outside: `await perform(request, attempt)`. The request and the result are JSON."""

    perform: Callable[[Value, Any], Awaitable[Value]]
    request: Value
    summary: str
    """What is sent, in words and without secrets."""
    safe_to_repeat: bool
    only_reads: bool = False
    """It reads the workspace's own data and changes nothing, so the editor's previews really make it."""
    lasting: bool = True
    """Without this, a retry of the run makes even an unsafe call again: the node itself sees to what was done."""
    before_repeating: Callable[[StepError], None] | None = None
    """Told of a failed attempt that the node will not see, because another follows."""
    changes: bool | None = False
    """Though safe to repeat, it changes something, as a PUT does, so a retry leaves it. None if that is unknown."""
    subject: Value = None
    """The request without what may differ between tries, such as a token. By default, the whole request."""


@dataclass(frozen=True, slots=True)
class Sleep:
    seconds: float = 0
    until: float | None = None
    """Unix time."""


@dataclass(frozen=True, slots=True)
class Stored:
    """Have the runtime do the named operation in the same commit as the journal, and so exactly once.

    Other steps wait their turn meanwhile. With `lasting`, a retry of the run gets the recorded result instead.
    """

    operation: str
    request: Value
    lasting: bool = False
    recalls: bool = False
    """In a retry it is done again, and the operation is told its earlier result if a change rests on that."""
    summary: str = ""
    """Only for a change that outlasts the commit: what a person is shown if the run ends before its result comes."""


@dataclass(frozen=True, slots=True)
class Delegated:
    """Like Stored, but the result comes whenever someone answers. The run holds no worker meanwhile."""

    operation: str
    request: Value
    summary: str
    until: float | None = None
    """Unix time at which the result is None, if nobody has answered."""
    lasting: bool = True
    starts_run: bool = False
    """A retry then has it again, as a retry of that run, instead of getting the recorded result."""
    again: Callable[[Value], "tuple[str, Delegated] | None"] | None = None
    """For a step that is set to try again: if this result is worth that, its cause and what to ask for next."""
    subject: Value = None
    """The request without what may differ between tries. By default, the whole request."""


Effect: TypeAlias = Call | Sleep | Stored | Delegated

Send: TypeAlias = tuple[str | None, Value, dict[str, Value] | None]
"""The port (None ends the branch), the payload, and, if it is the incoming one with some fields set, those fields."""


@dataclass(frozen=True, slots=True)
class End:
    status: Status
    message: str
    output: Value


@dataclass(frozen=True, slots=True)
class Loop:
    """A pass for each item or, with no items, `times` passes that each get what the last one gave back."""

    items: list[Value] | None
    times: int
    parallel: int = 1
    seconds_between: float = 0


@dataclass(frozen=True, slots=True)
class Leave:
    """End this message, and with `whole_loop` let no further pass start."""

    whole_loop: bool


@dataclass(frozen=True, slots=True)
class Gather:
    merge: bool


Steps: TypeAlias = Generator[Effect, Value, Send]
Outcome: TypeAlias = Send | Steps | End | Loop | Leave | Gather
Act: TypeAlias = Callable[[Scope], Outcome]
