from collections.abc import Iterator
from functools import cache

from runtime.engine.errors import StepError
from runtime.engine.plan import Plan
from runtime.engine.problems import Problem
from runtime.extending import checks, operation, provides
from runtime.nodes.table_settings import TableNode
from runtime.outgoing.tables import Tables
from runtime.tables.finding import StoredTables
from runtime.tables.models import Column, Table
from runtime.tables.saving import save_rows
from runtime.tables.structure import required_column, table_in

operation("save_rows")(save_rows)
provides(Tables)(lambda _: StoredTables())


@checks
def tables_and_columns_exist(plan: Plan, workspace_id: int) -> Iterator[Problem]:
    @cache
    def look_up(table_id: str) -> tuple[Table, list[Column]]:
        return (table := table_in(workspace_id, table_id)), list(table.columns.all())

    for node in plan.nodes.values():
        if isinstance(node.settings, TableNode):
            setting = "table"
            try:
                table, columns = look_up(node.settings.table)
                for setting, name in node.settings.columns_named():  # noqa: B007
                    required_column(table, columns, name)
            except StepError as error:
                yield Problem("BAD_CONFIG", node.node_id, f"In {node.name}, {error.message}.", setting=setting)
