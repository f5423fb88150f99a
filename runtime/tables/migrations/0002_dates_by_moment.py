from django.db import migrations

# A column is indexed again, from its rows, when a flow next looks rows up by it.
DROP_DATE_INDEXES = (
    "DELETE FROM tables_indexentry WHERE column_id IN (SELECT id FROM tables_column WHERE type = 'date')",
    "UPDATE tables_column SET is_indexed = FALSE WHERE type = 'date'",
)


class Migration(migrations.Migration):
    dependencies = [("tables", "0001_tables")]
    operations = [migrations.RunSQL(DROP_DATE_INDEXES, DROP_DATE_INDEXES)]
