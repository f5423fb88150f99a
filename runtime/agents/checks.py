"""The problem of steps that need a session key, in a flow whose trigger gives its runs none."""

from collections.abc import Iterator
from typing import NamedTuple

from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.problems import Problem
from runtime.models import Flow
from runtime.nodes.agent import Agent
from runtime.nodes.memory import Memory
from runtime.nodes.start import Start
from runtime.plans import plan_of_version


class _Need(NamedTuple):
    what: str
    setting: str
    fix: str


_CONVERSATION = _Need(
    "remembers the conversation",
    "conversationWith",
    "Fill in “Whose conversation”, for example with the sender's address",
)
_MEMORY = _Need("uses the session's memory", "scope", "Keep the value for the flow instead, with the person in its key")


def steps_without_a_session_key(plan: Plan, workspace_id: int) -> Iterator[Problem]:
    """Only a run that is started by hand or through the API can be given a session key."""
    start = plan.starts[0].settings if plan.starts else None
    if not isinstance(start, Start):
        return
    triggers = {
        "webhook": start.webhook,
        "form": start.form,
        "schedule": start.schedule,
        "mailbox": start.mailbox,
        "tool": start.tool,
    }
    if not (trigger := next((name for name, settings in triggers.items() if settings), None)):
        return
    seen: set[str] = set()
    for node in plan.nodes.values():
        lack = f"but runs from this flow's {trigger} have no session key"
        if need := _need_of(node):
            message = f"{node.name} {need.what}, {lack}. {need.fix}."
            yield Problem("BAD_CONFIG", node.node_id, message, setting=need.setting)
        elif found := _need_of_called_flows(node, workspace_id, seen):
            called, need = found
            message = f"{node.name} runs “{called}”, where a step {need.what}, {lack}. {need.fix}, in that flow."
            yield Problem("BAD_CONFIG", node.node_id, message)


def _need_of(node: PlannedNode) -> _Need | None:
    match node.settings:
        case Agent(remember=True, conversation_with=whose) if not whose.strip():
            return _CONVERSATION
        case Memory(scope="session"):
            return _MEMORY
    return None


def _need_of_called_flows(caller: PlannedNode, workspace_id: int, seen: set[str]) -> tuple[str, _Need] | None:
    """With the flow's name. Sub flows inherit the session key, at any depth."""
    called = set(caller.settings.flows_called() if caller.settings else ())
    while fresh := called - seen:
        seen |= fresh
        flows = Flow.objects.filter(workspace=workspace_id, pk__in=fresh, published__isnull=False)
        for flow_id, version_id, name in flows.values_list("pk", "published", "name"):
            plan = plan_of_version(flow_id, version_id)
            if need := next(filter(None, map(_need_of, plan.nodes.values())), None):
                return name, need
            called |= plan.flows_called
    return None
