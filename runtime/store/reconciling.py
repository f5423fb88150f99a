"""The reconciler. Every open run is due at some time unless another run will wake it, so none can be forgotten."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import F, Min

from runtime.engine.endings import Ending, abandoned
from runtime.engine.plan import PlannedNode
from runtime.models import Run
from runtime.store.admission import OFFER_SECONDS, admit
from runtime.store.ending import end_from_outside
from runtime.store.transactions import Outbox

MAX_LOST_WORKERS = 3
_AT_ONCE = 1000
# The workers are busy or gone, and offering a long queue more often would only slow them.
_OFFER_AGAIN_SECONDS = 10


def next_due_at() -> float | None:
    due_at: float | None = Run.objects.filter(due_at__isnull=False).aggregate(first=Min("due_at"))["first"]
    return due_at


def reconcile(outbox: Outbox, *, judges_leases: bool = True) -> None:
    """Queue whatever is due: a lease that ran out, a timer, or an offer that nobody took.

    Any number of processes may do this at once. Only one claim of a run succeeds.
    """
    now = time.time()
    due = Run.objects.select_for_update(skip_locked=True, no_key=True).filter(due_at__lte=now).order_by("due_at")
    if not judges_leases:
        due = due.exclude(status=Run.Status.RUNNING)
    lost: list[Mapping[str, Any]] = []
    woken: list[Mapping[str, Any]] = []
    unclaimed: list[Mapping[str, Any]] = []
    held: list[Mapping[str, Any]] = []
    for run in due.values("id", "flow_id", "status", "lost_workers", "last_seq")[:_AT_ONCE]:
        if run["status"] == Run.Status.QUEUED:
            unclaimed.append(run)
        elif run["status"] == Run.Status.WAITING:
            is_new = not run["last_seq"]  # An automatic retry, which takes its turn like any new run.
            (held if is_new and outbox.is_capped(run["flow_id"]) else woken).append(run)
        elif run["lost_workers"] + 1 < MAX_LOST_WORKERS:
            lost.append(run)
        else:
            end_from_outside(outbox, run["id"], _abandoned)
    _queue(lost, due_at=now + OFFER_SECONDS, lease=F("lease") + 1, lost_workers=F("lost_workers") + 1)
    _queue(woken, due_at=now + OFFER_SECONDS)
    _queue(unclaimed, due_at=now + _OFFER_AGAIN_SECONDS)
    _queue(held, due_at=None, is_held=True)
    for offered in (*lost, *woken, *unclaimed):
        outbox.queue(offered["id"], offered["flow_id"])
    for flow_id in {run["flow_id"] for run in held}:
        admit(outbox, flow_id)


def _queue(runs: Sequence[Mapping[str, Any]], **changes: object) -> None:
    still_open = Run.objects.filter(pk__in=[run["id"] for run in runs], ended_at__isnull=True)
    still_open.update(status=Run.Status.QUEUED, waiting_for="", **changes)


def _abandoned(node: PlannedNode) -> Ending:
    lost = f"the run lost its worker {MAX_LOST_WORKERS} times without getting any further"
    return abandoned(node, lost, "Ask an admin to look at the server's log and memory, then retry it.")
