import pytest

from accounts.models import Workspace
from runtime.tables.models import Table
from runtime.tables.names import columns_as_named_in
from runtime.tables.structure import change_column, create_table


@pytest.mark.django_db
def test_an_exported_table_has_the_names_that_its_flow_uses():
    table = create_table(Workspace.objects.create(name="Shop").pk, "Prices", [{"name": "sku"}, {"name": "cost"}])
    for column in table.columns.all():
        change_column(table, column, f"New {column.name}", column.type)
    table = Table.objects.get(pk=table.pk)
    columns = columns_as_named_in(table, [{"where": {"sku": "A"}}])
    assert [column["name"] for column in columns] == ["sku", "New cost"]
