"""Batches and alerts, as their tests need them."""

from tests.support.housekeeping import in_shell
from tests.support.waiting import until


def settled(client, batch):
    """Its progress, once it has been through its runs and those that it started have ended."""

    def progress():
        now = client.get(f"batches/{batch['id']}/")
        return now["finished"] and not now["progress"]["going"] and now["progress"]

    return until(progress, 150)


def begin_batch(client, action, published, **filters):
    return client.expect(201, "POST", "batches/", {"action": action, "filter": {"flow": published["id"], **filters}})


def alerts_of(circus, published):
    return circus.get(f"alerts/?flow={published['id']}")["results"]


def look_later(circus, *, sends=False, **span):
    """What the workers would make of things after that time. Sending then also repeats what they are sending now."""
    in_shell(
        circus,
        f"""
from datetime import timedelta
from django.utils import timezone
from runtime.recovery.alerts.failures import notice_recoveries
from runtime.recovery.alerts.sending import send_due
from runtime.recovery.alerts.silences import notice_silences
for look in (notice_recoveries, notice_silences, {"send_due" if sends else ""}):
    look(timezone.now() + timedelta(**{span}))""",
    )
