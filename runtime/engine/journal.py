"""A machine, and the record of everything that was done for it: enough to show the run, and to rebuild it."""

import time
from collections.abc import Iterator, Sequence
from time import perf_counter

from msgspec import Raw

from runtime.engine.chunks import (
    DONE,
    DOUBT,
    FAIL,
    FORMAT,
    REUSE,
    START,
    Body,
    Chunk,
    ending_event,
    progress_event,
    split_records,
    write_events,
)
from runtime.engine.effects import Call, Delegated, Stored
from runtime.engine.errors import StepError
from runtime.engine.machine import Machine
from runtime.engine.marks import CLAIM, REPEATABLE, Mark, mark_of
from runtime.engine.retry_machine import RetryMachine, Reuse
from runtime.engine.stops import Stop
from runtime.engine.stored_values import StoredValues
from runtime.engine.tasks import Task
from runtime.engine.values import Value, dump_json

_STORED = "stored"
_LEAST_WEIGHED_BYTES = 1 << 20
_SECONDS_A_CHUNK = 1e-4
_SECONDS_A_BYTE = 1e-8


def _now() -> float:
    return round(time.time(), 4)


class Diverged(Exception):
    """Replaying did not take the course that the journal recorded."""


class Journal:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.started: dict[int, float] = {}
        """Effects that may have begun and have no result, with the time."""
        self.unsure: dict[int, list[dict[str, str]]] = {}
        """Unsafe calls that may have acted without succeeding."""
        self.idempotency_keys: dict[int, str] = {}
        """For calls under way that repeat one of an earlier try."""
        self.wanted_runs: set[str] = set()
        """Failed runs that have given rows back, whose steps for those rows the machine is yet to be told."""
        self.size_bytes = 0
        self.held_bytes = 0
        """About how much data the run holds, as JSON."""
        self.replay_seconds = 0.0
        """About how long it would take to rebuild the run from its journal."""
        self._weighed_bytes = self._weighed_at = 0
        self._tape: list[Value] = []
        self._retry = machine if isinstance(machine, RetryMachine) else None
        self._reused_step = 0
        self._claims: set[int] = set()
        self._moves_written = 0
        self._sent_written = [0] * len(machine.sent)

    @property
    def has_moved(self) -> bool:
        return self.machine.moves > self._moves_written

    @property
    def has_news(self) -> bool:
        return self.has_moved or bool(self._tape or self.machine.scope.lines)

    def advance(self, seconds: float) -> bool:
        """As the machine's. A retry goes as far as the results of earlier tries take it, before any effect begins."""
        began = perf_counter()
        is_at_rest = self._advance(began + seconds)
        self.replay_seconds += perf_counter() - began
        return is_at_rest

    def weigh(self, *, at_once: bool = False) -> None:
        """Update `held_bytes`. The data is weighed anew only once it may have grown by half, so the cost is linear."""
        machine = self.machine
        grown_bytes = machine.recorder.value_bytes - self._weighed_at
        if at_once or grown_bytes > max(self._weighed_bytes // 2, _LEAST_WEIGHED_BYTES):
            collected_bytes = sum(loop.results.size_bytes for loop in machine.loops.values())
            self._weighed_bytes = (
                0 if machine.finished else machine.scope.scales.keep_only(machine.held_values()) + collected_bytes
            )
            self._weighed_at, grown_bytes = machine.recorder.value_bytes, 0
        self.held_bytes = self._weighed_bytes + grown_bytes

    def _advance(self, deadline: float) -> bool:
        machine = self.machine
        while machine.advance(deadline - perf_counter()):
            match self._retry and self._retry.next_from_earlier(self.started):
                case None:
                    return True
                case Reuse(number, mark, result):
                    self._write([REUSE, number, mark])
                    self.settle(number, result)
                case Stop() as stop:
                    self._tape.append([DOUBT, 0, *stop])
                    machine.halt(stop.ending(machine.plan))
        return False

    def hand_out(self) -> list[Task]:
        """The effects that are to be made now."""
        return (self._retry or self.machine.tasks).hand_out()

    def start(self, task: Task) -> Value:
        """Commit this before the effect begins. Returns what it gave in an earlier try, if it is to be told that."""
        effect, unsure = task.effect, None
        match effect:
            case Stored(summary=""):
                pass
            case Call(safe_to_repeat=False) | Delegated(starts_run=True) | Stored():
                unsure = {"nodeId": task.node.node_id, "summary": effect.summary}
                unsure |= (
                    {"kind": "subFlow"} if isinstance(effect, Delegated) and effect.operation == "sub_flow" else {}
                )
        mark = mark_of(effect, self.machine.plan)
        earlier = self._retry and self._retry.earlier_result(task.number)
        if mark and earlier and mark.kind != CLAIM:
            mark = mark._replace(earlier=earlier)
        self._write([START, task.number, time.time(), mark, unsure])
        return earlier

    def settle(self, number: int, result: Value) -> None:
        blocking = self.machine.tasks.blocking
        lane = [_STORED] if blocking and blocking.number == number else []
        if not isinstance(result, StepError):
            try:
                self._write([DONE, number, self.machine.recorder.keep(result), _now(), *lane], result)
            except StepError as error:
                result = error
            else:
                return
        self._write([FAIL, number, result.as_data(), _now(), *lane])

    def _write(self, entry: list[Value], value: Value = None) -> None:
        self._tape.append(entry)
        self._apply(entry, value)

    def _apply(self, entry: list[Value], value: Value, *, has_marks: bool = True) -> None:
        word, number, *rest = entry
        if self._retry and has_marks and word in {START, REUSE} and rest[word == START]:
            self._retry.recall.note_effect(number, mark := Mark(*rest[word == START]), is_reused=word == REUSE)
            self.idempotency_keys |= {number: mark.earlier} if mark.kind == REPEATABLE and mark.earlier else {}
            self._claims |= {number} if mark.kind == CLAIM else set()
        if word in {REUSE, DOUBT}:
            self._reused_step = number
            return
        if word == START:
            self.started[number] = float(rest[0])
            if rest[2]:
                self.unsure[number] = [rest[2]]
            return
        self.started.pop(number, None)
        self.idempotency_keys.pop(number, None)
        if number in self._claims and isinstance(value, dict):
            self.wanted_runs.update(value["givenBackBy"])
        result = value if word == DONE else StepError(**rest[0])
        if (word == DONE or result.did_nothing) and self.unsure.pop(number, None) and isinstance(value, dict):
            self.unsure |= {number: value["unsureCalls"]} if value.get("unsureCalls") else {}  # A sub flow's own.
        self.machine.receive(number, result, is_stored=rest[-1] == _STORED, is_reused=self._reused_step == number)
        self._reused_step = 0

    def cut(self, status: str) -> Chunk:
        """Everything since the last chunk."""
        machine, scope, recorder = self.machine, self.machine.scope, self.machine.recorder
        ending = machine.ending if machine.finished else None
        last = ending_event(ending, time.time(), scope.run.get("externalExecutionId")) if ending else None
        event_count, events = write_events(scope.lines, self._progress(status), last)
        steps = machine.moves, Raw(dump_json(recorder.records)), recorder.values, self._tape
        notes = scope.drawn_by, recorder.extensions, recorder.pass_labels, ending.record if ending else 0
        body = dump_json(Body(*steps, scope.drawn, FORMAT, *notes))
        self.forget_written()
        self._sent_written = machine.sent.copy()
        self.size_bytes += len(events) + len(body)
        self.replay_seconds += _SECONDS_A_CHUNK + len(body) * _SECONDS_A_BYTE
        return Chunk(event_count, events, body)

    def forget_written(self) -> None:
        machine = self.machine
        self._tape, self._moves_written = [], machine.moves
        recorder, scope = machine.recorder, machine.scope
        recorder.records, recorder.values, recorder.extensions, recorder.pass_labels = [], [], {}, {}
        scope.lines, scope.drawn, scope.drawn_by = [], [], []

    def _progress(self, status: str) -> dict[str, Value]:
        machine = self.machine
        sent: dict[str, dict[str, int]] = {}
        for port, count, before in zip(machine.plan.ports, machine.sent, self._sent_written, strict=True):
            if count != before:
                sent.setdefault(port.node.node_id, {})[port.name] = count
        loops = {node.node_id: [loop.started - loop.running, loop.order.times] for node, loop in machine.loops.items()}
        active = [node.node_id for node in machine.tasks.per_node]
        return progress_event(status, machine.scope.executions, sent, active, loops)

    def replay(self, bodies: Sequence[Body], slice_seconds: float) -> Iterator[None]:
        """Bring the machine to where the last chunk was cut, from where it was at the first. Yields between slices."""
        machine, scope, recorder = self.machine, self.machine.scope, self.machine.recorder
        values = StoredValues(bodies, recorder.value_count)
        for body in values.read_through():
            scope.drawn_before += body.drawn
            for entry in body.tape:
                self._apply(entry, values.load(entry[2]) if entry[0] == DONE else None, has_marks=body.format > 1)
            first_record = recorder.count
            yield
            while machine.moves < body.moves:
                began = perf_counter()
                if machine.advance(slice_seconds, body.moves) or machine.finished:
                    raise Diverged
                self.replay_seconds += perf_counter() - began
                self.forget_written()
                yield
            if recorder.count - first_record != len(split_records(body.records)):
                raise Diverged
            self.size_bytes += (size_bytes := len(body.records) + sum(map(len, body.values)))
            self.replay_seconds += _SECONDS_A_CHUNK + size_bytes * _SECONDS_A_BYTE
            machine.tasks.take_back()
        if bodies:  # What the recorder has numbered since is not what the journal holds under those numbers.
            self._sent_written = [0] * len(machine.sent)
            recorder.value_count = values.count
            recorder.forget_recent()
            scope.scales.forget()
        scope.console.clear()
        (self._retry or machine.tasks).take_back()
