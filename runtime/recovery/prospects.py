"""Whether a failed run can be tried again, on its own version or on the published one, and what that might repeat."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict
from uuid import UUID

from runtime.engine.plan import Plan
from runtime.engine.values import dump_json, load_json
from runtime.housekeeping import kin
from runtime.housekeeping.models import Erasure
from runtime.models import Flow, Run
from runtime.nodes.remove_duplicates import RemoveDuplicates
from runtime.nodes.start import BadInput
from runtime.plans import plan_of_version, start_of
from runtime.recovery.recognising import unrecognisable
from runtime.store.retrying import FAILED, deeds_of, start_retry, tries_of
from runtime.store.transactions import Outbox


class Refused(Exception):
    """The reason quotes no data, so it is the same for like runs. Any detail is in its cause."""

    @property
    def in_full(self) -> str:
        return f"{self} {self.__cause__ or ''}".strip()


class Doubt(TypedDict):
    step: str
    why: str


@dataclass(frozen=True)
class Prospect:
    run: Run
    """The try to go on from, which may be a later one than was asked about."""
    onto: tuple[int, bytes] | None
    doubts: list[Doubt]

    def start(self, outbox: Outbox, user_id: int) -> UUID:
        return start_retry(outbox, self.run.pk, user_id, self.onto)


def tries_with(run: Run) -> list[Run]:
    """Newest first."""
    return list(tries_of(run.first_try_id or run.pk))


def prospect_of(tries: list[Run], *, carries_on: bool) -> Prospect:
    """Raises Refused. To act on the answer, lock the tries before reading them."""
    if any(one.ended_at is None for one in tries):
        raise Refused("Another try is still going.")
    if any(one.status == Run.Status.SUCCESS for one in tries):
        raise Refused("It has succeeded, or another try has.")
    if (run := next((one for one in tries if one.status in FAILED), None)) is None:
        raise Refused("It was cancelled. Run its input again instead.")
    if Erasure.objects.filter(run__in=tries).exists():
        raise Refused("Its data was erased, so Circus no longer knows what it had done.")
    flow = Flow.objects.get(pk=run.flow_id)
    if flow.is_paused and not run.is_test:
        raise Refused("Its flow is paused.")
    if not (carries_on or run.retryable):
        raise Refused("It failed for good. Mend the flow, publish it, and carry the run on.")
    onto = _onto_published(run, flow) if carries_on else None
    target = plan_of_version(flow.pk, onto[0] if onto else run.version_id)
    doubts = [*_unsure(tries[: tries.index(run) + 1]), *_forgotten(tries, target), *_in_sub_flows(tries)]
    return Prospect(run, onto, doubts)


def _plan(run: Run) -> Plan:
    return plan_of_version(run.flow_id, run.version_id)


def _onto_published(run: Run, flow: Flow) -> tuple[int, bytes]:
    if run.is_test:
        raise Refused("It was a test. Test the draft again instead.")
    if flow.published_id is None or flow.published_id == run.version_id:
        raise Refused("No newer version is published. Mend the flow and publish it first.")
    try:
        return flow.published_id, dump_json(start_of(flow.pk, flow.published_id).accept(load_json(run.given.json)))
    except BadInput as error:
        raise Refused("The published version does not take its input.") from error


def _unsure(runs: list[Run]) -> Iterator[Doubt]:
    for run in runs:
        for call in run.unsure_calls or ():
            node = _plan(run).nodes.get(call["nodeId"])
            step = node.label if node else "A sub flow"
            yield Doubt(step=step, why=f"{call['summary']} was sent, and may have taken effect.")


def _forgotten(runs: list[Run], target: Plan) -> Iterator[Doubt]:
    done: Counter[tuple[str, str]] = Counter()
    for run in runs:
        if reasons := unrecognisable(plan := _plan(run), target):
            node_ids = (deed.fingerprint.node_id for deed in deeds_of(run.pk) if deed.succeeded)
            acted = (plan.nodes[key] for key in node_ids if key in reasons)
            done.update((n.label, reasons[n.node_id]) for n in acted if not isinstance(n.settings, RemoveDuplicates))
    for (step, reason), count in done.items():
        yield Doubt(step=step, why=f"It was done {'once' if count == 1 else f'{count:,} times'}, but {reason}.")


def _in_sub_flows(tries: list[Run]) -> Iterator[Doubt]:
    """A sub flow always runs its published version, and someone may have retried its run alone."""
    if not any(_plan(one).flows_called for one in tries):
        return
    below = {one.id for one in kin.with_all_below(tries[0].pk)} - {one.pk for one in tries}
    runs = [run for ids in kin.batches(sorted(below)) for run in Run.objects.filter(pk__in=ids).defer("packed_output")]
    if any(run.ended_at is None for run in runs):
        raise Refused("A retry of one of its sub flows is still going.")
    latest = {run.first_try_id or run.pk: run for run in sorted(runs, key=lambda run: run.pk)}
    yield from _unsure([run for run in latest.values() if run.parent_id is None])
    for flow in Flow.objects.filter(pk__in={run.flow_id for run in runs}).order_by("pk"):
        if flow.published_id:
            own = [run for run in runs if run.flow_id == flow.pk]
            yield from _forgotten(own, plan_of_version(flow.pk, flow.published_id))
