from typing import Any

from django.db import migrations


def find_runs_of_alerts(apps: Any, _: Any) -> None:
    alerts, failures = apps.get_model("recovery", "Alert").objects, apps.get_model("recovery", "Failure")
    failed = apps.get_model("runtime", "Run").objects.filter(status__in=["failure", "failed_transient"], is_test=False)
    for alert in alerts.filter(kind="failing"):
        runs = failed.filter(flow=alert.flow_id, code=alert.code or None, parent=None, ended_at__lte=alert.last_at)
        runs = runs.filter(created_at__gte=alert.began_at, **{"node_id": alert.node_id} if alert.node_id else {})
        latest = {first or pk: pk for pk, first in runs.order_by("pk").values_list("pk", "first_try_id")}
        counted = [failures(run_id=pk, alert=alert) for pk in latest.values()]
        failures.objects.bulk_create(counted, batch_size=1000, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("recovery", "0002_runs_of_alerts")]
    operations = [migrations.RunPython(find_runs_of_alerts)]
