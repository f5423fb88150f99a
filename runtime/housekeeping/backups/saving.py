"""Writing a backup: one moment of the database, read without holding up any run."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from runtime.housekeeping.backups.credentials import REPLACEMENTS, encrypted_rows
from runtime.housekeeping.backups.frames import BackupError, Heading, writing
from runtime.housekeeping.backups.schema import applied_migrations, tables_after
from runtime.housekeeping.keys import ENCRYPTION, SECRET, is_from_environment, unreadable_secret
from runtime.housekeeping.private_files import private_file
from runtime.housekeeping.tables import TEXT_TYPES, Table, columns_of
from runtime.secrets import encrypt

# A session's key would sign in whoever reads the file, and the others describe this installation, not its data.
_LEFT_OUT = {"django_session", "runtime_worker", "housekeeping_standby"}
_ROWS_AT_ONCE = 50


def back_up(path: Path, *, with_keys: bool) -> tuple[Heading, Counter[str]]:
    """Returns what the file says of itself, and how many rows it has of each table."""
    if path.exists():
        raise BackupError(f"{path} exists already, and a backup never replaces a file. Choose another name.")
    counts: Counter[str] = Counter()
    with _one_moment():
        if not (migrations := applied_migrations()):
            raise BackupError("There is no installation here to back up. Check CIRCUS_DATA_DIR and DATABASE_URL.")
        heading = _heading(migrations, with_keys=with_keys)
        with private_file(path) as file, writing(file) as write:
            write(heading)
            for name, table in tables_after(migrations).items():
                columns = [column.name for column in columns_of(table)]
                credentials = [position for position, column in enumerate(columns) if (name, column) in REPLACEMENTS]
                encrypted = credentials if heading.encrypted_keys else []
                write({"table": name, "columns": columns, "encrypted": encrypted})
                rows = () if name in _LEFT_OUT else _rows(table)
                for row in encrypted_rows(rows, encrypted) if encrypted else rows:
                    write(row)
                    counts[name] += 1
    return heading, counts


def _heading(migrations: list[tuple[str, str]], *, with_keys: bool) -> Heading:
    if unreadable := unreadable_secret():  # This process lacks the server's key, so it must encrypt nothing.
        return Heading(timezone.now(), migrations, {}, unreadable)
    keys = {ENCRYPTION: settings.ENCRYPTION_KEYS(), SECRET: [settings.SECRET_KEY]}
    clear = {name: values for name, values in keys.items() if with_keys and not is_from_environment(name)}
    return Heading(timezone.now(), migrations, clear, encrypt("Circus"), encrypt(json.dumps(keys)))


@contextmanager
def _one_moment() -> Iterator[None]:
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]  # The usual one locks writers out.
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = False  # Or each table would be held in memory.
        yield


def _rows(table: Table) -> Iterator[tuple[Any, ...]]:
    """JSON is copied as the text that it is stored as, so that no number in it can change."""
    values = [
        Cast(column.attname, TextField()) if column.get_internal_type() in TEXT_TYPES else F(column.attname)
        for column in columns_of(table)
    ]
    return table._base_manager.order_by().values_list(*values).iterator(_ROWS_AT_ONCE)
