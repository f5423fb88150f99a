"""When each of a run's nodes was at work. Calls and waits are timed; a quick step has only its line in the log."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import islice

from django.utils import timezone

from runtime.engine.chunks import DONE, FAIL, START
from runtime.engine.steps import Steps
from runtime.engine.values import Value
from runtime.history import History, steps_of
from runtime.models import Run
from runtime.plans import plan_of_version
from runtime.store.chunks import events_after

_MOST_BARS_ACROSS = 200
_MOST_EVENTS_READ = 5000


@dataclass(slots=True)
class Bar:
    since: datetime
    until: datetime | None
    state: str


@dataclass
class Lane:
    node_id: str
    steps: int = 0
    failed: int = 0
    seconds: float | None = None
    bars: list[Bar] = field(default_factory=list)

    def add(self, bar: Bar, end: datetime, least_gap: timedelta) -> None:
        """Bars must come in the order in which they began."""
        self.seconds = (self.seconds or 0) + ((bar.until or end) - bar.since).total_seconds()
        last = self.bars[-1] if self.bars else None
        if last is None or (last.until and bar.since - last.until > least_gap):
            self.bars.append(bar)
            return
        last.until = last.until and bar.until and max(last.until, bar.until)
        last.state = min(last.state, bar.state, key=["failed", "open", "done"].index)


def lanes(run: Run) -> list[Lane]:
    steps, node_ids = steps_of(run), list(plan_of_version(run.flow_id, run.version_id).nodes)
    failed = set(History(run).find(failed=True, or_child_failed=True))
    by_index: dict[int, Lane] = {}
    for step in steps.numbers:
        index = steps.records[step][1]
        lane = by_index.get(index) or by_index.setdefault(index, Lane(node_ids[index]))
        lane.steps += 1
        lane.failed += step in failed
    end = run.ended_at or timezone.now()
    for step, bar in _bars(steps, failed, run.ended_at):
        by_index[steps.records[step][1]].add(bar, end, (end - run.created_at) / _MOST_BARS_ACROSS)
    moments = _first_moments(run)
    for lane in by_index.values():
        if not lane.bars and (moment := moments.get(lane.node_id)):
            lane.bars = [Bar(moment, moment, "failed" if lane.failed else "done")]
    return list(by_index.values())


def _bars(steps: Steps, failed: set[int], ended_at: datetime | None) -> Iterator[tuple[int, Bar]]:
    entries: dict[int, list[Value]] = defaultdict(list)
    for entry in steps.tape:
        if entry[0] == START or (entry[0] in {DONE, FAIL} and entry[1] in entries):
            entries[entry[1]].append(entry)
    for step, (first, *later) in entries.items():
        if not later or later[-1][0] == START:
            yield step, Bar(_moment(first[2]), ended_at, "open")
        elif len(later[-1]) > 3 and not isinstance(later[-1][3], str):  # The oldest journals did not time results.
            yield step, Bar(_moment(first[2]), _moment(later[-1][3]), "failed" if step in failed else "done")


def _moment(seconds: Value) -> datetime:
    return datetime.fromtimestamp(float(seconds), UTC)


def _first_moments(run: Run) -> dict[str | None, datetime | None]:
    moments: dict[str | None, datetime | None] = {run.node_id: run.ended_at}
    for event in islice(events_after(run.pk, 0), _MOST_EVENTS_READ):
        if event["type"] == "log" and event["nodeId"] not in moments:
            moments[event["nodeId"]] = datetime.fromisoformat(event["at"])
    return moments
