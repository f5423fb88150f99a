import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("recovery", "0001_batches_and_alerts")]

    operations = [
        migrations.AddField(
            model_name="failure",
            name="alert",
            field=models.ForeignKey(
                help_text="Null until counted.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="recovery.alert",
            ),
        ),
    ]
