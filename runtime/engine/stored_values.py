"""The bulky values of a journal, read back by their numbers."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache

from runtime.engine.chunks import Body
from runtime.engine.values import Value, load_json

_RECENT = 4


class NotRead(LookupError):
    """The value stands in a chunk before those that were given."""


class StoredValues:
    """It holds no value itself. `bodies` may unpack a chunk each time that it is asked for one."""

    def __init__(self, bodies: Sequence[Body], first_number: int = 0) -> None:
        self._body = lru_cache(1)(bodies.__getitem__)
        self._body_count = len(bodies)
        self._firsts = [first_number]
        self._extensions: dict[int, tuple[int, int, bytes]] = {}
        self._recent: dict[int, bytes] = {}

    @property
    def count(self) -> int:
        return self._firsts[-1]

    def read_through(self) -> Iterator[Body]:
        """Each chunk's values can be loaded once it has been reached."""
        for body in map(self._body, range(self._body_count)):
            for number, (base, shared_bytes) in body.extensions.items():
                self._extensions[number] = base, shared_bytes, load_json(body.values[number - self.count]).encode()
            self._firsts.append(self.count + len(body.values))
            yield body

    def load(self, number: int) -> Value:
        number += self.count if number < 0 else 0
        if number not in self._extensions:
            return load_json(self._stored(number))
        chain, base = [], number
        while base in self._extensions and base not in self._recent:
            chain.append(self._extensions[base])
            base = chain[-1][0]
        data = bytearray(self._recent.pop(base, None) or self._stored(base))
        for _, shared_bytes, rest in reversed(chain):
            data[shared_bytes:] = rest
        self._recent[number] = bytes(data)
        if len(self._recent) > _RECENT:
            del self._recent[next(iter(self._recent))]
        return load_json(data)

    def _stored(self, number: int) -> Value:
        if (index := bisect_right(self._firsts, number) - 1) < 0:
            raise NotRead
        return self._body(index).values[number - self._firsts[index]]
