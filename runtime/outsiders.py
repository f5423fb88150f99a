"""What a webhook's caller or a form's sender may hear of a run. The engine's messages name steps, hosts and data."""

from collections.abc import Iterable
from typing import TypeAlias
from uuid import UUID

from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.templates import fields_used
from runtime.models import Run
from runtime.plans import plan_of_version

_Path: TypeAlias = tuple[str | int, ...]
_KNOWN_FROM_THE_START = frozenset({"input", "request", "run"})
_HARMLESS = frozenset({("error", "code"), ("error", "status"), ("error", "row")})


def authors_message(run_id: UUID, *, is_public: bool = False) -> str | None:
    """The run's message, if it is one that was written into an ending of the flow.

    The public does not get one whose formulas could fill in the engine's words.
    """
    ended = Run.objects.filter(pk=run_id, ended_by="node", code=None)
    for flow_id, version_id, node_id, message in ended.values_list("flow", "version", "node_id", "message"):
        plan = plan_of_version(flow_id, version_id)
        ending = plan.nodes[str(node_id)]
        if ending.settings and (declared := ending.settings.declared()) and declared.message.strip():
            return None if is_public and _may_quote_the_engine(plan, ending, declared.message) else message
    return None


def _may_quote_the_engine(plan: Plan, ending: PlannedNode, template: str) -> bool:
    """Directly, or through a field into which an earlier step put an error or the message of a sub flow."""
    paths = [path for path in _paths_in([template]) if path[0] not in _KNOWN_FROM_THE_START]
    if not paths:
        return False
    earlier = plan.feeders(ending, frozenset())
    follows_sub_flow = any(node.settings and node.settings.flows_called() for node in earlier)
    if follows_sub_flow and any(len(path) <= (2 if path[0] == "nodes" else 1) for path in paths):
        return True  # All that a step sent, which may be a sub flow's result with its message.
    paths += _paths_in(source for node in earlier if not node.kind.passes_on for source in node.templates)
    return any(
        path not in _HARMLESS if path[0] == "error" else follows_sub_flow and "message" in path
        for path in paths
        if path[0] not in _KNOWN_FROM_THE_START
    )


def _paths_in(templates: Iterable[str]) -> list[_Path]:
    return [use.path for template in templates for use in fields_used(template)]
