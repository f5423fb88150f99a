from runtime.engine.effects import Act
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.rules import Match, Rules, compile_rules, describe_rules
from runtime.engine.templates import Templates


class If(Node):
    kind = Kind(
        type="IF",
        title="If",
        group="Decide",
        icon="split",
        shape="decision",
        ports={"yes": "Yes", "no": "No"},
        passes_on=True,
        summary="Go one way or the other",
        help="Checks its conditions, and sends the data on unchanged by Yes or by No. Numbers that were typed as "
        "text are compared as numbers, and dates as dates.",
        synonyms=(
            "condition",
            "check",
            "when",
            "decide",
            "compare",
            "branch",
            "only if",
            "else",
            "over",
            "under",
            "above",
            "below",
            "more than",
            "less than",
        ),
        defaults={"rules": [{"left": "", "op": "=", "right": ""}]},
        example=Example(
            "Pick out large orders.",
            {"rules": [{"left": "{{ payload.total }}", "op": ">", "right": 100}]},
            {"total": 120},
        ),
    )

    rules: Rules
    match: Match = "all"

    def compile(self, templates: Templates) -> Act:
        holds = compile_rules(self.rules, self.match, templates)
        return lambda scope: ("yes" if holds(scope) else "no", scope.payload, None)

    def describe(self, words: Words) -> str:
        return f"If {describe_rules(self.rules, self.match, words)}"
