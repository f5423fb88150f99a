from typing import Annotated

from runtime.engine.effects import NEXT, Act, Send
from runtime.engine.forms import Form
from runtime.engine.formulas.numbers import Number, as_number
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates, one_of, unless_formula
from runtime.engine.values import Value, is_empty, wrong_value

_LEVELS = {"debug": "Detail", "info": "Information", "warning": "Warning", "error": "Error"}
_MAX_COST = 10**12


def _as_cost(value: Value) -> Number:
    amount = 0 if is_empty(value) else as_number(value)
    if not 0 <= amount <= _MAX_COST:
        raise wrong_value(value, f"is not a cost from 0 to {_MAX_COST:,}")
    return amount


class Log(Node):
    kind = Kind(
        type="LOG",
        title="Log",
        group="Data",
        icon="scroll-text",
        on_failure="ends_run",
        writes_log=True,
        passes_on=True,
        summary="Write a line in the run's log",
        help="Writes a line for whoever reads the run, and sends the data on unchanged. A line at the level Error "
        "does not end the run. If the line cannot be written, or its cost passes the flow's limit, the run fails and "
        "can be retried.",
        synonyms=("note", "print", "write", "record", "comment", "cost"),
        example=Example("Note each order.", {"message": "Handling order {{ payload.id }}"}, {"id": 10452}),
    )

    message: Annotated[Value, Form("Message", "text")] = ""
    level: Annotated[str, one_of(_LEVELS), Form("Level", "choice", choices=_LEVELS)] = "info"
    cost: Annotated[
        Value,
        unless_formula(_as_cost),
        Form("Cost", "value", "Added to what the run has spent.", advanced=True, expects="number"),
    ] = None

    def compile(self, templates: Templates) -> Act:
        message, level = templates.text(self.message), templates.choice(self.level, _LEVELS)
        cost = templates.value(self.cost)

        def act(scope: Scope) -> Send:
            amount = _as_cost(cost(scope))
            scope.log(templates.node_id, message(scope), level(scope))
            scope.charge(amount)
            return NEXT, scope.payload, None

        return act

    def describe(self, words: Words) -> str:
        return f"Log: {words(self.message)}" if self.message else "Log an empty line"
