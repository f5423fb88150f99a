"""One look at a mailbox.

UIDs say cheaply what is new, but hold only while the folder's UIDVALIDITY does. That a mail runs once rests on its
digest, which is stored with its run.
"""

import math
import threading
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial

from django.utils import timezone

from runtime.connections.opening import open_connection
from runtime.engine.values import Value, shorten
from runtime.files.store import save_file
from runtime.models import Flow
from runtime.nodes.start import BadInput, Start
from runtime.outgoing.credentials.servers import Imap
from runtime.outgoing.imap import signed_in
from runtime.store.starting import check_room
from runtime.store.transactions import Outbox, transact
from runtime.triggers.launching import launch, published_start
from runtime.triggers.mailboxes.database import in_database
from runtime.triggers.mailboxes.folder import Folder, Listing, imap_day
from runtime.triggers.mailboxes.reading import digest_of, read_mail
from runtime.triggers.mailboxes.watches import TURN_SECONDS
from runtime.triggers.models import KnownMail, Notice, Watch

MAX_MAIL_MEGABYTES = 64
MAX_ATTACHMENTS = 200
TIMEOUT_SECONDS = 30

_DAY_SECONDS = 86_400
_SMALL_MAIL_BYTES = 256 * 1024
_large_mails = threading.Semaphore(4)
"""Only so many are in memory at once, however many mailboxes are being read."""


class _NoLongerWatched(Exception):
    """The flow was deleted, paused, or published with another mailbox."""


def look(watch: Watch, *, mark_read: bool) -> None:
    """Raises StepError and DiskFull. What was read until then stays read."""
    began_at = time.time()
    connection = in_database(lambda: open_connection(watch.flow.workspace_id, watch.connection, Imap))
    with suppress(_NoLongerWatched), signed_in(connection, TIMEOUT_SECONDS) as client:
        folder = Folder(client, watch.folder, read_only=not mark_read)
        reader = _Reader(watch, folder, mark_read)
        if watch.numbering != (numbering := f"{connection.settings.describe()} {folder.uid_validity}"):
            reader.find_place(numbering)
        for uid in folder.uids_after(watch.last_uid):
            reader.take(uid)
            reader.note(numbering=numbering, last_uid=uid)
        reader.note(read_up_to=began_at, looked_at=timezone.now())


@dataclass
class _Reader:
    watch: Watch
    folder: Folder
    mark_read: bool

    def note(self, **progress: Value) -> None:
        in_database(lambda: self._keep_turn(**progress))

    def _keep_turn(self, **progress: Value) -> None:
        """Keeps other workers away for a while longer."""
        if not Watch.objects.filter(pk=self.watch.pk).update(due_at=time.time() + TURN_SECONDS, **progress):
            raise _NoLongerWatched

    def find_place(self, numbering: str) -> None:
        """Goes through the last days' mail. Searches count whole days in the server's zone, so they reach further."""
        watch, highest = self.watch, self.folder.highest_uid()
        criteria = f"SINCE {imap_day(watch.read_up_to - 4 * _DAY_SECONDS)}"
        if watch.numbering:  # Moving a mailbox to another server can give its whole archive a new time of arrival.
            criteria += f' OR NOT HEADER Date "" SENTSINCE {imap_day(watch.began_at - 2 * _DAY_SECONDS)}'
        for uid in self.folder.search(criteria):
            if uid <= highest:
                self.take(uid, old_before=math.floor(watch.began_at))
                self.note()
        self.note(numbering=numbering, last_uid=highest)
        watch.last_uid = highest

    def take(self, uid: int, old_before: float = -math.inf) -> None:
        if (listing := self.folder.listing(uid)) is not None:
            with _large_mails if listing.size_bytes > _SMALL_MAIL_BYTES else nullcontext():
                self._take_listed(uid, listing, old_before)

    def _take_listed(self, uid: int, listing: Listing, old_before: float) -> None:
        is_too_large = listing.size_bytes > MAX_MAIL_MEGABYTES << 20
        if (raw := self.folder.fetch(uid, "HEADER" if is_too_large else "")) is None:
            return
        known: dict[str, Value] = {"flow_id": self.watch.flow_id, "digest": digest_of(raw)}
        if listing.arrived_at < old_before:
            in_database(lambda: KnownMail.objects.get_or_create(**known))
        elif not in_database(KnownMail.objects.filter(**known).exists):
            check_room()
            given = self._input(raw, listing, is_too_large)
            if in_database(lambda: transact(partial(self._start, known=known, given=given))) and self.mark_read:
                self.folder.mark_read(uid)

    def _input(self, raw: bytes, listing: Listing, is_too_large: bool) -> dict[str, Value] | str:
        """Or why there is none. A mail that cannot be read must not hold up those after it."""
        try:
            fields, attachments = read_mail(raw, listing.arrived_at)
        except Exception:  # noqa: BLE001
            return "A mail is too damaged to be read"
        if is_too_large:
            return f"{_named(fields)} is larger than {MAX_MAIL_MEGABYTES} MB"
        if len(attachments) > MAX_ATTACHMENTS:
            return f"{_named(fields)} has more than {MAX_ATTACHMENTS} attachments"
        save = partial(save_file, self.watch.flow.workspace_id, None)
        return fields | {"attachments": [in_database(partial(save, *each)) for each in attachments]}

    def _start(self, outbox: Outbox, known: dict[str, Value], given: dict[str, Value] | str) -> bool:
        flow = Flow.objects.select_for_update(no_key=True).filter(pk=self.watch.flow_id).first()
        self._keep_turn()
        if flow is None or flow.published_id is None or flow.is_paused:
            raise _NoLongerWatched
        if not KnownMail.objects.get_or_create(**known)[1]:
            return False
        if isinstance(given := _accepted(published_start(flow), given), str):
            message = f"{given}, so it started no run. It is still in the folder “{self.watch.folder}”."
            Notice.objects.create(flow=flow, kind=Notice.Kind.SKIPPED_MAIL, message=message)
            return False
        launch(outbox, flow, "mailbox", given)
        return True


def _accepted(start: Start, given: dict[str, Value] | str) -> Value:
    try:
        return given if isinstance(given, str) else start.accept(given)
    except BadInput as error:
        return f"{_named(given)} does not fit Start's fields ({error})"


def _named(fields: Value) -> str:
    return f"The mail “{shorten(fields['subject'], 80)}” from {shorten(fields['from'], 80)}".replace("\0", "")
