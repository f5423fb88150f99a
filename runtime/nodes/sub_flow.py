from copy import deepcopy
from decimal import Decimal
from typing import Annotated, TypeAlias
from uuid import UUID

from pydantic import AfterValidator

from runtime.engine.effects import Act, Delegated, Steps
from runtime.engine.errors import StepError
from runtime.engine.file_texts import with_bytes
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scales import checked_json
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, as_text

_SENT = ("status", "code", "message", "output", "runId")


def _as_id(flow_id: str) -> str:
    try:
        return str(UUID(flow_id))
    except ValueError:
        raise ValueError("Choose the flow to run.") from None


FlowId: TypeAlias = Annotated[str, AfterValidator(_as_id)]


def count_child(scope: Scope, child: dict[str, Value]) -> None:
    executions, cost = child.get("nodeExecutions", 0), Decimal(child.get("cost", 0))
    scope.executions += executions
    scope.executions_of_children += executions
    scope.cost += cost
    scope.cost_of_children += cost
    scope.unpriced_tokens += child.get("unpricedTokens", 0)


def _running(request: dict[str, Value], scope: Scope) -> Delegated:
    def again(child: Value) -> tuple[str, Delegated] | None:
        if not child.get("needsNoPerson"):
            return None
        count_child(scope, child)
        return child["message"], _running(request | {"retryOf": child["runId"]}, scope)

    subject = {"flowId": request["flowId"], "input": request["input"]}
    return Delegated("sub_flow", request, "Run a sub flow", starts_run=True, again=again, subject=subject)


class SubFlow(Node):
    kind = Kind(
        type="SUB_FLOW",
        title="Sub Flow",
        group="Repeat and wait",
        icon="workflow",
        shape="decision",
        ports={"success": "Success", "failure": "Failure", "cancelled": "Cancelled"},
        on_failure="fails_run",
        calls_out=True,
        sample_result={"status": "success", "code": None, "message": "Done", "output": None, "runId": "…"},
        summary="Run another flow and go on by how it ended",
        help="Runs the published version of another flow in this workspace, waits for it, and sends its status, "
        "message and output. A run that failed for now leaves by Failure too. The other flow's steps, time and cost "
        "count toward this flow's limits.",
        synonyms=("call flow", "run flow", "child", "reuse", "execute workflow", "subflow"),
        example=Example(
            "Let a shared flow make the account.",
            {"flowId": "00000000-0000-0000-0000-000000000000", "input": {"name": "{{ payload.name }}"}},
            {"name": "New starter"},
        ),
    )

    flow_id: Annotated[FlowId, Form("Flow", "flow")]
    input: Annotated[Value, Form("Its input", "json", "If left empty, the data that arrives.", inputs_of="flowId")] = (
        None
    )
    output_only: Annotated[
        bool, Form("On success, send only its output", "toggle", "Without its status and message.", advanced=True)
    ] = False

    def compile(self, templates: Templates) -> Act:
        given = templates.value("{{ payload }}" if self.input in (None, "") else self.input)

        def act(scope: Scope) -> Steps:
            try:
                checked_json(child_input := given(scope))
                request = {"flowId": self.flow_id, "input": child_input}
                child = yield _running(request, scope)
            except StepError as error:
                message = f"The sub flow could not be run: {error.message}"
                scope.log(templates.node_id, message, "warning")
                child = {"status": "failure", "code": error.code, "message": message}
            else:
                if child["status"] in {"failure", "failed_transient"}:
                    scope.log(templates.node_id, f"The sub flow failed: {child['message']}", "warning")
            count_child(scope, child)
            if "bytes" in child:
                child = child | {"output": with_bytes(deepcopy(child["output"]), child["bytes"])}
            if child["status"] == "success" and self.output_only:
                return "success", child["output"], None
            port = "failure" if child["status"] == "failed_transient" else child["status"]
            return port, {name: child.get(name) for name in _SENT}, None

        return act

    def describe(self, words: Words) -> str:
        return f"Run {words.flow(self.flow_id)}"

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        return None if self.output_only and port == "success" else frozenset(_SENT)

    def cause_in(self, port: str, sent: Value) -> str:
        return as_text(sent.get("message")) if port != "success" and isinstance(sent, dict) else ""

    def flows_called(self) -> tuple[str, ...]:
        return (self.flow_id,)
