"""A restored copy does nothing by itself until it is switched on, since its original may still be running."""

from django.core.exceptions import ValidationError

from runtime.engine.errors import StepError
from runtime.housekeeping.models import Standby
from runtime.store.threads import patiently, read


class _Process:
    is_on = False


def is_switched_on() -> bool:
    """Only a restore switches off, and none runs beside a worker. So a yes is final, and costs nothing again."""
    if not _Process.is_on:
        _Process.is_on = not Standby.objects.exists()
    return _Process.is_on


async def has_been_switched_on() -> bool:
    return _Process.is_on or await patiently(read, is_switched_on)


async def refuse_calls_until_on() -> None:
    if not await has_been_switched_on():
        message = "this is a restored copy of Circus, which sends nothing until an admin switches it on"
        raise StepError(message, "SWITCHED_OFF", did_nothing=True, permanent=True)


def refuse_mail_until_on() -> None:
    if Standby.objects.exists():
        raise ValidationError(
            "This is a restored copy of Circus, which sends no mail until it is switched on. "
            "Ask an admin for a link that signs you in."
        )
