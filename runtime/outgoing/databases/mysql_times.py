"""Times with a zone, such as those of now(), for servers that take none.

Only the server knows whether a value goes into a DATETIME or a text, in which it must stay as it is. So a value is
converted once the server has complained of it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, combinations, islice

from runtime.engine.values import Value

_WITH_A_ZONE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)")
_MOST_CHOICES = 15


class ZonedTimes:
    def __init__(self, parameters: list[Value]) -> None:
        self._in_utc: dict[str, str] = {}
        places: dict[str, list[int]] = {}
        for place, value in enumerate(parameters):
            if isinstance(value, str) and _WITH_A_ZONE.fullmatch(value):
                with suppress(ValueError, OverflowError):
                    self._in_utc[value] = str(datetime.fromisoformat(value).astimezone(UTC).replace(tzinfo=None))
                    places.setdefault(value, []).append(place)
        self._choices = {value: _choices_among(found) for value, found in places.items()}
        self._chosen: dict[str, tuple[int, ...]] = {}

    def __bool__(self) -> bool:
        return bool(self._in_utc)

    def converted(self) -> dict[int, str]:
        """The places of the parameters to convert, each with its time in UTC."""
        return {place: self._in_utc[value] for value, places in self._chosen.items() for place in places}

    def heed(self, complaints: str) -> bool:
        """Converts the values that the server has named. False if that leaves nothing new to try."""
        named = dict.fromkeys(value for value in _WITH_A_ZONE.findall(complaints) if value in self._choices)
        chosen = {value: places for value in named if (places := next(self._choices[value], None))}
        self._chosen |= chosen
        return bool(chosen)


def _choices_among(places: list[int]) -> Iterator[tuple[int, ...]]:
    """A complaint names a value and not its place. Where a value stands in several, as few as will do are converted."""
    some = chain.from_iterable(combinations(places, count) for count in range(1, len(places)))
    return chain(islice(some, _MOST_CHOICES), [tuple(places)])
