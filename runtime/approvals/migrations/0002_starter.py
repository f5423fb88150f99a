from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0001_approvals"),
    ]

    operations = [
        migrations.AddField(
            model_name="approval",
            name="starter",
            field=models.CharField(
                db_default="",
                help_text="Who started the run. The role skips them while another can answer.",
                max_length=254,
            ),
        ),
    ]
