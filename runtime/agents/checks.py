"""The problem of an Agent that remembers conversations in runs that cannot say whose they are."""

from collections.abc import Iterator

from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.problems import Problem
from runtime.models import Flow
from runtime.nodes.agent import Agent
from runtime.nodes.start import Start
from runtime.plans import plan_of_version


def conversations_without_a_key(plan: Plan, workspace_id: int) -> Iterator[Problem]:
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
    cause = f"but runs from this flow's {trigger} do not say whose it is. Fill in “Whose conversation”"
    seen: set[str] = set()
    for node in plan.nodes.values():
        if _needs_session_key(node):
            message = f"{node.name} remembers the conversation, {cause}, for example with the sender's address."
            yield Problem("BAD_CONFIG", node.node_id, message, setting="conversationWith")
        elif called := _called_flow_in_need(node, workspace_id, seen):
            message = f"{node.name} runs “{called}”, where an Agent remembers the conversation, {cause} there."
            yield Problem("BAD_CONFIG", node.node_id, message)


def _needs_session_key(node: PlannedNode) -> bool:
    return isinstance(node.settings, Agent) and node.settings.remember and not node.settings.conversation_with.strip()


def _called_flow_in_need(caller: PlannedNode, workspace_id: int, seen: set[str]) -> str | None:
    """The name of a flow that the node runs, at any depth, with such an Agent. Sub flows inherit the session key."""
    called = set(caller.settings.flows_called() if caller.settings else ())
    while fresh := called - seen:
        seen |= fresh
        flows = Flow.objects.filter(workspace=workspace_id, pk__in=fresh, published__isnull=False)
        for flow_id, version_id, name in flows.values_list("pk", "published", "name"):
            plan = plan_of_version(flow_id, version_id)
            if any(map(_needs_session_key, plan.nodes.values())):
                return str(name)
            called |= plan.flows_called
    return None
