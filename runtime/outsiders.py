"""What a webhook's caller or a form's sender may hear of a run. The engine's messages name steps and data."""

from uuid import UUID

from runtime.models import Run
from runtime.plans import plan_of_version


def authors_message(run_id: UUID) -> str | None:
    """The run's message, if it is one that was written into an ending of the flow."""
    ended = Run.objects.filter(pk=run_id, ended_by="node", code=None)
    for flow_id, version_id, node_id, message in ended.values_list("flow", "version", "node_id", "message"):
        settings = plan_of_version(flow_id, version_id).nodes[str(node_id)].settings
        if settings and (declared := settings.declared()) and declared.message.strip():
            return message
    return None
