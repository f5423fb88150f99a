"""One attempt at a call, under the idle timeout."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol, TypeVar, cast
from uuid import UUID

from runtime.engine.effects import Call
from runtime.engine.errors import InternalError, StepError
from runtime.engine.redaction import Redactor
from runtime.engine.values import Value
from runtime.outgoing.timeouts import Timeout
from runtime.outgoing.usage import Purse

logger = logging.getLogger(__name__)


T = TypeVar("T")

LARGE_BYTES = 1 << 20
"""Data of over this size counts toward a worker's memory budget, and is worked on beside its event loop."""

PROVIDERS: dict[object, Callable[["Attempt"], object]] = {}
GATES: list[Callable[[], Awaitable[None]]] = []
"""Each may refuse a call, by raising StepError."""


@dataclass(frozen=True, slots=True)
class Site:
    """For whom a call is made."""

    workspace_id: int
    flow_id: UUID
    run_id: UUID | None
    """None when one step is tested in the editor."""
    is_test: bool


class Resources(Protocol):
    """What a worker shares out among its runs."""

    async def make_room(self, size_bytes: int) -> None: ...

    async def compute(self, work: Callable[[], T]) -> T: ...


@dataclass(slots=True)
class Attempt:
    """What a call's `perform` is given beside its request."""

    idempotency_key: str
    allowed_hosts: frozenset[str]
    idle_seconds: float
    site: Site
    secrets: list[str] = field(default_factory=list)
    """`perform` adds those it uses, and they are masked in its result."""
    has_sent: bool = False
    """`perform` sets this before anything can have reached the other side."""
    details: dict[str, Value] = field(default_factory=dict)
    """What `perform` puts here is added to its error, even to a timeout."""
    purse: Purse = field(default_factory=Purse.outside_a_run)
    show: Callable[[str | None], None] = lambda _: None
    """Shows whoever watches the run a text that is still being written, or with None takes it away."""
    resources: Resources | None = None
    """None outside a run."""
    _timeout: Timeout = field(init=False)

    def use(self, protocol: Callable[..., T]) -> T:
        """What the runtime provides under that protocol, such as the workspace's files or connections."""
        return cast("T", PROVIDERS[protocol](self))

    def made_progress(self) -> None:
        self._timeout.restart()

    async def make_room(self, size_bytes: int) -> None:
        """Wait until the worker has the memory for a result of about that size. Call it before loading the result."""
        if self.resources and size_bytes > LARGE_BYTES:
            with self.off_the_clock():
                await self.resources.make_room(size_bytes)

    async def compute(self, size_bytes: int, work: Callable[[], T]) -> T:
        """Do work on data of that size, such as parsing it. If it is large, other runs go on meanwhile."""
        if not self.resources or size_bytes <= LARGE_BYTES:
            return work()
        with self.off_the_clock():
            return await self.resources.compute(work)

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For waits of our own, which are not the other side's silence."""
        self._timeout.pause()
        try:
            yield
        finally:
            self.made_progress()

    async def perform(self, call: Call) -> Value:
        """Returns the result, or the StepError."""
        result = await self._perform(call)
        return Redactor(self.secrets).result(result) if self.secrets else result

    async def _perform(self, call: Call) -> Value:
        try:
            for gate in GATES:
                await gate()
            async with Timeout(self.idle_seconds) as self._timeout:
                return await call.perform(call.request, self)
        except TimeoutError:
            error = StepError(f"there was no answer for {self.idle_seconds:g} s", "NODE_TIMEOUT")
        except StepError as raised:
            error = raised
        except Exception:
            logger.exception("A fault in a call")
            error = InternalError()
        error.details |= self.details
        error.did_nothing |= not self.has_sent
        if error.code in {"NODE_TIMEOUT", "CONNECTION_LOST"} and self.has_sent and not call.safe_to_repeat:
            return outcome_unknown(error.message)
        return error


def outcome_unknown(cause: str) -> StepError:
    message = f"{cause}, so it is not known whether the request was carried out; check there before sending it again"
    return StepError(message, "OUTCOME_UNKNOWN")
