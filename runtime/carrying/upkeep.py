"""A worker's heartbeat and its share of the reconciler, in a thread, so that a busy loop cannot cost it its leases."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.db import connection, transaction

from runtime.extending import CHORES, Chore
from runtime.hosts import allowed_hosts
from runtime.housekeeping.standby import is_switched_on
from runtime.models import Worker
from runtime.store.leases import LEASE_SECONDS, Ticket, renew
from runtime.store.reconciling import next_due_at, reconcile
from runtime.store.threads import UNAVAILABLE, reconnecting
from runtime.store.transactions import Outbox, transact
from runtime.store.workers import report_alive

logger = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = LEASE_SECONDS / 4
_PAUSE_SECONDS = 2 * _HEARTBEAT_SECONDS
_LOOK_SECONDS = 0.5
_LEAST_PAUSE_SECONDS = 0.02


class Upkeep(threading.Thread):
    def __init__(
        self,
        allowed_hosts: frozenset[str],
        held: Callable[[], list[Ticket]],
        lose: Callable[[list[Ticket]], object],
        is_responsive: Callable[[], bool],
    ) -> None:
        super().__init__(name=f"{socket.gethostname()[:100]}:{os.getpid()}:{secrets.token_hex(3)}", daemon=True)
        self.allowed_hosts = allowed_hosts
        self._held, self._lose, self._is_responsive = held, lose, is_responsive
        self._stopping = threading.Event()
        self._beat_at = self._judges_leases_at = 0.0

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()

    def run(self) -> None:
        for chore, seconds in CHORES.items():
            threading.Thread(target=self._repeat, args=(chore, seconds), name=chore.__name__, daemon=True).start()
        pause_seconds, was_away = 0.0, False
        while not self._stopping.wait(pause_seconds):
            pause_seconds = _LOOK_SECONDS
            try:
                pause_seconds, was_away = reconnecting(self._round), False
            except UNAVAILABLE as error:
                if not was_away:
                    logger.warning("The database cannot be used (%s). Runs go on when it can.", str(error).strip())
                was_away = True
            except Exception:
                logger.exception("The reconciler met a fault")
        with suppress(*UNAVAILABLE):
            Worker.objects.filter(name=self.name).delete()

    def _repeat(self, chore: Chore, seconds: float) -> None:
        while not self._stopping.wait(seconds):
            try:
                with suppress(*UNAVAILABLE):
                    if reconnecting(is_switched_on):
                        reconnecting(chore)
            except Exception:
                logger.exception("The chore %s met a fault", chore.__name__)
            if connection.vendor == "postgresql":  # Back to the pool, which has fewer than there are chores.
                connection.close()

    def _round(self) -> float:
        self.allowed_hosts = allowed_hosts()
        if self._is_beat_due():
            self._lose(transact(self._beat))
        if not is_switched_on() or (due_at := next_due_at()) is None:
            return _LOOK_SECONDS
        if due_at <= time.time():
            self._lose(transact(self._reconcile))
        return min(max(due_at - time.time(), _LEAST_PAUSE_SECONDS), _LOOK_SECONDS)

    def _is_beat_due(self) -> bool:
        return not 0 <= time.time() - self._beat_at < _HEARTBEAT_SECONDS

    def _reconcile(self, outbox: Outbox) -> list[Ticket]:
        """A worker that could not renew its leases for a while first lets all others renew theirs.

        That is judged inside the transaction, since the wait for the database may have been the pause.
        """
        lost = self._beat(outbox) if self._is_beat_due() else []
        reconcile(outbox, judges_leases=time.monotonic() >= self._judges_leases_at)
        return lost

    def _beat(self, outbox: Outbox) -> list[Ticket]:
        if self._is_responsive():
            report_alive(self.name)
        lost, now = renew(outbox, self._held()), time.time()
        if self._beat_at and not 0 <= now - self._beat_at < _PAUSE_SECONDS:
            self._judges_leases_at = time.monotonic() + _PAUSE_SECONDS
        transaction.on_commit(partial(setattr, self, "_beat_at", now))
        return lost
