import asyncio
import os
import re
import ssl
from contextlib import aclosing
from typing import Any

import psycopg
from psycopg.types.json import set_json_loads
from psycopg.types.string import TextLoader

from runtime.engine.errors import StepError
from runtime.engine.values import BadJson, Value, parse_json
from runtime.outgoing import guard
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.blocking import in_thread
from runtime.outgoing.connections import Connection
from runtime.outgoing.credentials.servers import Database
from runtime.outgoing.databases import Query
from runtime.outgoing.databases.binding import Statement, bind
from runtime.outgoing.databases.postgresql_types import with_types
from runtime.outgoing.databases.rows import Rows

_MODES = {"verified": "verify-full", "unverified": "require", "none": "disable"}
_VERBS = frozenset({"select", "insert", "update", "delete", "merge"})
_ROWS_BETWEEN_PAUSES = 500
_PASSING_FAULTS = ("40", "53", "55", "57")
"""Classes of SQLSTATE: deadlocks, resources, locks and restarts."""


async def run(connection: Connection[Database], query: Query, attempt: Attempt) -> dict[str, Value]:
    statement = bind(query.texts, query.values, is_mysql=False)
    database = await _connect(connection)
    try:
        await database.set_read_only(not query.may_change)
        await database.execute(
            "SELECT set_config('TimeZone', %s, true), set_config('DateStyle', 'ISO', true),"
            " set_config('statement_timeout', %s, true)",
            [query.time_zone, str(min(int(attempt.idle_seconds * 1000) + 1000, 2**31 - 1))],
        )
        attempt.made_progress()
        result = await _execute(database, statement, query, attempt)
        attempt.has_sent = True  # Until the commit, losing the connection undoes everything.
        await database.commit()
    except psycopg.Error as error:
        raise _in_words(error, database.broken) from None
    except BadJson as error:
        raise StepError(f"a value in the result {error}", "BAD_REPLY", permanent=True) from None
    finally:
        await database.close()
    return result


async def _connect(connection: Connection[Database]) -> psycopg.AsyncConnection[Any]:
    settings = connection.settings
    host, port = settings.where()
    addresses = await in_thread(lambda: guard.resolve(host, may_be_private=connection.may_be_private))
    trusted = ssl.get_default_verify_paths().cafile or "system"
    try:
        database = await psycopg.AsyncConnection.connect(
            host=",".join([host] * len(addresses)),
            hostaddr=",".join(addresses),
            port=port,
            dbname=settings.database,
            user=settings.user,
            sslmode=_MODES[settings.security],
            sslrootcert=trusted if settings.security == "verified" else f"{os.devnull}/none",
            # Otherwise libpq would offer the password, certificate or ticket of Circus's own database.
            password=settings.password,
            passfile=f"{os.devnull}/none",
            sslcertmode="disable",
            gssencmode="disable",
            require_auth="none,password,md5,scram-sha-256",
            options="",
            client_encoding="UTF8",
            application_name="Circus",
            prepare_threshold=None,  # Behind PgBouncer, a prepared statement would outlive this connection.
        )
    except psycopg.Error as error:
        raise _refusal(str(error), connection) from None
    set_json_loads(lambda data: parse_json(data.encode() if isinstance(data, str) else data), database)
    for name in ("date", "interval"):  # Python's own types cannot hold “infinity”, nor months.
        database.adapters.register_loader(name, TextLoader)
    return database


def _refusal(said: str, connection: Connection[Database]) -> StepError:
    host, port = connection.settings.where()
    if reason := re.search(r"FATAL:\s*(.*)|(no password supplied)", said):
        message = f"{host} did not let Circus in ({reason[1] or reason[2]}); check the connection “{connection.name}”"
        return StepError(message, "NOT_SIGNED_IN")
    return guard.not_secure(host) if re.search("SSL|certificate", said) else guard.not_accepted(host, port)


async def _execute(
    database: psycopg.AsyncConnection[Any], statement: Statement, query: Query, attempt: Attempt
) -> dict[str, Value]:
    cursor, rows = psycopg.AsyncRawCursor(database), Rows(query.max_rows)
    sql, parameters = await with_types(database, statement)
    # Both ways use the extended protocol, in which the server takes one statement only.
    if query.may_change and not _gives_rows(statement):
        await cursor.execute(sql, parameters, binary=True)
        return {"changed": max(cursor.rowcount, 0), "rows": []}
    stream: Any = cursor.stream(sql, parameters)
    async with aclosing(stream):
        async for cells in stream:
            if not rows.names:
                rows.name_columns(column.name for column in cursor.description or ())
            rows.add(cells)
            if len(rows.taken) % _ROWS_BETWEEN_PAUSES == 0:
                attempt.made_progress()
                await asyncio.sleep(0)
    return {"changed": len(rows.taken) if query.may_change else 0, "rows": rows.taken}


def _gives_rows(statement: Statement) -> bool:
    """By its outermost words, since what a part in brackets returns goes to the rest of the statement."""
    depth, words = 0, []
    for word in re.findall(r"[()]|\w+", statement.words.lower()):
        depth += (word == "(") - (word == ")")
        words += [] if depth else [word]
    verb = next((word for word in words if word in _VERBS), "") if words[:1] == ["with"] else "".join(words[:1])
    return "returning" in words or (verb == "select" and "into" not in words)


def _in_words(error: psycopg.Error, is_broken: bool) -> StepError:
    if is_broken:
        return StepError("the connection to the database broke off", "CONNECTION_LOST")
    said = error.diag.message_primary or str(error)
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction) or "didn't produce a result" in said:
        said = "this statement does not only read; choose “Change data” in the step"
    elif more := error.diag.message_detail or error.diag.message_hint:
        said += f" ({more.rstrip('.')})"
    is_passing = (error.sqlstate or "").startswith(_PASSING_FAULTS)
    return StepError(f"the database said: {said}", "SQL_ERROR", did_nothing=True, permanent=not is_passing)
