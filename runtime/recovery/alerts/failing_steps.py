"""Which step a failed run failed by, and whether that step worked in another run.

A run that has ended never changes, so each is read once.
"""

from functools import lru_cache
from typing import TypeAlias
from uuid import UUID

from runtime.engine.effects import ERROR
from runtime.engine.endings import LIMIT_CODES
from runtime.engine.plan import Plan, PlannedNode
from runtime.history import History
from runtime.insight.finding import FAILURES
from runtime.models import Run
from runtime.plans import plan_of_version

StepPath: TypeAlias = tuple[str, ...]
"""A node's id, followed by the path within its sub flow if it failed there. Empty where no step is to blame."""

AT_ANY_NODE = LIMIT_CODES | {"ABANDONED"}

_STEPS_LOOKED_AT = 20


def _with_data(run_id: UUID) -> Run | None:
    return Run.objects.filter(pk=run_id, erasure=None).first()


@lru_cache(maxsize=4096)
def failing_step(run_id: UUID) -> StepPath:
    """The last step that failed on the way to the ending, or else the last one from which the run could succeed."""
    run = _with_data(run_id)
    if run is None or run.status not in FAILURES or run.node_id is None or run.code in AT_ANY_NODE:
        return ()
    history, doomed = History(run), _doomed(plan_of_version(run.flow_id, run.version_id))
    earlier = history.scope_at(history.ending_step).branch.sent if history.ending_step else ()
    way_back = [node_id for node_id in (run.node_id, *earlier) if node_id not in doomed]
    for node_id in way_back:
        for step in history.summaries(history.find(node_id, failed=True, or_child_failed=True)[-1:]):
            return node_id, *(failing_step(step["childRunId"]) if step["childRunId"] else ())
    return tuple(way_back[:1])


def _doomed(plan: Plan) -> set[str]:
    """The nodes that no successful run passes, such as a Terminate and the mail before it."""
    doomed: set[str] = set()

    def is_doomed(node: PlannedNode) -> bool:
        if node.settings and (declared := node.settings.declared()):
            return declared.status != "success"
        routes = [[wire.target.node_id for wire in port.wires] for port in node.outlets if port.name != ERROR]
        return bool(routes) and all(not targets or doomed.intersection(targets) for targets in routes)

    while more := {key for key, node in plan.nodes.items() if key not in doomed and is_doomed(node)}:
        doomed |= more
    return doomed


@lru_cache(maxsize=16_384)
def has_worked(path: StepPath, run_id: UUID) -> bool:
    """Also true where the run's version no longer has the step, or its data is not kept."""
    run = _with_data(run_id) if path else None
    if run is None or path[0] not in plan_of_version(run.flow_id, run.version_id).nodes:
        return True
    history = History(run)
    good = {*history.find(path[0])} - {*history.find(path[0], failed=True, or_child_failed=True)}
    done = (step for step in history.summaries(sorted(good)[:_STEPS_LOOKED_AT]) if step["state"] == "done")
    return any(not step["childRunId"] or has_worked(path[1:], step["childRunId"]) for step in done)
