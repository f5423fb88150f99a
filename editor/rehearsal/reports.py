"""What the rehearsing process can be asked for. It only reads the database."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from itertools import islice
from uuid import UUID

from msgspec.structs import replace

from editor.changes.differences import names_in
from editor.changes.wording import ANY_FIELD, Wording
from editor.preview.abridging import abridged
from editor.preview.calling import work_out
from editor.rehearsal.models import KeptTest
from editor.rehearsal.past import STAND_IN, plan_of, plan_without_secrets, record, rehearsable
from editor.rehearsal.recordings import Exchange, Outcome, Recording, read_recording
from editor.rehearsal.stage import Difference, NotRehearsed, Performance, compared, perform
from editor.rehearsal.sub_flows import SubFlows
from editor.rehearsal.verdicts import SAME, CallVerdict, Verdict, judge, skipped
from runtime.engine.flowfile import read_flow
from runtime.engine.formulas.words import Words, field_label
from runtime.engine.plan import Plan
from runtime.engine.redaction import MASK
from runtime.engine.values import Value, dump_json, load_json
from runtime.insight.excerpts import about, input_values
from runtime.insight.tries import latest_tries
from runtime.models import Flow, Run
from runtime.versions import without_pins

MAX_SECONDS = 20
MAX_CLOCK_SECONDS = 90
"""Scripts work in processes of their own, whose time only the clock shows."""

_KINDS = ["changed", "unrecorded", "reworded", "skipped", "same"]
_CALLS_SHOWN = 50
_FIELDS_SHOWN = 12
_LABELS = {"url": "Address", "json": "Data", "content": "Data", "letter": "Mail", "flowId": "Flow"}
_BOOKKEEPING = {"nodeId", "isNamed", "isList"}
_NAMING = {"connection": "connection", "table": "table", "flowId": "flow"}


@dataclass(frozen=True)
class _Tried:
    verdict: Verdict
    recording: Recording | None = None
    performance: Performance | None = None
    before: Outcome | None = None
    """What the draft's outcome is compared with."""

    @property
    def differences(self) -> list[Difference]:
        return self.performance.differences if self.performance else []


class Rehearsal:
    def __init__(self, flow_id: str, file: Value) -> None:
        self.flow = Flow.objects.get(pk=flow_id)
        self.plan = plan_without_secrets(without_pins(read_flow(file)))
        self.read = partial(work_out, self.flow)
        self.sub_flows = SubFlows(self.flow.workspace_id, self.read)
        self.began = time.process_time(), time.monotonic()

    def report(self, most_runs: int) -> dict[str, Value]:
        """Of the flow's tests and its latest runs."""
        tests = [self._test_result(test) for test in self._tests()]
        groups: defaultdict[Verdict, list[Value]] = defaultdict(list)
        calls: defaultdict[CallVerdict, dict[UUID, Value]] = defaultdict(dict)
        examples: dict[CallVerdict, Value] = {}
        for run in list(latest_tries(rehearsable(self.flow.pk)).filter(is_test=False)[:most_runs]):
            tried, values = self._try(run), input_values([run.pk]).get(run.pk, [])
            row = {"id": run.pk, "createdAt": run.created_at, "message": run.message, "about": about(values)}
            groups[tried.verdict].append(row)
            for difference in tried.differences:
                call = CallVerdict(difference.kind, difference.exchange.node_id, difference.exchange.label)
                calls[call][run.pk] = row
                if call not in examples:
                    examples[call] = self._told(difference)
        ordered = sorted(groups.items(), key=lambda group: (_KINDS.index(group[0].kind), -len(group[1])))
        return {
            "tests": tests,
            "groups": [{"kind": key.kind, "sentence": key.sentence(len(runs)), "runs": runs} for key, runs in ordered],
            "calls": [
                {"sentence": call.sentence(len(runs)), "runs": list(runs.values()), "example": examples[call]}
                for call, runs in calls.items()
            ],
        }

    def detail(self, run_id: str | None = None, test_id: int | None = None) -> dict[str, Value]:
        subject = self._run(run_id) if run_id else next(self._tests(pk=test_id), None)
        tried = self._try(subject) if subject else _Tried(skipped("the data is gone"))
        return {
            "kind": tried.verdict.kind,
            "sentence": f"This run {tried.verdict.of_one}.",
            "before": _shown(tried.before),
            "after": _shown(tried.performance.outcome) if tried.performance else None,
            "sent": tried.performance.sent if tried.performance else {},
            "calls": [self._told(difference) for difference in tried.differences[:_CALLS_SHOWN]],
            "callCount": len(tried.differences),
        }

    def recording(self, run_id: str) -> dict[str, Value]:
        try:
            if (run := self._run(run_id)) is None:
                raise NotRehearsed("the data is gone")
            return _kept(record(run))
        except NotRehearsed as reason:
            return {"refusal": f"This run cannot be a test, because {reason}."}

    def renewed(self, test_ids: list[int]) -> list[dict[str, Value]]:
        """Each test as the draft plays it, for those that it plays to an ending."""
        renewed = []
        for test in self._tests(pk__in=test_ids):
            tried = self._try(test)
            if tried.recording and (played := tried.performance) and played.outcome:
                given = replace(tried.recording.given, drawn=played.drawn)
                renewed.append({"id": test.pk} | _kept(Recording(given, played.exchanges, played.outcome)))
        return renewed

    def _run(self, run_id: str) -> Run | None:
        return rehearsable(self.flow.pk).filter(pk=run_id).first()

    def _tests(self, **which: Value) -> Iterator[KeptTest]:
        ids = list(KeptTest.objects.filter(flow=self.flow.pk, **which).values_list("pk", flat=True))
        return (test for test_id in ids for test in KeptTest.objects.filter(pk=test_id))

    def _try(self, subject: Run | KeptTest) -> _Tried:
        if time.process_time() - self.began[0] > MAX_SECONDS or time.monotonic() - self.began[1] > MAX_CLOCK_SECONDS:
            return _Tried(skipped("the rehearsal’s time was used up"))
        try:
            if isinstance(subject, Run):
                before, performance = self._against_published(subject, recording := record(subject))
            else:  # A test outlives its sub flows' runs, and so stands on the answers that it holds.
                performance = perform(self.plan, recording := read_recording(subject.recording), self.read, None)
                before = recording.outcome
        except NotRehearsed as reason:
            return _Tried(skipped(str(reason)))
        except MemoryError:
            return _Tried(skipped("replaying takes too much memory"))
        return _Tried(judge(before, performance), recording, performance, before)

    def _against_published(self, run: Run, recording: Recording) -> tuple[Outcome, Performance]:
        """What has been published since the run, sub flows included, is not the draft's doing."""
        play = partial(perform, recording=recording, read=self.read, ask_sub_flow=self.sub_flows.answer)
        plan = self._published_plan
        if plan is None or (plan is plan_of(run.version_id) and not plan.flows_called):
            return recording.outcome, play(self.plan)
        if (published := play(plan)).outcome is None:
            raise NotRehearsed("the published version needs an answer that the earlier version never got")
        return published.outcome, compared(published, play(self.plan))

    @cached_property
    def _published_plan(self) -> Plan | None:
        """With the draft's labels. Messages quote them, and a new name alone is no difference."""
        if (version := self.flow.published) is None:
            return None
        plan, labels = plan_of(version.pk), {key: node.label for key, node in self.plan.nodes.items()}
        renamed = {key for key, node in plan.nodes.items() if labels.get(key, node.label) != node.label}
        nodes = [n | {"label": labels[n["nodeId"]]} if n["nodeId"] in renamed else n for n in version.file["nodes"]]
        return plan_without_secrets(read_flow(version.file | {"nodes": nodes})) if renamed else plan

    def _test_result(self, test: KeptTest) -> dict[str, Value]:
        """A test also fails on a call that differs: charging the wrong amount ends just like charging the right one."""
        tried = self._try(test)
        sentence = f"It {tried.verdict.of_one}"
        if tried.verdict == SAME and tried.differences:
            sentence += f", but its call at “{tried.differences[0].exchange.label}” differs"
        return {
            "id": test.pk,
            "name": test.name,
            "passes": tried.verdict == SAME and not tried.differences,
            "sentence": f"{sentence}.",
            "canAccept": bool(tried.performance and tried.performance.outcome),
        }

    @cached_property
    def _wording(self) -> Wording:
        return Wording(Words({}, {}), names_in(self.flow.workspace_id))

    def _told(self, difference: Difference) -> dict[str, Value]:
        before, after = _readable(difference.before), _readable(difference.after)
        form = [
            {**ANY_FIELD, "name": name, "label": _LABELS.get(name) or field_label(name).capitalize()}
            | {"widget": _NAMING.get(name, "plain")}
            for name in (after or {}) | (before or {})
        ]
        exchange, fields = difference.exchange, islice(self._wording.compare(form, before, after), _FIELDS_SHOWN)
        told = {"kind": difference.kind, "nodeId": exchange.node_id, "label": exchange.label}
        return told | {"summary": exchange.summary, "fields": [asdict(each) for each in fields]}


def _readable(exchange: Exchange | None) -> dict[str, Value] | None:
    if exchange is None:
        return None
    request: dict[str, Value] = load_json(dump_json(exchange.request).replace(STAND_IN.encode(), MASK.encode()))
    if exchange.operation == "ask_approval":
        request = request["ask"] | {"secondsToAnswer": request["seconds"]}
    request = {name: value for name, value in request.items() if name not in _BOOKKEEPING}
    body = request.get("json")  # A request's body is kept as it would be sent.
    return request | {"json": load_json(body)} if isinstance(body, str) else request


def _shown(outcome: Outcome | None) -> dict[str, Value] | None:
    if outcome is None:
        return None
    told = {"status": outcome.status, "nodeId": outcome.node_id, "message": outcome.message}
    return told | {"output": abridged(outcome.output)[0]}


def _kept(recording: Recording) -> dict[str, Value]:
    outcome = recording.outcome
    return {"recording": dump_json(recording).decode(), "status": outcome.status, "message": outcome.message}
