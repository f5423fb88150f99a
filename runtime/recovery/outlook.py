"""What a retry would keep, what it has left to do, and what a person must decide first. Sub flows are included."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import TypedDict
from uuid import UUID
from zoneinfo import ZoneInfo

from runtime.engine.course import Course, RecordedStep
from runtime.engine.decisions import Decisions, Matter, decision_key
from runtime.engine.endings import NEEDS_DECISION
from runtime.engine.forecast import Forecast
from runtime.engine.graph import Reach
from runtime.engine.marks import CHANGE, RUN
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.recall import Recall
from runtime.engine.routes import doomed_ports
from runtime.engine.scope import Scope
from runtime.engine.stops import Stop, in_brief
from runtime.inputs import real_input
from runtime.models import Run
from runtime.outgoing.addresses import summary_as_shown
from runtime.plans import plan_of_version
from runtime.requests import revealed_request
from runtime.store.courses import CourseReader
from runtime.store.leases import tickets
from runtime.store.retrying import tries_of
from runtime.store.sql import Sql

_MOST_LISTED = 50
_PASSED_BY = "It was done TIMES, but the run would no longer come to it. Another step may do the same again."
_OTHER_DATA = (
    "It was done TIMES, and would now be about other data. Doing it again sends only the requests that it has not "
    "sent yet. The first is:"
)


class Doubt(TypedDict):
    step: str
    why: str


class Done(TypedDict):
    key: str
    step: str
    times: int
    changed: bool
    askedAgain: bool


@dataclass
class _Question:
    step: str
    why: str
    """`TIMES` stands for the count."""
    may_leave: bool
    times: int = 0

    @property
    def doubt(self) -> Doubt:
        return Doubt(
            step=self.step, why=self.why.replace("TIMES", "once" if self.times == 1 else f"{self.times:,} times", 1)
        )


class Outlook:
    def __init__(self, tries: list[Run], run: Run, version_id: int, input_json: bytes | None) -> None:
        """`tries` are newest first, and `run` is the one to go on from."""
        self._reader = CourseReader()
        self._questions: dict[str, _Question] = {}
        self._done: dict[str, Done] = {}
        self._left: dict[str, None] = {}
        self._asked_again = run.given.context.get("decisions", {}) if run.code == NEEDS_DECISION else {}
        self._look_at(tries, version_id, input_json, "")

    @property
    def questions(self) -> dict[str, Doubt]:
        """By the keys of their decisions."""
        return {key: question.doubt for key, question in self._questions.items()}

    @property
    def doubts(self) -> list[Doubt]:
        return list(self.questions.values())

    @property
    def choices(self) -> list[Doubt]:
        return [question.doubt for question in self._questions.values() if question.may_leave]

    @property
    def done(self) -> list[Done]:
        return list(self._done.values())

    @property
    def left(self) -> list[str]:
        return list(self._left)

    def _look_at(self, tries: list[Run], version_id: int, input_json: bytes | None, inside: str) -> None:
        flow_id, latest = tries[0].flow_id, tries[0]
        plan, decisions = plan_of_version(flow_id, version_id), Decisions(flow_id, {})
        course = self._reader.read(((one.pk, flow_id, one.version_id) for one in reversed(tries)), plan)
        mask = revealed_request(latest.given.context, plan)[1].text

        def ask(matter: Matter, about: str, node: PlannedNode, why: str, *, may_leave: bool, times: int = 1) -> None:
            key, question = decision_key(matter, flow_id, about), _Question(inside + node.label, mask(why), may_leave)
            self._questions.setdefault(key, question).times += times

        for step, reason in decisions.undecided_moves(course, plan):
            why = f"It was done TIMES, but {reason}. What it did may be done again."
            ask("moved", step.node_id, step.node, why, may_leave=False)
        _ask_about_failures(course, ask)
        for call in latest.unsure_calls or ():
            if (node := plan_of_version(flow_id, latest.version_id).nodes.get(call["nodeId"])) and node.kind.waits:
                why = "It was handed over, and may have done its work. It will be handed over again."
                ask("unsure", node.node_id, node, why, may_leave=False)
        decisions.apply(course, plan)
        stops = [Stop(*stop) for stop in course.stops] if latest.version_id == version_id else []
        if any(one.version_id != version_id for one in tries):
            stops += self._forecast(latest, input_json, Recall(plan, course, decisions))
        for stop in {stop[:2]: stop for stop in sorted(stops, key=lambda stop: not stop.may_leave)}.values():
            times = sum(step.has_changed for step in course.steps.values() if step.node_id == stop.node_id)
            why, times = (
                (_PASSED_BY, int(stop.details)) if stop.matter == "moved" else (f"{_OTHER_DATA}\n{stop.details}", times)
            )
            ask(stop.matter, stop.node_id, plan.nodes[stop.node_id], why, may_leave=stop.may_leave, times=times)
        self._note_done(course, flow_id, inside)
        self._note_left(course, plan, latest, inside)
        for step in course.steps.values():
            for effect in step.effects:
                if effect.kind == RUN and not effect.is_kept and isinstance(effect.earlier, str):
                    self._look_into(UUID(effect.earlier), f"{inside}{step.node.label} › ")

    def _look_into(self, first_try_id: UUID, inside: str) -> None:
        """A sub flow always runs its published version."""
        tries = list(tries_of(first_try_id).select_related("flow", "given"))
        if tries and (version_id := tries[0].flow.published_id):
            self._look_at(tries, version_id, None, inside)

    @staticmethod
    def _forecast(run: Run, input_json: bytes | None, recall: Recall) -> list[Stop]:
        (ticket,), settings = tickets(Sql(), [run.pk]), recall.plan.settings
        given = real_input(input_json.decode() if input_json else ticket.input_json, ticket.context)
        request = revealed_request(ticket.context, recall.plan)[0]
        scope = Scope(given, ticket.facts(), request, ZoneInfo(settings.time_zone), max_cost=settings.max_cost)
        return Forecast(scope, settings.max_node_executions, recall, ticket.facts_of).follow()

    def _note_done(self, course: Course, flow_id: UUID, inside: str) -> None:
        for step in course.steps.values():
            if _gives_recorded_result(step):
                key = f"{flow_id}/{step.node_id}" if inside else step.node_id
                label = step.node.label + (" (after the failure)" if step.is_doomed else "")
                was_asked = decision_key("again", flow_id, step.node_id) in self._asked_again
                done = self._done.setdefault(
                    key, Done(key=key, step=inside + label, times=0, changed=False, askedAgain=was_asked)
                )
                done["times"] += 1
                done["changed"] |= step.has_changed

    def _note_left(self, course: Course, plan: Plan, latest: Run, inside: str) -> None:
        doomed = doomed_ports(plan)
        reach, ahead = Reach(plan, lambda port, _: not doomed[port.node.node_id, port.name]), 0
        afresh = {
            step.node_id
            for step in course.steps.values()
            if not (step.is_doomed or step.is_held or (step.has_succeeded and _gives_recorded_result(step)))
            and (step.effects or not step.has_succeeded)
        }
        for node_id in (afresh | {latest.node_id}) & plan.nodes.keys():
            ahead |= reach(plan.nodes[str(node_id)])
        settled = {step.node_id for position, step in course.steps.items() if step.is_kept and not position.within}
        begun = {step.node_id for position, step in course.steps.items() if step.has_changed and position.within}
        known = plan_of_version(latest.flow_id, latest.version_id).nodes
        for node in plan.nodes.values():
            is_ahead = ahead >> node.index & 1 or node.node_id not in known
            if is_ahead and node.is_slow and (node.node_id in afresh or node.node_id not in settled):
                self._left[inside + node.label + (" (in the passes that remain)" if node.node_id in begun else "")] = (
                    None
                )


def _ask_about_failures(course: Course, ask: Callable[..., None]) -> None:
    listed = count()
    for step in course.steps.values():
        if step.is_held_failure and (step.tried_a_change or not course.has_work_left):
            unsure = ", though it may have taken effect" if step.is_unsure else ""
            why = f"It failed TIMES{unsure}, and later steps were done without it. Trying it again may do both."
            ask("failed", step.node_id, step.node, why, may_leave=True)
        elif step.is_unsure and not step.is_held and step.effects[-1].kind == CHANGE:
            is_listed = next(listed) < _MOST_LISTED
            why = _unsure(step) if is_listed else "It was also sent TIMES more, and may have taken effect."
            ask(
                "unsure",
                step.name if is_listed else step.node_id,
                step.node,
                why,
                may_leave=is_listed and step.can_be_confirmed,
            )


def _gives_recorded_result(step: RecordedStep) -> bool:
    """Or some of its results, as an Agent does whose tools have changed something."""
    if any(
        effect.has_changed and (effect.is_kept or (step.has_succeeded and not effect.flow_id))
        for effect in step.effects
    ):
        return True
    return not step.has_failed and bool(step.effects) and step.effects[-1].is_kept


def _unsure(step: RecordedStep) -> str:
    about = step.load_items()[step.item_index] if step.load_items else step.load_payload and step.load_payload()
    outcome = (
        "was refused, but may have taken effect" if not step.may_have_acted else "was sent, and may have taken effect"
    )
    where = f"In pass {step.item_index + 1:,}, for" if step.load_items else "The step was given"
    return f"{summary_as_shown(step.summary)} {outcome}.\n{where}: {in_brief(about, step.plan)}"
