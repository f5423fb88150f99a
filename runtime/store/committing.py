"""A worker's commit: a chunk of the journal, and whatever must happen together with it or not at all."""

import logging
import time
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from uuid import UUID

from django.db import transaction

from runtime.engine.chunks import Chunk, after_lines
from runtime.engine.endings import Ending, too_costly, too_many_steps
from runtime.engine.errors import InternalError, StepError
from runtime.engine.plan import Plan
from runtime.engine.values import Value, dump_json
from runtime.extending import OPERATIONS
from runtime.models import Run
from runtime.store.admission import OFFER_SECONDS
from runtime.store.afterwords import take_afterwords
from runtime.store.chunks import append_chunk
from runtime.store.ending import Spent, after_ending, end_from_outside
from runtime.store.leases import LEASE_SECONDS, Ticket
from runtime.store.orders import LATER, Order
from runtime.store.signals import leave_signal, remove_signals, signals_for
from runtime.store.sql import pack
from runtime.store.tabs import Tab, Used, put_on_tab
from runtime.store.transactions import Outbox, is_outage

logger = logging.getLogger(__name__)


@dataclass(slots=True, kw_only=True)
class Commit:
    ticket: Ticket
    plan: Plan
    chunk: Chunk
    status: str
    """`running` keeps the lease; `waiting` parks the run; `queued` hands it over."""
    spent: Spent
    has_moved: bool
    tabs: list[Tab]
    used: Used
    """By its own steps, since the last commit."""
    waiting_for: str = ""
    wakes_at: float | None = None
    ending: Ending | None = None
    orders: list[Order] = field(default_factory=list)
    consumed_signals: list[int] = field(default_factory=list)
    awaits_signals: bool = False


@dataclass(slots=True)
class Committed:
    status: str
    results: dict[int, Value]
    last_seq: int


_UPDATE = """
    UPDATE runtime_run SET status = %s, due_at = %s, last_seq = %s, node_executions = %s, cost = %s,
        active_seconds = %s, unsure_calls = %s, waiting_for = %s, lost_workers = lost_workers * %s,
        ended_at = %s, code = %s, ended_by = %s, node_id = %s, message = %s, packed_output = %s
    WHERE id = %s AND lease = %s AND last_seq = %s AND status = %s
"""
_MAX_COST = Decimal(10**15)


def commit(outbox: Outbox, entry: Commit) -> Committed | None:
    """None if the lease is lost. `last_seq` is part of the fence, so that a commit tried twice counts once."""
    ticket, ending, spent, now = entry.ticket, entry.ending, entry.spent, time.time()
    last_seq = ticket.last_seq + entry.chunk.event_count
    due_at = {"running": now + LEASE_SECONDS, "queued": now + OFFER_SECONDS, "waiting": entry.wakes_at}.get(
        entry.status
    )
    unsure = dump_json(spent.unsure_calls).decode() if spent.unsure_calls else None
    state = entry.status, due_at, last_seq, spent.executions, min(spent.cost, _MAX_COST), spent.seconds, unsure
    ended: tuple[Value, ...] = None, None, None, None, "", None
    if ending:
        output = ending.output and pack(ending.output)
        ended = outbox.sql.now, ending.code, ending.ended_by, ending.node_id, ending.message, output
    fence = ticket.id, ticket.lease, ticket.last_seq, "running" if ticket.is_claimed else "queued"
    if not outbox.sql.execute(_UPDATE, [*state, entry.waiting_for, int(not entry.has_moved), *ended, *fence]):
        return None
    if (late := take_afterwords(ticket, entry.plan)).lines or late.cost:
        last_seq, spent = last_seq + len(late.lines), replace(spent, cost=spent.cost + late.cost)
        Run.objects.filter(pk=ticket.id).update(last_seq=last_seq, cost=min(spent.cost, _MAX_COST))
    append_chunk(outbox, ticket, last_seq, after_lines(late.lines, entry.chunk) if late.lines else entry.chunk, ending)
    if entry.consumed_signals:
        remove_signals(outbox.sql, ticket.id, entry.consumed_signals)
    totals = [(tab, put_on_tab(outbox.sql, UUID(tab.run_id), entry.used)) for tab in entry.tabs]
    if ending:
        after_ending(outbox, ticket, entry.plan, ending, spent, may_have_children=bool(entry.plan.flows_called))
    if totals and _end_the_overdrawn(outbox, totals, ending) and not ending:
        return None
    if ending:
        return Committed(entry.status, {}, last_seq)
    results = {order.step: result for order in entry.orders if (result := _carry_out(outbox, order)) is not LATER}
    if entry.awaits_signals:
        results |= signals_for(ticket.id)
    if entry.status == "queued":
        outbox.queue(ticket.id, ticket.flow_id)
    elif entry.status == "waiting" and results:  # An answer came just as it was being parked.
        Run.objects.filter(pk=ticket.id).update(status="running", due_at=now + LEASE_SECONDS, waiting_for="")
        return Committed("running", results, last_seq)
    return Committed(entry.status, results, last_seq)


def _end_the_overdrawn(outbox: Outbox, totals: list[tuple[Tab, Used]], ending: Ending | None) -> bool:
    """Ending a caller cuts off all the runs under it, before any effect of this commit has begun."""
    wanted_one_more = bool(ending and ending.code == "MAX_NODE_EXECUTIONS")
    for tab, total in totals:
        if total.executions + wanted_one_more > tab.max_executions:
            end_from_outside(outbox, UUID(tab.run_id), partial(too_many_steps, limit=tab.max_executions))
        elif total.cost > tab.max_cost:
            end_from_outside(outbox, UUID(tab.run_id), partial(too_costly, cost=total.cost, limit=tab.max_cost))
        else:
            continue
        return True
    return False


def _carry_out(outbox: Outbox, order: Order) -> Value:
    try:
        with transaction.atomic():
            result = OPERATIONS[order.operation](outbox, order)
    except StepError as error:
        result = error
    except Exception as error:
        if is_outage(error):
            raise
        logger.exception("A fault in the operation %s of run %s", order.operation, order.run.id)
        result = InternalError()
    if isinstance(result, StepError):
        result.did_nothing = True
    if result is not LATER:
        leave_signal(order.run.id, order.step, result)
    return result
