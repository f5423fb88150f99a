"""A run's steps, as people look at them."""

import threading
from collections.abc import Iterable
from functools import cached_property
from uuid import UUID
from zoneinfo import ZoneInfo

from runtime.engine import records
from runtime.engine.effects import ERROR
from runtime.engine.messages import Branch, Pass
from runtime.engine.scope import Scope
from runtime.engine.steps import Steps
from runtime.engine.values import Value, as_text, load_json
from runtime.models import Run
from runtime.nodes.sub_flow import SubFlow
from runtime.outgoing.addresses import summary_as_shown
from runtime.plans import plan_of_version
from runtime.requests import revealed_request
from runtime.store.chunks import bodies_of
from runtime.store.leases import tickets
from runtime.store.retrying import FAILED
from runtime.store.sql import Sql, unpack

_KEPT_SECONDS = 30
_LONG_RUN_STEPS = 1000
_reading = threading.Lock()
_kept: dict[tuple[UUID, int], Steps] = {}


def steps_of(run: Run) -> Steps:
    """The last long run is kept for a while, since stepping through it asks for it again and again."""
    key = run.pk, run.last_seq
    if run.node_executions < _LONG_RUN_STEPS:
        return Steps(bodies_of(run.pk), load_json(run.given.json))
    with _reading:
        if (steps := _kept.get(key)) is None:
            _kept.clear()
            _kept[key] = steps = Steps(bodies_of(run.pk), load_json(run.given.json))
            forgetting = threading.Timer(_KEPT_SECONDS, _kept.pop, (key, None))
            forgetting.daemon = True
            forgetting.start()
    return steps


def output_of(run: Run) -> Value:
    return load_json(unpack(run.packed_output)) if run.packed_output else None


def told_to_caller(run: Run) -> dict[str, Value]:
    told = {"status": run.status, "code": run.code, "message": run.message, "output": output_of(run)}
    return told | {"runId": str(run.pk)}


class History:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._plan = plan_of_version(run.flow_id, run.version_id)
        self._nodes = list(self._plan.nodes.values())
        self._steps = steps_of(run)
        self._masked = revealed_request(run.given.context, self._plan)[1].result

    def find(
        self,
        node_id: str | None = None,
        *,
        failed: bool = False,
        or_child_failed: bool = False,
        in_pass: tuple[str, int] | None = None,
    ) -> list[int]:
        steps, found = self._steps, self._steps.failed if failed else self._steps.numbers
        if failed and or_child_failed and self._plan.flows_called:
            found = sorted({*found, *filter(self._child_failed, steps.numbers)})
        if node_id is not None:
            index = self._index_of(node_id)
            found = [step for step in found if steps.records[step][1] == index]
        if in_pass:
            wanted = steps.pass_range(self._index_of(in_pass[0]), in_pass[1])
            found = [step for step in found if steps.passes[step] in wanted]
        return found

    @cached_property
    def ending_step(self) -> int | None:
        """Where the run ended. If it was stopped from outside, that is the last step of the node that was at work."""
        if self.run.node_id is None:
            return None
        steps, of_node = self._steps, self.find(self.run.node_id)
        failed = [step for step in of_node if steps.error(step)] if self.run.code else []
        is_first = self._plan.nodes[self.run.node_id].kind.shape == "ending"
        return steps.ending_step or next(iter(of_node if is_first else reversed(failed or of_node)), None)

    def _child_failed(self, step: int) -> bool:
        """To the engine that is a route like any other. To a reader it is where the run went wrong."""
        _, index, _, port, _ = self._steps.records[self._steps.outcome(step)]
        return port == "failure" and isinstance(self._nodes[index].settings, SubFlow)

    def _error(self, step: int) -> Value:
        steps = self._steps
        if not self._child_failed(step):
            return steps.error(step)
        child, node = steps.payload(steps.outcome(step)), self._nodes[steps.records[step][1]]
        told = child if isinstance(child, dict) else {}  # A pin can be anything.
        return {"message": f"{node.name} failed: {as_text(told.get('message')).rstrip('.')}", "code": told.get("code")}

    def _index_of(self, node_id: str) -> int:
        return node.index if (node := self._plan.nodes.get(node_id)) else -1

    def has_step(self, step: int) -> bool:
        return 0 < step < len(self._steps.records) and self._steps.records[step][0] < records.LATER

    def summaries(self, numbers: Iterable[int]) -> list[dict[str, Value]]:
        numbers = list(numbers)
        children = Run.objects.filter(parent=self.run.pk, parent_step__in=numbers).values_list("parent_step", "pk")
        child_ids = dict(children.order_by("id")) if self._plan.flows_called else {}
        return [self._summary(step) | {"childRunId": child_ids.get(step)} for step in numbers]

    def _summary(self, step: int) -> dict[str, Value]:
        steps = self._steps
        kind, index, _, _, data = steps.records[step]
        error, outcome, within = self._error(step), steps.outcome(step), steps.passes[step]
        passes = (
            [{"nodeId": self._nodes[p.node_index].node_id, "pass": p.number} for p in within.outward()]
            if within
            else []
        )
        return {
            "step": step,
            "nodeId": self._nodes[index].node_id,
            "port": steps.records[outcome][3],
            "state": "failed" if error else "open" if kind == records.OPEN and outcome == step else "done",
            "error": self._masked(error),
            "passes": passes[::-1],
            "note": self._masked(summary_as_shown(data)) if kind == records.OPEN and isinstance(data, str) else None,
        }

    def detail(self, step: int) -> dict[str, Value]:
        steps, (summary,) = self._steps, self.summaries([step])
        output = steps.payload(steps.outcome(step)) if summary["port"] else None
        if self.run.packed_output and step == self.ending_step:
            output = output_of(self.run)
        return summary | {"input": self._masked(steps.payload(steps.cause(step))), "output": self._masked(output)}

    def loops(self) -> dict[str, dict[str, Value]]:
        steps = self._steps
        failed: dict[int, set[int]] = {index: set() for index in steps.pass_counts}
        ending = [self.ending_step] if self.ending_step and self.run.status in FAILED else []
        for step in (*self.find(failed=True, or_child_failed=True), *ending):
            for one in within.outward() if (within := steps.passes[step]) else ():
                failed[one.node_index].add(one.number)
        return {
            self._nodes[index].node_id: {"passes": count, "failed": sorted(failed[index])}
            for index, count in steps.pass_counts.items()
        }

    def scope_at(self, step: int) -> Scope:
        """What the step's formulas saw, with a webhook's credentials masked."""
        steps, (ticket,) = self._steps, tickets(Sql(), [self.run.pk])
        last_sent: dict[str, int] = {}
        error, record = None, steps.cause(step)
        while record:
            _, index, _, port, data = steps.records[record]
            if port:
                last_sent.setdefault(self._nodes[index].node_id, record)
            error = error or (self._masked(data) if port == ERROR else None)
            record = steps.cause(record)
        payloads = steps.payloads(last_sent.values())
        sent = {node_id: (record, self._masked(payloads[record])) for node_id, record in last_sent.items()}
        within = steps.passes[step]
        current = Pass(None, within.position, self._masked(steps.payload(within.record))) if within else Pass()
        return Scope(
            input=steps.payload(0),
            run=ticket.facts(),
            request=ticket.context.get("request"),
            zone=ZoneInfo(self._plan.settings.time_zone),
            payload=self._masked(steps.payload(steps.cause(step))),
            branch=Branch(sent, error, current, None),
        )
