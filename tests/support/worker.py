"""A worker in the test's own process: the real store and the real run loop, without servers."""

import asyncio
from dataclasses import astuple

from accounts.models import User, Workspace
from runtime import doorbells
from runtime.carrying import carriage, machine_runner
from runtime.carrying.memory_budget import MemoryBudget
from runtime.engine.chunks import DONE, FAIL, START
from runtime.engine.flowfile import read_flow
from runtime.engine.steps import Steps
from runtime.engine.values import dump_json
from runtime.models import Flow, Run
from runtime.outgoing.sessions import close_sessions
from runtime.plans import plan_of_version
from runtime.recovery.prospects import prospect_of, tries_with
from runtime.store.chunks import bodies_of
from runtime.store.leases import Ticket, claim, tickets
from runtime.store.reconciling import reconcile
from runtime.store.sql import Sql
from runtime.store.starting import NewRun, start
from runtime.store.transactions import transact
from runtime.versions import publish


class Worker:
    """With `dies_at`, it dies once: just before or just after the commit that passes that point."""

    def __init__(self, monkeypatch):
        self.workspace, self.person = Workspace.objects.create(name="Shop"), User.objects.create(email="a@example.com")
        self.memory = MemoryBudget(256 << 20)
        self.dies_at, self.points, self.lost_an_unsafe_call = None, 0, False
        self._carrying, self._carriages, self._offers = set(), [], []
        monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        monkeypatch.setattr(doorbells, "offer_to_workers", self._offers.extend)
        monkeypatch.setattr(carriage, "write", self._write)
        monkeypatch.setattr(carriage, "read", self._read)
        monkeypatch.setattr(machine_runner, "read", self._read)
        monkeypatch.setattr(machine_runner, "read_at_length", self._read)
        monkeypatch.setattr(carriage, "_POLL_SECONDS", 3600)  # So that a run which misses a nudge hangs.

    def publish(self, file, replacing=None):
        flow = replacing.flow if replacing else Flow.objects.create(workspace=self.workspace, name=file["name"])
        return publish(flow, read_flow(file), None)

    def begin(self, version, run_input=None):
        ids = {"workspace_id": self.workspace.pk, "flow_id": version.flow_id, "version_id": version.pk}
        run = NewRun(
            **ids, is_capped=False, trigger="api", input_json=dump_json({} if run_input is None else run_input)
        )
        return transact(lambda outbox: start(outbox, run))

    def run(self, version, run_input=None):
        """Takes a version, or a file to publish."""
        return self.finish(self.begin(self.publish(version) if isinstance(version, dict) else version, run_input))

    def prospect(self, run):
        return prospect_of(tries_with(run), carries_on=True)

    def carry_on(self, run, **choices):
        """Accepts whatever is in doubt."""
        prospect = self.prospect(run)
        return self.finish(transact(lambda outbox: prospect.start(outbox, self.person.pk, **choices)))

    def finish(self, run_id):
        """Carries every run that is open."""
        asyncio.run(self._carry_all())
        return Run.objects.get(pk=run_id)

    async def _read(self, query):
        return query()

    async def _write(self, operation):
        await self._pass_point()
        result = transact(operation)
        await self._pass_point()
        ended = set(
            Run.objects.exclude(ended_at=None)
            .filter(pk__in=[one.ticket.id for one, _ in self._carriages])
            .values_list("pk", flat=True)
        )
        for one, task in self._carriages:
            if task is not asyncio.current_task():
                task.cancel() if one.ticket.id in ended else one.nudge()
        return result

    async def _pass_point(self):
        self.points += 1
        if self.points == self.dies_at:
            for task in self._carrying:
                task.cancel()
            self.lost_an_unsafe_call = any(map(_has_an_unsafe_call_under_way, Run.objects.filter(status="running")))
            Run.objects.filter(status="running").update(due_at=0)
            transact(reconcile)
            await asyncio.sleep(0)

    def _tickets(self, still_open):
        """A new run begins unclaimed, with the ticket in its offer."""
        offered = [Ticket.of(offer) for offer in self._offers if offer[2:]]
        self._offers.clear()
        if offered:
            stored = tickets(Sql(), [ticket.id for ticket in offered])
            assert [astuple(one) for one in offered] == [astuple(one) for one in stored]
            return offered
        unclaimed = {one.ticket.id for one, _ in self._carriages}
        return transact(lambda outbox: claim(outbox, [pk.hex for pk in still_open if pk not in unclaimed]))

    async def _carry_all(self):
        hosts = frozenset({"127.0.0.1"})
        surroundings = carriage.Surroundings(asyncio.Lock(), self.memory, lambda: hosts, lambda: False)
        while still_open := list(Run.objects.filter(ended_at=None).values_list("pk", flat=True)):
            for ticket in self._tickets(still_open):
                one = carriage.Carriage(ticket, plan_of_version(ticket.flow_id, ticket.version_id), surroundings)
                self._carriages.append((one, task := asyncio.create_task(one.carry())))
                self._carrying.add(task)
            if not self._carrying:  # All are parked.
                await asyncio.sleep(0.002)
                transact(reconcile)
                continue
            done, self._carrying = await asyncio.wait(self._carrying, timeout=0.002)
            self._carriages = [(one, task) for one, task in self._carriages if not task.done()]
            for task in done:
                if not (task.cancelled() or isinstance(task.exception(), carriage.LeaseLost)):
                    task.result()
        for task in self._carrying:
            task.cancel()
        self._carrying, self._carriages = set(), []
        await close_sessions()


def _has_an_unsafe_call_under_way(run):
    """By its stored journal: the call's start is there, and no result."""
    under_way = set()
    for word, step, *rest in Steps(bodies_of(run.pk), None).tape:
        if word == START and rest[2] and rest[2]["summary"].startswith("POST"):
            under_way.add(step)
        elif word in {DONE, FAIL}:
            under_way.discard(step)
    return bool(under_way)
