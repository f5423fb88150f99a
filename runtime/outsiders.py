"""What a webhook's caller or a form's sender may hear of a run. The engine's messages name steps, hosts and data."""

import re
from collections.abc import Iterable
from typing import TypeAlias
from uuid import UUID

from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.templates import fields_used, has_formula
from runtime.models import Run
from runtime.plans import plan_of_version

_Path: TypeAlias = tuple[str | int, ...]
_KNOWN_FROM_THE_START = frozenset({"input", "request", "run"})
_HARMLESS = frozenset({("error", "code"), ("error", "status"), ("error", "row")})
_STEP_FAILED = re.compile(r"“[^“]*” failed", re.IGNORECASE)


def authors_message(run_id: UUID, *, is_public: bool = False) -> str | None:
    """The run's message, if it is one that was written into an ending of the flow.

    The public does not get one whose formulas could fill in the engine's words, or did.
    """
    ended = Run.objects.filter(pk=run_id, ended_by="node", code=None)
    for flow_id, version_id, node_id, message in ended.values_list("flow", "version", "node_id", "message"):
        plan = plan_of_version(flow_id, version_id)
        ending = plan.nodes[str(node_id)]
        if ending.settings and (declared := ending.settings.declared()) and declared.message.strip():
            is_private = is_public and (
                _may_quote_the_engine(plan, ending, declared.message)
                or _quotes_the_engine(run_id, message, declared.message)
            )
            return None if is_private else message
    return None


def with_sub_flows(run_ids: Iterable[UUID]) -> set[UUID]:
    """Those runs, and all that they started at any depth."""
    found = fresh = set(run_ids)
    while fresh := set(Run.objects.filter(parent__in=fresh).values_list("pk", flat=True)):
        found |= fresh
    return found


def _quotes_the_engine(run_id: UUID, message: str, template: str) -> bool:
    """By a way that formulas do not show, such as Memory, a table or a sub flow's output."""
    if not has_formula(template):
        return False
    if _STEP_FAILED.search(message) and not _STEP_FAILED.search(template):
        return True
    ended_by_the_engine = Run.objects.filter(pk__in=with_sub_flows([run_id]), code__isnull=False)
    words = ended_by_the_engine.order_by().values_list("message", flat=True).distinct()
    return any(text and text.casefold() in message.casefold() for text in words)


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
