"""A schedule in words. Every one comes down to a cron line, so there is one way of finding its times."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Literal, Self, TypeAlias
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, field_validator, model_validator

from runtime.engine.forms import Form, Settings
from runtime.engine.settings import known_zone
from runtime.engine.values import Value

_EVERY = {
    "minutes": "Every few minutes",
    "hours": "Every hour, or every few hours",
    "day": "Every day",
    "weekdays": "Monday to Friday",
    "week": "On some days of the week",
    "month": "Once a month",
    "cron": "By a cron line",
}
_DAYS = {day[:3].lower(): day for day in ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]}
# Cron starts counting anew each hour and each day, so only these give even gaps.
_MINUTES = {str(n): f"{n} minutes" if n > 1 else "minute" for n in (1, 2, 3, 5, 10, 15, 20, 30)}
_HOURS = {str(n): f"{n} hours" if n > 1 else "hour" for n in (1, 2, 3, 4, 6, 8, 12)}
_DAYS_OF_MONTH = {str(n): f"Day {n}" for n in range(1, 29)} | {
    "last": "The last day",
    "last_weekday": "The last weekday",
}
_IN_CRON = {"last": "L", "last_weekday": "LW"}
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_CRON_PARTS = "minute, hour, day of the month, month and day of the week"

Chosen: TypeAlias = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


def _when(*every: Value) -> dict[str, list[Value]]:
    return {"every": list(every)}


class Schedule(Settings):
    every: Annotated[
        Literal["minutes", "hours", "day", "weekdays", "week", "month", "cron"], Form("Run", "choice", choices=_EVERY)
    ] = "day"
    minutes: Annotated[Chosen, Form("Every", "choice", choices=_MINUTES, show_if=_when("minutes"))] = "15"
    hours: Annotated[Chosen, Form("Every", "choice", choices=_HOURS, show_if=_when("hours"))] = "1"
    minute: Annotated[int, Field(ge=0, le=59), Form("Minutes past the hour", "number", show_if=_when("hours"))] = 0
    days: Annotated[
        list[Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]],
        Form("On", "days", choices=_DAYS, show_if=_when("week")),
    ] = ["mon"]
    day_of_month: Annotated[Chosen, Form("On", "choice", choices=_DAYS_OF_MONTH, show_if=_when("month"))] = "1"
    at: Annotated[str, Form("At", "time", show_if=_when("day", "weekdays", "week", "month"))] = "08:00"
    cron: Annotated[
        str,
        Field(max_length=300),
        Form("Cron line", "plain", f"Five parts: {_CRON_PARTS}.", "30 7 * * mon-fri", show_if=_when("cron")),
    ] = ""
    time_zone: Annotated[
        str,
        Form(
            "Time zone",
            "plain",
            "If left empty, the flow's own, under More › Flow settings. “Today” follows the flow's, if it has one.",
        ),
    ] = ""

    @model_validator(mode="before")
    @classmethod
    def _a_cron_line_speaks_for_itself(cls, typed: Value) -> Value:
        return {"every": "cron", **typed} if isinstance(typed, dict) and typed.get("cron") else typed

    @field_validator("at")
    @classmethod
    def _is_a_time_of_day(cls, text: str) -> str:
        if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", text := text.strip()):
            raise ValueError("Write a time of day like 08:00 or 17:30.")
        return text.zfill(5)

    @field_validator("time_zone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        return name and known_zone(name)

    @model_validator(mode="after")
    def _comes_round(self) -> Self:
        from cronsim import CronSim, CronSimError

        for chosen, choices in ((self.minutes, _MINUTES), (self.hours, _HOURS), (self.day_of_month, _DAYS_OF_MONTH)):
            if chosen not in choices:
                raise ValueError(f"Choose one of {', '.join(choices)}. For anything else, write a cron line.")
        if self.every == "week" and not self.days:
            raise ValueError("Choose at least one day.")
        if len(self.line.split()) != 5:
            raise ValueError(f"A cron line has five parts with spaces between: {_CRON_PARTS}.")
        try:
            next(CronSim(self.line, datetime.now(UTC)))
        except CronSimError as error:
            part = str(error).removeprefix("Bad ").replace("-", " ")
            raise ValueError(f"The {part} in this cron line is not a possible one.") from None
        except StopIteration:
            raise ValueError("No date fits this cron line, so the flow would never run.") from None
        return self

    @property
    def line(self) -> str:
        hour, minute = map(int, self.at.split(":"))
        return {
            "minutes": f"*/{self.minutes} * * * *",
            "hours": f"{self.minute} */{self.hours} * * *",
            "day": f"{minute} {hour} * * *",
            "weekdays": f"{minute} {hour} * * mon-fri",
            "week": f"{minute} {hour} * * {','.join(self.days)}",
            "month": f"{minute} {hour} {_IN_CRON.get(self.day_of_month, self.day_of_month)} * *",
            "cron": _NICKNAMES.get(self.cron.strip().lower(), self.cron),
        }[self.every]

    def describe(self) -> str:
        if self.every == "cron":
            from cronsim import CronSim

            words = str(CronSim(self.line, datetime.now(UTC)).explain())
            return words[0].lower() + words[1:]
        return {
            "minutes": f"every {_MINUTES[self.minutes]}",
            "hours": f"every {_HOURS[self.hours]}" + (f" at {self.minute} past" if self.minute else ""),
            "day": f"every day at {self.at}",
            "weekdays": f"Monday to Friday at {self.at}",
            "week": f"every {', '.join(name for day, name in _DAYS.items() if day in self.days)} at {self.at}",
            "month": f"on {_DAYS_OF_MONTH[self.day_of_month].lower()} of each month at {self.at}",
        }[self.every]


def ticks_after(line: str, zone: str, unix_time: float) -> Iterator[datetime]:
    """A fixed time of day that a clock change skips comes right after the change; one that it repeats, only once."""
    from cronsim import CronSim

    for tick in CronSim(line, datetime.fromtimestamp(unix_time, ZoneInfo(zone))):
        # Asked during the repeated hour's second round, cronsim offers the times of its first.
        if tick.timestamp() > unix_time:
            yield tick
