from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_audit_search"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="last_deactivated_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
