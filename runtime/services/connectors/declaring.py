"""What several connectors declare or do alike."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from runtime.engine.errors import StepError
from runtime.engine.formulas.numbers import as_whole
from runtime.engine.values import Value, wrong_value
from runtime.outgoing.files import is_file, not_a_file
from runtime.outgoing.paging import KnownPaging, Paging
from runtime.services.operations import Calls, Input

T = TypeVar("T")

MAX_PAGES = 1000


def by_cursor(rows: str, next_field: str = "nextPageToken", parameter: str = "pageToken") -> Paging:
    settings = {"rowsField": rows, "nextField": next_field, "parameter": parameter}
    return KnownPaging.model_validate({"by": "cursor", "maxPages": MAX_PAGES, **settings})


def most(things: str, default: int | None = None) -> Input:
    help_text = "" if default else "If empty, all of them."
    return Input(
        "most", f"Most {things}", help_text, "integer", default=default, read=lambda n: as_whole(n, 1, 1_000_000)
    )


def rows_to(verb: str, help_text: str) -> Input:
    return Input("rows", f"Rows to {verb}", help_text, "rows", required=True)


def only_where(help_text: str = "Each name is a column, and the value is what it must hold.") -> Input:
    return Input("where", "Only rows where", help_text, "pairs", narrows=True)


def a_file(value: Value) -> Value:
    if not is_file(value):
        raise not_a_file(value)
    return value


def id_in(pattern: str, wanted: str) -> Callable[[str], str]:
    """People paste links. The pattern's first group is the ID, in a link or by itself."""

    def read(text: str) -> str:
        if found := re.search(pattern, text.strip()[:2000]):
            return found[1]
        raise wrong_value(text, f"is not {wanted}")

    return read


def fields(**paths: str) -> Callable[[Value], Value]:
    """Picks plain fields out of a reply, by paths with dots. What is not there is null."""

    def at(value: Value, path: str) -> Value:
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return value

    return lambda body: {name: at(body, path) for name, path in paths.items()}


def named(names: Iterable[str], wanted: str) -> str | None:
    """The name as the service spells it."""
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return wanted if wanted in alike else next(iter(alike), None)


def in_batches(rows: list[T], size: int, save: Callable[[list[T]], Calls]) -> Calls:
    """`save` gives a list for each batch. A failure says how far it came, since what is saved stays."""
    saved: list[Value] = []
    for start in range(0, len(rows), size):
        try:
            saved += yield from save(rows[start : start + size])
        except StepError as error:
            error.message += f"; the first {start:,} of {len(rows):,} rows were done" if start else ""
            error.details["done"] = start
            raise
    return saved
