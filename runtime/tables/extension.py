from collections.abc import Iterator
from functools import cache

from runtime.engine.errors import StepError
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.problems import Problem
from runtime.extending import checks, chore, operation, provides
from runtime.models import Flow
from runtime.nodes.table_settings import TableNode
from runtime.outgoing.tables import Tables
from runtime.tables import editing  # noqa: F401 (a worker finishes the batches of either kind)
from runtime.tables.batches import finish_due_batches
from runtime.tables.finding import StoredTables
from runtime.tables.names import ColumnNames, folded, table_in
from runtime.tables.saving import save_rows
from runtime.tables.sweeping import finish_due_sweeps

operation("save_rows")(save_rows)
provides(Tables)(StoredTables)
chore(0.5)(finish_due_batches)
chore(2)(finish_due_sweeps)


@checks
def tables_and_columns_exist(plan: Plan, workspace_id: int) -> Iterator[Problem]:
    @cache
    def look_up(table_id: str) -> ColumnNames:
        return ColumnNames(table_in(workspace_id, table_id))

    for node in plan.nodes.values():
        if isinstance(node.settings, TableNode):
            setting = "table"
            try:
                names = look_up(node.settings.table)
                for setting, name in node.settings.columns_named():
                    yield from _passed_on(names, name, node, setting)
            except StepError as error:
                yield Problem("BAD_CONFIG", node.node_id, f"In {node.name}, {error.message}.", setting=setting)


def _passed_on(names: ColumnNames, name: str, node: PlannedNode, setting: str) -> Iterator[Problem]:
    """A name that has gone to another column means that column in a draft, but not in what was published before."""
    column, table = names.require(name), names.table
    if any(
        folded(former) == folded(name)
        for each in table.listed_columns
        if each != column
        for former, _ in each.former_names
    ):
        flows = Flow.objects.filter(workspace=table.workspace_id, published__file__contains=str(table.pk))
        for flow in flows.select_related("published"):
            version = flow.published
            if version and any(each["nodeId"] == node.node_id for each in version.file["nodes"]):
                published = ColumnNames(table, [version]).find(name)
                if published and published != column:
                    message = (
                        f"In {node.name}, “{name}” is now another column than in the published “{flow.name}”. "
                        f"Choose “{published.name}” to keep to the same column."
                    )
                    yield Problem("COLUMN_RENAMED", node.node_id, message, setting=setting)
                    return
