"""Starting runs at their scheduled times."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from runtime.models import Flow, Version
from runtime.nodes.start.schedule import ticks_after
from runtime.plans import plan_of_version
from runtime.store.starting import DiskFull, check_room
from runtime.store.transactions import Outbox, transact
from runtime.triggers.launching import launch, published_start
from runtime.triggers.models import Notice, Timetable

LATE_SECONDS = 60

_MOST_NAMED = 8


@dataclass
class Due:
    """The ticks from a timetable's `next_at` until now."""

    latest: datetime
    missed: int
    first_missed: list[datetime]
    last_missed: datetime | None
    next_at: float


def set_timetable(flow: Flow, version: Version) -> None:
    """Publishing the same schedule again leaves its place, so a tick that is due just then is not lost."""
    timetable = Timetable.objects.filter(flow=flow)
    if (schedule := published_start(flow).schedule) is None:
        timetable.delete()
        return
    line, zone = schedule.line, schedule.time_zone or plan_of_version(flow.pk, version.pk).settings.time_zone
    if not timetable.filter(line=line, zone=zone).exists():
        Timetable(
            flow=flow, line=line, zone=zone, next_at=next(ticks_after(line, zone, time.time())).timestamp()
        ).save()


def start_due_runs(now: float) -> None:
    with suppress(DiskFull):  # The ticks stay due, and are made up for when there is room.
        for timetable in Timetable.objects.filter(next_at__lte=now, flow__published__isnull=False).order_by("next_at"):
            check_room()
            transact(partial(_fire, timetable=timetable, due=_due(timetable, now)))


def _due(timetable: Timetable, now: float) -> Due:
    due = Due(datetime.fromtimestamp(timetable.next_at, ZoneInfo(timetable.zone)), 0, [], None, math.inf)
    for tick in ticks_after(timetable.line, timetable.zone, timetable.next_at - 1):
        if tick.timestamp() > now:
            due.next_at = tick.timestamp()
            break
        due.latest = tick
        if now - tick.timestamp() >= LATE_SECONDS:
            due.missed, due.last_missed = due.missed + 1, tick
            if due.missed <= _MOST_NAMED:
                due.first_missed.append(tick)
    return due


def _fire(outbox: Outbox, timetable: Timetable, due: Due) -> None:
    as_read = Timetable.objects.filter(pk=timetable.pk, next_at=timetable.next_at, line=timetable.line)
    if not as_read.update(next_at=due.next_at):
        return
    flow = Flow.objects.get(pk=timetable.pk)
    if flow.published_id is None or flow.is_paused:  # Times that fall in a pause are passed over, not made up for.
        return
    # Added after the check, which a declared field of the same name could fail, and so hold up every schedule.
    given = published_start(flow).accept({}) | {"scheduledAt": due.latest.isoformat(), "missed": due.missed}
    run_id = launch(outbox, flow, "schedule", given)
    if due.missed:
        Notice.objects.create(flow=flow, kind=Notice.Kind.MISSED_TICKS, message=_owning_up(due), run_id=run_id)


def _owning_up(due: Due) -> str:
    first, last = due.first_missed[0], due.last_missed or due.latest
    if due.missed > _MOST_NAMED:
        times = f"from {first:%-d %b %H:%M} to {last:%-d %b %H:%M}"
    else:
        days = [None, *(tick.date() for tick in due.first_missed)]
        times = ", ".join(
            f"{tick:%H:%M}" if tick.date() == day_before else f"{tick:%-d %b %H:%M}"
            for tick, day_before in zip(due.first_missed, days, strict=False)
        )
    count, them = (
        ("A scheduled time was", "it") if due.missed == 1 else (f"{due.missed:,} scheduled times were", "them")
    )
    return f"{count} missed while Circus could not start runs: {times} ({first.tzinfo}). One run made up for {them}."
