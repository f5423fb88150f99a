"""Recording steps. A record says how a payload came from an earlier one, and so copies nothing that stayed the same.

A record is `[kind, node's index, how many records back its cause is, port, data]`. Records count from 1; the cause 0
is the run's input. Bulky values stand once, in a numbered list beside the records. These numbers are a stored format.
"""

from collections import deque
from collections.abc import Sequence
from typing import TypeAlias

from msgspec import Raw

from runtime.engine.effects import Send
from runtime.engine.scales import BULKY, LIGHT_BYTES, Scales, checked_json
from runtime.engine.values import MAX_NESTING, Value, dump_json

# A node took its cause's payload, and…
SAME = 0  # …sent it on, or with no port ended there.
PATCH = 1  # …set the fields in `data`.
BULKY_PATCH = 2  # …set the fields in `data[0]`; `data[1]` has the numbers of the bulky ones' values.
VALUE = 3  # …sent the value numbered `data`.
FAILED = 4  # …failed with the error in `data`.
OPEN = 5  # …is not done yet. `data` is a note, or the number of a loop's list.
# The step of the cause, which was open…
LATER = 8  # …ended as the kind that this is added to.
ITEM_PASS = 16  # …began a pass with the item at `data`.
REPEAT_PASS = 17  # …began a pass with the payload of the record `data` back.
RESULTS = 18  # …sent the payloads of the records whose numbers `data` adds up to.
LAST_RESULT = 19  # …sent the payload of the record `data` back.
PASS_STARTS = (ITEM_PASS, REPEAT_PASS)

Record: TypeAlias = tuple[int, int, int, str | None, Value]
Labels: TypeAlias = Sequence[str | int]
"""For each pass of a loop, the lasting key of its row, or the index that its item had in the first try."""

_EXTENDED_BYTES = 1024
"""A smaller value is always stored whole."""
_EXTENDED_VALUES = 4


class Recorder:
    def __init__(self, scales: Scales) -> None:
        self.scales = scales
        self.records: list[Record] = []
        self.values: list[Raw] = []
        self.extensions: dict[int, tuple[int, int]] = {}
        self.pass_labels: dict[int, Labels] = {}
        self.count = 0
        self.value_count = 0
        self.value_bytes = 0
        """Of all the values kept so far, as if each were stored whole."""
        self.resumed_step = 0
        """The step that is going on with a result just now, if one is."""
        self._recent: deque[tuple[int, memoryview]] = deque(maxlen=_EXTENDED_VALUES)

    def step_at_work(self) -> int:
        return self.resumed_step or self.count + 1

    def add(self, kind: int, node_index: int, cause: int, port: str | None, data: Value = None) -> int:
        self.count = number = self.count + 1
        self.records.append((kind, node_index, number - cause, port, data))
        return number

    def add_send(self, node_index: int, cause: int, taken: Value, send: Send, later: int = 0) -> int:
        """Raises TooLarge, having recorded no step, if the payload cannot be stored."""
        port, payload, patch = send
        data: Value = patch
        if patch is not None:
            kind = PATCH
            for field in patch.values():
                if type(field) in BULKY and not (type(field) is str and len(field) <= LIGHT_BYTES):
                    kind, data = BULKY_PATCH, self._bulky_patch(payload, patch)
                    break
        elif payload is taken:
            kind = SAME
        else:
            kind, data = VALUE, self.keep(payload)
        self.count = number = self.count + 1
        self.records.append((kind + later, node_index, number - cause, port, data))
        return number

    def _bulky_patch(self, payload: dict[str, Value], patch: dict[str, Value]) -> Value:
        kept = {name: self.keep(field) for name, field in patch.items() if type(field) in BULKY}
        self.scales.check_fields(payload.values())
        return [{**patch, **dict.fromkeys(kept)}, kept]

    def keep(self, value: Value) -> int:
        weighed = self.scales.find(value)
        if weighed is None or weighed.stored_as is None:
            data = checked_json(value)
            self.values.append(Raw(data if len(data) < _EXTENDED_BYTES else self._shortened(data)))
            self.value_bytes += len(data)
            weighed = weighed or self.scales.remember(value, len(data))
            weighed.stored_as = self.value_count
            self.value_count += 1
        return weighed.stored_as

    def _shortened(self, data: bytes) -> bytes:
        """A list or a text that grows step by step is stored as what each step added, and so in linear space."""
        stored = data
        for number, beginning in self._recent:
            if data.startswith(beginning):
                self.extensions[self.value_count] = number, len(beginning)
                self._recent.remove((number, beginning))
                stored = dump_json(data[len(beginning) :].decode())
                break
        closing = len(tail := data[-MAX_NESTING:]) - len(tail.rstrip(b']}"'))
        self._recent.appendleft((self.value_count, memoryview(data)[: len(data) - closing]))
        return stored

    def forget_recent(self) -> None:
        self._recent.clear()
