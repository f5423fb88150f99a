"""Sending alerts by mail and to chat. One that may not have arrived is sent again: twice is better than never."""

from datetime import datetime, timedelta

from asgiref.sync import async_to_sync
from django.db.models import Exists, OuterRef
from django.utils import timezone

from runtime.connections.calling import call
from runtime.engine.errors import StepError
from runtime.engine.values import Value
from runtime.nodes.send_chat import without_mentions
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import Connections
from runtime.outgoing.credentials.chat import Chat
from runtime.outgoing.letters import Letter
from runtime.recovery.alerts import wording
from runtime.recovery.alerts.rules import addressed_by, connections_of, rule_of_flow
from runtime.recovery.models import AlertRule, Delivery
from runtime.sentences import as_sentence
from runtime.store.starting import site_url

_ATTEMPTS = 10
_FIRST_PAUSE = timedelta(seconds=15)
_LONGEST_ATTEMPT = timedelta(minutes=1)
"""After this, its worker is taken to be lost."""
_State = Delivery.State


async def send(rule: AlertRule, workspace_id: int, channel: str, title: str, paragraphs: list[str], path: str) -> None:
    """Raises StepError."""
    if (connection_id := connections_of(rule).get(channel)) is None:
        raise StepError("alerts no longer go this way", permanent=True)
    links = [site_url() + path] if site_url() else []

    async def mail(attempt: Attempt) -> None:
        from runtime.outgoing.smtp import send_letter

        blocks: list[Value] = [*paragraphs, *({"link": link, "label": "Open in Circus"} for link in links)]
        await send_letter(connection_id, Letter(to=rule.mail_to, subject=title, blocks=blocks), attempt)

    async def post(attempt: Attempt) -> None:
        from runtime.outgoing import chat

        text = "\n".join([*map(without_mentions, paragraphs), *links])
        await chat.post(
            await attempt.use(Connections).open(connection_id, Chat), without_mentions(title), text, attempt
        )

    await call(workspace_id, mail if channel == Delivery.Channel.MAIL else post)


def send_due(now: datetime) -> None:
    """An all-clear waits for the alert that it ends."""
    unsent = Delivery.objects.filter(due_at__isnull=False)
    earlier = unsent.filter(alert=OuterRef("alert"), channel=OuterRef("channel"), pk__lt=OuterRef("pk"))
    for delivery in list(unsent.filter(~Exists(earlier), due_at__lte=now).select_related("alert__flow", "alert__run")):
        as_read = Delivery.objects.filter(pk=delivery.pk, state=delivery.state, attempts=delivery.attempts)
        attempts, lost_at = delivery.attempts + 1, timezone.now() + _LONGEST_ATTEMPT
        if attempts > _ATTEMPTS:
            as_read.update(state=_State.FAILED, due_at=None, error="Circus stopped while sending, so it may be lost.")
        elif as_read.update(state=_State.SENDING, attempts=attempts, due_at=lost_at):
            Delivery.objects.filter(pk=delivery.pk).exclude(state=_State.SENT).update(**_attempt(delivery))


def _attempt(delivery: Delivery) -> dict[str, object]:
    alert, flow = delivery.alert, delivery.alert.flow
    title = wording.headline(alert, is_all_clear=delivery.is_all_clear)
    paragraphs = wording.paragraphs(alert, is_all_clear=delivery.is_all_clear)
    rule, path = addressed_by(rule_of_flow(flow)), f"/runs/?{wording.runs_query(alert)}"
    try:
        async_to_sync(send)(rule, flow.workspace_id, delivery.channel, title, paragraphs, path)
    except StepError as error:
        if not _is_refused_for_good(error) and delivery.attempts + 1 < _ATTEMPTS:
            due_at = timezone.now() + _FIRST_PAUSE * 2**delivery.attempts
            return {"state": _State.PENDING, "due_at": due_at, "error": as_sentence(error.message)}
        return {"state": _State.FAILED, "due_at": None, "error": as_sentence(error.message)}
    return {"state": _State.SENT, "due_at": None, "error": ""}


def _is_refused_for_good(error: StepError) -> bool:
    """A 429, and a mail server's “try later”, are in the 400s too, and say that they did nothing."""
    return error.permanent or (400 <= error.details.get("status", 0) < 500 and not error.did_nothing)
