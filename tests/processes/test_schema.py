import sqlite3
from contextlib import closing

from tests.support.installation import Installation


def contents(circus):
    """Columns, rules and rows, without what may differ: their order, ids and times."""
    with closing(sqlite3.connect(circus.folder / "data" / "circus.sqlite3")) as database:
        found = {name: database.execute(f"PRAGMA {name}").fetchone() for name in ("journal_mode", "auto_vacuum")}
        for kind, name, sql in database.execute("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL"):
            rows = database.execute(f"SELECT count(*) FROM {name}").fetchone() if kind == "table" else None
            found[name] = sorted(sql.partition("(")[2][:-1].split(", ")) if rows else sql, rows
        found["migrations"] = set(database.execute("SELECT app, name FROM django_migrations"))
        del found["sqlite_sequence"]
    return found


def test_a_new_database_is_the_one_that_the_migrations_make():
    with (
        closing(Installation(with_admin=False, start=False)) as quick,
        closing(Installation(with_admin=False, start=False)) as migrated,
    ):
        migrated.command("migrate")
        quick.command("shell", "-c", "from circus.database import migrate; migrate(); print('Done')")
        assert contents(quick) == contents(migrated)
