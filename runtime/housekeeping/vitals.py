"""How the installation is doing. All is read from the database, so every process gives the same answer."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from django.db.models import Count, Min, Q

from runtime.models import Run, Worker
from runtime.store.leases import LEASE_SECONDS


@dataclass(frozen=True)
class Queue:
    running: int
    waiting: int
    queued: int
    held: int
    oldest_queued_at: datetime | None
    """Of those that have never had a worker."""


def live_workers() -> dict[str, datetime]:
    alive = Worker.objects.filter(seen_at__gt=time.time() - LEASE_SECONDS).order_by("name")
    return {worker.name: datetime.fromtimestamp(worker.seen_at, UTC) for worker in alive}


def queue() -> Queue:
    is_queued = Q(status=Run.Status.QUEUED, is_held=False)
    found = Run.objects.filter(ended_at__isnull=True).aggregate(
        running=Count("pk", filter=Q(status=Run.Status.RUNNING)),
        waiting=Count("pk", filter=Q(status=Run.Status.WAITING)),
        queued=Count("pk", filter=is_queued),
        held=Count("pk", filter=Q(is_held=True)),
        oldest_queued_at=Min("created_at", filter=is_queued & Q(last_seq=0)),
    )
    return Queue(**found)
