import fcntl
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from accounts.audit import COMMAND_LINE, record
from circus.database import migrate
from runtime.housekeeping.keys import ENCRYPTION, is_from_environment, unreadable_secret
from runtime.housekeeping.rotating import rotate_key


class Command(BaseCommand):
    help = "Encrypt every secret anew under a new key. Circus may be running meanwhile."
    requires_system_checks = []

    def handle(self, **_: Any) -> str:
        if is_from_environment(ENCRYPTION) and len(settings.ENCRYPTION_KEYS()) == 1:
            raise CommandError(
                "The key comes from CIRCUS_ENCRYPTION_KEY. Make a new one with `openssl rand -base64 32`, "
                "restart every process with the variable set to NEW,OLD and run this again."
            )
        migrate()
        if unreadable_secret():
            raise CommandError("This key opens none of the secrets. Set CIRCUS_ENCRYPTION_KEY as the server has it.")
        with (settings.DATA_DIR / "rotate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            count = rotate_key()
        record(COMMAND_LINE, None, "changed the encryption key")
        return (
            f"Values encrypted anew: {count:,}. Keep a copy of the new key, and make a new backup. "
            "Earlier backups need the old key."
        )
