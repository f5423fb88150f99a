from typing import Annotated, Literal

from pydantic import Field

from runtime.engine.effects import NEXT, Act, Send
from runtime.engine.forms import Form, Settings
from runtime.engine.formulas.sort_keys import sort_keys
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.templates import Templates
from runtime.engine.values import as_list, is_empty
from runtime.lists.rows import INCOMING_LIST, Items, column_in_words, compile_column, field_form

_ORDERS = {"rising": "Rising: 1 to 9, A to Z, oldest first", "falling": "Falling: 9 to 1, Z to A, newest first"}


class Ordering(Settings):
    field: Annotated[str, Field(min_length=1), field_form("Field")]
    order: Annotated[Literal["rising", "falling"], Form("Order", "choice", choices=_ORDERS)] = "rising"


class Sort(Node):
    kind = Kind(
        type="SORT",
        title="Sort",
        group="Lists",
        icon="arrow-down-up",
        has_item=True,
        summary="Put a list in order",
        help="Sorts by the first field, and rows that tie there by the next. Amounts and dates sort by what they mean, "
        "and text without regard to case or accents. Empty cells come last in either order, and rows that tie keep "
        "their order.",
        synonyms=("order", "rank", "alphabetical", "ascending", "descending", "newest", "largest", "arrange"),
        defaults={**INCOMING_LIST, "by": [{"field": ""}]},
        example=Example(
            "Put the largest order first.",
            {"items": "{{ payload.orders }}", "by": [{"field": "total", "order": "falling"}]},
            {"orders": [{"id": 1, "total": 40}, {"id": 2, "total": 120}]},
        ),
    )

    items: Items
    by: Annotated[list[Ordering], Field(min_length=1, max_length=20), Form("Sort by", "list", items_from="items")]

    def compile(self, templates: Templates) -> Act:
        items = templates.value(self.items)
        orderings = [(compile_column(by.field, templates), by.order == "falling") for by in reversed(self.by)]

        def act(scope: Scope) -> Send:
            rows = as_list(items(scope))
            order = list(range(len(rows)))
            for column, is_falling in orderings:
                scope.spend(2 * ROW_COST * len(rows))
                cells = {at: cell for at, cell in enumerate(column(scope, rows)) if not is_empty(cell)}
                keys = dict(zip(cells, sort_keys(scope, list(cells.values())), strict=True))
                filled = sorted((at for at in order if at in keys), key=keys.__getitem__, reverse=is_falling)
                order = filled + [at for at in order if at not in keys]
            return NEXT, [rows[at] for at in order], None

        return act

    def describe(self, words: Words) -> str:
        return "Sort by " + ", then ".join(f"{column_in_words(by.field, words)} ({by.order})" for by in self.by)
