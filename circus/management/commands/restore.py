from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from accounts.audit import COMMAND_LINE, record
from circus.database import migrate
from runtime.housekeeping.backups.frames import BackupError
from runtime.housekeeping.backups.restoring import restore


class Command(BaseCommand):
    help = "Fill an empty installation, on either database, from a backup. It sends nothing until it is switched on."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--key", type=Path, metavar="FILE", help="A copy of the original's encryption.key.")
        parser.add_argument("--without-secrets", action="store_true", help="Go on although the encryption key is lost.")

    def handle(self, *, file: Path, key: Path | None, without_secrets: bool, **_: Any) -> str:
        try:
            given_keys = key.read_text(errors="replace").replace(",", " ").split() if key else []
            heading, counts = restore(file, migrate, without_secrets=without_secrets, given_keys=given_keys)
        except BackupError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{error.filename or file} cannot be used ({error.strerror}).") from None
        record(COMMAND_LINE, None, "restored the backup", file.name, f"Made {heading.made_at:%Y-%m-%d %H:%M} UTC")
        return (
            f"Restored the backup of {heading.made_at:%Y-%m-%d %H:%M} UTC. "
            f"Flows: {counts['runtime_flow']:,}. Runs: {counts['runtime_run']:,}.\n"
            "This copy is switched off: it can be started and looked at, but runs nothing and sends nothing.\n"
            "Once the original has stopped, switch it on in admin or with `circus switch-on`."
        )
