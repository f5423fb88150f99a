"""Whether a failed run can be tried again, on its own version or on the published one."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from runtime.engine.decisions import decision_key
from runtime.engine.endings import LIMIT_CODES
from runtime.engine.values import dump_json, load_json
from runtime.housekeeping import kin
from runtime.housekeeping.models import Erasure
from runtime.models import Flow, Run
from runtime.nodes.start import BadInput
from runtime.plans import plan_of_version, start_of
from runtime.recovery.outlook import Doubt, Outlook
from runtime.store.retrying import FAILED, start_retry, tries_of
from runtime.store.transactions import Outbox


class Refused(Exception):
    """The reason quotes no data, so it is the same for like runs. Any detail is in its cause."""

    @property
    def in_full(self) -> str:
        return f"{self} {self.__cause__ or ''}".strip()


@dataclass(frozen=True)
class Prospect:
    tries: list[Run]
    run: Run
    """The try to go on from, which may be a later one than was asked about."""
    onto: tuple[int, bytes] | None

    @property
    def version_id(self) -> int:
        return self.onto[0] if self.onto else self.run.version_id

    @cached_property
    def outlook(self) -> Outlook:
        """It reads every journal of the run and its sub flows, so first ask for it outside a transaction."""
        return Outlook(self.tries, self.run, self.version_id, self.onto and self.onto[1])

    @property
    def doubts(self) -> list[Doubt]:
        is_same_limit = self.run.code in LIMIT_CODES and not self.onto
        why = "It met a limit, and the flow has not changed since. It may meet that limit again."
        return [*([Doubt(step="The run", why=why)] if is_same_limit else []), *self.outlook.doubts]

    def start(
        self, outbox: Outbox, user_id: int, left_as_is: Container[Doubt] = (), asked_again: Iterable[str] = ()
    ) -> UUID:
        """What a doubt is about is made afresh, unless it is to be left as it is."""
        decisions = {key: doubt not in left_as_is for key, doubt in self.outlook.questions.items()}
        for key in asked_again:
            flow_id, _, node_id = key.partition("/")
            is_own = key in plan_of_version(self.run.flow_id, self.version_id).nodes
            decisions[decision_key("again", *((self.run.flow_id, key) if is_own else (flow_id, node_id)))] = True
        return start_retry(outbox, self.run.pk, user_id, self.onto, decisions)


def tries_with(run: Run) -> list[Run]:
    """Newest first."""
    return list(tries_of(run.first_try_id or run.pk))


def prospect_of(tries: list[Run], *, carries_on: bool, same_version: bool = False) -> Prospect:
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
        raise Refused("It failed for good, so it can only be carried on.")
    if any(plan_of_version(one.flow_id, one.version_id).flows_called for one in tries) and any(
        one.ended_at is None for one in kin.with_all_below(run.pk)
    ):
        raise Refused("A retry of one of its sub flows is still going.")
    return Prospect(tries, run, _onto_published(run, flow) if carries_on and not same_version else None)


def _onto_published(run: Run, flow: Flow) -> tuple[int, bytes] | None:
    if run.is_test or flow.published_id in (None, run.version_id):
        return None
    assert flow.published_id
    try:
        return flow.published_id, dump_json(start_of(flow.pk, flow.published_id).accept(load_json(run.given.json)))
    except BadInput as error:
        raise Refused("The published version does not take its input.") from error
