from typing import Annotated

from pydantic import Field

from runtime.engine.effects import ERROR, Act, Loop
from runtime.engine.forms import Form
from runtime.engine.formulas.numbers import as_whole, spelt_number
from runtime.engine.formulas.words import Words
from runtime.engine.graph import DONE, EACH
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Filled, Templates, unless_formula
from runtime.engine.values import Value, as_list

MAX_PARALLEL = 1000


def _as_parallel(value: Value) -> int:
    return as_whole(value, 1, MAX_PARALLEL)


class ForEach(Node):
    kind = Kind(
        type="FOR_EACH",
        title="For Each",
        group="Repeat and wait",
        icon="repeat",
        shape="loop",
        ports={EACH: "Each item", DONE: "Done"},
        summary="Go through a list, one item at a time",
        help="Sends each item through the steps wired to “Each item”. Wire the last of them back to this node. When "
        "all passes are over, Done sends what came back as “results”, in the order of the items.",
        synonyms=(
            "loop",
            "every",
            "each row",
            "iterate",
            "list",
            "one by one",
            "split",
            "batch",
            "go through",
            "rate limit",
            "throttle",
        ),
        example=Example("Handle each order.", {"items": "{{ payload.orders }}"}, {"orders": [{"id": 1}, {"id": 2}]}),
    )

    items: Annotated[Filled, unless_formula(as_list), Form("List", "value", expects="list")]
    parallel: Annotated[
        Value,
        unless_formula(_as_parallel),
        Form(
            "Passes at once",
            "value",
            "More than 1 is quicker when passes call or wait.",
            advanced=True,
            expects="number",
        ),
    ] = 1
    per_second: Annotated[
        float | None,
        Field(ge=0.00001, le=1000),
        Form("Passes a second, at most", "number", "For a service that allows only so many calls.", "No limit", True),
    ] = None

    def compile(self, templates: Templates) -> Act:
        items, parallel = templates.value(self.items), templates.value(self.parallel)
        seconds_between = 1 / self.per_second if self.per_second else 0

        def act(scope: Scope) -> Loop:
            listed = as_list(items(scope))
            return Loop(listed, len(listed), _as_parallel(parallel(scope)), seconds_between)

        return act

    def overlaps_passes(self) -> bool:
        return spelt_number(self.parallel) != 1

    def describe(self, words: Words) -> str:
        at_once = "" if words(self.parallel) == "1" else f", {words(self.parallel)} at once"
        pace = f", {self.per_second:g} a second" if self.per_second else ""
        return f"For each of {words(self.items)}{at_once}{pace}"

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        return {DONE: frozenset({"results"}), ERROR: incoming}.get(port)
