"""Errors that are no fault of Circus's code: a full disk, or a database that is away or busy."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError

_POSTGRES_DISK_FULL = "53100"


def is_disk_full(error: BaseException | None) -> bool:
    return any(
        getattr(each, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(each, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(each, "sqlstate", None) == _POSTGRES_DISK_FULL
        for each in (error, error and error.__cause__)
    )


def is_database_away(error: BaseException | None) -> bool:
    """SQLite reports a faulty statement with the same exception as an outage."""
    is_faulty_statement = error and getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
    return isinstance(error, OperationalError | InterfaceError) and not is_faulty_statement
