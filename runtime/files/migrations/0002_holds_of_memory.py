import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("files", "0001_files"),
        ("runtime", "0003_tabs"),
    ]

    operations = [
        migrations.AddField(
            model_name="hold",
            name="memory_entry",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runtime.memoryentry"
            ),
        ),
    ]
