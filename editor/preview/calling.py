"""Making a call from the editor, outside any run."""

from uuid import uuid4

from asgiref.sync import async_to_sync
from django.db import connection

from runtime.engine.effects import Call
from runtime.engine.plan import PlannedNode
from runtime.engine.values import Value
from runtime.hosts import allowed_hosts
from runtime.models import Flow
from runtime.outgoing.attempts import Attempt, Site

MAX_WAIT_SECONDS = 60


def attempt_for(flow: Flow, node: PlannedNode) -> Attempt:
    site = Site(flow.workspace_id, flow.pk, None, is_test=True)
    return Attempt(str(uuid4()), allowed_hosts(), min(node.idle_seconds, MAX_WAIT_SECONDS), site)


def work_out(flow: Flow, node: PlannedNode, call: Call) -> Value:
    """The result of a call that only reads, or its StepError. It blocks, since a dry run cannot be put down midway."""
    attempt = attempt_for(flow, node)
    if connection.vendor == "postgresql":
        connection.close()  # Back to the pool, from which the call may need one.
    return async_to_sync(attempt.perform)(call)
