"""The database from an event loop.

One thread a process writes. It takes whatever has queued up and commits it at once, so many runs share one sync to disk
and a lone run waits for no timer.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeAlias, TypeVar

from django.db import Error, InterfaceError, OperationalError, connection

from runtime.store.transactions import Outbox, transact

T = TypeVar("T")
Work = TypeVar("Work")
_Job: TypeAlias = tuple[Callable[[Outbox], Any], "asyncio.Future[Any]"]

UNAVAILABLE = (OperationalError, InterfaceError)
"""The database is away, busy or full. Trying later may work."""

# Larger batches save little more, and make runs move through the processes in convoys, one process at a time.
_MAX_BATCH = 20
_PATIENCE_SECONDS = 0.5
_readers = ThreadPoolExecutor(2, "circus-reader")
_long_readers = ThreadPoolExecutor(2, "circus-long-reader")


async def write(operation: Callable[[Outbox], T]) -> T:
    done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    _writer().put((operation, done))
    return await done


async def read(query: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_readers, reconnecting, query)


async def read_at_length(query: Callable[[], T]) -> T:
    """For what may take seconds, and so must not hold up the short reads of other runs."""

    def once() -> T:
        try:
            return reconnecting(query)
        finally:
            if connection.vendor == "postgresql":  # Back to the pool.
                connection.close()

    return await asyncio.get_running_loop().run_in_executor(_long_readers, once)


async def patiently(access: Callable[[Work], Awaitable[T]], work: Work) -> T:
    """Read or write, however long the database is away."""
    while True:
        try:
            return await access(work)
        except UNAVAILABLE:
            await asyncio.sleep(_PATIENCE_SECONDS)


def reconnecting(work: Callable[[], T]) -> T:
    """For threads that keep their connection: after an error, the next use gets a new one."""
    try:
        return work()
    except Error:
        connection.close()
        raise


@cache
def _writer() -> SimpleQueue[_Job]:
    jobs: SimpleQueue[_Job] = SimpleQueue()
    threading.Thread(target=_write_for_ever, args=(jobs,), name="circus-writer", daemon=True).start()
    return jobs


def _write_for_ever(jobs: SimpleQueue[_Job]) -> None:
    while True:
        batch = [jobs.get()]
        while not jobs.empty() and len(batch) < _MAX_BATCH:
            batch.append(jobs.get())
        _commit(batch)
        batch.clear()  # Or a large input would stay in memory until the next write.


def _commit(batch: list[_Job]) -> None:
    try:
        results = reconnecting(lambda: transact(lambda outbox: [operation(outbox) for operation, _ in batch]))
    except Exception as error:  # noqa: BLE001 (raised again where the operation was awaited)
        if len(batch) > 1 and not isinstance(error, UNAVAILABLE):
            for job in batch:  # One operation's fault must not fail the others.
                _commit([job])
            return
        results = [error] * len(batch)
    futures = [future for _, future in batch]
    futures[0].get_loop().call_soon_threadsafe(_resolve, futures, results)


def _resolve(futures: "list[asyncio.Future[Any]]", results: list[Any]) -> None:
    for future, result in zip(futures, results, strict=True):
        if not future.done():
            (future.set_exception if isinstance(result, Exception) else future.set_result)(result)
