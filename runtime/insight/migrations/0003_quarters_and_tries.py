"""Tallies by the quarter of an hour, and an index that knows which runs have been tried again."""

# ruff: noqa: S608
from typing import Any

from django.db import migrations

_QUARTER = {
    "sqlite": "CAST(strftime('%s', substr({0}, 1, 19)) AS integer) / 900",
    "postgresql": "floor(date_part('epoch', {0}) / 900)::integer",
}
_DROP_TRIGGER = {
    "sqlite": "DROP TRIGGER insight_entry_deleted",
    "postgresql": "DROP FUNCTION insight_entry_deleted CASCADE",
}
_MAKE_TRIGGER = {
    "sqlite": "CREATE TRIGGER insight_{0} AFTER {1} FOR EACH ROW {2} BEGIN {3} END",
    "postgresql": """CREATE FUNCTION insight_{0}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {3} RETURN NULL; END $$;
        CREATE TRIGGER insight_{0} AFTER {1} FOR EACH ROW {2} EXECUTE FUNCTION insight_{0}()""",
}

# The cast keeps a planner from walking back through every run to find it.
_TRY_BEFORE = """coalesce((SELECT id FROM runtime_run WHERE first_try_id = new.first_try_id AND id <> new.id
    ORDER BY CAST(id AS text) DESC LIMIT 1), new.first_try_id)"""
# On PostgreSQL the statement on insight_unindexed waits for an indexer that has the run, so it comes first.
_INDEX_AGAIN = f"""INSERT INTO insight_unindexed SELECT id FROM runtime_run WHERE id = {_TRY_BEFORE}
    ON CONFLICT (id) DO UPDATE SET id = excluded.id;
    DELETE FROM insight_entry WHERE id = {_TRY_BEFORE};"""
_OF_SEVERAL_TRIES = """id IN (SELECT first_try_id FROM runtime_run WHERE first_try_id IS NOT NULL
    UNION SELECT id FROM runtime_run WHERE first_try_id IS NOT NULL)"""


def rebuild(_: Any, editor: Any) -> None:
    vendor = editor.connection.vendor
    quarter_of, trigger = _QUARTER[vendor].format, _MAKE_TRIGGER[vendor].format
    its_tally = f"sort_id = old.sort_id AND quarter = {quarter_of('old.created_at')}"
    count_down = f"""UPDATE insight_tally SET runs = runs - 1, milliseconds = milliseconds - old.milliseconds
        WHERE {its_tally};
        DELETE FROM insight_tally WHERE {its_tally} AND runs = 0;"""
    for statement in [
        _DROP_TRIGGER[vendor],
        f"INSERT INTO insight_unindexed SELECT id FROM insight_entry WHERE {_OF_SEVERAL_TRIES}",
        f"DELETE FROM insight_entry WHERE {_OF_SEVERAL_TRIES}",
        "ALTER TABLE insight_sort ADD COLUMN is_superseded boolean NOT NULL DEFAULT false",
        "ALTER TABLE insight_entry DROP COLUMN hour",
        "DELETE FROM insight_tally",
        "ALTER TABLE insight_tally RENAME COLUMN hour TO quarter",
        f"""INSERT INTO insight_tally SELECT sort_id, {quarter_of("created_at")}, count(*), sum(milliseconds)
        FROM insight_entry GROUP BY 1, 2""",
        trigger("entry_deleted", "DELETE ON insight_entry", "", count_down),
        trigger("retry_stored", "INSERT ON runtime_run", "WHEN (new.first_try_id IS NOT NULL)", _INDEX_AGAIN),
    ]:
        editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("insight", "0002_index")]
    operations = [migrations.RunPython(rebuild)]
