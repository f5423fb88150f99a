"""Published flows as a model is told of them."""

from runtime.engine.errors import StepError
from runtime.models import Flow
from runtime.nodes.start.schema import input_schema, tool_name
from runtime.outgoing.language_models.ledger import Tool
from runtime.plans import start_of


def tools_of(workspace_id: int, chosen: list[dict[str, str]]) -> dict[str, Tool]:
    found = Flow.objects.filter(workspace=workspace_id, pk__in=[choice["flowId"] for choice in chosen])
    flows = {str(flow.pk): flow for flow in found.select_related("published")}
    tools: dict[str, Tool] = {}
    for number, choice in enumerate(chosen, 1):
        if (flow := flows.get(choice["flowId"])) is None:
            raise StepError("one of its tools was deleted; remove it in the editor", "NO_SUCH_FLOW", permanent=True)
        if flow.published is None:
            raise StepError(f"its tool “{flow.name}” is not published; publish it", "NO_SUCH_FLOW", permanent=True)
        name, description = (
            tool_name(flow.name),
            choice["purpose"] or flow.published.file.get("description") or flow.name,
        )
        fields = start_of(flow.pk, flow.published.pk).fields
        while name in tools:
            name += f"_{number}"
        tools[name] = Tool(str(flow.pk), flow.name, description, input_schema(fields), [field.name for field in fields])
    return tools
