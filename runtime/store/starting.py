"""Accepting a run. Once this has committed, the run cannot be lost."""

import hashlib
import shutil
import time
from dataclasses import dataclass, field
from functools import cache
from uuid import UUID

from django.conf import settings

from runtime.columns import new_run_id
from runtime.engine.values import Value, dump_json
from runtime.extending import START_HOOKS
from runtime.store.admission import OFFER_SECONDS, admit
from runtime.store.pausing import refuse_if_paused
from runtime.store.sql import as_id
from runtime.store.transactions import Outbox

RESERVE_BYTES = 64 * 1024 * 1024
_OFFERED_BYTES = 4096
NOT_STORED = "The database cannot be written to just now, so the run was not started. Try again shortly."


class DiskFull(Exception):
    def __init__(self) -> None:
        super().__init__("The server's disk is full, so the run was not started. Ask an admin to free some space.")


@dataclass(slots=True, kw_only=True)
class NewRun:
    workspace_id: int
    flow_id: UUID
    version_id: int
    is_capped: bool
    trigger: str
    input_json: bytes
    id: UUID = field(default_factory=new_run_id)
    context: dict[str, Value] = field(default_factory=dict)
    """The parts `OF_THE_INPUT`, what a child has `inherited`, a test's `sandbox`, and which `autoRetry` this is."""
    is_test: bool = False
    started_by_id: int | None = None
    external_execution_id: str | None = None
    session_key: str | None = None
    idempotency_key: str | None = None
    parent_id: UUID | None = None
    parent_step: int | None = None
    retry_of_id: UUID | None = None
    first_try_id: UUID | None = None
    delay_seconds: float = 0


def check_room() -> None:
    """New runs are refused while there is still room for those under way to end."""
    if (
        "sqlite" in settings.DATABASES["default"]["ENGINE"]
        and shutil.disk_usage(settings.DATA_DIR).free < RESERVE_BYTES
    ):
        raise DiskFull


@cache
def site_url() -> str:
    printed = settings.DATA_DIR / "address"
    return str(settings.PUBLIC_URL or (printed.read_text().strip().rstrip("/") if printed.exists() else ""))


def start(outbox: Outbox, run: NewRun) -> UUID:
    """Returns the new run's id, or that of the first run with this idempotency key."""
    refuse_if_paused(outbox, run)
    digest = hashlib.blake2b(run.idempotency_key.encode(), digest_size=16).hexdigest() if run.idempotency_key else None
    is_held = run.is_capped and not run.delay_seconds
    columns = {
        "id": run.id,
        "workspace_id": run.workspace_id,
        "flow_id": run.flow_id,
        "version_id": run.version_id,
        "is_test": run.is_test,
        "trigger": run.trigger,
        "started_by_id": run.started_by_id,
        "external_execution_id": run.external_execution_id,
        "session_key": run.session_key,
        "idempotency_digest": digest,
        "parent_id": run.parent_id,
        "parent_step": run.parent_step,
        "retry_of_id": run.retry_of_id,
        "first_try_id": run.first_try_id,
        "created_at": outbox.sql.now,
        "status": "waiting" if run.delay_seconds else "queued",
        "waiting_for": "The pause before an automatic retry" if run.delay_seconds else "",
        "is_held": is_held,
        "due_at": None if is_held else time.time() + (run.delay_seconds or OFFER_SECONDS),
    }
    if not outbox.sql.execute(_insert(tuple(columns)), list(columns.values())):
        first = "SELECT id FROM runtime_run WHERE flow_id = %s AND idempotency_digest = %s"
        return as_id(outbox.sql.rows(first, [run.flow_id, digest])[0][0])
    given, context = run.input_json.decode(), dump_json({**run.context, "site": site_url()}).decode()
    outbox.sql.execute(
        "INSERT INTO runtime_runinput (run_id, json, context) VALUES (%s, %s, %s)", [run.id, given, context]
    )
    for hook in START_HOOKS:
        hook(outbox, run)
    if is_held:
        admit(outbox, run.flow_id)
    elif not run.delay_seconds:
        is_small = len(run.input_json) + len(context.encode()) <= _OFFERED_BYTES
        outbox.queue(run.id, run.flow_id, (*_rest_of_ticket(run), context, given) if is_small else ())
    return run.id


def _rest_of_ticket(run: NewRun) -> tuple[Value, ...]:
    """The fields of its `Ticket` between the flow and the context."""
    relatives = (relative and relative.hex for relative in (run.parent_id, run.first_try_id))
    origin = run.trigger, run.external_execution_id, run.session_key, run.parent_step
    return *relatives, run.workspace_id, run.version_id, run.is_test, *origin, 0, 0, 0.0, 0


@cache
def _insert(columns: tuple[str, ...]) -> str:
    names, values = ", ".join(f'"{name}"' for name in columns), ", ".join(["%s"] * len(columns))
    return f"INSERT INTO runtime_run ({names}) VALUES ({values}) ON CONFLICT DO NOTHING"
