import socket
import ssl
from contextlib import closing, suppress
from typing import Any

import pymysql
from pymysql.constants import CR, ER, FIELD_TYPE
from pymysql.converters import conversions
from pymysql.cursors import SSCursor

from runtime.engine.errors import StepError
from runtime.engine.values import BadJson, Value, parse_json
from runtime.outgoing import guard
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.blocking import in_thread
from runtime.outgoing.connections import Connection
from runtime.outgoing.credentials.servers import Database
from runtime.outgoing.databases import Query
from runtime.outgoing.databases.binding import Statement, bind
from runtime.outgoing.databases.mysql_times import ZonedTimes
from runtime.outgoing.databases.rows import Rows

_CONVERSIONS: Any = {
    **conversions,
    FIELD_TYPE.TIME: str,
    FIELD_TYPE.BIT: int.from_bytes,
    FIELD_TYPE.JSON: lambda text: parse_json(text.encode()),
}
_READ_ONLY = 1792
_BAD_TIME = ER.TRUNCATED_WRONG_VALUE
_UNDONE = frozenset({ER.LOCK_DEADLOCK, ER.LOCK_WAIT_TIMEOUT})
_LOST = frozenset({0, CR.CR_SERVER_GONE_ERROR, CR.CR_SERVER_LOST})
_ROWS_AT_ONCE = 1000


async def run(connection: Connection[Database], query: Query, attempt: Attempt) -> dict[str, Value]:
    statement = bind(query.texts, query.values, is_mysql=True)
    plain = await in_thread(lambda: connection.settings.connect(connection, attempt.idle_seconds))
    # TLS takes the socket over. By this copy a step that is cut off can still hang up on its thread.
    with closing(plain.dup()) as line:
        try:
            database = await in_thread(lambda: _sign_in(connection, plain))
            cursor = await in_thread(lambda: _prepare(database, statement, query))
            attempt.made_progress()
            attempt.has_sent = True  # Some tables and statements take effect without a commit.
            result = await _execute_with_times(database, cursor, statement, query, attempt)
            await in_thread(database.commit)
            database.close()
        except pymysql.Error as error:
            raise _in_words(error) from None
        except BadJson as error:
            raise StepError(f"a value in the result {error}", "BAD_REPLY", permanent=True) from None
        finally:
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)
    return result


def _sign_in(connection: Connection[Database], plain: socket.socket) -> "pymysql.Connection[Any]":
    settings = connection.settings
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    database = pymysql.Connection(
        host=settings.host,
        user=settings.user,
        password=settings.password.encode(),
        database=settings.database,
        ssl=guard.tls_context(verified=settings.security == "verified"),
        ssl_disabled=settings.security == "none",
        local_infile=False,
        conv=_CONVERSIONS,
        defer_connect=True,
    )
    try:
        database.connect(plain)
    except pymysql.Error as error:
        causes = (error.__context__, getattr(error, "original_exception", None))
        if error.args[0] == CR.CR_SSL_CONNECTION_ERROR or any(isinstance(cause, ssl.SSLError) for cause in causes):
            raise guard.not_secure(settings.host) from None
        message = f"{settings.host} did not let Circus in ({error.args[-1]}); check the connection “{connection.name}”"
        raise StepError(message, "NOT_SIGNED_IN") from None
    return database


class _Cursor(SSCursor):
    def close(self) -> None:
        """PyMySQL would first read all the rows that are left."""
        if result := getattr(self, "_result", None):
            result.unbuffered_active = False

    __del__ = close


def _prepare(database: "pymysql.Connection[Any]", statement: Statement, query: Query) -> _Cursor:
    """PyMySQL would write the values into the SQL, so the server is made to prepare the statement and bind them."""
    cursor = _Cursor(database)
    if not query.may_change:
        cursor.execute("SET SESSION TRANSACTION READ ONLY")
    cursor.execute("PREPARE step FROM %s", [statement.sql])
    _set_values(cursor, statement, {})
    return cursor


def _set_values(cursor: _Cursor, statement: Statement, times_in_utc: dict[int, str]) -> None:
    settings = [
        f"{name} = CONVERT_TZ(%s, '+00:00', @@time_zone)" if place in times_in_utc else f"{name} = %s"
        for place, name in enumerate(_variables(statement))
    ]
    if settings:
        values = [times_in_utc.get(place, value) for place, value in enumerate(statement.parameters)]
        cursor.execute(f"SET {', '.join(settings)}", values)


def _variables(statement: Statement) -> list[str]:
    return [f"@circus_{number}" for number in range(len(statement.parameters))]


async def _execute_with_times(
    database: "pymysql.Connection[Any]", cursor: _Cursor, statement: Statement, query: Query, attempt: Attempt
) -> dict[str, Value]:
    """MariaDB refuses to store a time that has a zone, and in a comparison drops the zone with only a warning."""
    times = ZonedTimes(statement.parameters)
    while True:
        try:
            result = await _execute(cursor, statement, query, attempt)
        except pymysql.Error as error:
            if not (error.args[0] == _BAD_TIME and times.heed(error.args[-1])):
                raise
        else:
            warnings = await in_thread(database.show_warnings) if times else ()
            if not times.heed(" ".join(said for _, code, said in warnings if code == _BAD_TIME)):
                return result
        await in_thread(lambda: _undo(cursor))
        await in_thread(lambda: _set_values(cursor, statement, times.converted()))


def _undo(cursor: _Cursor) -> None:
    cursor.execute("ROLLBACK")
    if cursor.warning_count:
        raise StepError(
            "the database ignored the zone of a time, and this table cannot undo the change; check its rows, and "
            "write the time with date('YYYY-MM-DD HH:mm:ss')",
            "SQL_ERROR",
            permanent=True,
        )


async def _execute(cursor: _Cursor, statement: Statement, query: Query, attempt: Attempt) -> dict[str, Value]:
    using = f" USING {', '.join(_variables(statement))}" if statement.parameters else ""
    changed = await in_thread(lambda: cursor.execute(f"EXECUTE step{using}"))
    if not cursor.description:
        return {"changed": changed, "rows": []}
    rows = Rows(query.max_rows)
    rows.name_columns(column[0] for column in cursor.description)

    def take_some() -> bool:
        for _ in range(_ROWS_AT_ONCE):
            if (cells := cursor.fetchone()) is None:
                return False
            rows.add(cells)
        return True

    while await in_thread(take_some):
        attempt.made_progress()
    return {"changed": len(rows.taken) if query.may_change else 0, "rows": rows.taken}


def _in_words(error: pymysql.Error) -> StepError:
    code, said = error.args[0], error.args[-1]
    if code in _LOST:
        return StepError("the connection to the database broke off", "CONNECTION_LOST")
    if code == _READ_ONLY:
        said = "this statement does not only read; choose “Change data” in the step"
    return StepError(
        f"the database said: {said}", "SQL_ERROR", did_nothing=code in _UNDONE, permanent=code not in _UNDONE
    )
