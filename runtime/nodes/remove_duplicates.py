import hashlib
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from runtime.engine.effects import NEXT, Act, Send, Steps, Stored
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.forms import Form, Settings
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, as_list, counted, dump_json, wrong_value
from runtime.lists.rows import INCOMING_LIST, Column, Items, column_in_words, compile_column, field_form, keys_of

_Key: TypeAlias = tuple[str, ...]

MAX_ROWS_ACROSS_RUNS = 100_000

_ACROSS = {"list": "Repeats within this list", "runs": "Also rows that an earlier run had (new since last run)"}
_FIRST_RUN = {"all": "Every row counts as new", "none": "Only remember the rows, and send none"}
_IF_ACROSS_RUNS: dict[str, list[Value]] = {"across": ["runs"]}


class Compared(Settings):
    field: Annotated[str, Field(min_length=1), field_form("Field")]


class RemoveDuplicates(Node):
    kind = Kind(
        type="REMOVE_DUPLICATES",
        title="Remove duplicates",
        group="Lists",
        icon="copy-minus",
        has_item=True,
        summary="Drop repeated rows, or keep only what is new",
        help="Keeps the first of rows that are alike. It can also drop the rows that an earlier run has had, which "
        "leaves what is new since then. Rows count as had only if their run succeeds. After a failure, the retry or "
        "the next run gets them again, and does not repeat what was sent for them. A test run sees what is remembered, "
        "and adds nothing to it. For one record at a time, such as a form's, use Add rows, which can skip one that "
        "its table already has.",
        synonyms=("unique", "distinct", "dedupe", "new since last run", "only new", "already seen", "once", "repeats"),
        defaults=INCOMING_LIST,
        example=Example(
            "Keep one row for each address.",
            {"items": "{{ payload.people }}", "fields": [{"field": "email"}], "ignoreCase": True},
            {"people": [{"email": "ada@example.com"}, {"email": "Ada@example.com"}]},
        ),
    )

    items: Items
    fields: Annotated[
        list[Compared],
        Field(max_length=20),
        Form("Fields to compare", "list", "With none, or all empty, whole rows are compared.", items_from="items"),
    ] = []
    across: Annotated[Literal["list", "runs"], Form("Remove", "choice", choices=_ACROSS)] = "list"
    first_run: Annotated[
        Literal["all", "none"], Form("The first time", "choice", choices=_FIRST_RUN, show_if=_IF_ACROSS_RUNS)
    ] = "all"
    ignore_case: Annotated[bool, Form("Ignore capitals and surrounding spaces", "toggle")] = False
    remember_as: Annotated[
        str,
        Form(
            "Remember under the name",
            "text",
            "Each name has a memory of its own. Change it to start afresh.",
            advanced=True,
            show_if=_IF_ACROSS_RUNS,
        ),
    ] = ""

    def compile(self, templates: Templates) -> Act:
        items, name = templates.value(self.items), templates.text(self.remember_as)
        columns = [compile_column(compared.field, templates) for compared in self.fields]
        keys_in = partial(_keys_in, columns, self.ignore_case)

        def distinct(scope: Scope) -> dict[_Key, Value]:
            if isinstance(given := items(scope), dict) and list not in map(type, given.values()):
                raise wrong_value(given, "is not a list; to skip one record that came before, use Add rows and a table")
            kept: dict[_Key, Value] = {}
            for key, row in zip(keys_in(scope, rows := as_list(given)), rows, strict=True):
                kept.setdefault(key, row)
            return kept

        def within_list(scope: Scope) -> Send:
            return NEXT, list(distinct(scope).values()), None

        def across_runs(scope: Scope) -> Steps:
            kept = distinct(scope)
            if len(kept) > MAX_ROWS_ACROSS_RUNS:
                raise TooLarge(f"at most {MAX_ROWS_ACROSS_RUNS:,} rows are compared with earlier runs; filter first")
            request: dict[str, Value] = {
                "nodeId": templates.node_id,
                "shelf": _digest([templates.node_id, name(scope)]),
                "keys": [_digest(key) for key in kept],
                "rows": list(map(digest_of_row, kept.values())) if self.fields else None,
                "by": _digest([name(scope), self.ignore_case, [compared.field for compared in self.fields]]),
                "skipsFirst": self.first_run == "none",
            }
            found = yield Stored("seen_rows", request, recalls=True)
            if not isinstance(found, dict):  # A preview has nothing, and an older journal has only the positions.
                found = {"withheld": found or (), "new": (), "later": 0}
            for url, count, status in found.get("staying", ()):
                whose, advice = ("cancelled", "See what it did") if status == "cancelled" else ("failed", "Carry it on")
                told = f"Left out: {counted(count, 'row')} that a {whose} run has begun on. {advice}: {url}"
                scope.log(templates.node_id, told, "warning")
            scope.branch.within.row_keys = partial(
                _row_keys, partial(keys_in, scope), request["shelf"], set(found["new"])
            )
            if found["later"]:
                rows = counted(found["later"], "row")
                scope.log(templates.node_id, f"The next run gets {rows} that the first try did not have.")
            seen, as_they_were = set(found["withheld"]), found.get("asTheyWere", {})
            new = (
                pair
                for position, pair in enumerate(zip(request["keys"], kept.values(), strict=True))
                if position not in seen
            )
            return NEXT, [as_they_were.get(key, row) for key, row in new], None

        return across_runs if self.across == "runs" else within_list

    def keys_rows(self) -> bool:
        return self.across == "runs"

    def describe(self, words: Words) -> str:
        fields = " and ".join(column_in_words(compared.field, words) for compared in self.fields)
        what = "Keep what is new since the last run" if self.across == "runs" else "Drop repeated rows"
        return what + (fields and f", by {fields}")


def _keys_in(columns: list[Column], ignore_case: bool, scope: Scope, rows: list[Value]) -> Iterator[_Key]:
    compared = [column(scope, rows) for column in columns] or [rows]
    keys = zip(*(keys_of(scope, cells, ignore_case=ignore_case) for cells in compared), strict=True)
    for key, row in zip(keys, rows, strict=True):
        # Two people who gave no address are not one person.
        yield key if any(key) or not columns else (*key, *keys_of(scope, [row]))


def _row_keys(
    keys_in: Callable[[list[Value]], Iterator[_Key]], shelf: str, new: set[str], items: list[Value]
) -> list[str] | None:
    """For a later loop: None unless all its items are rows that were let through."""
    try:
        keys = list(map(_digest, keys_in(items)))
    except StepError:
        return None
    return [shelf + key for key in keys] if new.issuperset(keys) else None


def digest_of_row(row: Value) -> int:
    """Enough to see that a row has changed."""
    return zlib.crc32(dump_json(row))


def _digest(value: Value) -> str:
    return hashlib.blake2b(dump_json(value), digest_size=16).hexdigest()
