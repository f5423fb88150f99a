"""How a run ended, and the words for the endings that no node declares."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from runtime.engine.effects import ERROR, NEXT, Status
from runtime.engine.errors import InternalError, StepError, Terminated
from runtime.engine.plan import PlannedNode, Port
from runtime.engine.scope import Scope
from runtime.engine.values import Value, as_text, counted, shorten

MAX_MESSAGE_CHARACTERS = 500
LIMIT_CODES = frozenset({"MAX_NODE_EXECUTIONS", "TIME_LIMIT", "COST_LIMIT", "HISTORY_LIMIT"})
NEEDS_DECISION = "NEEDS_DECISION"


@dataclass(slots=True)
class Ending:
    status: Status
    message: str
    code: str | None = None
    ended_by: str = "engine"
    node_id: str | None = None
    output: bytes | None = None
    """As JSON."""
    whole_output: Value = None
    """As the run had it, for its caller: with nothing masked, and with the bytes of replies."""
    record: int = 0
    """That of the step which ended the run, or of its outcome. 0 if no step did."""

    def __post_init__(self) -> None:
        self.message = shorten(self.message, MAX_MESSAGE_CHARACTERS).replace("\0", "\ufffd")

    def at(self, record: int) -> Self:
        self.record = record
        return self

    def gives_way_to(self, later: "Ending") -> bool:
        """The first ending stands, except that a success never hides a failure met meanwhile."""
        return self.status == "success" and later.status in {"failure", "failed_transient"}


def busiest(active: Iterable[PlannedNode]) -> PlannedNode | None:
    """The one to name when a run is stopped: a call, sooner than a wait beside it."""
    return max(active, key=lambda node: node.kind.calls_out, default=None)


def _failed(node: PlannedNode, error: StepError) -> str:
    cause = error.message.rstrip()
    return f"{node.name} failed: {cause}{'' if cause.endswith(('.', '!', '?', '…')) else '.'}"


def unwired(port: Port, sent: Value, error: StepError | None) -> Ending:
    name, settings = port.node.name, port.node.settings
    if port.name == ERROR and error:
        message = _failed(port.node, error)
    elif port.name == NEXT:
        message = f"Nothing is wired after {name}. Add a next step or a Stop."
    elif cause := settings and settings.cause_in(port.name, sent):
        message = f"{name} took its “{port.label}” route, which is not wired. The cause: {cause}"
    else:
        message = f"{name} took its “{port.label}” route, which is not wired. Wire it to a next step or a Stop."
    return Ending("failure", message, "TRANSITION_NOT_FOUND", node_id=port.node.node_id)


def node_failed(node: PlannedNode, error: StepError) -> Ending:
    if isinstance(error, Terminated):
        message = f"{node.name}: {error.message}" if error.ending_code == "ABANDONED" else error.message
        return Ending("failed_transient", message, error.ending_code, error.ended_by, node.node_id)
    message = _failed(node, error)
    if error.code == "COST_LIMIT":
        message = f"{node.name} passed the cost limit: {error.message}."
        return Ending("failed_transient", message, error.code, "node", node.node_id)
    if node.kind.on_failure == "ends_run":
        return Ending("failed_transient", message, "NODE_FAILED", "node", node.node_id)
    return Ending("failure", message, "NODE_FAILED", node_id=node.node_id)


def at_terminals(last: PlannedNode) -> Ending:
    return Ending("success", f"Every branch has finished, the last at {last.name}.", node_id=last.node_id)


def whose_settings(is_callers: bool) -> str:
    return "the settings of the flow that called it" if is_callers else "the flow's settings"


def too_many_steps(node: PlannedNode, limit: int, is_callers: bool = False) -> Ending:
    steps = counted(limit, "step")
    reached = f"the {steps} that its caller had left" if is_callers else f"its limit of {steps}"
    message = (
        f"The run reached {reached} at {node.name}. "
        f"Look for wires that go round without end, or raise the step limit in {whose_settings(is_callers)}."
    )
    return Ending("failure", message, "MAX_NODE_EXECUTIONS", node_id=node.node_id)


def too_costly(node: PlannedNode, cost: Value, limit: Value) -> Ending:
    message = (
        f"{node.name} passed the cost limit: with its sub flows the run has cost {as_text(cost)}, and the flow's "
        f"settings allow {as_text(limit)}. Raise “Cost limit” there if it may spend more."
    )
    return Ending("failed_transient", message, "COST_LIMIT", "node", node.node_id)


def abandoned(node: PlannedNode, what_happened: str, advice: str) -> Ending:
    return Ending("failed_transient", f"At {node.name} {what_happened}. {advice}", "ABANDONED", "reconciler")


def needs_decision(node: PlannedNode, cause: str) -> Ending:
    message = f"{node.name} {cause}, so the retry has stopped. Choose Carry on to see the details and decide."
    return Ending("failure", message, NEEDS_DECISION, node_id=node.node_id)


def internal_error(node: PlannedNode) -> Ending:
    message = f"At {node.name} {InternalError().message}. Tell an admin, then retry the run."
    return Ending("failed_transient", message, "INTERNAL_ERROR", node_id=node.node_id)


def out_of_time(node: PlannedNode, limit_seconds: float, scope: Scope) -> Ending:
    is_callers, span = "seconds" in scope.limited_by_caller, f"{limit_seconds:,.10g} s"
    passed = f"the {span} that its caller had left" if is_callers else f"its time limit of {span}"
    message = (
        f"The run passed {passed} at {node.name}. "
        f"Raise the time limit in {whose_settings(is_callers)} if it needs longer."
    )
    return Ending("failed_transient", message, "TIME_LIMIT", node_id=node.node_id)


def history_too_large(node: PlannedNode, limit_bytes: int) -> Ending:
    message = (
        f"The run's steps had made over {limit_bytes >> 30} GiB of data at {node.name}. "
        "Keep fewer fields, or split the work over several runs."
    )
    return Ending("failure", message, "HISTORY_LIMIT", node_id=node.node_id)
