"""A sub flow's recorded answer holds only while its input and its published version do. Otherwise it is played too."""

from dataclasses import dataclass, field
from uuid import UUID

from msgspec.structs import replace

from editor.changes.parts import is_equal
from editor.preview.dry_run import Read
from editor.rehearsal.past import plan_of, record, rehearsable
from editor.rehearsal.recordings import Exchange, Outcome
from editor.rehearsal.stage import NotRehearsed, perform
from runtime.columns import first_id_at
from runtime.engine.errors import StepError
from runtime.engine.values import Value
from runtime.models import Flow


@dataclass
class SubFlows:
    workspace_id: int
    read: Read
    _flows: dict[str, Flow | None] = field(default_factory=dict)

    def answer(self, asked: Exchange, before: Exchange) -> Value:
        """What the sub flow would say now. Raises NotRehearsed where that cannot be known."""
        told, flow_id = before.result(), asked.request["flowId"]
        if isinstance(told, StepError):  # It never began.
            return told
        if is_equal(asked.request, before.request) and self._last_published(flow_id) < UUID(told["runId"]):
            return told
        if (flow := self._flow(flow_id)) is None or flow.published_id is None:
            raise NotRehearsed("a sub flow is no longer published")
        if (run := rehearsable(flow.pk).filter(pk=told["runId"]).first()) is None:
            raise NotRehearsed(f"the sub flow “{flow.name}” may answer differently now, and has no run to replay")
        recording = record(run)
        anew = replace(recording, given=replace(recording.given, input=asked.request["input"]))
        if (outcome := perform(plan_of(flow.published_id), anew, self.read, self.answer).outcome) is None:
            raise NotRehearsed(f"the sub flow “{flow.name}” now makes a call that was never recorded")
        was = _as_told(recording.outcome)
        return told | {name: value for name, value in _as_told(outcome).items() if not is_equal(value, was[name])}

    def _flow(self, flow_id: str) -> Flow | None:
        if flow_id not in self._flows:
            flows = Flow.objects.filter(workspace=self.workspace_id, pk=flow_id)
            self._flows[flow_id] = flows.select_related("published").defer("published__file").first()
        return self._flows[flow_id]

    def _last_published(self, flow_id: str) -> UUID:
        """When it or any flow below it was, as a run's id. The sub flow's own run may have been deleted since."""
        reached, latest = [flow_id], UUID(int=0)
        for key in reached:
            if (flow := self._flow(key)) and flow.published:
                latest = max(latest, first_id_at(flow.published.created_at))
                reached += (called for called in plan_of(flow.published.pk).flows_called if called not in reached)
        return latest


def _as_told(outcome: Outcome) -> dict[str, Value]:
    return {"status": outcome.status, "code": outcome.code, "message": outcome.message, "output": outcome.output}
