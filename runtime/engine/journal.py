"""A machine, and the record of everything that was done for it: enough to show the run, and to rebuild it."""

import time
from collections.abc import Iterable, Iterator

from msgspec import Raw

from runtime.engine.chunks import (
    DONE,
    FAIL,
    REUSE,
    START,
    Body,
    Chunk,
    ending_event,
    progress_event,
    split_records,
    write_events,
)
from runtime.engine.deeds import Fingerprint
from runtime.engine.effects import Call, Delegated
from runtime.engine.errors import StepError
from runtime.engine.machine import Machine
from runtime.engine.tasks import Task
from runtime.engine.values import Value, dump_json, load_json

_STORED = "stored"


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
        self.reused: list[Fingerprint] = []
        self.size_bytes = 0
        self.chunk_count = 0
        self._tape: list[Value] = []
        self._moves_written = 0
        self._sent_written = [0] * len(machine.sent)

    @property
    def has_moved(self) -> bool:
        return self.machine.moves > self._moves_written

    @property
    def has_news(self) -> bool:
        return self.has_moved or bool(self._tape or self.machine.scope.lines)

    def start(self, task: Task, fingerprint: Fingerprint | None) -> None:
        """Commit this before the effect begins."""
        effect, unsure = task.effect, None
        if (isinstance(effect, Call) and not effect.safe_to_repeat) or (
            isinstance(effect, Delegated) and task.starts_run
        ):
            unsure = {"nodeId": task.node.node_id, "summary": effect.summary}
            unsure |= {"kind": "subFlow"} if isinstance(effect, Delegated) and effect.operation == "sub_flow" else {}
        self._write([START, task.number, time.time(), fingerprint, unsure])

    def note_reuse(self, task: Task, fingerprint: Fingerprint) -> None:
        self._write([REUSE, task.number, fingerprint])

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

    def _apply(self, entry: list[Value], value: Value) -> None:
        word, number, *rest = entry
        if word == REUSE:
            self.reused.append(Fingerprint(*rest[0]))
            return
        if word == START:
            self.started[number] = float(rest[0])
            if rest[2]:
                self.unsure[number] = [rest[2]]
            return
        self.started.pop(number, None)
        result = value if word == DONE else StepError(**rest[0])
        if (word == DONE or result.did_nothing) and self.unsure.pop(number, None) and isinstance(value, dict):
            self.unsure |= {number: value["unsureCalls"]} if value.get("unsureCalls") else {}  # A sub flow's own.
        (self.machine.stored_results if rest[-1] == _STORED else self.machine.results).append((number, result))

    def cut(self, status: str) -> Chunk:
        """Everything since the last chunk."""
        machine, scope, recorder = self.machine, self.machine.scope, self.machine.recorder
        ending = machine.ending if machine.finished else None
        last = ending_event(ending, time.time(), scope.run.get("externalExecutionId")) if ending else None
        event_count, events = write_events(scope.lines, self._progress(status), last)
        body = dump_json(
            Body(machine.moves, Raw(dump_json(recorder.records)), recorder.values, self._tape, scope.drawn)
        )
        self._forget_written()
        self._sent_written = machine.sent.copy()
        self.size_bytes += len(events) + len(body)
        self.chunk_count += 1
        return Chunk(event_count, events, body)

    def _forget_written(self) -> None:
        machine = self.machine
        self._tape, self._moves_written = [], machine.moves
        machine.recorder.records, machine.recorder.values = [], []
        machine.scope.lines, machine.scope.drawn = [], []

    def _progress(self, status: str) -> dict[str, Value]:
        machine = self.machine
        sent: dict[str, dict[str, int]] = {}
        for port, count, before in zip(machine.plan.ports, machine.sent, self._sent_written, strict=True):
            if count != before:
                sent.setdefault(port.node.node_id, {})[port.name] = count
        loops = {node.node_id: [loop.started - loop.running, loop.order.times] for node, loop in machine.loops.items()}
        active = [node.node_id for node in machine.tasks.per_node]
        return progress_event(status, machine.scope.executions, sent, active, loops)

    def replay(self, bodies: Iterable[Body], slice_seconds: float) -> Iterator[None]:
        """Bring a new machine to where the last chunk was cut. Yields between slices of work."""
        machine, scope = self.machine, self.machine.scope
        values: list[Raw] = []
        for body in bodies:
            values += body.values
            scope.drawn_before += body.drawn
            for entry in body.tape:
                self._apply(entry, load_json(values[entry[2]]) if entry[0] == DONE else None)
            first_record = machine.recorder.count
            while machine.moves < body.moves:
                if machine.advance(slice_seconds, body.moves) or machine.finished:
                    raise Diverged
                self._forget_written()
                yield
            if machine.recorder.count - first_record != len(split_records(body.records)):
                raise Diverged
            self.size_bytes += len(body.records) + sum(map(len, body.values))
            self.chunk_count += 1
        machine.recorder.value_count = len(values)
        scope.scales.forget()
        scope.console.clear()
        machine.tasks.dropped.clear()
