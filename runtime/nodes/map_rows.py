from collections.abc import Mapping
from functools import partial
from typing import Annotated

from runtime.engine.effects import NEXT, Act, Send
from runtime.engine.forms import Form, Settings
from runtime.engine.formulas.fields import NAMES, Formula
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.rules import Match, Rules, compile_rules, describe_rules
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.templates import Templates, Toggle
from runtime.engine.values import MAX_JSON_BYTES, Value, as_list
from runtime.lists.rows import INCOMING_LIST, Items, each_row
from runtime.nodes.mapper import Fields, by_top_name, compile_patch, describe_fields


class SomeRows(Settings):
    rules: Annotated[Rules, Form("Change a row if", "rules", items_from="items")]
    match: Match = "all"

    def limit(self, change: Formula, templates: Templates) -> Formula:
        holds = compile_rules(self.rules, self.match, templates)
        return lambda scope: change(scope) if holds(scope) else scope.item


class MapRows(Node):
    kind = Kind(
        type="MAP_ROWS",
        title="Map rows",
        group="Lists",
        icon="table-2",
        has_item=True,
        summary="Set or work out fields in every row",
        help="Does what Mapper does, for every row of a list, and sends on the new list. To rename or reorder "
        "columns, list the ones you want and switch off “Keep the other fields”.",
        synonyms=(
            "add column",
            "calculate",
            "each row",
            "rename columns",
            "transform",
            "formula",
            "choose columns",
            "mark rows",
        ),
        defaults=INCOMING_LIST,
        example=Example(
            "Work out each line's total.",
            {"items": "{{ payload.lines }}", "fields": {"total": "{{ item.quantity * item.price }}"}},
            {"lines": [{"quantity": 3, "price": 20}, {"quantity": 1, "price": 5}]},
        ),
    )

    items: Items
    fields: Annotated[Fields, Form("Fields to set in each row", "pairs", items_from="items")] = {}
    keep: Annotated[Toggle, Form("Keep the other fields", "toggle")] = True
    only: Annotated[
        SomeRows | None,
        Form("Only in some rows", "group", "The others stay in the list as they are.", items_from="items"),
    ] = None

    def compile(self, templates: Templates) -> Act:
        items, cost = templates.value(self.items), ROW_COST * len(self.fields) // 2
        changed = templates.by_toggle(self.keep, partial(self._compile_change, templates))
        if self.only:
            changed = self.only.limit(changed, templates)
            cost += ROW_COST * len(self.only.rules)

        def act(scope: Scope) -> Send:
            rows = as_list(items(scope))
            scope.spend(cost * len(rows))
            made = each_row(scope, rows, changed)
            # A large value is paid for in each row that it is put in.
            scope.scales.check_rows(made, may_share=scope.spent > MAX_JSON_BYTES)
            return NEXT, made, None

        return act

    def _compile_change(self, templates: Templates, keep: bool) -> Formula:
        patch_for = compile_patch(self.fields, templates, NAMES["item"] if keep else None)

        def patched(scope: Scope) -> Value:
            row = scope.item
            return row | patch_for(scope) if type(row) is dict else patch_for(scope)

        return patched if keep else patch_for

    def fields_set(self) -> Mapping[str, Value]:
        return by_top_name(self.fields)

    def describe(self, words: Words) -> str:
        if not self.fields:
            return "No fields set yet"
        rows = f"rows where {describe_rules(self.only.rules, self.only.match, words)}" if self.only else "each row"
        return f"In {rows}, set {describe_fields(self.fields, words)}" + ("" if self.keep else ", and drop the rest")
