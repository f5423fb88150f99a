"""Bringing the database up to date, safely when several commands start at once."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from circus.schema import make_tables

ADVISORY_LOCK = int.from_bytes(b"circus")
IDLE_LIMIT = "10s"


def migrate() -> None:
    if connection.vendor == "postgresql":
        _limit_idle_transactions()
    with _only_migrator():
        if connection.vendor == "sqlite" and not connection.introspection.table_names():
            make_tables()
            return
        executor = MigrationExecutor(connection)
        _refuse_later_data(executor.loader)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _refuse_later_data(loader: MigrationLoader) -> None:
    """An earlier release could misread the journals of waiting runs, and end them."""
    squashed = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    if set(loader.applied_migrations) - set(loader.disk_migrations) - squashed:
        raise SystemExit(
            "This data comes from a later release of Circus. "
            "Install that release, or restore a backup from before the upgrade."
        )


def _limit_idle_transactions() -> None:
    """A process that freezes inside a transaction must not keep its runs locked.

    The limit is stored for Circus's role in its database, since a pooler passes on no setting of a connection.
    """
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('idle_in_transaction_session_timeout'), current_database()")
        limit, database = cursor.fetchone()
    if limit == IDLE_LIMIT:
        return
    with _only_migrator(), connection.cursor() as cursor:
        cursor.execute(
            f"ALTER ROLE SESSION_USER IN DATABASE {connection.ops.quote_name(database)} "
            f"SET idle_in_transaction_session_timeout = '{IDLE_LIMIT}'"
        )
    # Only new connections take it up.
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


@contextmanager
def _only_migrator() -> Iterator[None]:
    """PostgreSQL may be shared by machines that have no file in common, so there the database holds the lock.

    It belongs to a transaction on a second connection: behind a pooler, a session's lock might never be released.
    """
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        with connection.pool.connection() as holder, holder.transaction():  # type: ignore[attr-defined]
            holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            holder.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
            yield
    else:
        with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
