"""Giving a statement's parameters the types that the same values would have if they were written into it."""

import re
import secrets
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import psycopg
from psycopg import errors
from psycopg.types.numeric import Int4, Int8

from runtime.engine.formulas.comparing import iso_date
from runtime.engine.formulas.spelling.dates import readings
from runtime.engine.values import Value, as_text
from runtime.outgoing.databases.binding import Array, Statement

_TYPE_NAMES = {bool: "boolean", Int4: "integer", Int8: "bigint", int: "numeric", Decimal: "numeric"}
_CATEGORIES = """SELECT place - 1, typcategory::text
FROM pg_prepared_statements, unnest(parameter_types) WITH ORDINALITY AS given (type, place), pg_type
WHERE name = %s AND pg_type.oid = given.type"""
_ARRAY, _DATE = "A", "D"


async def with_types(database: psycopg.AsyncConnection[Any], statement: Statement) -> tuple[bytes, list[Any]]:
    """The SQL and its parameters. A list is an array where the server wants one, and JSON elsewhere."""
    values, casts = list(map(_sized, statement.parameters)), [""] * len(statement.parameters)
    categories = await _categories(database, statement, values, casts)
    for place, value in enumerate(values):
        if isinstance(value, list):
            values[place] = (
                _members(value) if isinstance(value, Array) or categories.get(place) == _ARRAY else as_text(value)
            )
        elif categories.get(place) == _DATE and isinstance(value, str):
            values[place] = _unmistakable(value)
    return statement.with_casts(casts), values


def _unmistakable(day: str) -> str:
    """The server would read 03.04.2030 by its own order of day and month, without a word."""
    found = readings(day.strip())
    return iso_date(day) if found and found.names_order else day


def _sized(value: Value) -> Any:
    """psycopg would make a small number a smallint, and 20 * 1999 would overflow."""
    if type(value) is not int or abs(value) >= 2**63:
        return value
    return Int4(value) if abs(value) < 2**31 else Int8(value)


def _members(listed: list[Value]) -> list[Any]:
    """As text, so that the server reads each as the type of the column."""
    return [_members(one) if isinstance(one, list) else None if one is None else as_text(one) for one in listed]


async def _categories(
    database: psycopg.AsyncConnection[Any], statement: Statement, values: list[Any], casts: list[str]
) -> dict[int, str]:
    """The kind of type that the server wants in each place. Fills in `casts` where a place gives its value none.

    Empty if the statement cannot be prepared, and then running it says what is wrong.
    """
    types = [_TYPE_NAMES.get(type(value), "unknown") for value in values]
    while "unknown" in types:
        name = f"circus_{secrets.token_hex(8)}"
        preparing = f"PREPARE {name} ({', '.join(types)}) AS ".encode() + statement.with_casts(casts)
        try:
            async with database.transaction():
                # Binary results need the extended protocol, in which the server takes one statement only.
                await database.execute(preparing, binary=True)
                places = await (await database.execute(_CATEGORIES, [name])).fetchall()
                await database.execute(f"DEALLOCATE {name}".encode())
        except (errors.ProgrammingError, errors.NotSupportedError) as error:
            if not (wanted := {place: cast for place, cast in _casts_for(error, values) if not casts[place]}):
                break
            casts[:] = [wanted.get(place, cast) for place, cast in enumerate(casts)]
        else:
            return dict(places)
    return {}


def _casts_for(error: psycopg.Error, values: list[Any]) -> Iterator[tuple[int, str]]:
    named = re.findall(r"\$(\d+)", error.diag.message_primary or "")
    for place, value in enumerate(values):
        if isinstance(error, errors.IndeterminateDatatype) and str(place + 1) in named:  # As in concat(…).
            yield place, "::text"
        elif isinstance(error, errors.AmbiguousFunction | errors.DatatypeMismatch) and isinstance(value, list):
            kinds = {type(member) for member in value if member is not None}  # As in unnest(…).
            yield place, "::numeric[]" if kinds and kinds <= {int, Decimal} else "::text[]"
