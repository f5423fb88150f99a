"""What a node sends for a sample, with its settings as they are being typed."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias
from uuid import NAMESPACE_OID, uuid5

from editor.preview.abridging import abridged
from editor.preview.calling import work_out
from editor.preview.dry_run import fresh, play
from editor.preview.samples import Where, sample_for, sample_input
from editor.preview.upstream import Upstream
from runtime.engine.effects import NEXT, Call, Delegated, Effect, End, Gather, Leave, Loop, Outcome, Sleep, Steps
from runtime.engine.errors import StepError
from runtime.engine.flowfile import FlowFile, read_flow
from runtime.engine.graph import DONE, EACH
from runtime.engine.scope import Scope
from runtime.engine.values import Value, shorten
from runtime.nodes.start import Start
from runtime.plans import plan_of

State: TypeAlias = Literal["worked_out", "recorded", "pinned", "tested", "expected", "ends", "failed", "incomplete"]

ENDS_AS = {
    "success": "a success",
    "failure": "a failure",
    "cancelled": "cancelled",
    "failed_transient": "failed for now",
}
WORKED_OUT = "Worked out from the sample."
BRANCH_ENDS = "This branch ends here."


@dataclass(frozen=True)
class Output:
    state: State
    message: str
    port: str | None = None
    payload: Value = None
    sends: str | None = None
    """What a test would really send."""
    has_effects: bool = False
    """Only a test or a run can tell what it really sends."""


def _sent_in_a_test(effect: Effect) -> str | None:
    match effect:
        case Call() | Delegated(operation="sub_flow"):
            return effect.summary
    return None


class Subject:
    """The node being looked at: as it is saved, or as `typed` has it."""

    def __init__(self, where: Where, typed: Value = None) -> None:
        saved = next(node for node in where.file["nodes"] if node["nodeId"] == where.node_id)
        self.where, self.sample = where, sample_for(where)
        self.entry = read_flow({"nodes": [{**(typed or saved), "nodeId": where.node_id}]}).nodes[0]
        self.plan = plan_of(FlowFile(nodes=[self.entry.model_copy(update={"pin": None})]), where.flow.workspace_id)
        self.node = self.plan.nodes[where.node_id]

    def described(self, output: Output, *, whole: bool) -> dict[str, Value]:
        kind = self.node.kind
        payload, is_cut = (output.payload, False) if whole else abridged(output.payload)
        is_single_step = kind.shape in {"step", "decision", "terminal"} and not kind.joins
        is_worth_pinning = kind.calls_out if kind.shape == "terminal" else is_single_step or kind.shape == "start"
        has_result = output.state not in {"failed", "incomplete"}
        return {
            "state": output.state,
            "message": self.plan.redactor.text(output.message),
            "port": output.port,
            "payload": payload,
            "isCut": is_cut,
            "sends": output.sends and self.plan.redactor.text(output.sends),
            "canTest": is_single_step and self.node.settings is not None,
            "canPin": has_result and is_worth_pinning,
            "runIds": self._run_ids(),
        }

    def _run_ids(self) -> list[str]:
        """The runs whose data a result may hold: the sample's, and those behind earlier pins."""
        where = self.where
        own = {str(where.run.pk)} if where.run else set()
        return sorted(own | Upstream(where.file, where.node_id).pinned_run_ids())

    def output(self) -> Output:
        output, pin, shape = self.unpinned_output(), self.entry.pin, self.node.kind.shape
        if pin is None:
            return output
        if shape == "start":
            return Output("pinned", "Pinned as the sample that later nodes show.", NEXT, pin.payload)
        message = "Pinned. Test runs use this in place of the step; published runs never do."
        return Output("pinned", message, None if shape == "terminal" else pin.port, pin.payload, output.sends)

    def unpinned_output(self) -> Output:
        settings = self.node.settings
        if settings is None:
            return Output("incomplete", "Finish the settings, and what the node sends will appear here.")
        if isinstance(settings, Start):
            if self.where.run is None:
                message = "Made from the fields' examples. Later nodes show these until the flow has run."
                return Output("worked_out", message, NEXT, settings.sample_input())
            return Output("recorded", "The run's input.", NEXT, sample_input(settings, self.sample.scope.input))
        scope = fresh(self.sample.scope)
        try:
            return self._from_outcome(self.node.act(scope), scope)
        except StepError as error:
            return Output("failed", f"With this data it would fail: {error.message}.")

    def _from_outcome(self, outcome: Outcome, scope: Scope) -> Output:
        match outcome:
            case End():
                said = f": “{outcome.message}”" if outcome.message.strip() else "."
                return Output("ends", f"The run ends here as {ENDS_AS[outcome.status]}{said}", None, outcome.output)
            case Leave():
                return Output("ends", "No further pass starts." if outcome.whole_loop else "This pass ends here.")
            case Loop(times=0):
                return Output("worked_out", "There is nothing to go through, so it is done at once.", DONE)
            case Loop():
                passes = "1 pass, which gets" if outcome.times == 1 else f"{outcome.times:,} passes. The first gets"
                return Output(
                    "worked_out", f"{passes} this.", EACH, outcome.items[0] if outcome.items else scope.payload
                )
            case Gather():
                return self._joined()
            case tuple():
                return Output("worked_out", WORKED_OUT, *outcome[:2]) if outcome[0] else Output("ends", BRANCH_ENDS)
        return self._with_effects(outcome, scope)

    def _with_effects(self, steps: Steps, scope: Scope) -> Output:
        (port, payload, _), effects = play(self.node, steps, partial(work_out, self.where.flow))
        if all(isinstance(effect, Sleep) for effect in effects):
            logged = shorten(" · ".join(message for *_, message in scope.lines), 500)
            return Output("worked_out", WORKED_OUT + (logged and f" It logs: {logged}"), port, payload)
        sends = "; ".join(filter(None, map(_sent_in_a_test, effects))) or None
        if self.sample.failure:
            output = Output("failed", f"In the run, {self.sample.failure}.")
        elif port is None:
            output = Output("ends", f"{sends}. {BRANCH_ENDS}")
        elif self.sample.sent:
            output = Output("recorded", "What it sent in the run.", *self.sample.sent[:2])
        else:
            output = Output(
                "expected", "These are its fields. A test or a run will fill in the real values.", port, payload
            )
        return replace(output, sends=sends if self.node.kind.calls_out else None, has_effects=True)

    def _joined(self) -> Output:
        """A Join's result depends on every branch, so ask what would reach a node wired after it."""
        file, after = self.where.file, f"after {uuid5(NAMESPACE_OID, self.where.node_id)}"
        own = self.entry.model_dump(by_alias=True, exclude_none=True)
        nodes = [own if node["nodeId"] == own["nodeId"] else node for node in file["nodes"]]
        wire = {"source": own["nodeId"], "sourcePort": NEXT, "target": after}
        probed = file | {"nodes": [*nodes, {"nodeId": after, "type": ""}], "edges": [*file["edges"], wire]}
        sample = sample_for(Where(self.where.flow, probed, after, self.where.run))
        if sample.obstacle:
            return Output("failed", sample.obstacle)
        return Output("worked_out", WORKED_OUT, NEXT, sample.scope.payload)
