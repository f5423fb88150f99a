"""Add rows and Update rows, which differ only in what they do with a key that is there, or is not."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from runtime.engine.effects import NEXT, Act, Steps, Stored
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind
from runtime.engine.scales import checked_json
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.templates import Pairs, Templates, typed_pairs, unless_formula
from runtime.engine.values import Value, as_list, counted, shorten
from runtime.nodes.patching import names_with, with_fields
from runtime.nodes.table_settings import EXAMPLE_TABLE, TableNode
from runtime.outgoing.tables import ROWS_IN_A_TURN

MAX_ROWS_AT_ONCE = 100_000

_HELP = (
    " With no columns set, it takes the fields that are named like columns, and fails if a column and a field are both "
    "left over. If one row does not fit, none is saved. "
    "A change is made exactly once, even if the server stops or the run is retried, and a test run changes nothing. "
    "The data goes on with “saved”, which counts the rows that were added, updated and skipped."
)
_SAMPLE = {"saved": {"added": 1, "updated": 0, "skipped": 0}, "isTest": False}


class _Writing(TableNode):
    key: str = ""
    fields: Annotated[
        Pairs,
        Form("Columns to set", "column_values", "If left empty, fields named like columns.", items_from="items"),
    ] = {}
    items: Annotated[
        Value,
        unless_formula(as_list),
        Form("For each item of the list", "value", "Leave it empty to save one row.", expects="list"),
    ] = None

    @model_validator(mode="after")
    def _sets_its_key(self) -> Self:
        typed = typed_pairs(self.fields)
        if self.key and typed and self.key.casefold() not in map(str.casefold, typed):
            raise ValueError(f"Give “{self.key}” a value under “Columns to set”, so that its row can be found.")
        return self

    @property
    def _is_list(self) -> bool:
        return self.items not in (None, "")

    def _policy(self) -> dict[str, str]:
        raise NotImplementedError

    def columns_named(self) -> Iterator[tuple[str, str]]:
        yield from [("key", self.key)] if self.key else ()
        yield from (("fields", name) for name in typed_pairs(self.fields))

    def compile(self, templates: Templates) -> Act:
        items, fields = templates.value(self.items), templates.pairs(self.fields)
        how = {"table": self.table, "key": self.key, "isNamed": bool(self.fields), "isList": self._is_list}

        def row_of(scope: Scope, number: int, item: Value) -> Value:
            scope.item = item
            scope.spend(ROW_COST)
            try:
                return fields(scope) if self.fields else item
            except StepError as error:
                raise (error.in_row(number) if self._is_list else error) from None

        def act(scope: Scope) -> Steps:
            listed = as_list(items(scope)) if self._is_list else [scope.payload]
            if len(listed) > MAX_ROWS_AT_ONCE:
                raise TooLarge(f"one step saves at most {MAX_ROWS_AT_ONCE:,} rows; save the list in parts")
            rows = [row_of(scope, number, item) for number, item in enumerate(listed, 1)]
            scope.scales.check_rows(rows)
            checked_json(request := how | self._policy() | {"rows": rows})
            summary = f"Saving {counted(len(rows), 'row')}" if len(rows) > ROWS_IN_A_TURN else ""
            result = yield Stored("save_rows", request, lasting=True, summary=summary)
            if unfilled := result.get("unfilled"):
                listed_names = shorten(", ".join(f"“{name}”" for name in unfilled), 300)
                scope.log(templates.node_id, f"No field is named like {listed_names}, so nothing was saved there.")
            if result["isTest"]:
                scope.log(templates.node_id, "This is a test run, so the table was left as it is.")
            return with_fields(NEXT, scope.payload, {"saved": result["saved"]})

        return act

    def _what(self, words: Words) -> str:
        return f"a row for each of {words(self.items)}" if self._is_list else "a row"

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        return names_with("saved", port, incoming)


class AddRows(_Writing):
    kind = Kind(
        type="ADD_ROWS",
        title="Add rows",
        group="Tables",
        icon="table-2",
        has_item=True,
        sample_result=_SAMPLE,
        summary="Add a row, or a whole list, to one of your tables",
        help="Adds one row, or one for each item of a list." + _HELP,
        synonyms=(
            "insert",
            "save",
            "append",
            "record",
            "store",
            "write to table",
            "database",
            "new row",
            "duplicate",
            "twice",
            "already",
        ),
        example=Example(
            "Keep each lead once.",
            {"table": EXAMPLE_TABLE, "fields": {"Email": "{{ payload.email }}"}, "key": "Email"},
            {"email": "ada@example.com"},
        ),
    )

    key: Annotated[
        str, Form("Skip a row that is already there, by", "column", "Choose a column to keep out duplicates.")
    ] = ""

    def _policy(self) -> dict[str, str]:
        return {"ifThere": "skip", "ifMissing": "add"}

    def describe(self, words: Words) -> str:
        return f"Add {self._what(words)}" + (self.key and f", unless its {self.key} is there already")


class UpdateRows(_Writing):
    kind = Kind(
        type="UPDATE_ROWS",
        title="Update rows",
        group="Tables",
        icon="table-2",
        has_item=True,
        sample_result=_SAMPLE,
        summary="Change rows in one of your tables, or add them if they are new",
        help="Finds the rows with the same value in one column, and sets their other columns. Finding and changing "
        "are one act, so two runs at once never add the same row twice." + _HELP,
        synonyms=("upsert", "change row", "edit row", "mark", "tick off", "sync", "database", "update or add"),
        example=Example(
            "Keep a price list up to date.",
            {"table": EXAMPLE_TABLE, "key": "SKU", "items": "{{ payload.prices }}"},
            {"prices": [{"SKU": "00417", "Price": 20}]},
        ),
    )

    key: Annotated[str, Field(min_length=1), Form("Find the row by", "column", "Such as an order number.")]
    if_missing: Annotated[
        Literal["add", "skip", "fail"],
        Form("If there is no such row", "choice", choices={"add": "Add it", "skip": "Skip it", "fail": "Fail"}),
    ] = "add"

    def _policy(self) -> dict[str, str]:
        return {"ifThere": "update", "ifMissing": self.if_missing}

    def describe(self, words: Words) -> str:
        return f"Update {'or add ' if self.if_missing == 'add' else ''}{self._what(words)}, by {self.key}"
