"""Which flows a person is offered as tools, and calling one."""

from uuid import UUID

from django.db.models import QuerySet

from accounts.audit import record
from accounts.models import User
from accounts.rights import Right, workspaces_of
from runtime.engine.values import Value, dump_json
from runtime.history import told_to_caller
from runtime.models import Flow, Run
from runtime.nodes.start import Start
from runtime.nodes.start.schema import input_schema
from runtime.plans import start_of
from runtime.store.crowding import check_queue
from runtime.store.starting import NewRun, start
from runtime.store.transactions import Outbox
from runtime.tools.models import Tool


def offered_to(user: User) -> QuerySet[Tool]:
    runnable = workspaces_of(user, Right.RUN)
    tools = Tool.objects.filter(flow__workspace__in=runnable, flow__is_paused=False, flow__published__isnull=False)
    return tools.select_related("flow").order_by("name")


def _start_of(flow: Flow) -> Start:
    assert flow.published_id
    return start_of(flow.pk, flow.published_id)


def described(tool: Tool) -> dict[str, Value]:
    begins = _start_of(tool.flow)
    return {
        "name": tool.name,
        "title": tool.flow.name,
        "description": (begins.tool and begins.tool.description) or f"Runs the flow “{tool.flow.name}”.",
        "inputSchema": input_schema(begins.fields),
    }


def new_run(user: User, flow: Flow, arguments: Value) -> NewRun:
    """Raises BadInput, or Crowded."""
    assert flow.published_id
    check_queue(flow)
    return NewRun(
        workspace_id=flow.workspace_id,
        flow_id=flow.pk,
        version_id=flow.published_id,
        is_capped=flow.max_concurrent_runs is not None,
        trigger=Run.Trigger.API.value,
        input_json=dump_json(_start_of(flow).accept(arguments)),
        started_by_id=user.pk,
    )


def begin(outbox: Outbox, user: User, flow: Flow, run: NewRun) -> UUID:
    record(user, flow.workspace_id, "ran", flow.name, "As a tool", path=f"/flows/{flow.pk}/", repeats=True)
    return start(outbox, run)


def state_of(user: User, run_id: UUID) -> dict[str, Value] | None:
    run = Run.objects.filter(pk=run_id, workspace__in=workspaces_of(user, Right.VIEW)).first()
    return told_to_caller(run) if run else None
