from contextlib import suppress
from typing import Any

from django.db import migrations
from pydantic import ValidationError


def hide_keys(apps: Any, _schema_editor: object) -> None:
    from runtime.connections.opening import stored_secrets
    from runtime.connections.saving import split_secrets
    from runtime.engine.values import dump_json
    from runtime.outgoing.credentials.web import Basic
    from runtime.secrets import encrypt

    for stored in apps.get_model("connections", "StoredConnection").objects.filter(kind="basic"):
        if (earlier := stored_secrets(stored)) is not None:
            with suppress(ValidationError):
                stored.settings, secrets = split_secrets(Basic.model_validate(stored.settings | earlier))
                stored.encrypted_secrets = encrypt(dump_json(secrets).decode())
                stored.save(update_fields=["settings", "encrypted_secrets"])


class Migration(migrations.Migration):
    dependencies = [("connections", "0001_connections")]
    operations = [migrations.RunPython(hide_keys, migrations.RunPython.noop)]
