"""A few values of a run's input, which tell it from other runs and show why a search found it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypedDict
from uuid import UUID

from django.db.models import Value as Text
from django.db.models.functions import Greatest, Left, Lower, StrIndex, Substr
from django.db.models.lookups import GreaterThan
from pydantic_core import from_json

from runtime.engine.values import Value, shorten
from runtime.insight.indexing import LONGEST_INDEXED_CHARACTERS
from runtime.models import Run, RunInput

_MOST_SHOWN = 3
_MOST_COMPARED = 60
_SHOWN_CHARACTERS = 60
_CONTEXT_CHARACTERS = 20
_NAMING_WORDS = ("order|invoice|ticket|reference|ref|number|no|nr", "id", "subject|title|name|customer", "email|from")
_NAMING = [re.compile(rf"(^|[\W_]|(?<=[a-z])(?=[A-Z]))(?i:{words})$") for words in _NAMING_WORDS]


class Excerpt(TypedDict):
    name: str
    text: str


def input_values(run_ids: Iterable[UUID]) -> dict[UUID, list[Excerpt]]:
    """Outermost first. Of a long input, only the beginning is read."""
    inputs = RunInput.objects.filter(run__in=list(run_ids))
    beginnings = inputs.values_list("run", Left("json", LONGEST_INDEXED_CHARACTERS))
    return {run_id: list(_values_in(text)) for run_id, text in beginnings}


def _values_in(json: str) -> Iterator[Excerpt]:
    try:
        left: deque[tuple[str, Value]] = deque([("", from_json(json, allow_partial="trailing-strings"))])
    except ValueError:
        return
    while left:
        name, value = left.popleft()
        if isinstance(value, dict) and "$file" in value:
            left.append((name, value.get("name")))
        elif isinstance(value, dict):
            left += ((f"{name} › {key}" if name else key, member) for key, member in value.items())
        elif isinstance(value, list):
            left += ((name, member) for member in value)
        elif value not in (None, "") and not isinstance(value, bool):
            yield Excerpt(name=name, text=str(value))


def about(values: list[Excerpt]) -> list[Excerpt]:
    """The first few, beginning with those whose names say that they identify something."""

    def rank(value: Excerpt) -> int:
        return next((at for at, naming in enumerate(_NAMING) if naming.search(value["name"])), len(_NAMING))

    first_by_name: dict[str, Excerpt] = {}
    for value in islice(values, _MOST_COMPARED):
        first_by_name.setdefault(value["name"], value)
    return [_around(value, 0) for value in sorted(first_by_name.values(), key=rank)[:_MOST_SHOWN]]


def matches(run: Run, values: list[Excerpt], terms: list[str]) -> list[Excerpt]:
    """Where each term is, unless only the run's message has it, which is shown anyway."""
    values = [Excerpt(name="reference", text=run.external_execution_id or ""), *values]
    found: dict[str, Excerpt] = {}
    for term in terms[:_MOST_SHOWN]:
        pattern = re.compile(re.escape(term), re.IGNORECASE)
        holding = [(value, place.start()) for value in values if (place := pattern.search(value["text"]))]
        if holding:
            value, at = min(holding, key=lambda held: len(held[0]["text"]))
            found.setdefault(value["name"], _around(value, at))
        elif not any(map(pattern.search, [run.message, *(value["name"] for value in values)])):
            for text in _further_on(run, term):
                found[term] = Excerpt(name="", text=f"…{text}…")
    return list(found.values())


def _further_on(run: Run, term: str) -> Iterable[str]:
    """The stored JSON around a term that is in none of the values that were read."""
    at = StrIndex(Lower("json"), Lower(Text(term)))
    around = Substr("json", Greatest(at - _CONTEXT_CHARACTERS, 1), _SHOWN_CHARACTERS)
    return RunInput.objects.filter(GreaterThan(at, 0), run=run.pk).values_list(around, flat=True)


def _around(value: Excerpt, at: int) -> Excerpt:
    is_cut = at > _CONTEXT_CHARACTERS and len(value["text"]) > _SHOWN_CHARACTERS
    text = f"…{value['text'][at - _CONTEXT_CHARACTERS :]}" if is_cut else value["text"]
    return Excerpt(name=shorten(value["name"], _SHOWN_CHARACTERS), text=shorten(text, _SHOWN_CHARACTERS))
