"""Reading a backup into an empty installation, which then stays switched off."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from accounts.models import User, Workspace
from runtime.housekeeping.backups.credentials import decrypted_rows
from runtime.housekeeping.backups.frames import BackupError, Heading, reading
from runtime.housekeeping.backups.schema import applied_migrations, tables_after
from runtime.housekeeping.keys import ENCRYPTION, is_from_environment, store_keys
from runtime.housekeeping.models import Standby
from runtime.housekeeping.rotating import encrypt_anew
from runtime.housekeeping.tables import TEXT_TYPES, Column, Table, quoted
from runtime.models import Worker
from runtime.secrets import decrypt
from runtime.store.sql import Sql, marks
from runtime.store.workers import any_worker_alive

_EMPTY = "Restore into a new data folder (CIRCUS_DATA_DIR) or a new database (DATABASE_URL)."


def restore(
    path: Path, migrate: Callable[[], None], *, without_secrets: bool, given_keys: Sequence[str] = ()
) -> tuple[Heading, Counter[str]]:
    """All the rows arrive or none. `migrate` brings those of an earlier release up to date."""
    _require_no_data()
    with path.open("rb") as file:
        frames = reading(file)
        heading = msgspec.convert(next(frames), Heading)
        keys = _originals_keys(heading, given_keys, without_secrets=without_secrets)
        tables = tables_after(heading.migrations)
        _make_tables(heading.migrations)
        try:
            counts = _load(heading, keys, tables, frames)
        except DatabaseError as error:
            raise BackupError(f"The database refused the backup, so nothing was restored: {error}") from None
    migrate()
    if connection.vendor == "postgresql":  # Until autovacuum came round, every query would be planned for empty tables.
        Sql().execute("ANALYZE")
    if is_from_environment(ENCRYPTION):
        encrypt_anew(list(dict.fromkeys([*settings.ENCRYPTION_KEYS(), *keys.get(ENCRYPTION, [])])))
    return heading, counts


def _originals_keys(heading: Heading, given: Sequence[str], *, without_secrets: bool) -> dict[str, list[str]]:
    """Empty if the encryption key is lost."""
    candidates = [*heading.keys.get(ENCRYPTION, given), *settings.ENCRYPTION_KEYS()]
    try:
        cipher = MultiFernet(map(Fernet, candidates))
        cipher.decrypt(heading.proof)
    except ValueError:
        raise BackupError("The file after --key holds no key. Give a copy of the original's encryption.key.") from None
    except InvalidToken:
        if without_secrets:
            return {}
        raise BackupError(
            f"The backup holds no encryption key, and {'the one given' if given else 'this installation’s'} does not "
            "open it. Name a copy of the original's encryption.key after --key, or give it in CIRCUS_ENCRYPTION_KEY. "
            "If it is lost, add --without-secrets: secrets, passwords, and the addresses of webhooks and forms are "
            "then lost with it."
        ) from None
    keys = json.loads(cipher.decrypt(heading.encrypted_keys)) if heading.encrypted_keys else heading.keys
    # A data folder that has the key already may also have a later one, which later backups need.
    own = settings.ENCRYPTION_KEYS() if decrypt(heading.proof) is not None else []
    return {**keys, ENCRYPTION: list(dict.fromkeys([*own, *keys.get(ENCRYPTION, given)]))}


def _require_no_data() -> None:
    present = connection.introspection.table_names()
    if any(model._meta.db_table in present and model.objects.exists() for model in (User, Workspace)):
        raise BackupError(f"This installation has data of its own, and a restore never replaces any. {_EMPTY}")
    if Worker._meta.db_table in present and any_worker_alive():
        raise BackupError("This installation is running. Stop it, restore, and start it again.")


def _make_tables(migrations: list[tuple[str, str]]) -> None:
    if not set(applied_migrations()) <= set(migrations):
        raise BackupError(f"This database was set up by a later release than the backup's. {_EMPTY}")
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    in_order = dict.fromkeys(key for target in migrations for key in graph.forwards_plan(target))
    executor.migrate(migrations, [(graph.nodes[key], False) for key in in_order if key not in applied])


@transaction.atomic
def _load(
    heading: Heading, keys: dict[str, list[str]], tables: dict[str, Table], frames: Iterator[Any]
) -> Counter[str]:
    """Foreign keys are checked at the commit, so the order of the tables does not matter."""
    sql, cipher = Sql(), MultiFernet(map(Fernet, keys.get(ENCRYPTION) or settings.ENCRYPTION_KEYS()))
    if connection.vendor == "postgresql":
        sql.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    for name in tables:  # Migrations make rows too, and the backup has its own of those.
        sql.execute(f"DELETE FROM {quoted(name)}")  # noqa: S608
    counts: Counter[str] = Counter()
    for is_row, group in groupby(frames, lambda frame: isinstance(frame, list)):
        if not is_row:
            *_, about = group
            continue
        table = tables[about["table"]]
        fields = {field.name: field for field in table._meta.local_concrete_fields}
        rows = decrypted_rows(group, about, cipher)
        counts[about["table"]] = _insert(table, [fields[name] for name in about["columns"]], rows)
    for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
        sql.execute(statement)
    Standby.objects.create(backed_up_at=heading.made_at)
    for name, values in keys.items():
        if not is_from_environment(name):
            store_keys(name, values)
    return counts


def _insert(table: Table, columns: list[Column], rows: Iterable[list[Any]]) -> int:
    target = f"{quoted(table._meta.db_table)} ({quoted(*(column.column for column in columns))})"
    adapters = [(index, adapt) for index, column in enumerate(columns) if (adapt := _adapter(column))]

    def adapted(row: list[Any]) -> list[Any]:
        for index, adapt in adapters:
            if row[index] is not None:
                row[index] = adapt(row[index])
        return row

    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(adapted(row))
        else:
            one_at_a_time: Any = map(adapted, rows)
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks(columns)})", one_at_a_time)  # noqa: S608
        return int(cursor.rowcount)


def _adapter(column: Column) -> Callable[[Any], Any] | None:
    """None for a value that both databases take as the file has it."""
    kind = (column.target_field if column.is_relation else column).get_internal_type()  # type: ignore[attr-defined]
    if kind in TEXT_TYPES:  # SQLite can hold NUL in text, and PostgreSQL cannot.
        return (lambda text: text.replace("\0", "\ufffd")) if connection.vendor == "postgresql" else None
    if kind.endswith(("IntegerField", "AutoField", "FloatField", "BooleanField", "BinaryField")):
        return None
    database = transaction.get_connection()
    return lambda value: column.get_db_prep_save(column.to_python(value), database)
