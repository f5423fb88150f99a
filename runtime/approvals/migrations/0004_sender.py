from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0003_no_digests"),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="sender",
            field=models.CharField(
                db_default="",
                help_text="Whose form the starter ran again. The role skips them while a third can answer.",
                max_length=254,
            ),
        ),
    ]
