import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from accounts.audit import COMMAND_LINE, record
from runtime.housekeeping.backups.frames import BackupError, Heading
from runtime.housekeeping.backups.saving import back_up
from runtime.housekeeping.keys import ENCRYPTION, is_from_environment


class Command(BaseCommand):
    help = "Write everything to one new file. Circus may be running meanwhile."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        keys = parser.add_mutually_exclusive_group()
        keys.add_argument("--with-keys", action="store_true", help="Put the keys in: its reader can read every secret.")
        keys.add_argument("--without-keys", action="store_true", help="Leave the keys out. This is the default.")

    def handle(self, *, file: Path, with_keys: bool, **_: Any) -> str:
        signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))  # So that its draft is removed.
        try:
            heading, counts = back_up(file, with_keys=with_keys)
        except BackupError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{file} cannot be written ({error.strerror}).") from None
        # A backup is made before an upgrade and of a full disk too, and must not need to write.
        with suppress(DatabaseError):
            record(COMMAND_LINE, None, "made the backup", file.name)
        flows, runs = counts["runtime_flow"], counts["runtime_run"]
        return f"Wrote {file}. Flows: {flows:,}. Runs: {runs:,}.\n{_about_keys(heading)}"


def _about_keys(heading: Heading) -> str:
    if ENCRYPTION in heading.keys:
        return "It holds the encryption key, so whoever has the file can read every secret. Keep it as you would those."
    if heading.encrypted_keys is None:
        return (
            "It does not hold the encryption key. This command was not given that key either, so password hashes and "
            "the addresses of webhooks and forms are unencrypted. Run it with the server's environment."
        )
    where = "CIRCUS_ENCRYPTION_KEY" if is_from_environment(ENCRYPTION) else settings.DATA_DIR / "encryption.key"
    return f"It does not hold the encryption key, which a restore needs. Keep a copy of {where} somewhere else."
