"""Waiting in the editor for a webhook's next call, to use it as a sample.

A call that starts a run is found in the history afterwards, so the webhook's usual path does nothing for listeners.
"""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from runtime.engine.errors import StepError
from runtime.engine.values import Value, load_json
from runtime.files.holding import hold_as_sample
from runtime.files.store import find_file
from runtime.models import Flow
from runtime.outgoing.files import is_file
from runtime.triggers.models import Listener

LISTEN_MINUTES = 10


def _earliest() -> datetime:
    return timezone.now() - timedelta(minutes=LISTEN_MINUTES)


def listeners_to(webhook_key: str) -> QuerySet[Listener]:
    """Those who have heard no sample yet."""
    return Listener.objects.filter(flow__webhook_key=webhook_key, since__gt=_earliest(), heard__isnull=True)


def listen(flow: Flow) -> None:
    Listener.objects.update_or_create(flow=flow, defaults={"since": timezone.now(), "heard": None, "refusal": ""})


def news_for(flow: Flow) -> dict[str, Value]:
    if (listener := Listener.objects.filter(flow=flow, since__gt=_earliest()).first()) is None:
        return {"state": "over", "payload": None, "refusal": ""}
    if listener.heard:
        return {"state": "heard", "payload": listener.heard["payload"], "refusal": ""}
    newest = flow.runs.values_list("pk", "trigger", "created_at")[:100]
    for run_id, trigger, created_at in newest:
        if trigger == "webhook" and created_at >= listener.since:
            payload = load_json(flow.runs.values_list("given__json", flat=True).get(pk=run_id))
            return {"state": "heard", "payload": payload, "refusal": "", "runId": str(run_id)}
    return {"state": "listening", "payload": None, "refusal": listener.refusal}


def stop_listening(flow: Flow) -> None:
    """The files of what was heard now belong to the flow's sample."""
    payload = news_for(flow)["payload"]
    for field in payload.values() if isinstance(payload, dict) else ():
        for reference in filter(is_file, field if isinstance(field, list) else [field]):
            with suppress(StepError):
                hold_as_sample(flow, find_file(flow.workspace_id, reference))
    Listener.objects.filter(flow=flow).delete()


def forget_old_listeners() -> None:
    Listener.objects.filter(since__lte=_earliest()).delete()
