"""An Agent's tools: published flows, which the model may have run."""

from collections.abc import Callable, Generator
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from runtime.engine.effects import Delegated, Effect
from runtime.engine.errors import StepError
from runtime.engine.forms import Form, Settings
from runtime.engine.scope import Scope
from runtime.engine.values import BadJson, Value, as_text, escape_controls, parse_json, shorten
from runtime.nodes.agent_prompts import attach, with_files_named
from runtime.nodes.start.schema import by_field_names
from runtime.nodes.sub_flow import FlowId, count_child
from runtime.outgoing.language_models.attachments import readable_type

_MOST_CHARACTERS = 50_000


class ToolChoice(Settings):
    flow_id: Annotated[FlowId, Form("Flow", "flow")]
    purpose: Annotated[
        str,
        Field(max_length=1000),
        Form("When to use it", "plain", "Told to the model. If left empty, the flow's own description."),
    ] = ""


def use_tool(call: dict[str, Value], node_id: str, scope: Scope, files: list[Value]) -> Generator[Effect, Value, str]:
    """What the model is told in reply. It hears of its own mistakes and of a flow's failure, and can go another way.

    The files in a tool's output are added to `files`.
    """

    def name_file(reference: dict[str, Value]) -> str:
        if readable_type(reference):
            return attach(files, reference)
        name = shorten(as_text(reference.get("name")), 100)
        scope.log(node_id, f"The model is told that it cannot read the file “{name}” from {title}.", "warning")
        return f"(the file “{name}”, whose content you cannot see)"

    if not (tool := call["tool"]):
        scope.log(
            node_id, f"The model asked for a tool “{shorten(call['name'], 60)}”, which it does not have.", "warning"
        )
        return "There is no tool of this name."
    try:
        given = parse_json(call["arguments"].encode())
    except BadJson:
        given = None
    title = f"“{tool['title']}”"
    if not isinstance(given, dict):
        scope.log(node_id, f"The model asked for {title} with an input that cannot be read.", "warning")
        return "The arguments must be a JSON object."
    given = by_field_names(tool["fields"], given)
    given = {name: given[name] for name in tool["fields"] if name in given}
    scope.log(node_id, f"The model runs {title}{f' with {_in_brief(given)}' if given else ''}.")
    try:
        request = {"flowId": tool["flowId"], "input": given}
        child = yield Delegated("sub_flow", request, f"Run {title}", starts_run=True)
    except StepError as error:
        if error.code != "BAD_INPUT":
            raise
        scope.log(node_id, error.message, "warning")
        return error.message
    count_child(scope, child)
    scope.charge(Decimal(0))
    if child.get("unsureCalls"):
        # The model might well try again, and whether to do that is for a person to decide.
        raise StepError(f"{title} made a call that may or may not have been carried out: {child['message']}")
    scope.log(node_id, f"{title} ended: {child['message']}", "info" if child["status"] == "success" else "warning")
    return _told(child, name_file)


def _in_brief(given: Value) -> str:
    return escape_controls(shorten(as_text(given), 200))


def _told(child: dict[str, Value], name_file: Callable[[dict[str, Value]], str]) -> str:
    told = as_text({name: with_files_named(child[name], name_file) for name in ("status", "message", "output")})
    return told if len(told) <= _MOST_CHARACTERS else f"{told[:_MOST_CHARACTERS]}… (The rest is cut off.)"
