"""The tables of a new SQLite database, in a tenth of the time that replaying every migration takes."""

from contextlib import closing

from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations import RunPython, RunSQL
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import ProjectState


def make_tables() -> None:
    """They are made in memory and copied in one step, so that a crash leaves all of them or none."""
    connection.ensure_connection()
    on_disk = connection.connection
    with closing(connection.get_new_connection(connection.get_connection_params() | {"database": ":memory:"})) as draft:
        connection.connection, draft.isolation_level = draft, None
        try:
            _make_from_models()
        finally:
            connection.connection = on_disk
        draft.backup(on_disk)


def _make_from_models() -> None:
    """Of the migrations, only the operations written by hand are run."""
    executor, state = MigrationExecutor(connection), ProjectState.from_apps(apps)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    with connection.schema_editor(atomic=False) as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for migration, _ in plan:
            for operation in migration.operations:
                if isinstance(operation, RunPython | RunSQL):
                    operation.database_forwards(migration.app_label, editor, state, state)
    for migration, _ in plan:
        executor.record_migration(migration)  # type: ignore[call-arg, arg-type]  # The stubs are wrong.
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
