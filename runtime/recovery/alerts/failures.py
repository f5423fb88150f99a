"""Failed runs become alerts. A run only leaves a note of its failure, and a chore does the rest."""

from collections import defaultdict
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Q, QuerySet

from runtime.columns import first_id_at
from runtime.models import Run
from runtime.plans import plan_of_version
from runtime.recovery.alerts.failing_steps import AT_ANY_NODE, failing_step, has_worked
from runtime.recovery.alerts.spells import announce, end
from runtime.recovery.models import Alert, AlertRule, Failure
from runtime.store.transactions import Outbox, transact

CALM = timedelta(hours=1)
"""A failure that is back so soon after a recovery must then stay away so long, or a shaky flow would flood people."""

_AT_ONCE = 500
_RUNS_LOOKED_AT = 200
_FAILURES_LOOKED_AT = 50


def note_failure(outbox: Outbox, run_id: UUID) -> None:
    outbox.sql.execute("INSERT INTO recovery_failure (run_id) VALUES (%s)", [run_id])


def _uncounted() -> QuerySet[Failure]:
    return Failure.objects.filter(alert=None)


def count_failures() -> None:
    while _uncounted().exists() and transact(_count_some) == _AT_ONCE:
        pass


def _count_some(_: Outbox) -> int:
    run_ids = list(_uncounted().select_for_update(skip_locked=True).values_list("pk", flat=True)[:_AT_ONCE])
    facts = "flow", "version", "status", "code", "node_id", "first_try_id", "created_at", "ended_at"
    runs = list(Run.objects.filter(pk__in=run_ids).only(*facts).order_by("ended_at"))
    wanted = dict(AlertRule.objects.filter(flow__in={run.flow_id for run in runs}).values_list("flow", "failures"))
    alike: defaultdict[tuple[UUID, str, str], list[Run]] = defaultdict(list)
    for run in runs:
        is_planned = run.status == Run.Status.FAILURE and run.code is None
        choice = wanted.get(run.flow_id, AlertRule.Failures.ALL)
        if choice == AlertRule.Failures.ALL or (choice == AlertRule.Failures.UNPLANNED and not is_planned):
            alike[run.flow_id, "" if run.code in AT_ANY_NODE else run.node_id or "", run.code or ""].append(run)
    for flow_id, node_id, code in sorted(alike):
        _count(alike[flow_id, node_id, code], flow_id=flow_id, node_id=node_id, code=code, kind=Alert.Kind.FAILING)
    _uncounted().filter(pk__in=run_ids).delete()
    return len(run_ids)


def _count(runs: list[Run], **which: object) -> None:
    last, began_at = runs[-1], min(run.created_at for run in runs)
    assert last.ended_at
    node = plan_of_version(last.flow_id, last.version_id).nodes.get(last.node_id or "")
    new = {"began_at": began_at, "last_at": last.ended_at, "cause": f"Runs fail{f' at {node.name}' if node else ''}."}
    alert, is_new = Alert.objects.select_for_update().get_or_create(new, ended_at=None, **which)
    if is_new:
        alert.is_relapse = Alert.objects.filter(ended_at__gt=last.ended_at - CALM, closed_by="", **which).exists()
        announce(alert)
    latest = {run.first_try_id or run.pk: run.pk for run in runs}
    retried = {run.first_try_id for run in runs if run.first_try_id}
    tries = Run.objects.filter(Q(pk__in=retried) | Q(first_try_id__in=retried))
    counted_before, _ = Failure.objects.filter(alert=alert, run__in=tries).delete()
    Failure.objects.filter(pk__in=latest.values()).update(alert=alert)
    alert.count, alert.run = alert.count + len(latest) - counted_before, last
    alert.began_at, alert.last_at = min(alert.began_at, began_at), max(alert.last_at, last.ended_at)
    alert.save()


def notice_recoveries(now: datetime) -> None:
    failing = Alert.objects.filter(kind=Alert.Kind.FAILING, ended_at=None)
    for alert in failing.exclude(is_relapse=True, last_at__gt=now - CALM):
        if _has_recovered(alert) and not _uncounted().filter(run__flow=alert.flow_id).exists():
            end(alert, now)


def _has_recovered(alert: Alert) -> bool:
    """Each step that failed has worked in a successful run that began after the last failure."""
    later = Run.objects.filter(flow=alert.flow_id, pk__gte=first_id_at(alert.last_at), is_test=False)
    endings = later.exclude(ended_at=None).values_list("pk", "status")[:_RUNS_LOOKED_AT]
    if not (successes := [run_id for run_id, status in endings if status == Run.Status.SUCCESS]):
        return False
    failed = Failure.objects.filter(alert=alert).order_by("-pk").values_list("pk", flat=True)[:_FAILURES_LOOKED_AT]
    return all(any(has_worked(path, run_id) for run_id in successes) for path in set(map(failing_step, failed)))
