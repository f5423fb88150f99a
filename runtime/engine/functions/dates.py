"""Functions for dates. Dates are ISO text, and days begin and end in the flow's time zone."""

import calendar
import re
from datetime import UTC, datetime, timedelta

from runtime.engine.formulas.comparing import as_date, iso_date, paid_text
from runtime.engine.formulas.numbers import as_number, as_whole
from runtime.engine.formulas.spelling import date_patterns
from runtime.engine.functions.declaring import Group
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.values import Value, wrong_value

function = Group("Dates", ("date",))


def _local(scope: Scope, value: Value) -> datetime:
    return as_date(value, scope.zone).astimezone(scope.zone)


def _written(moment: datetime) -> str:
    # Going through UTC moves a time that a clock change skipped to one that exists.
    return moment.astimezone(UTC).astimezone(moment.tzinfo).isoformat(timespec="seconds")


def _like(original: Value, moment: datetime) -> str:
    return _written(moment) if ":" in iso_date(original) else moment.date().isoformat()


@function("Now", 'now() > "2020-01-01"', True, takes=())
def now(scope: Scope) -> str:
    """The date and time at which the step runs."""
    return _written(scope.now())


@function("Today", "today() | length", 10, takes=())
def today(scope: Scope) -> str:
    """Today's date."""
    return scope.now().date().isoformat()


@function("Tomorrow", "today() | days_until(tomorrow())", 1, takes=())
def tomorrow(scope: Scope) -> str:
    """The date of the next day."""
    return (scope.now().date() + timedelta(days=1)).isoformat()


@function("Write the date", '"2030-03-09" | date("D MMMM YYYY")', "9 March 2030")
def date(scope: Scope, value: Value, pattern: Value = "YYYY-MM-DD") -> str:
    """Writes a date by a pattern of YYYY, MM, MMMM (the month's name), DD, dddd (the weekday), WW, HH, mm and ss.
    Write h:mm A for 3:05 PM, and put other letters in [brackets]."""
    return date_patterns.write_date(_local(scope, value), _paid_pattern(scope, pattern))


@function("Read a date", '"03/04/2030" | read_date("DD/MM/YYYY")', "2030-04-03", takes=("text", "number"))
def read_date(scope: Scope, value: Value, pattern: Value = None) -> str:
    """Turns text into a date. It needs a pattern only if the text could mean two days."""
    if pattern is None:
        return iso_date(value)
    return date_patterns.read_date(paid_text(scope, value), _paid_pattern(scope, pattern))


def _paid_pattern(scope: Scope, pattern: Value) -> str:
    text = paid_text(scope, pattern)
    scope.spend(4 * ROW_COST * len(text))
    return text


@function("Add days", '"2030-02-27" | add_days(3)', "2030-03-02")
def add_days(scope: Scope, value: Value, days: Value) -> str:
    """Moves a date by whole days, back if the number is negative. The time of day stays, also across a clock change."""
    return _like(value, _local(scope, value) + timedelta(days=as_whole(days, -1_000_000, 1_000_000)))


@function("Add months", '"2030-01-31" | add_months(1)', "2030-02-28")
def add_months(scope: Scope, value: Value, months: Value) -> str:
    """Moves a date by whole months, to the month's last day if it is shorter."""
    moment = _local(scope, value)
    year, month = divmod(moment.year * 12 + moment.month - 1 + as_whole(months, -100_000, 100_000), 12)
    return _like(value, moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1])))


@function("Add hours", '"2030-03-09T09:00" | add_hours(1.5)', "2030-03-09T10:30:00+00:00")
def add_hours(scope: Scope, value: Value, hours: Value) -> str:
    """Moves a time by so many hours."""
    later = as_date(value, scope.zone).astimezone(UTC) + timedelta(hours=float(as_number(hours)))
    return _written(later.astimezone(scope.zone))


@function("At a time of day", '"2030-03-09" | at("09:00")', "2030-03-09T09:00:00+00:00")
def at(scope: Scope, value: Value, time: Value) -> str:
    """That day, at the given hour and minute."""
    if not (clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", paid_text(scope, time).strip())):
        raise wrong_value(time, "is not a time of day such as 09:00")
    return _written(_local(scope, value).replace(hour=int(clock[1]), minute=int(clock[2]), second=0, microsecond=0))


@function("Start of the week, month or year", '"2030-03-09" | start_of("week")', "2030-03-04")
def start_of(scope: Scope, value: Value, period: Value) -> str:
    """The first day of the date's week (a Monday), month or year."""
    day = _local(scope, value).date()
    starts = {"week": day - timedelta(day.weekday()), "month": day.replace(day=1), "year": day.replace(month=1, day=1)}
    if (start := starts.get(paid_text(scope, period))) is None:
        raise wrong_value(period, "is not week, month or year")
    return start.isoformat()


@function("Days until", '"2030-03-09" | days_until("2030-03-12")', 3)
def days_until(scope: Scope, value: Value, later: Value) -> int:
    """Calendar days from this date to another."""
    return (_local(scope, later).date() - _local(scope, value).date()).days


@function("Days since", "today() | add_days(-15) | days_since", 15)
def days_since(scope: Scope, value: Value) -> int:
    """How many days ago the date was: how old, late or overdue something is. Below 0 if it is still to come."""
    return days_until(scope, value, today(scope))
