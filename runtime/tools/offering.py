"""Which flows a person is offered as tools, and calling one."""

from uuid import UUID

from django.db.models import QuerySet

from accounts.audit import record
from accounts.models import User
from accounts.rights import Right, workspaces_of
from runtime.engine.values import Value
from runtime.history import told_to_caller
from runtime.models import Flow, Run
from runtime.nodes.start.schema import by_field_names, input_schema
from runtime.store.crowding import check_queue
from runtime.store.transactions import Outbox
from runtime.tools.models import Tool
from runtime.triggers.launching import launch, published_start


def offered_to(user: User) -> QuerySet[Tool]:
    runnable = workspaces_of(user, Right.RUN)
    tools = Tool.objects.filter(flow__workspace__in=runnable, flow__is_paused=False, flow__published__isnull=False)
    return tools.select_related("flow").order_by("name")


def described(tool: Tool) -> dict[str, Value]:
    begins = published_start(tool.flow)
    return {
        "name": tool.name,
        "title": tool.flow.name,
        "description": (begins.tool and begins.tool.description) or f"Runs the flow “{tool.flow.name}”.",
        "inputSchema": input_schema(begins.fields),
    }


def accepted_input(flow: Flow, arguments: Value) -> Value:
    """Raises BadInput, or Crowded."""
    check_queue(flow)
    start = published_start(flow)
    return start.accept_from_outside(by_field_names([field.name for field in start.fields], arguments))


def begin(outbox: Outbox, user: User, flow: Flow, given: Value) -> UUID:
    record(user, flow.workspace_id, "ran", flow.name, "As a tool", path=f"/flows/{flow.pk}/", repeats=True)
    return launch(outbox, flow, Run.Trigger.API.value, given, user_id=user.pk)


def state_of(user: User, run_id: UUID) -> dict[str, Value] | None:
    run = Run.objects.filter(pk=run_id, workspace__in=workspaces_of(user, Right.VIEW)).first()
    return told_to_caller(run) if run else None
