from datetime import UTC
from typing import Annotated, Self

from pydantic import model_validator

from runtime.engine.effects import NEXT, Act, Sleep, Steps
from runtime.engine.forms import Form
from runtime.engine.formulas.comparing import as_date
from runtime.engine.formulas.numbers import as_number
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates, has_formula, unless_formula
from runtime.engine.values import Value, is_empty, wrong_value

_MAX_YEARS = 10
_MAX_SECONDS = _MAX_YEARS * 366 * 86_400
_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def _as_seconds(value: Value) -> float:
    if not 0 <= (seconds := as_number(value)) <= _MAX_SECONDS:
        raise wrong_value(value, f"is not a number of seconds from 0 to {_MAX_YEARS} years")
    return float(seconds)


class Wait(Node):
    kind = Kind(
        type="WAIT",
        title="Wait",
        group="Repeat and wait",
        icon="clock",
        waits=True,
        passes_on=True,
        summary="Pause for a while, or until a date",
        help="Sends the data on later. Other branches go on meanwhile. A waiting run takes up nothing, survives a "
        "restart, and its wait does not count toward the time limit. A date in the past is no wait at all.",
        synonyms=("pause", "delay", "sleep", "later", "timer", "until", "hold"),
        example=Example("Pause for a second.", {"seconds": 1}),
    )

    seconds: Annotated[
        Value,
        unless_formula(_as_seconds),
        Form("Seconds", "value", "An hour is 3600, a day 86400.", "60", expects="number"),
    ] = None
    until: Annotated[
        Value,
        unless_formula(lambda value: as_date(value, UTC)),
        Form("Or until", "value", "A date and time, in the flow's time zone.", "2030-12-31 09:00", expects="date"),
    ] = None

    @model_validator(mode="after")
    def _has_one_end(self) -> Self:
        if is_empty(self.seconds) == is_empty(self.until):
            raise ValueError("Fill in either the seconds or the date, and leave the other empty.")
        return self

    def compile(self, templates: Templates) -> Act:
        seconds, until = templates.value(self.seconds), templates.value(self.until)

        def act(scope: Scope) -> Steps:
            if is_empty(self.until):
                yield Sleep(_as_seconds(seconds(scope)))
            else:
                moment = as_date(value := until(scope), scope.zone).timestamp()
                if moment > scope.now().timestamp() + _MAX_SECONDS:
                    raise wrong_value(value, f"is more than {_MAX_YEARS} years away")
                yield Sleep(until=moment)
            return NEXT, scope.payload, None

        return act

    def describe(self, words: Words) -> str:
        if not is_empty(self.until):
            return f"Wait until {words(self.until)}"
        if has_formula(self.seconds):
            return f"Wait {words(self.seconds)} seconds"
        seconds = _as_seconds(self.seconds)
        unit = next((unit for unit, size in _UNITS.items() if seconds and not seconds % size), "second")
        return f"Wait {seconds / _UNITS[unit]:g} {unit}{'' if seconds == _UNITS[unit] else 's'}"
