from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("editor", "0001_drafts")]

    operations = [migrations.AddField("draft", "removed_labels", models.JSONField(default=dict))]
