"""Turning past runs into recordings.

A journal holds the answers that a run got, but not what it asked. Replaying it on its own version brings that back.
"""

from contextlib import suppress
from functools import cache
from uuid import UUID

from django.db.models import QuerySet

from editor.rehearsal.recordings import Exchange, Given, Recording, exchange_of, outcome_of
from editor.rehearsal.stage import SLICE_SECONDS, NotRehearsed, opening_scope, time_limit
from runtime.engine.flowfile import FlowFile, read_flow
from runtime.engine.journal import Diverged, Journal
from runtime.engine.machine import Machine
from runtime.engine.plan import Plan
from runtime.engine.planning import build_plan
from runtime.engine.redaction import MASK
from runtime.engine.scope import Scope
from runtime.engine.tasks import Task
from runtime.engine.values import Value, load_json
from runtime.models import Run, Version
from runtime.nodes import kinds
from runtime.store.chunks import bodies_of
from runtime.store.leases import tickets
from runtime.store.sql import Sql

MAX_STEPS = 200_000
STAND_IN = "thisStandsInForAHiddenValue00000"
"""What a mask becomes in a rehearsal's plans, which so hold no secret that a report could show.

It is long, and with a mask's tag valid Base64, since nodes ask that of their secrets.
"""


def rehearsable(flow_id: UUID) -> QuerySet[Run]:
    """Newest first. A run that was ended from outside says nothing about how its flow would have ended it."""
    ended = Run.objects.filter(flow=flow_id, ended_by__in=["node", "engine"], erasure=None)
    whole = ended.exclude(code__in=["TIME_LIMIT", "HISTORY_LIMIT"]).order_by("-id")
    return whole.only("version", "status", "code", "node_id", "message", "node_executions", "created_at")


def plan_without_secrets(file: FlowFile) -> Plan:
    return build_plan(file, kinds(), lambda mask, _host: mask.replace(MASK, STAND_IN))


@cache
def plan_of(version_id: int) -> Plan:
    return plan_without_secrets(read_flow(Version.objects.get(pk=version_id).file))


class _Overheard(Machine):
    def __init__(self, plan: Plan, given: Given) -> None:
        scope, self.redactor = opening_scope(Scope, plan, given)
        super().__init__(plan, scope, plan.settings.max_node_executions)
        self.exchanges: list[Exchange] = []

    def _settle(self, number: int, result: Value) -> None:
        if task := self.tasks.open.get(number):
            self.exchanges.append(exchange_of(task, self.redactor).answered(result))
        super()._settle(number, result)

    def _cut(self, tasks: list[Task]) -> None:
        self.exchanges += (exchange_of(task, self.redactor) for task in tasks)
        super()._cut(tasks)


def record(run: Run) -> Recording:
    if run.node_executions > MAX_STEPS:
        raise NotRehearsed(f"over {MAX_STEPS:,} steps are too many")
    bodies, found = list(bodies_of(run.pk)), tickets(Sql(), [run.pk])
    if not (bodies and found):
        raise NotRehearsed("the data is gone")
    (ticket,), plan, check_time = found, plan_of(run.version_id), time_limit()
    context = {name: value for name, value in ticket.context.items() if name in {"request", "credentials"}}
    drawn = [value for body in bodies for value in body.drawn]
    given = Given(load_json(ticket.input_json), ticket.facts(), context, drawn)
    machine = _Overheard(plan, given)
    with suppress(Diverged):  # Replaying is meant for runs that go on, and also says this of one that has finished.
        for _ in Journal(machine).replay(bodies, SLICE_SECONDS):
            check_time()
    ending = machine.ending if machine.finished else None
    if ending is None or (ending.status, ending.code, ending.node_id) != (run.status, run.code, run.node_id):
        raise NotRehearsed("replaying the version that ran no longer gives the same ending")
    return Recording(given, machine.exchanges, outcome_of(ending, plan, machine.redactor))
