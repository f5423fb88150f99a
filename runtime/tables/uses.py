"""Which flows need a column."""

from runtime.models import Version
from runtime.nodes.find_rows import FindRows
from runtime.nodes.table_settings import TableNode
from runtime.plans import plan_of_version
from runtime.tables.models import Column, Table
from runtime.tables.names import ColumnNames
from runtime.uses import InUse, uses_of


def refuse_if_column_is_used(table: Table, column: Column) -> None:
    uses = uses_of([table])[table.pk]
    versions = Version.objects.in_bulk([use.version_id for use in uses])
    if needing := [use for use in uses if use.version_id and _needs(versions[use.version_id], table, column)]:
        raise InUse(column.name, "removed", needing)


def _needs(version: Version, table: Table, column: Column) -> bool:
    """A step names the column, or the flow finds rows and reads that field."""
    names = ColumnNames(table, [version])
    settings = (node.settings for node in plan_of_version(version.flow_id, version.pk).nodes.values())
    steps = [step for step in settings if isinstance(step, TableNode) and step.table == str(table.pk)]
    if any(names.find(name) == column for step in steps for _, name in step.columns_named()):
        return True
    finds_rows = any(isinstance(step, FindRows) for step in steps)
    return finds_rows and any(names.is_read(field) for field, each in names.fields().items() if each == column)
