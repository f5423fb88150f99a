from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0002_starter"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="approval",
            name="digest",
        ),
        migrations.AlterField(
            model_name="approval",
            name="copy_of",
            field=models.BigIntegerField(
                help_text="In a retry by release 0.1.0, the request that this copies.", null=True
            ),
        ),
    ]
