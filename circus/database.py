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


def migrate() -> None:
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


@contextmanager
def _only_migrator() -> Iterator[None]:
    """PostgreSQL may be shared by machines that have no file in common, so there the database holds the lock."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
    else:
        with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
