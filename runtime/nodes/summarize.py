from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Self, TypeAlias

from pydantic import Field, model_validator

from runtime.engine.effects import ERROR, NEXT, Act, Send
from runtime.engine.errors import StepError
from runtime.engine.forms import Form, Settings
from runtime.engine.formulas.comparing import in_order
from runtime.engine.formulas.numbers import as_number, as_one_column, calculate, divide, total
from runtime.engine.formulas.sort_keys import are_of_one_scale, sort_keys
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates, has_formula, one_of
from runtime.engine.values import Value, as_list, is_empty
from runtime.lists.rows import (
    INCOMING_LIST,
    Items,
    column_in_words,
    compile_column,
    compile_column_name,
    each_row,
    field_form,
    keys_of,
)

_OPS = {"sum": "Sum", "count": "Count", "average": "Average", "min": "Smallest", "max": "Largest"}

Prepare: TypeAlias = Callable[[Scope, list[Value]], list[Value]]
"""Checks a whole column before it is parted into groups, while rows still have their numbers. Empty cells get None."""
Reduce: TypeAlias = Callable[[list[Value]], Value]
Tally: TypeAlias = Callable[[Scope, list[Value]], tuple[Reduce, list[Value]]]
"""From the rows to a cell for each, and the way to make one value of a group's cells."""


def _numbers(scope: Scope, cells: list[Value]) -> list[Value]:
    if set(map(type, cells)) <= {int, Decimal, type(None)}:
        return cells
    return each_row(scope, as_one_column(cells), lambda scope: None if is_empty(scope.item) else as_number(scope.item))


def _ranked(scope: Scope, cells: list[Value]) -> list[Value]:
    filled = [cell for cell in cells if not is_empty(cell)]
    keys = sort_keys(scope, filled)
    if not are_of_one_scale(keys):  # Comparing them says which cell is at fault.
        each_row(scope, cells, lambda scope: is_empty(scope.item) or in_order(scope, scope.item, filled[0]))
    ranked = zip(keys, filled, strict=True)
    return [None if is_empty(cell) else next(ranked) for cell in cells]


def _rank(ranked: Value) -> Value:
    return ranked[0]


_WORK: dict[str, tuple[Prepare, Reduce]] = {
    "sum": (_numbers, total),
    "count": (lambda _, cells: [None if is_empty(cell) else 1 for cell in cells], len),
    "average": (_numbers, lambda numbers: calculate(divide, total(numbers), len(numbers)) if numbers else None),
    "min": (_ranked, lambda cells: min(cells, key=_rank)[1] if cells else None),
    "max": (_ranked, lambda cells: max(cells, key=_rank)[1] if cells else None),
}


class Total(Settings):
    op: Annotated[str, one_of(_OPS), Form("Work out", "choice", choices=_OPS)] = "sum"
    field: Annotated[str | None, field_form("Of the field")] = None
    name: Annotated[str, Field(min_length=1), Form("Call it", "text", placeholder="total")]

    @model_validator(mode="after")
    def _has_a_field(self) -> Self:
        if self.op != "count" and not self.field:
            raise ValueError(f"Choose the field to find the {self._work_in_words} of.")
        return self

    @property
    def _work_in_words(self) -> str:
        return _OPS.get(self.op, "total").lower()

    def compile(self, templates: Templates) -> Tally:
        op = templates.choice(self.op, _OPS)
        column = compile_column(self.field, templates) if self.field else lambda _, rows: [1] * len(rows)

        def tally(scope: Scope, rows: list[Value]) -> tuple[Reduce, list[Value]]:
            prepare, reduce = _WORK[op(scope)]
            return lambda cells: reduce([c for c in cells if c is not None]), prepare(scope, column(scope, rows))

        return tally

    def describe(self, words: Words) -> str:
        return f"{self._work_in_words} of {column_in_words(self.field, words) if self.field else 'rows'}"


class Summarize(Node):
    kind = Kind(
        type="SUMMARIZE",
        title="Summarize",
        group="Lists",
        icon="sigma",
        has_item=True,
        summary="Add up, count or average a list",
        help="Works out totals over a list. With “Group by” it sends a list instead, with one row of totals for each "
        "group, in the order in which they first appear. Empty cells are left out, so a count of a field counts the "
        "rows that have a value there, and a count of no field counts all rows.",
        synonyms=("sum", "total", "count", "average", "group by", "pivot", "aggregate", "add up", "subtotal", "per"),
        defaults={**INCOMING_LIST, "totals": [{"op": "sum", "name": "total"}]},
        example=Example(
            "Total the sales of each region.",
            {
                "items": "{{ payload.sales }}",
                "totals": [{"name": "total", "op": "sum", "field": "amount"}],
                "groupBy": "region",
            },
            {"sales": [{"region": "North", "amount": 20}, {"region": "North", "amount": 5}]},
        ),
    )

    items: Items
    totals: Annotated[list[Total], Field(max_length=100), Form("Totals", "list", items_from="items")] = []
    group_by: Annotated[str | None, field_form("Group by", "Leave it empty for totals of the whole list.")] = None
    then_by: Annotated[str | None, field_form("Then by", advanced=True)] = None
    rows_into: Annotated[
        str,
        Form(
            "Keep each group's rows in the field",
            "text",
            "Type a name for them, to mail each customer their own rows, say.",
        ),
    ] = ""

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.totals or self.group_by):
            raise ValueError("Add a total, or choose a field to group by.")
        return self

    @property
    def _groupings(self) -> list[str]:
        return [setting for setting in (self.group_by, self.then_by) if setting]

    @property
    def _names(self) -> list[str]:
        return [total.name for total in self.totals] + ([self.rows_into] if self.rows_into else [])

    def compile(self, templates: Templates) -> Act:
        items = templates.value(self.items)
        groupings = [compile_column(setting, templates) for setting in self._groupings]
        namers = [compile_column_name(setting, templates) for setting in self._groupings]
        namers += [templates.text(name) for name in self._names]
        tallies = [total.compile(templates) for total in self.totals]
        if self.rows_into:
            tallies.append(lambda _, rows: (list, rows))

        def act(scope: Scope) -> Send:
            rows = as_list(items(scope))
            names = _distinct([name(scope) for name in namers])
            work = [tally(scope, rows) for tally in tallies]
            if not groupings:
                totals = dict(zip(names, [reduce(cells) for reduce, cells in work], strict=True))
                scope.scales.check_fields(totals.values())
                return NEXT, totals, None
            labels = [column(scope, rows) for column in groupings]
            groups = []
            for members in _groups(scope, labels):
                values = [cells[members[0]] for cells in labels]
                values += [reduce([cells[member] for member in members]) for reduce, cells in work]
                groups.append(dict(zip(names, values, strict=True)))
            scope.scales.check_rows(groups)
            return NEXT, groups, None

        return act

    def describe(self, words: Words) -> str:
        totals = ", ".join(total.describe(words) for total in self.totals[:4]) or "the rows"
        groups = " and ".join(column_in_words(setting, words) for setting in self._groupings)
        return totals[0].upper() + totals[1:] + (groups and f" for each {groups}")

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        if port == ERROR:
            return incoming
        return None if self._groupings or has_formula(self._names) else frozenset(self._names)


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise StepError(f"two of its results are called “{twice}”; give one another name")
    return names


def _groups(scope: Scope, labels: list[list[Value]]) -> list[list[int]]:
    """The positions of each group's rows."""
    members: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, key in enumerate(zip(*(keys_of(scope, cells) for cells in labels), strict=True)):
        members[key].append(position)
    return list(members.values())
