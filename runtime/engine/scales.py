"""Weighing values, so that shared structure cannot grow unnoticed into something too large to store."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from runtime.engine.batching import batched
from runtime.engine.errors import TooLarge
from runtime.engine.values import MAX_JSON_BYTES, MAX_NESTING, FileText, Value, dump_json, nests_too_deep

BULKY = frozenset({dict, list, str, FileText})
"""The types whose size is not bounded."""
LIGHT_BYTES = 256
_REMEMBERED_VALUES = 64
_ROWS_AT_ONCE = 64


@dataclass(slots=True)
class Weighed:
    value: Value  # Held so that its id stays its own.
    size_bytes: int
    stored_as: int | None = None


def too_large() -> TooLarge:
    return TooLarge(f"the data would be larger than {MAX_JSON_BYTES >> 20} MiB; keep fewer fields or rows")


def checked_json(value: Value) -> bytes:
    data = dump_json(value)
    if len(data) > MAX_JSON_BYTES:
        raise too_large()
    if nests_too_deep(data):
        raise TooLarge(f"the data would be nested more than {MAX_NESTING} levels deep")
    return data


class Scales:
    """Values never change, so the weight of a recent large one is remembered by its identity."""

    __slots__ = ("_known", "_known_bytes")

    def __init__(self) -> None:
        self._known: dict[int, Weighed] = {}
        self._known_bytes = 0

    def forget(self) -> None:
        self._known.clear()
        self._known_bytes = 0

    def keep_only(self, values: Iterable[Value]) -> int:
        """Let go of all other values, and return what these weigh together."""
        live: dict[int, Weighed] = {}
        for value in values:
            is_new_group = type(value) is dict and id(value) not in self._known  # Its fields may well be known.
            for part in value.values() if is_new_group else (value,):
                if type(part) in BULKY and id(part) not in live:
                    live[id(part)] = self._known.get(id(part)) or Weighed(part, len(dump_json(part)))
        self._known = {key: known for key, known in self._known.items() if key in live}
        self._known_bytes = sum(known.size_bytes for known in self._known.values())
        return sum(weighed.size_bytes for weighed in live.values())

    def find(self, value: Value) -> Weighed | None:
        if found := self._known.pop(id(value), None):
            self._known[id(value)] = found
        return found

    def remember(self, value: Value, size_bytes: int) -> Weighed:
        weighed = Weighed(value, size_bytes)
        if size_bytes > LIGHT_BYTES:
            self._known[id(value)] = weighed
            self._known_bytes += size_bytes
            while len(self._known) > _REMEMBERED_VALUES or self._known_bytes > 2 * MAX_JSON_BYTES:
                self._known_bytes -= self._known.pop(next(iter(self._known))).size_bytes
        return weighed

    def weigh(self, value: Value) -> int:
        if isinstance(value, str):
            return len(value)
        return (self.find(value) or self.remember(value, len(dump_json(value)))).size_bytes

    def check_fields(self, fields: Iterable[Value]) -> None:
        if sum(self.weigh(field) for field in fields if type(field) in BULKY) > MAX_JSON_BYTES:
            raise too_large()

    def check_rows(self, rows: list[Value], *, may_share: bool = True) -> None:
        """Weigh a new list in parts: row by row, if its rows may all share one large value."""
        parts = rows if may_share else list(batched(rows, _ROWS_AT_ONCE))
        size_bytes = 0
        for size_bytes in accumulate(map(len, map(dump_json, parts))):
            if size_bytes > MAX_JSON_BYTES:
                raise too_large()
        brackets = 0 if may_share else 2 * len(parts)
        self.remember(rows, size_bytes - brackets + max(len(parts), 1) + 1)
