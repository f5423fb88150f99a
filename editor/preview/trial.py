"""“Test this step”: one node on its sample, really making its calls. Waits are skipped and nothing is stored."""

from collections.abc import Generator
from functools import partial
from uuid import UUID

from django.db import transaction

from editor.preview.calling import MAX_WAIT_SECONDS, attempt_for
from editor.preview.dry_run import fresh
from editor.preview.output import BRANCH_ENDS, Output, Subject
from editor.preview.samples import Where
from editor.preview.tested import Tested, remember
from runtime.api.later import aside
from runtime.api.refusals import storing
from runtime.columns import new_run_id
from runtime.engine.effects import Call, Delegated, Effect, Sleep, Steps, Stored
from runtime.engine.errors import StepError
from runtime.engine.file_texts import bytes_in
from runtime.engine.scope import Scope
from runtime.engine.values import Value, dump_json
from runtime.extending import OPERATIONS
from runtime.history import told_to_caller
from runtime.models import Flow, Run
from runtime.nodes.start import BadInput
from runtime.plans import start_of
from runtime.store.leases import Ticket
from runtime.store.orders import Order
from runtime.store.starting import NewRun, start
from runtime.store.transactions import Outbox, transact
from runtime.watching import wait_for_ending


class _GaveUp(StepError):
    """The test's own failure, which the node must not take for its effect's result."""


async def try_step(subject: Subject, user_id: int) -> Output:
    """For a node whose output `has_effects`."""
    scope = fresh(subject.sample.scope)
    try:
        steps = await aside(partial(subject.node.act, scope))
        assert isinstance(steps, Generator)
        result: Value = None
        while not isinstance(asked := await aside(partial(_resume, steps, subject, scope, result)), Output):
            result = await _carried_out(asked, subject, scope, user_id)
    except StepError as error:
        return Output("failed", f"The test failed: {error.message}.")
    if asked.state == "tested":
        where, given = subject.where, subject.sample.scope.payload
        remember(Tested(where.flow.pk, where.node_id, subject.entry.config, given, (asked.port, asked.payload, None)))
    return asked


def _resume(steps: Steps, subject: Subject, scope: Scope, result: Value) -> Effect | Output:
    result = subject.plan.redactor.result(result)
    try:
        return steps.throw(result) if isinstance(result, StepError) else steps.send(result)
    except StopIteration as stop:
        port, payload, _ = stop.value
    logged = " ".join(message for _, level, _, message in scope.lines if level != "info")
    if port is None:
        return Output("ends", logged or f"Sent. {BRANCH_ENDS}")
    return Output("tested", logged or "Tested just now.", port, payload)


async def _carried_out(effect: Effect, subject: Subject, scope: Scope, user_id: int) -> Value:
    """The effect's result, or its StepError."""
    try:
        match effect:
            case Sleep():
                return None
            case Call():
                attempt = await aside(partial(attempt_for, subject.where.flow, subject.node))
                attempt.secrets += subject.plan.secrets
                return await attempt.perform(effect)
            case Stored():
                return await aside(partial(_undone, subject.where, effect))
            case Delegated(operation="sub_flow"):
                run_id = await aside(partial(_start_child, subject.where, effect.request, user_id))
                await wait_for_ending(run_id, MAX_WAIT_SECONDS)
                return await aside(partial(_ending_of_child, run_id))
    except _GaveUp:
        raise
    except StepError as error:
        return error
    scope.log(None, "This answer is an example. Only a run asks for a real one, and waits for it.", "warning")
    return subject.node.kind.sample_result


@transaction.atomic
def _undone(where: Where, effect: Stored) -> Value:
    """The operation's result as for a test run, with whatever it stored taken back."""
    ticket = Ticket(
        id=new_run_id(),
        flow_id=where.flow.pk,
        parent_id=None,
        first_try_id=None,
        workspace_id=where.flow.workspace_id,
        version_id=0,
        is_test=True,
        trigger=Run.Trigger.MANUAL.value,
        external_execution_id=None,
        session_key=where.run.session_key if where.run else None,
        parent_step=None,
        lease=0,
        last_seq=0,
        active_seconds=0,
        lost_workers=0,
        context={"site": ""},
        input_json="null",
    )
    result = OPERATIONS[effect.operation](Outbox(), Order(effect.operation, effect.request, ticket, 0, {}))
    transaction.set_rollback(True)
    return result


def _start_child(where: Where, request: Value, user_id: int) -> UUID:
    child = Flow.objects.filter(pk=request["flowId"], workspace=where.flow.workspace_id).first()
    if child is None or child.published_id is None:
        raise StepError("its flow is not published in this workspace; publish it, or choose another")
    try:
        given = start_of(child.pk, child.published_id).accept(request["input"])
    except BadInput as error:
        raise StepError(f"“{child.name}” refused its input. {error}") from None
    new = NewRun(
        workspace_id=child.workspace_id,
        flow_id=child.pk,
        version_id=child.published_id,
        is_capped=False,
        is_test=True,
        trigger=Run.Trigger.MANUAL.value,
        input_json=dump_json(given),
        context={"bytes": bytes_in(given)},
        started_by_id=user_id,
        session_key=where.run.session_key if where.run else None,
    )
    with storing():
        return transact(lambda outbox: start(outbox, new))


def _ending_of_child(run_id: UUID) -> Value:
    run = Run.objects.get(pk=run_id)
    if run.ended_at is None:
        raise _GaveUp(f"“{run.flow.name}” has not ended after {MAX_WAIT_SECONDS} s; follow it under Runs")
    return told_to_caller(run)
