"""Running operations in a transaction, and ringing for them once it has committed."""

import fcntl
import random
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TextIO, TypeVar
from uuid import UUID

from django.conf import settings
from django.db import InterfaceError, InternalError, OperationalError, ProgrammingError, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from runtime import doorbells
from runtime.store.sql import Sql

T = TypeVar("T")

_DEADLOCK = "40P01"
_CUT_OFF_WHILE_IDLE = "25P03"
_PAST_A_LIMIT = "54"
_ATTEMPTS = 5
_one_writer = threading.RLock()


@dataclass(slots=True)
class Outbox:
    """An operation's transaction, and whom to tell when it has committed."""

    sql: Sql = field(default_factory=Sql)
    queued: list[tuple[Any, ...]] = field(default_factory=list)
    changed: list[Any] = field(default_factory=list)
    """Runs with news for their watchers: the id, whether it has ended, and perhaps how."""
    nudged: list[tuple[str, bool]] = field(default_factory=list)
    """Runs with news for their worker: the id, and whether it has ended."""
    _capped: dict[UUID, bool] = field(default_factory=dict)

    def is_capped(self, flow_id: UUID) -> bool:
        if flow_id not in self._capped:
            query = "SELECT 1 FROM runtime_flow WHERE id = %s AND max_concurrent_runs IS NOT NULL"
            self._capped[flow_id] = bool(self.sql.rows(query, [flow_id]))
        return self._capped[flow_id]

    def queue(self, run_id: UUID, flow_id: UUID, rest_of_ticket: tuple[Any, ...] = ()) -> None:
        self.queued.append((run_id.hex, flow_id.hex, *rest_of_ticket))

    def deliver(self) -> None:
        if self.changed:
            doorbells.ring(doorbells.WATCHERS, self.changed, is_urgent=any(ended for _, ended, _ in self.changed))
        if self.nudged:
            doorbells.ring(doorbells.CARRIERS, self.nudged)
        if self.queued:
            doorbells.offer_to_workers(self.queued)


@cache
def _lock_file() -> TextIO:
    file: TextIO = (settings.DATA_DIR / "write.lock").open("w")
    return file


@contextmanager
def _turn(connection: BaseDatabaseWrapper) -> Iterator[None]:
    """SQLite's writers poll for its lock, ever more rarely. At these locks they are woken as soon as it is free."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with _one_writer:
        fcntl.flock(_lock_file(), fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(_lock_file(), fcntl.LOCK_UN)


def is_outage(error: Exception) -> bool:
    """The database is away, busy or full, as opposed to refusing a statement that it would refuse every time."""
    state = getattr(error.__cause__, "sqlstate", None) or ""
    if getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR or state.startswith(_PAST_A_LIMIT):
        return False
    return isinstance(error, OperationalError | InterfaceError) or state == _CUT_OFF_WHILE_IDLE


def transact(operation: Callable[[Outbox], T]) -> T:
    """The operation may be called again: PostgreSQL breaks a deadlock, as of a parent and its child, by undoing one."""
    connection, attempt = transaction.get_connection(), 1
    while True:
        try:
            with _turn(connection), transaction.atomic():
                outbox = Outbox()
                result = operation(outbox)
            connection.on_commit(outbox.deliver)
            return result
        except InternalError as error:
            if getattr(error.__cause__, "sqlstate", None) == _CUT_OFF_WHILE_IDLE:  # The process was frozen.
                raise OperationalError(*error.args) from error
            raise
        except OperationalError as error:
            if not is_outage(error):
                # The statement is at fault. Taken for an outage, it would be tried for ever, and fail others with it.
                raise ProgrammingError(*error.args) from error
            if getattr(error.__cause__, "sqlstate", None) != _DEADLOCK or attempt == _ATTEMPTS:
                raise
            time.sleep(random.random() / 20)  # noqa: S311
            attempt += 1
