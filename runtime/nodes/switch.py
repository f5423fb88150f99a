from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, field_validator

from runtime.engine.effects import ERROR, Act, Send
from runtime.engine.forms import Form, Settings
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node, ports_named_in
from runtime.engine.rules import Match, Rules, compile_rules, describe_rules
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value

OTHERWISE = "otherwise"


class Case(Settings):
    port: Annotated[str, Field(min_length=1, max_length=100), Form("Route name", "plain", names_port=True)]
    rules: Rules
    match: Match = "all"

    @field_validator("port")
    @classmethod
    def _is_free(cls, port: str) -> str:
        if port in {ERROR, OTHERWISE}:
            raise ValueError(f"Switch already has a route named “{port}”. Choose another name.")
        return port


class Switch(Node):
    kind = Kind(
        type="SWITCH",
        title="Switch",
        group="Decide",
        icon="signpost",
        shape="decision",
        ports={OTHERWISE: "Otherwise"},
        passes_on=True,
        summary="Choose one of several routes",
        help="Checks its cases from the top, and sends the data on unchanged by the route of the first that holds. "
        "If none does, the data leaves by Otherwise.",
        synonyms=("route", "cases", "choose", "sort into", "depending on", "branch"),
        defaults={"cases": [{"port": "Case 1", "rules": [{"left": "", "op": "=", "right": ""}]}]},
        example=Example(
            "Route by country.",
            {"cases": [{"port": "Germany", "rules": [{"left": "{{ payload.country }}", "op": "=", "right": "DE"}]}]},
            {"country": "DE"},
        ),
    )

    cases: Annotated[list[Case], Field(min_length=1), Form("Cases", "list")]

    @classmethod
    def own_ports(cls, config: Mapping[str, Value]) -> Mapping[str, str]:
        return {**ports_named_in(config.get("cases"), "port"), **cls.kind.ports}

    def compile(self, templates: Templates) -> Act:
        cases = [(case.port, compile_rules(case.rules, case.match, templates)) for case in self.cases]

        def act(scope: Scope) -> Send:
            return next((port for port, holds in cases if holds(scope)), OTHERWISE), scope.payload, None

        return act

    def describe(self, words: Words) -> str:
        return "; ".join(f"{case.port} if {describe_rules(case.rules, case.match, words)}" for case in self.cases[:5])
