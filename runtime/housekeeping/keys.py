"""The files in which an installation keeps the keys that its environment does not give."""

import os

from django.conf import settings

from runtime.connections.models import StoredConnection
from runtime.housekeeping.private_files import private_file
from runtime.models import Secret
from runtime.secrets import decrypt

ENCRYPTION = "encryption"
SECRET = "secret"  # noqa: S105

_SAMPLED = 20


def is_from_environment(name: str) -> bool:
    return bool(os.environ.get(f"CIRCUS_{name.upper()}_KEY"))


def unreadable_secret() -> str | None:
    """One that is stored, if this process can decrypt none: it then lacks the key that the server was given."""
    stored = [
        *Secret.objects.order_by("-pk").values_list("encrypted", flat=True)[:_SAMPLED],
        *StoredConnection.objects.order_by("-updated_at").values_list("encrypted_secrets", flat=True)[:_SAMPLED],
    ]
    return stored[0] if stored and all(decrypt(encrypted) is None for encrypted in stored) else None


def store_keys(name: str, keys: list[str]) -> None:
    with private_file(settings.DATA_DIR / f"{name}.key") as file:
        file.write("\n".join(keys).encode())
