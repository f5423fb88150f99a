from datetime import timedelta

import pytest
from django.db import ProgrammingError
from django.utils import timezone

from accounts.models import Workspace
from runtime.engine.flowfile import read_flow
from runtime.models import Flow, MemoryEntry, MemorySession, Run
from runtime.store import starting
from runtime.store.chunks import events_after
from runtime.store.leases import claim, renew
from runtime.store.memory import Shelf, forget_expired_sessions
from runtime.store.reconciling import reconcile
from runtime.store.transactions import transact
from runtime.versions import publish
from tests.support.flows import flow

pytestmark = pytest.mark.django_db


@pytest.fixture
def workspace():
    return Workspace.objects.create(name="Shop")


def test_a_run_that_loses_three_workers_without_progress_is_ended(workspace):
    version = publish(Flow.objects.create(workspace=workspace, name="Plain"), read_flow(flow("start > end")), None)
    ids = {"workspace_id": workspace.pk, "flow_id": version.flow_id, "version_id": version.pk}
    new = starting.NewRun(**ids, is_capped=False, trigger="api", input_json=b"{}")
    transact(lambda outbox: starting.start(outbox, new))
    statuses = []
    for _ in range(3):
        tickets = transact(lambda outbox: claim(outbox, [new.id.hex]))
        assert transact(lambda outbox: claim(outbox, [new.id.hex])) == []
        Run.objects.update(due_at=0)
        transact(reconcile)
        assert transact(lambda outbox, held=tickets: renew(outbox, held)) == tickets
        statuses.append(Run.objects.get().status)
    (ending,) = (event for event in events_after(new.id, 0) if event["type"] == "ending")
    assert statuses == ["queued", "queued", "failed_transient"]
    assert (ending["code"], ending["endedBy"]) == ("ABANDONED", "reconciler")


def test_a_session_is_forgotten_once_it_has_not_been_used_for_long(workspace):
    for key in ("old", "new"):
        shelf = Shelf(workspace.pk, "session", session_key=key)
        shelf.touch()
        shelf.locked("n")
    MemorySession.objects.filter(key="old").update(expires_at=timezone.now() - timedelta(seconds=1))
    transact(forget_expired_sessions)
    assert [entry.owner for entry in MemoryEntry.objects.all()] == ["new"]


def test_new_runs_are_refused_while_there_is_still_room_to_end_others(monkeypatch):
    starting.check_room()
    monkeypatch.setattr(starting, "RESERVE_BYTES", 2**80)
    with pytest.raises(starting.DiskFull, match="disk is full"):
        starting.check_room()


def test_a_statement_that_sqlite_can_never_carry_out_is_a_fault_and_no_outage(db):
    with pytest.raises(ProgrammingError):
        transact(lambda outbox: outbox.sql.rows("SELECT " + "(" * 5000))
