"""Reading records back as steps, each with its input and output."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from runtime.engine import records as kinds
from runtime.engine.chunks import Body
from runtime.engine.records import Labels
from runtime.engine.stored_values import StoredValues
from runtime.engine.values import Value, load_json

_LOADED_VALUES = 4


@dataclass(slots=True, eq=False)
class RecordedPass:
    node_index: int
    number: int
    """From 1, over all the times that the run entered this loop."""
    position: int
    """From 1, since the run last entered it."""
    record: int
    outer: "RecordedPass | None"

    def outward(self) -> Iterator["RecordedPass"]:
        current: RecordedPass | None = self
        while current:
            yield current
            current = current.outer


class Steps:
    """A step is known by the number of the record in which its node took the message."""

    def __init__(self, bodies: Sequence[Body], run_input: Value) -> None:
        self._input = run_input
        self.values = StoredValues(bodies)
        self.records: list[list[Value]] = [[kinds.SAME, 0, 0, None, None]]
        self.tape: list[Value] = []
        self.format_1_entries = 0
        """How many entries at the start of the tape were written in that format."""
        self.drawn: dict[int, list[Value]] = {}
        self.pass_labels: dict[int, Labels] = {}
        self._ending_record = 0
        for body in self.values.read_through():
            self.tape += body.tape
            self.format_1_entries += len(body.tape) if body.format == 1 else 0
            self.records += load_json(body.records)
            for step, value in zip(body.drawn_by, body.drawn, strict=False):
                self.drawn.setdefault(step, []).append(value)
            self.pass_labels |= body.pass_labels
            self._ending_record = body.ending_record
        self.numbers: list[int] = []
        self.pass_counts: dict[int, int] = {}
        self.passes: list[RecordedPass | None] = [None]
        self._outcomes: dict[int, int] = {}
        self._value = lru_cache(_LOADED_VALUES)(self.values.load)
        self._index()

    def _index(self) -> None:
        passes, counts = self.passes, self.pass_counts
        positions: dict[int, int] = {}
        for number in range(1, len(self.records)):
            kind, node_index, back, _, _ = self.records[number]
            within = passes[number - back]
            if kind < kinds.LATER:
                self.numbers.append(number)
            elif kind in kinds.PASS_STARTS:
                counts[node_index] = counts.get(node_index, 0) + 1
                positions[number - back] = position = positions.get(number - back, 0) + 1
                within = RecordedPass(node_index, counts[node_index], position, number, within)
            else:
                self._outcomes[number - back] = number
            passes.append(within)

    def pass_range(self, node_index: int, number: int) -> set[RecordedPass]:
        """That pass, and the passes of loops inside it."""
        found: set[RecordedPass] = set()
        for one in dict.fromkeys(self.passes):  # Outer passes come before their inner ones.
            if one and (one.outer in found or (one.node_index == node_index and one.number == number)):
                found.add(one)
        return found

    @property
    def ending_step(self) -> int:
        """The step that ended the run, or 0 if none did."""
        record = self._ending_record
        return record if self.records[record][0] < kinds.LATER else self.cause(record)

    def outcome(self, step: int) -> int:
        """The record that says how the step ended, or its own if there is none."""
        return self._outcomes.get(step, step)

    def error(self, step: int) -> Value:
        kind, _, _, _, data = self.records[self._outcomes.get(step, step)]
        return data if kind in (kinds.FAILED, kinds.FAILED + kinds.LATER) else None

    @cached_property
    def failed(self) -> list[int]:
        return [step for step in self.numbers if self.error(step)]

    def cause(self, record: int) -> int:
        return record - int(self.records[record][2])

    def payload(self, record: int) -> Value:
        """What the record's message carried on."""
        return self._payload(record, {})

    def payloads(self, records: Iterable[int]) -> dict[int, Value]:
        """Each is made from the nearest earlier one, so that a long chain of patches is gone through once."""
        known: dict[int, Value] = {}
        for record in sorted(records):
            known[record] = self._payload(record, known)
        return known

    def _payload(self, record: int, known: dict[int, Value]) -> Value:
        patches: list[dict[str, Value]] = []
        bulky: dict[str, int | None] = {}  # Only the latest value of each field is loaded.
        while record and record not in known:
            kind, _, back, _, data = self.records[record]
            plain = kind % kinds.LATER if kind < kinds.ITEM_PASS else kind
            if plain in (kinds.VALUE, kinds.ITEM_PASS, kinds.RESULTS):
                break
            if plain in (kinds.PATCH, kinds.BULKY_PATCH):
                patch, numbers = (data, {}) if plain == kinds.PATCH else data
                patches.append(patch)
                for name in patch:
                    bulky.setdefault(name, numbers.get(name))
            record -= data if plain in (kinds.REPEAT_PASS, kinds.LAST_RESULT) else back
        payload = known[record] if record in known else self._whole(record)
        if patches:
            payload = dict(payload)
            for patch in reversed(patches):
                payload.update(patch)
            payload.update({name: self._value(number) for name, number in bulky.items() if number is not None})
        return payload

    def _whole(self, record: int) -> Value:
        if not record:
            return self._input
        kind, _, back, _, data = self.records[record]
        if kind == kinds.ITEM_PASS:
            return self._value(self.records[record - back][4])[data]
        if kind == kinds.RESULTS:
            return {"results": [self.payload(number) for number in accumulate(data)]}
        return self._value(data)
