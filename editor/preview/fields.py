"""The fields that a node's formulas can read, each with its type and a sample value."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC
from decimal import Decimal
from itertools import islice
from typing import TypeAlias

from runtime.engine.formulas.comparing import spelt_date
from runtime.engine.formulas.words import field_label
from runtime.engine.scope import Scope
from runtime.engine.values import Value, as_text, counted, shorten
from runtime.outgoing.files import FILE_KEY, is_file

Path: TypeAlias = tuple[str | int, ...]

MAX_FIELDS = 400
MAX_FIELDS_OF_EARLIER_NODE = 60
MAX_EARLIER_NODES = 30


def type_of(value: Value) -> str | None:
    match value:
        case bool():
            return "boolean"
        case int() | Decimal():
            return "number"
        case str():
            return "date" if spelt_date(value, UTC) else "text"
        case list():
            return "list"
        case dict():
            return "object"
    return None


def in_brief(value: Value, length: int = 80) -> str:
    if is_file(value):
        return shorten(as_text(value.get("name")), length)
    if isinstance(value, list | dict):
        return counted(len(value), "item" if isinstance(value, list) else "field")
    if isinstance(value, bool):
        return "yes" if value else "no"
    return shorten(as_text(value), length)


def field_groups(
    scope: Scope, labels: Mapping[str, str], can_be_bypassed: Callable[[str], bool], *, has_item: bool
) -> list[dict[str, Value]]:
    """Nearest first. A group that only repeats a nearer one is marked: it names chips, but need not be offered."""
    branch = scope.branch
    sources: list[tuple[str, str, Path, Value, str]] = []
    if has_item:
        sources.append(("Each row of the list", "Row", ("item",), scope.item, "The whole row"))
    sources.append(("Incoming data", "", ("payload",), scope.payload, "All incoming data"))
    if branch.error:
        sources.append(("What went wrong", "Error", ("error",), branch.error, "The whole error"))
    if branch.within.number:
        sources.append(
            (
                "This pass of the loop",
                "Loop",
                ("loop",),
                {"index": branch.within.number, "item": branch.within.item},
                "",
            )
        )
    nearest = len(sources)
    sources.append(("The run's input", "Input", ("input",), scope.input, "The whole input"))
    for node_id, (_, sent) in sorted(branch.sent.items(), key=lambda entry: -entry[1][0])[:MAX_EARLIER_NODES]:
        label = labels.get(node_id, node_id)
        title = f"From “{label}”" + (" (not on every route)" if can_be_bypassed(node_id) else "")
        sources.append((title, label, ("nodes", node_id), sent, f"All from {label}"))
    if scope.request is not None:
        sources.append(("The webhook's request", "Request", ("request",), scope.request, ""))
    sources.append(("About this run", "Run", ("run",), scope.run, ""))

    def label_of(path: Path, value: Value) -> str:
        """A Join by name holds each node's result under its id, which people never see."""
        sent = branch.sent.get(name := str(path[-1]))
        return labels[name] if sent and sent[1] == value and name in labels else _label(path)

    return [
        {
            "title": title,
            "prefix": prefix,
            "path": path,
            "isRepeat": place >= nearest and any(value is other[3] for other in sources[:place]),
            "fields": _fields(
                path, value, whole, MAX_FIELDS if place <= nearest else MAX_FIELDS_OF_EARLIER_NODE, label_of
            ),
        }
        for place, (title, prefix, path, value, whole) in enumerate(sources)
    ]


def _fields(
    root: Path, value: Value, whole: str, most: int, label_of: Callable[[Path, Value], str]
) -> list[dict[str, Value]]:
    """In the order of the data, each before its own fields. If there are too many, the deepest are left out."""
    found = [
        (path, label_of(path, member), member) for _, path, member in sorted(islice(_level_by_level(root, value), most))
    ]
    # With both `email` and `Email`, only the exact names tell the chips apart.
    uses = Counter((path[:-1], label) for path, label, _ in found)
    fields = [
        _field(path, label if uses[path[:-1], label] == 1 else shorten(str(path[-1]), 60), member)
        for path, label, member in found
    ]
    return [*fields, _field(root, whole, value)] if whole else fields


def _level_by_level(root: Path, value: Value) -> Iterator[tuple[tuple[int, ...], Path, Value]]:
    queue: deque[tuple[tuple[int, ...], Path, Value]] = deque([((), root, value)])
    while queue:
        place, path, holder = queue.popleft()
        members = (
            holder.items() if isinstance(holder, dict) else enumerate(holder[:1] if isinstance(holder, list) else ())
        )
        for position, (key, member) in enumerate(members):
            if key != FILE_KEY:
                queue.append(found := ((*place, position), (*path, key), member))
                yield found


def _label(path: Path) -> str:
    if path == ("loop", "index"):
        return "Pass number"
    if isinstance(path[-1], int):
        return "First item"
    words = shorten(field_label(path[-1]).strip(), 60) or "(no name)"
    return words[0].upper() + words[1:]


def _field(path: Path, label: str, value: Value) -> dict[str, Value]:
    return {"path": path, "label": label, "type": type_of(value), "sample": in_brief(value)}
