"""Dates as mail and feeds write them, such as "Mon, 05 Jul 2027 10:00:00 CEST"."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

_ZONES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT",
    -4: "AST EDT",
    -3.5: "NST",
    -3: "ADT ART BRT",
    -2.5: "NDT",
    0: "GMT UT UTC WET Z",
    1: "BST CET MET MEZ WAT WEST",
    2: "CAT CEST EET MESZ MEST SAST",
    3: "EAT EEST IDT MSK TRT",
    5: "PKT",
    7: "ICT WIB",
    8: "AWST HKT MYT PHT SGT",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
"""IST is left out, since India, Ireland and Israel all use it."""
_HOURS = {name: hours for hours, names in _ZONES_BY_HOURS.items() for name in names.split()}
_REGIONS = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
_ZONE_BEFORE_YEAR = re.compile(r"(?<=:\d\d)( [A-Z]{3,4}| [+-]\d{4})( \d{4})$")
"""As the command `date` writes it."""
_AFTER_THE_TIME = re.compile(
    r"""(?P<local>.*?(?:\d:\d\d(?::\d\d(?:\.\d+)?)?|\ \d\d\.\d\d\.\d\d)(?:\ \d{4})?)
    \s*+(?:(?P<half>[AP]M)\b)?\s*+(?P<name>[A-Z][A-Z/_]*)?\s*+
    (?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?:\s*+[A-Z]+)?)?\s*+(?:\(.*\))?""",
    re.IGNORECASE | re.VERBOSE,
)
_MAX_CHARACTERS = 100


class UnknownZone(ValueError):
    """Taking it for UTC would give a wrong time."""


def moment_in(text: str) -> datetime:
    """In UTC if it names no zone. Raises ValueError for text that is no such date."""
    text = _ZONE_BEFORE_YEAR.sub(r"\2\1", " ".join(text.split())[:_MAX_CHARACTERS])
    if not (parts := _AFTER_THE_TIME.fullmatch(text.replace(" - ", " "))):
        raise ValueError(text)
    if parts["sign"]:
        offset = timedelta(hours=int(parts["hours"]), minutes=int(parts["minutes"] or 0))
        zone: tzinfo = timezone(-offset if parts["sign"] == "-" else offset)
    else:
        zone = _zone_named(parts["name"] or "UTC")
    local = _local_time(parts["local"])
    if parts["half"] and local.hour <= 12:
        local = local.replace(hour=local.hour % 12 + (12 if parts["half"].upper() == "PM" else 0))
    return local.replace(tzinfo=zone)


def _zone_named(name: str) -> tzinfo:
    if (hours := _HOURS.get(name.upper())) is not None:
        return timezone(timedelta(hours=hours))
    try:
        return ZoneInfo(_REGIONS.get(name, name))
    except (LookupError, ValueError, OSError):
        raise UnknownZone(name) from None


def _local_time(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    try:
        return parsedate_to_datetime(f"{text} +0000")
    except OverflowError:
        raise ValueError(text) from None
