"""Choosing the data that a node is shown with: a recorded step while that still holds, and otherwise a dry run."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from uuid import UUID
from zoneinfo import ZoneInfo

from editor.preview.calling import work_out
from editor.preview.dry_run import MAX_PASSES, DryRun, run_dry
from editor.preview.tested import still_holding
from editor.preview.upstream import Upstream
from runtime.engine.effects import Send
from runtime.engine.flowfile import read_flow
from runtime.engine.plan import Plan
from runtime.engine.scope import Scope
from runtime.engine.values import Value, dump_json
from runtime.history import History
from runtime.models import Flow, Run
from runtime.nodes.start import Start
from runtime.plans import plan_of

EXAMPLE_RUN = {
    "id": str(UUID(int=0)),
    "url": f"https://circus.example/runs/{UUID(int=0)}/",
    "startedAt": "2030-01-31T09:00:00+00:00",
    "externalExecutionId": None,
}


@dataclass(frozen=True)
class Where:
    flow: Flow
    file: dict[str, Value] = field(compare=False)
    node_id: str
    run: Run | None
    step: int | None = None
    """Show what the run recorded, from this step on, whatever has changed in the draft since."""
    visit: int | None = None
    """Which of the messages that reach the node, from 1."""


@dataclass(frozen=True)
class Sample:
    scope: Scope
    """Shared between requests: work on a `fresh` copy."""
    origin: str
    labels: dict[str, str]
    visit: int = 0
    visits: int = 0
    sent: Send | None = None
    """What the node sent in the run."""
    failure: str | None = None
    obstacle: str | None = None
    """Why nothing arrives, though the node is wired."""


def sample_for(where: Where) -> Sample:
    upstream = Upstream(where.file, where.node_id)
    digest = hashlib.blake2b(dump_json([upstream.behaviour(), upstream.labels(), upstream.wires_onward()])).digest()
    return _remembered(where, digest, where.run and where.run.last_seq)


def sample_anew(where: Where) -> Sample:
    """For a panel that is being opened: the tables and files that earlier nodes read may have changed."""
    _remembered.cache_clear()
    return sample_for(where)


@lru_cache(maxsize=8)
def _remembered(where: Where, _upstream_digest: bytes, _run_progress: int | None) -> Sample:
    """Typing changes only the node itself, so every keystroke finds the same sample here."""
    upstream = Upstream(where.file, where.node_id)
    history = History(where.run) if where.run else None
    steps = history.find(where.node_id) if history else []
    if history and steps and (where.step in steps or upstream.ran_unchanged_in(history.run)):
        return _recorded(where, history, steps, upstream)
    return _worked_out(where, history, upstream)


def _recorded(where: Where, history: History, steps: list[int], upstream: Upstream) -> Sample:
    first = where.step if where.step in steps else next(iter(history.find(where.node_id, failed=True)), steps[0])
    visit = min(where.visit or steps.index(first or 0) + 1, len(steps))
    detail = history.detail(steps[visit - 1])
    return Sample(
        history.scope_at(steps[visit - 1]),
        "What came in during the run.",
        upstream.labels(),
        visit,
        len(steps),
        (detail["port"], detail["output"], None) if detail["port"] else None,
        detail["error"] and detail["error"]["message"],
    )


def _result_in(history: History, node_id: str) -> Send | None:
    """The node's first result in the run that was not a failure."""
    failed = set(history.find(node_id, failed=True))
    step = next((step for step in history.find(node_id) if step not in failed), None)
    detail = history.detail(step) if step else None
    return (detail["port"], detail["output"], None) if detail and detail["port"] else None


def sample_input(start: Start, recorded: Value) -> Value:
    """A field declared since the run has its example."""
    if recorded is None:
        return start.sample_input()
    return start.sample_input() | recorded if isinstance(recorded, dict) else recorded


def _opening_scope(plan: Plan, history: History | None, upstream: Upstream) -> Scope:
    declared = plan.starts[0].settings if plan.starts else None
    start = declared if isinstance(declared, Start) else Start()
    scope = Scope(run=EXAMPLE_RUN, request={"headers": {}, "query": {}} if start.webhook else None)
    if history and history.has_step(1):
        scope = history.scope_at(1)
    pin = upstream.start_pin()
    run_input = pin.get("payload") if pin else sample_input(start, scope.input)
    return replace(scope, input=run_input, payload=run_input, zone=ZoneInfo(plan.settings.time_zone))


def _worked_out(where: Where, history: History | None, upstream: Upstream) -> Sample:
    plan = plan_of(read_flow(upstream.as_file()), where.flow.workspace_id)
    callers = [node.node_id for node in plan.nodes.values() if node.kind.calls_out]
    recorded = {node_id: _result_in(history, node_id) for node_id in callers} if history else {}
    results = {node_id: sent for node_id, sent in recorded.items() if sent and node_id not in upstream.pinned()}
    opening = _opening_scope(plan, history, upstream)
    tests = still_holding(where.flow.pk, upstream.earlier)
    dry_run = run_dry(plan, plan.nodes[where.node_id], opening, tests, results, partial(work_out, where.flow))
    visits, join = len(dry_run.arrivals), dry_run.failed_join
    visit = min(where.visit or 1, visits)
    return Sample(
        dry_run.arrivals[visit - 1] if visits else replace(opening, payload={}),
        _origin(dry_run, history, upstream),
        upstream.labels(),
        visit,
        visits,
        results.get(where.node_id),
        obstacle=join and f"With this data {join[0].name} would fail: {join[1]}.",
    )


def _origin(dry_run: DryRun, history: History | None, upstream: Upstream) -> str:
    source = "the pinned sample" if upstream.start_pin() else "the run's data" if history else "Start's examples"
    has_pins = len(upstream.pinned()) > bool(upstream.start_pin())
    failed = upstream.labels().get(dry_run.failed_id or "")
    return "".join(
        [
            f"Worked out from {source}{' and pinned results' if has_pins else ''}",
            " and tested steps" if dry_run.uses_tests else "",
            ", as if it came this way." if dry_run.is_forced else ".",
            f" “{failed}” gives no result for this data, so fields may be missing." if failed else "",
            f" Loops stop after {MAX_PASSES} passes here." if dry_run.is_shortened else "",
        ]
    )
