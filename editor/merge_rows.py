"""Telling which rows of a list are the same row, before and after two people have changed it."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from editor.changes.parts import is_equal
from editor.naming import free_name
from runtime.engine.values import Value, dump_json

Rows: TypeAlias = dict[str, Value]
"""In their order, by keys that mean the same row on every side."""

NEW_ROW = "new: "
_NAMING_SETTINGS = ("name", "port", "slug", "label", "field")
MOST_ROWS = 300
"""Finding a row again takes time by the square of their number, so a longer list counts as one value."""


def name_of(row: Value) -> str | None:
    """What an input field, a case or a total is called. A condition has no name."""
    names = (row.get(setting) for setting in _NAMING_SETTINGS) if isinstance(row, dict) else ()
    return next((name for name in names if name and isinstance(name, str)), None)


def _unnamed(row: Value) -> Value:
    return {setting: value for setting, value in row.items() if value != name_of(row)}


def is_renamed(before: Value, after: Value) -> bool:
    """Whether the two differ in their names at most."""
    return bool(name_of(before) and name_of(after)) and is_equal(_unnamed(before), _unnamed(after))


def has_same_name(one: Value, other: Value) -> bool:
    return name_of(one) is not None and name_of(one) == name_of(other)


def _has_same_conditions(one: Value, other: Value) -> bool:
    """A case is known by these sooner than by its name, which a merge may have given to another."""
    return is_renamed(one, other) and bool(one.get("rules"))


_LIKENESSES: tuple[Callable[[Value, Value], bool], ...] = (is_equal, _has_same_conditions, has_same_name)


def origins(base: Sequence[Value], side: Sequence[Value]) -> dict[int, int]:
    """For each row of `side` that is not new, its place in `base`."""
    found: dict[int, int] = {}
    free = dict(enumerate(base))
    for is_alike in _LIKENESSES:
        for place, row in enumerate(side):
            if place not in found and (old := next((n for n in free if is_alike(free[n], row)), None)) is not None:
                found[place] = old
                del free[old]
    for place in range(len(side)):  # A row that is like no other, and stands where one has gone, is that one changed.
        old = found.get(place - 1, -2) + 1 if place else 0
        if place not in found and old in free:
            found[place] = old
            del free[old]
    return found


def keyed_rows(base: Sequence[Value], *sides: Sequence[Value]) -> list[Rows]:
    """`base` and then each side. Rows that both sides added have one key if they are equal or have one name."""
    keys: list[str] = []
    for place, row in enumerate(base):
        keys.append(free_name(name_of(row) or f"row {place + 1}", " ", keys))

    def keyed(side: Sequence[Value]) -> Rows:
        old, rows = origins(base, side), Rows()
        for place, row in enumerate(side):
            new_key = NEW_ROW + (name_of(row) or dump_json(row).decode())
            rows[keys[old[place]] if place in old else free_name(new_key, " ", [*keys, *rows])] = row
        return rows

    return [dict(zip(keys, base, strict=True)), *map(keyed, sides)]


def merged_order(base: Rows, mine: Rows, theirs: Rows) -> list[str] | None:
    """The keys of both sides, each after the row that it followed. None if both have reordered, differently."""
    shared = base.keys() & mine.keys() & theirs.keys()
    before, ours, others = ([key for key in rows if key in shared] for rows in (base, mine, theirs))
    if before != ours != others != before:
        return None
    leading, following = (theirs, mine) if ours in (before, others) else (mine, theirs)
    order, place = list(leading), 0
    for key in following:
        if key in leading:
            place = order.index(key) + 1
            continue
        while place < len(order) and order[place] not in following:
            place += 1
        order.insert(place, key)
        place += 1
    return order
