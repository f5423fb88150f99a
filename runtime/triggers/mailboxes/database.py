"""The database, for the threads that wait on mail servers. There are far more of those than database connections."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.db import connection

from runtime.store.threads import reconnecting

T = TypeVar("T")

_threads = ThreadPoolExecutor(3, "circus-mailbox-database")


def in_database(work: Callable[[], T]) -> T:
    def connected() -> T:
        try:
            return reconnecting(work)
        finally:
            if connection.vendor == "postgresql":  # Back to the pool.
                connection.close()

    return _threads.submit(connected).result()
