from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from accounts import two_factor
from accounts.audit import COMMAND_LINE, record_about
from accounts.links import sign_in_path
from accounts.models import People, User
from circus.database import migrate
from runtime.store.starting import site_url


class Command(BaseCommand):
    help = "Print a link that signs a person in once, within an hour."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--drop-two-factor", action="store_true", help="Switch off their second factor too.")

    def handle(self, *, email: str, drop_two_factor: bool, **_: Any) -> str:
        migrate()
        user = User.objects.filter(email=People.normalize_email(email), is_active=True).first()
        if user is None:
            raise CommandError(
                f"No active person has the address {email} in {settings.DATA_DIR}. `circus token {email}` creates one."
            )
        if drop_two_factor:
            two_factor.switch_off(user, COMMAND_LINE)
        record_about(user, COMMAND_LINE, "made a sign-in link for")
        return (site_url() or "http://127.0.0.1:8000") + sign_in_path(user)
