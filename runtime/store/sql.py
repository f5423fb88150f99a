"""Plain SQL for the statements that every run needs, where the ORM would cost more than the database.

What is written with this must be valid on both SQLite and PostgreSQL.
"""

import sqlite3
import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from uuid import UUID

import zstandard
from django.db import connections

sqlite3.register_adapter(UUID, lambda value: value.hex)  # As Django's UUIDField stores it there.


class Sql:
    """The driver's own cursor on this thread's connection. Django's wrappers take longer than a short statement."""

    def __init__(self) -> None:
        connection = connections["default"]
        if connection.connection is None:
            connection.ensure_connection()
        self._ops, self._errors = connection.ops, connection.wrap_database_errors
        self._is_sqlite = connection.vendor == "sqlite"
        with self._errors:
            self._cursor = connection.connection.cursor()
        # These end a SELECT. SQLite has one writer at a time, so no row is ever locked there.
        self.locking = "" if self._is_sqlite else "FOR NO KEY UPDATE"
        self.unless_locked = self.locking and f"{self.locking} SKIP LOCKED"

    @cached_property
    def now(self) -> Any:
        return self._ops.adapt_datetimefield_value(datetime.now(UTC))

    def execute(self, statement: str, parameters: Sequence[Any] = ()) -> int:
        """Returns how many rows it changed."""
        with self._errors:
            self._cursor.execute(statement % (("?",) * len(parameters)) if self._is_sqlite else statement, parameters)
        return int(self._cursor.rowcount)

    def rows(self, statement: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        self.execute(statement, parameters)
        with self._errors:
            return list(self._cursor.fetchall())


def marks(values: Sequence[object]) -> str:
    return ", ".join(["%s"] * len(values))


def as_id(column: str | UUID) -> UUID:
    return UUID(column) if isinstance(column, str) else column


class _Packer(threading.local):
    """Making a compressor takes longer than packing a small run, and threads cannot share one."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(1).compress


_packer = _Packer()


def pack(data: bytes) -> bytes:
    return _packer.compress(data)


def unpack(column: bytes | memoryview) -> bytes:
    return zstandard.decompress(column)
