import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0002_holds"),
        ("runtime", "0003_tabs"),
    ]

    operations = [
        migrations.CreateModel(
            name="SharedUse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "call",
                    models.CharField(
                        blank=True, help_text="Empty for the sum of the calls that are over.", max_length=100
                    ),
                ),
                ("amount", models.DecimalField(decimal_places=8, default=0, max_digits=24)),
                ("is_priced", models.BooleanField(help_text="Whether the amount is dollars, or tokens.")),
                ("expires_at", models.DateTimeField(help_text="In case the call's worker is lost.", null=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runtime.run"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("run", "call", "is_priced"), name="one_shared_use_a_call")
                ],
            },
        ),
    ]
