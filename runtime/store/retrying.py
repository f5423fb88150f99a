"""Retries. All the tries that began with one run form a family, and none repeats what another has done."""

from uuid import UUID

from django.db.models import Q, QuerySet

from runtime.engine.decisions import BY_PERSON
from runtime.engine.endings import LIMIT_CODES, Ending
from runtime.engine.settings import Retry
from runtime.engine.values import Value
from runtime.inputs import OF_THE_INPUT
from runtime.models import Run
from runtime.store.leases import Ticket, tickets
from runtime.store.sql import Sql
from runtime.store.starting import NewRun, start
from runtime.store.transactions import Outbox

FAILED = frozenset({"failure", "failed_transient"})


def tries_of(first_try_id: UUID) -> QuerySet[Run]:
    """Newest first."""
    return Run.objects.filter(Q(pk=first_try_id) | Q(first_try_id=first_try_id)).defer("packed_output")


def needs_no_person(run_id: UUID, status: str, code: str | None, unsure_calls: list[Value] | None) -> bool:
    is_retryable = status == Run.Status.FAILED_TRANSIENT
    return is_retryable and code not in LIMIT_CODES and not unsure_calls and not _child_met_a_limit(run_id)


def _child_met_a_limit(run_id: UUID) -> bool:
    """At any depth, unless a run between has dealt with that and succeeded."""
    below = """WITH RECURSIVE failed (id, code) AS (
            SELECT id, code FROM runtime_run WHERE parent_id = %s AND status IN (%s, %s)
            UNION ALL SELECT run.id, run.code FROM failed JOIN runtime_run run ON run.parent_id = failed.id
            WHERE run.status IN (%s, %s)
        ) SELECT DISTINCT code FROM failed"""
    return any(code in LIMIT_CODES for (code,) in Sql().rows(below, [run_id, *FAILED, *FAILED]))


def lock_tries(first_try_id: UUID) -> None:
    Run.objects.select_for_update(no_key=True).filter(pk=first_try_id).exists()


def start_retry(
    outbox: Outbox,
    run_id: UUID,
    user_id: int | None,
    onto: tuple[int, bytes] | None = None,
    decisions: dict[str, bool] | None = None,
) -> UUID:
    """`onto` is another version to carry the run on with, and the input as that version takes it."""
    (ticket,) = tickets(outbox.sql, [run_id])
    first_try_id = ticket.first_try_id or run_id
    lock_tries(first_try_id)
    if standing := tries_of(first_try_id).filter(Q(ended_at=None) | Q(status=Run.Status.SUCCESS)).first():
        return standing.pk
    retry = _retry_of(outbox, ticket)
    retry.started_by_id = user_id
    if user_id is not None:
        retry.context["decisions"] = {BY_PERSON: True, **(decisions or {})}
    if onto:
        retry.version_id, retry.input_json = onto
    return start(outbox, retry)


def retry_by_itself(outbox: Outbox, ticket: Ticket, policy: Retry, ending: Ending, unsure_calls: list[Value]) -> bool:
    attempt = ticket.context.get("autoRetry", 0) + 1
    if attempt >= policy.attempts or not needs_no_person(ticket.id, ending.status, ending.code, unsure_calls):
        return False
    retry = _retry_of(outbox, ticket)
    retry.context["autoRetry"], retry.delay_seconds = attempt, policy.back_off_seconds(attempt)
    start(outbox, retry)
    return True


def _retry_of(outbox: Outbox, ticket: Ticket) -> NewRun:
    return NewRun(
        workspace_id=ticket.workspace_id,
        flow_id=ticket.flow_id,
        version_id=ticket.version_id,
        is_capped=outbox.is_capped(ticket.flow_id) and not ticket.is_test,
        is_test=ticket.is_test,
        trigger=Run.Trigger.RETRY.value,
        input_json=ticket.input_json.encode(),
        context={name: ticket.context[name] for name in OF_THE_INPUT if name in ticket.context},
        external_execution_id=ticket.external_execution_id,
        session_key=ticket.session_key,
        retry_of_id=ticket.id,
        first_try_id=ticket.first_try_id or ticket.id,
    )
