"""Switching a restored copy on."""

from accounts.models import User
from runtime.control import cancel_all
from runtime.housekeeping.models import Standby
from runtime.models import Run


def switch_on(user: User | None, *, cancel_open_runs: bool) -> bool:
    """False if it was on already, and then no run is cancelled."""
    if not Standby.objects.exists():
        return False
    if cancel_open_runs:
        cancel_all(Run.objects.all(), user)
    Standby.objects.all().delete()
    return True
