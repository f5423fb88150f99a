"""Where a feature plugs into the runtime. Each installed app's `extension` module is imported at start-up."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from runtime.outgoing.attempts import PROVIDERS, Attempt

if TYPE_CHECKING:
    from uuid import UUID

    from runtime.engine.plan import Plan
    from runtime.engine.problems import Problem
    from runtime.models import Flow, Version
    from runtime.store.afterwords import Afterwords
    from runtime.store.orders import Order
    from runtime.store.starting import NewRun
    from runtime.store.transactions import Outbox

Operation: TypeAlias = "Callable[[Outbox, Order], Any]"
PublishHook: TypeAlias = "Callable[[Outbox, Flow, Version], None]"
StartHook: TypeAlias = "Callable[[Outbox, NewRun], None]"
FailureHook: TypeAlias = "Callable[[Outbox, UUID], None]"
ReturnHook: TypeAlias = "Callable[[Outbox, UUID, UUID], None]"
Check: TypeAlias = "Callable[[Plan, int], Iterable[Problem]]"
AfterwordsHook: TypeAlias = "Callable[[UUID, Afterwords], None]"
Chore: TypeAlias = Callable[[], object]
Provider = TypeVar("Provider", bound=Callable[[Attempt], object])

OPERATIONS: dict[str, Operation] = {}
PUBLISH_HOOKS: list[PublishHook] = []
START_HOOKS: list[StartHook] = []
FAILURE_HOOKS: list[FailureHook] = []
RETURN_HOOKS: list[ReturnHook] = []
AFTERWORDS: dict[str, AfterwordsHook] = {}
CHECKS: list[Check] = []
CHORES: dict[Chore, float] = {}


def operation(name: str) -> Callable[[Operation], Operation]:
    """Carries out a Stored or Delegated effect, in the journal's commit. A StepError must leave nothing changed."""
    return lambda function: OPERATIONS.setdefault(name, function)


def provides(protocol: object) -> Callable[[Provider], Provider]:
    """Makes what `attempt.use(protocol)` gives a call."""

    def register(provider: Provider) -> Provider:
        PROVIDERS[protocol] = provider
        return provider

    return register


def chore(seconds: float) -> Callable[[Chore], Chore]:
    """Called again and again with that pause between, in a thread of its own in every worker."""

    def register(function: Chore) -> Chore:
        CHORES[function] = seconds
        return function

    return register


def on_publish(hook: PublishHook) -> PublishHook:
    """Called in the transaction that publishes a version."""
    PUBLISH_HOOKS.append(hook)
    return hook


def on_start(hook: StartHook) -> StartHook:
    """Called in the transaction that stores a new run, so it must be quick."""
    START_HOOKS.append(hook)
    return hook


def on_failure(hook: FailureHook) -> FailureHook:
    """Called in the transaction that fails a run, unless it is a test, a sub flow's, or will retry by itself."""
    FAILURE_HOOKS.append(hook)
    return hook


def on_return(hook: ReturnHook) -> ReturnHook:
    """Called in the transaction in which a sub flow's run succeeds, with its id and its caller's."""
    RETURN_HOOKS.append(hook)
    return hook


def afterwords_of(node_type: str) -> Callable[[AfterwordsHook], AfterwordsHook]:
    """Called at each commit of a run whose flow has such a node, to add what came for a step that was over."""
    return lambda hook: AFTERWORDS.setdefault(node_type, hook)


def checks(check: Check) -> Check:
    """Finds a plan's problems that only its workspace can show."""
    CHECKS.append(check)
    return check
