from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from runtime.engine.effects import NEXT, Act, Send
from runtime.engine.errors import StepError
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, as_list, wrong_value
from runtime.lists.rows import (
    INCOMING_LIST,
    Items,
    column_in_words,
    compile_column,
    compile_column_name,
    field_form,
    field_names,
    keys_of,
)
from runtime.nodes.mapper import Fields

_KEEP = {"matched": "Rows with a match", "all": "All rows, matched or not", "unmatched": "Rows without a match"}
_SEVERAL = {"each": "Make a row for each match", "first": "Take the first", "fail": "Fail"}
_FIELD_COST = 20


class MatchLists(Node):
    kind = Kind(
        type="MATCH_LISTS",
        title="Match two lists",
        group="Lists",
        icon="combine",
        has_item=True,
        summary="Look up each row in another list",
        help="Finds each row's match in the other list, and adds that row's fields. A field that both lists have comes "
        "with “other_” before its name, so nothing is overwritten. An empty cell matches nothing. The number 7 matches "
        "the text 7, but not 007.",
        synonyms=(
            "vlookup",
            "xlookup",
            "lookup",
            "join",
            "merge",
            "combine",
            "compare lists",
            "missing from",
            "enrich",
        ),
        defaults=INCOMING_LIST,
        example=Example(
            "Show every region, with 0 where nothing was sold.",
            {
                "items": "{{ payload.regions }}",
                "key": "region",
                "other": "{{ payload.sales }}",
                "keep": "all",
                "otherwise": {"total": 0},
            },
            {"regions": [{"region": "North"}, {"region": "South"}], "sales": [{"region": "North", "total": 25}]},
        ),
    )

    items: Items
    key: Annotated[str, Field(min_length=1), field_form("Match by its field")]
    other: Annotated[
        Items,
        Form(
            "Other list", "value", "If it is on a parallel branch, wire both branches to a Join first.", expects="list"
        ),
    ]
    other_key: Annotated[str, Form("Its name in the other list", "text", placeholder="The same")] = ""
    keep: Annotated[Literal["matched", "all", "unmatched"], Form("Keep", "choice", choices=_KEEP)] = "matched"
    otherwise: Annotated[
        Fields,
        Form(
            "Without a match, set", "pairs", "The other list's remaining fields are empty.", show_if={"keep": ["all"]}
        ),
    ] = {}
    flag_into: Annotated[
        str, Form("Put whether it matched in the field", "plain", "", "matched", True, show_if={"keep": ["all"]})
    ] = ""
    if_several: Annotated[
        Literal["each", "first", "fail"], Form("If several rows match", "choice", advanced=True, choices=_SEVERAL)
    ] = "each"
    ignore_case: Annotated[bool, Form("Ignore capitals and surrounding spaces", "toggle", advanced=True)] = False

    def compile(self, templates: Templates) -> Act:
        items, other = templates.value(self.items), templates.value(self.other)
        otherwise = templates.pairs(self.otherwise)
        own_cells, other_cells = (compile_column(key, templates) for key in (self.key, self.other_key or self.key))
        own_name, other_name = (compile_column_name(key, templates) for key in (self.key, self.other_key or self.key))

        def act(scope: Scope) -> Send:
            rows, others = as_list(items(scope)), as_list(other(scope))
            keys = keys_of(scope, own_cells(scope, rows), ignore_case=self.ignore_case)
            try:
                index = _index(others, keys_of(scope, other_cells(scope, others), ignore_case=self.ignore_case))
                added = [] if self.keep == "unmatched" else field_names(others)
            except StepError as error:
                raise StepError(f"in the other list, {error.message}", error.code, **error.details) from None
            if self.keep == "unmatched":
                return NEXT, [row for row, key in zip(rows, keys, strict=True) if key not in index], None
            shared_key = own_name(scope) if own_name(scope) == other_name(scope) else None
            names = _new_names([name for name in added if name != shared_key], field_names(rows))
            blank = _blank(names, otherwise(scope)) if self.keep == "all" else None
            made = list(self._joined(scope, list(zip(rows, keys, strict=True)), index, names, blank))
            scope.scales.check_rows(made)
            return NEXT, made, None

        return act

    def _joined(
        self,
        scope: Scope,
        rows: list[tuple[Value, str]],
        index: dict[str, list[Value]],
        names: dict[str, str],
        blank: dict[str, Value] | None,
    ) -> Iterator[Value]:
        yes, no = ({self.flag_into: is_matched} if self.flag_into else {} for is_matched in (True, False))
        for number, (row, key) in enumerate(rows, 1):
            matches = index.get(key, [])
            if len(matches) > 1 and self.if_several == "fail":
                raise wrong_value(key, f"matches {len(matches):,} rows of the other list").in_row(number)
            if self.if_several == "first":
                matches = matches[:1]
            scope.spend(_FIELD_COST * (len(row) + len(names) + 8) * max(len(matches), 1))
            for match in matches:
                yield row | {new: match.get(name) for name, new in names.items()} | yes
            if not matches and blank is not None:
                yield row | blank | no

    def describe(self, words: Words) -> str:
        by = column_in_words(self.key, words)
        return f"Match with {words(self.other)} by {by}, and keep {_KEEP[self.keep].lower()}"


def _index(rows: list[Value], keys: list[str]) -> dict[str, list[Value]]:
    index: defaultdict[str, list[Value]] = defaultdict(list)
    for row, key in zip(rows, keys, strict=True):
        if key:
            index[key].append(row)
    return index


def _blank(names: dict[str, str], otherwise: dict[str, Value]) -> dict[str, Value]:
    """A stand-in for a field of the other list goes where that field would have gone."""
    return dict.fromkeys(names.values()) | {names.get(name, name): value for name, value in otherwise.items()}


def _new_names(names: list[str], own_names: list[str]) -> dict[str, str]:
    """What each of the other list's fields is called in the result."""
    own, taken, renamed = set(own_names), {*own_names, *names}, {}
    for name in names:
        new = name
        while name in own and new in taken:
            new = f"other_{new}"
        taken.add(new)
        renamed[name] = new
    return renamed
