"""Which mailboxes are watched, and taking turns among workers to look at them."""

import logging
import threading
import time
from contextlib import suppress

from django.db import connection

from runtime.engine.errors import StepError
from runtime.models import Flow
from runtime.nodes.start.mailbox import Mailbox
from runtime.store.starting import DiskFull
from runtime.store.threads import UNAVAILABLE
from runtime.triggers.launching import published_start
from runtime.triggers.models import Notice, Watch

logger = logging.getLogger(__name__)

TURN_SECONDS = 60
LOOKS_AT_ONCE = 4
PATIENCE_AFTER_REFUSAL = 5
"""Providers lock an account at which a wrong password is tried too often."""

_free = threading.Semaphore(LOOKS_AT_ONCE)


def set_watch(flow: Flow) -> None:
    """Publishing with the same mailbox keeps its place, and looks at once."""
    watch, now = Watch.objects.filter(flow=flow), time.time()
    mailbox = None if flow.is_archived else published_start(flow).mailbox
    where = {"connection": mailbox.connection, "folder": mailbox.folder} if mailbox else {}
    if where and watch.filter(**where).update(due_at=now):
        return
    watch.delete()
    _report(flow, None)
    if where:
        Watch.objects.create(flow=flow, began_at=now, read_up_to=now, due_at=now, **where)


def look_at_due_mailboxes() -> None:
    """Each in a thread, so that a silent server holds up no other."""
    due = Watch.objects.filter(due_at__lte=time.time(), flow__is_paused=False)
    for watch in list(due.select_related("flow").order_by("due_at")):
        if (mailbox := published_start(watch.flow).mailbox) and _free.acquire(blocking=False):
            threading.Thread(target=_take_turn, args=(watch, mailbox), name="circus-mailbox", daemon=True).start()


def _take_turn(watch: Watch, mailbox: Mailbox) -> None:
    try:
        with suppress(*UNAVAILABLE):
            same = Watch.objects.filter(pk=watch.pk)
            if same.filter(due_at=watch.due_at).update(due_at=time.time() + TURN_SECONDS):
                trouble = _trouble_looking(watch, mailbox)
                pause_seconds = mailbox.every_seconds * (PATIENCE_AFTER_REFUSAL if trouble and trouble.permanent else 1)
                if same.update(due_at=time.time() + pause_seconds):
                    _report(watch.flow, trouble)
    finally:
        connection.close()
        _free.release()


def _trouble_looking(watch: Watch, mailbox: Mailbox) -> StepError | None:
    from runtime.triggers.mailboxes.looking import look

    try:
        look(watch, mark_read=mailbox.mark_read)
    except StepError as error:
        return error
    except DiskFull:
        return StepError("this server's disk is full; ask an admin to free some space")
    except UNAVAILABLE:
        raise
    except Exception:
        logger.exception("Reading the mailbox of flow %s met a fault", watch.flow_id)
        return StepError("its answer was not understood; the server's log has the details")
    return None


def _report(flow: Flow, trouble: StepError | None) -> None:
    """One notice for as long as the same trouble lasts."""
    notices = Notice.objects.filter(flow=flow, kind=Notice.Kind.MAILBOX_TROUBLE)
    cause = trouble.message.replace("\0", "") if trouble else ""
    message = f"The mailbox cannot be read: {cause}. Circus keeps trying, and will catch up on new mail."
    notices.exclude(message=message).delete()
    if trouble and not notices.exists():
        Notice.objects.create(flow=flow, kind=Notice.Kind.MAILBOX_TROUBLE, message=message)
