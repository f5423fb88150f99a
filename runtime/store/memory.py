"""Memory that outlives a run."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from runtime.engine.errors import StepError
from runtime.engine.scales import checked_json
from runtime.engine.values import Value
from runtime.models import MemoryEntry, MemorySession
from runtime.nodes.memory import remembered_after
from runtime.store.orders import Order
from runtime.store.transactions import Outbox

_EXPIRED_AT_ONCE = 100


@dataclass(frozen=True)
class Shelf:
    """All the entries of one session, flow or workspace."""

    workspace_id: int
    scope: str
    flow_id: UUID | None = None
    session_key: str | None = None

    @property
    def owner(self) -> str:
        return {"session": self.session_key or "", "persist": str(self.flow_id), "shared": ""}[self.scope]

    def entries(self) -> QuerySet[MemoryEntry]:
        return MemoryEntry.objects.filter(workspace=self.workspace_id, scope=self.scope, owner=self.owner)

    def look_up(self, key: str, sandbox: str = "") -> Value:
        """A test run's own entry hides the real one."""
        if self.scope == MemoryEntry.Scope.SESSION and not self.session_key:
            raise StepError("this run has no session key; start it with one, or keep the value for the whole flow")
        found = self.entries().filter(key_digest=_digest(key), sandbox__in=["", sandbox]).order_by("-sandbox")
        return found.values_list("value", flat=True).first()

    def locked(self, key: str, sandbox: str = "") -> MemoryEntry:
        """The entry, made if need be, so that there is a row to lock."""
        identity = {"workspace_id": self.workspace_id, "scope": self.scope, "owner": self.owner, "sandbox": sandbox}
        first = {"key": key, "flow_id": self.flow_id if self.scope == MemoryEntry.Scope.PERSIST else None}
        entries = MemoryEntry.objects.select_for_update()
        value = self.look_up(key) if sandbox else None
        return entries.get_or_create(**identity, key_digest=_digest(key), defaults={**first, "value": value})[0]

    def touch(self) -> None:
        if self.scope != MemoryEntry.Scope.SESSION:
            return
        now = timezone.now()
        expires_at = now + timedelta(hours=settings.SESSION_MEMORY_HOURS)
        session, _ = MemorySession.objects.select_for_update().get_or_create(
            workspace_id=self.workspace_id, key=self.owner, defaults={"expires_at": expires_at}
        )
        if session.expires_at <= now:
            self.entries().filter(sandbox="").delete()
        session.expires_at = expires_at
        session.save(update_fields=["expires_at"])


def _digest(key: str) -> str:
    return hashlib.blake2b(key.encode(), digest_size=16).hexdigest()


def use_memory(_: Outbox, order: Order) -> Value:
    run, action, key = order.run, order.request["action"], order.request["key"]
    shelf = Shelf(run.workspace_id, order.request["scope"], run.flow_id, run.session_key)
    sandbox = run.context.get("sandbox", run.id.hex) if run.is_test else ""
    if run.session_key and not sandbox:
        shelf.touch()
    if action == "get" or (shelf.scope == MemoryEntry.Scope.SESSION and not run.session_key):
        return shelf.look_up(key, sandbox)
    entry = shelf.locked(key, sandbox)
    entry.value = remembered_after(action, entry.value, order.request["value"])
    if action == "append":
        checked_json(entry.value)
    if entry.value is None and not sandbox:
        entry.delete()
    else:
        entry.save(update_fields=["value", "updated_at"])
    return entry.value if action == "add" else None


def forget_expired_sessions(_: Outbox) -> None:
    expired = MemorySession.objects.select_for_update(skip_locked=True).filter(expires_at__lte=timezone.now())
    for session in expired[:_EXPIRED_AT_ONCE]:
        Shelf(session.workspace_id, MemoryEntry.Scope.SESSION, session_key=session.key).entries().delete()
        session.delete()
