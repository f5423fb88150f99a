"""Which mailboxes are watched, and taking turns among workers to look at them."""

import logging
import threading
import time
from collections import defaultdict
from contextlib import suppress

from runtime.engine.errors import StepError
from runtime.models import Flow
from runtime.nodes.start.mailbox import Mailbox
from runtime.store.starting import DiskFull
from runtime.store.threads import UNAVAILABLE
from runtime.triggers.launching import published_start
from runtime.triggers.mailboxes.database import in_database
from runtime.triggers.models import Notice, Watch

logger = logging.getLogger(__name__)

TURN_SECONDS = 60
LOOKS_AT_ONCE = 500
LOOKS_AT_ONE_ACCOUNT = 4
"""Providers refuse an account that has more than ten or so connections."""
PATIENCE_AFTER_REFUSAL = 5
"""Providers lock an account at which a wrong password is tried too often."""

_in_hand: set[int] = set()
"""The watches that this process is looking at, or that wait their turn at an account."""
_accounts: defaultdict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(LOOKS_AT_ONE_ACCOUNT))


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
    """Each in a thread of its own, so that a silent server holds up no other."""
    due = Watch.objects.filter(due_at__lte=time.time(), flow__is_paused=False).exclude(pk__in=_in_hand.copy())
    for watch in list(due.select_related("flow").order_by("due_at")[: LOOKS_AT_ONCE - len(_in_hand)]):
        if mailbox := published_start(watch.flow).mailbox:
            turn = (watch, mailbox, _accounts[watch.connection])
            _in_hand.add(watch.pk)
            threading.Thread(target=_take_turn, args=turn, name="circus-mailbox", daemon=True).start()


def _take_turn(watch: Watch, mailbox: Mailbox, account: threading.Semaphore) -> None:
    same = Watch.objects.filter(pk=watch.pk)
    try:
        with account, suppress(*UNAVAILABLE):
            began_at = time.time()
            if in_database(lambda: same.filter(due_at=watch.due_at).update(due_at=began_at + TURN_SECONDS)):
                trouble = _trouble_looking(watch, mailbox)
                pause_seconds = mailbox.every_seconds * (PATIENCE_AFTER_REFUSAL if trouble and trouble.permanent else 1)
                # Counted from when the look was due, so that its own length and delay do not stretch the interval.
                due_at = (watch.due_at if watch.due_at + pause_seconds > began_at else began_at) + pause_seconds
                if in_database(lambda: same.update(due_at=due_at)):
                    in_database(lambda: _report(watch.flow, trouble))
    finally:
        _in_hand.discard(watch.pk)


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
