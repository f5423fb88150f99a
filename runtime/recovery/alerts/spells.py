"""An alert's beginning and end. Each is told once, since only one transaction can make either."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from runtime.recovery.alerts.rules import addressed_by, connections_of, rule_of_flow
from runtime.recovery.models import Alert

KEPT = timedelta(days=90)


def announce(alert: Alert, *, is_all_clear: bool = False) -> None:
    for channel in connections_of(addressed_by(rule_of_flow(alert.flow))):
        alert.deliveries.create(channel=channel, is_all_clear=is_all_clear, due_at=timezone.now())


@transaction.atomic
def end(alert: Alert, now: datetime, *, tells: bool = True) -> None:
    """Not if it has counted another failure since it was read."""
    if Alert.objects.filter(pk=alert.pk, ended_at=None, last_at=alert.last_at).update(ended_at=now) and tells:
        announce(alert, is_all_clear=True)


def forget_old_alerts() -> None:
    Alert.objects.filter(ended_at__lt=timezone.now() - KEPT).delete()
