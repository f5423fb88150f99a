"""What follows from a run's ending, in the same transaction; and ending a run without its worker."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from uuid import UUID

from django.utils import timezone

from runtime.engine.chunks import Chunk, body_of_results, ending_event, progress_event, write_events
from runtime.engine.endings import Ending, busiest
from runtime.engine.file_texts import bytes_in
from runtime.engine.narration import cut_line
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.scope import Line
from runtime.engine.values import Value
from runtime.extending import FAILURE_HOOKS, RETURN_HOOKS
from runtime.models import MemoryEntry, Run, Signal
from runtime.plans import plan_of_version
from runtime.store.admission import admit
from runtime.store.afterwords import take_afterwords
from runtime.store.chunks import active_nodes, append_chunk
from runtime.store.leases import Ticket, tickets
from runtime.store.retrying import FAILED, needs_no_person, retry_by_itself
from runtime.store.signals import send_signal, signals_for
from runtime.store.sql import Sql, unpack
from runtime.store.tabs import close_tab
from runtime.store.transactions import Outbox

UNSURE_CALLS_SHOWN = 50


@dataclass(slots=True)
class Spent:
    executions: int
    cost: Decimal
    seconds: float
    unsure_calls: list[Value]
    unpriced_tokens: int = 0


def stored_ending(run_id: UUID) -> Ending | None:
    query = """SELECT status, message, code, ended_by, node_id, packed_output FROM runtime_run
        WHERE id = %s AND ended_at IS NOT NULL"""
    for status, message, code, ended_by, node_id, output in Sql().rows(query, [run_id]):
        return Ending(status, message, code, ended_by, node_id, output and unpack(output))
    return None


def after_ending(
    outbox: Outbox, ticket: Ticket, plan: Plan, ending: Ending, spent: Spent, *, may_have_children: bool
) -> None:
    if may_have_children:
        Signal.objects.filter(run=ticket.id).delete()
        _cut_off_children(outbox, ticket.id, ending)
        spent = _with_unsure_calls_of_children(ticket.id, spent)
        if (used := close_tab(outbox.sql, ticket.id)).executions > spent.executions:  # Some were not counted yet.
            spent = replace(spent, executions=used.executions, cost=max(used.cost, spent.cost))
            Run.objects.filter(pk=ticket.id).update(node_executions=spent.executions, cost=spent.cost)
    if ticket.parent_id and ticket.parent_step:
        send_signal(outbox, ticket.parent_id, ticket.parent_step, _told_to_parent(ticket, ending, spent))
        for on_return in RETURN_HOOKS if ending.status == "success" else ():
            on_return(outbox, ticket.id, ticket.parent_id)
    elif ticket.is_test:
        MemoryEntry.objects.filter(sandbox=ticket.id.hex).exclude(sandbox="").delete()
    elif ending.status in FAILED:
        policy = plan.settings.auto_retry
        if not (policy and retry_by_itself(outbox, ticket, policy, ending, spent.unsure_calls)):
            for hook in FAILURE_HOOKS:
                hook(outbox, ticket.id)
    # The cap is the published version's, which need not be this run's.
    if outbox.is_capped(ticket.flow_id):
        admit(outbox, ticket.flow_id)


def _told_to_parent(child: Ticket, ending: Ending, spent: Spent) -> dict[str, Value]:
    told = {
        "status": ending.status,
        "code": ending.code,
        "message": ending.message,
        "output": ending.whole_output,
        "runId": str(child.id),
        "nodeExecutions": spent.executions,
        "cost": spent.cost,
        "unpricedTokens": spent.unpriced_tokens,
        "clockSeconds": round(float(child.context["inherited"]["clockSeconds"]) + spent.seconds, 3),
        "unsureCalls": spent.unsure_calls,
        "needsNoPerson": needs_no_person(child.id, ending.status, ending.code, spent.unsure_calls),
    }
    if found := bytes_in(ending.whole_output):
        told["bytes"] = found
    return told


def _with_unsure_calls_of_children(run_id: UUID, spent: Spent) -> Spent:
    """A sub flow that gave no answer was in doubt as a whole. Now that it has ended, only its own calls are."""
    known = [call for call in spent.unsure_calls if call.get("kind") != "subFlow"]
    if len(known) == len(spent.unsure_calls):
        return spent
    children = Run.objects.filter(parent=run_id, unsure_calls__isnull=False).values_list("unsure_calls", flat=True)
    theirs = [call for calls in children[:UNSURE_CALLS_SHOWN] for call in calls or () if call not in known]
    calls = (known + theirs)[:UNSURE_CALLS_SHOWN]
    Run.objects.filter(pk=run_id).update(unsure_calls=calls or None)
    return replace(spent, unsure_calls=calls)


def _cut_off_children(outbox: Outbox, run_id: UUID, ending: Ending) -> None:
    if ending.code != "USER_CANCELLED":
        ending = Ending("cancelled", "Cut off, because the run that called it has ended.", "PARENT_ENDED")
    children = Run.objects.filter(parent=run_id, ended_at__isnull=True).order_by("-is_held")
    for child_id in list(children.values_list("pk", flat=True)):
        end_from_outside(outbox, child_id, ending)


def end_from_outside(outbox: Outbox, run_id: UUID, ending: Ending | Callable[[PlannedNode], Ending]) -> None:
    """Raising the lease fences off the worker, if there is one. A function is given the node that was at work."""
    run = Run.objects.select_for_update(no_key=True).filter(pk=run_id, ended_at__isnull=True).first()
    if run is None:
        return
    (ticket,) = tickets(outbox.sql, [run_id])
    plan, now, active = plan_of_version(run.flow_id, run.version_id), time.time(), active_nodes(run_id)
    at_work = busiest(plan.nodes[node] for node in active)
    ending = ending(at_work or plan.starts[0]) if callable(ending) else ending
    ending = replace(ending, node_id=at_work.node_id if at_work else None)
    lines: list[Line] = [(now, "warning", node, cut_line(plan.nodes[node].name, "was cut off")) for node in active]
    progress = progress_event(ending.status, run.node_executions, {}, [], {})
    late = take_afterwords(ticket, plan)
    cost = run.cost + late.new_cost
    count, events = write_events(late.lines + lines, progress, ending_event(ending, now, run.external_execution_id))
    Run.objects.filter(pk=run_id).update(
        status=ending.status,
        code=ending.code,
        ended_by=ending.ended_by,
        node_id=ending.node_id,
        message=ending.message,
        ended_at=timezone.now(),
        last_seq=run.last_seq + count,
        cost=cost,
        lease=run.lease + 1,
        due_at=None,
        is_held=False,
        waiting_for="",
    )
    # A change that was committed, and whose result the worker had yet to record, must not be made again by a retry.
    append_chunk(
        outbox, ticket, run.last_seq + count, Chunk(count, events, body_of_results(signals_for(run_id))), ending
    )
    outbox.nudged.append((run_id.hex, True))
    spent = Spent(run.node_executions, cost, run.active_seconds, run.unsure_calls or [])
    after_ending(outbox, ticket, plan, ending, spent, may_have_children=True)
