import hashlib
from typing import Annotated, Literal

from pydantic import Field

from runtime.engine.effects import NEXT, Act, Send, Steps, Stored
from runtime.engine.errors import TooLarge
from runtime.engine.forms import Form, Settings
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, as_list, counted, dump_json, wrong_value
from runtime.lists.rows import INCOMING_LIST, Items, column_in_words, compile_column, field_form, keys_of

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
        "leaves what is new since then. Rows count as had only if their run succeeds, so after a failure the retry or "
        "the next run gets them again. A test run sees what is remembered, and adds nothing to it. For one "
        "record at a time, such as a form's, use Add rows, which can skip one that its table already has.",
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

        def distinct(scope: Scope) -> dict[tuple[str, ...], Value]:
            if isinstance(given := items(scope), dict) and list not in map(type, given.values()):
                raise wrong_value(given, "is not a list; to skip one record that came before, use Add rows and a table")
            rows = as_list(given)
            compared = [column(scope, rows) for column in columns] or [rows]
            keys = zip(*(keys_of(scope, cells, ignore_case=self.ignore_case) for cells in compared), strict=True)
            kept: dict[tuple[str, ...], Value] = {}
            for key, row in zip(keys, rows, strict=True):
                # Two people who gave no address are not one person.
                kept.setdefault(key if any(key) or not columns else (*key, *keys_of(scope, [row])), row)
            return kept

        def within_list(scope: Scope) -> Send:
            return NEXT, list(distinct(scope).values()), None

        def across_runs(scope: Scope) -> Steps:
            kept = distinct(scope)
            if len(kept) > MAX_ROWS_ACROSS_RUNS:
                raise TooLarge(f"at most {MAX_ROWS_ACROSS_RUNS:,} rows are compared with earlier runs; filter first")
            request = {
                "shelf": _digest([templates.node_id, name(scope)]),
                "keys": [_digest(key) for key in kept],
                "by": _digest([name(scope), self.ignore_case, [compared.field for compared in self.fields]]),
                "skipsFirst": self.first_run == "none",
            }
            found = yield Stored("seen_rows", request, recalls=True)
            if not isinstance(found, dict):  # A preview has nothing, and an older journal has only the positions.
                found = {"withheld": found or (), "later": 0}
            if found["later"]:
                rows = counted(found["later"], "row")
                scope.log(templates.node_id, f"The next run gets {rows} that the first try did not have.")
            seen = set(found["withheld"])
            return NEXT, [row for position, row in enumerate(kept.values()) if position not in seen], None

        return across_runs if self.across == "runs" else within_list

    def describe(self, words: Words) -> str:
        fields = " and ".join(column_in_words(compared.field, words) for compared in self.fields)
        what = "Keep what is new since the last run" if self.across == "runs" else "Drop repeated rows"
        return what + (fields and f", by {fields}")


def _digest(value: Value) -> str:
    return hashlib.blake2b(dump_json(value), digest_size=16).hexdigest()
