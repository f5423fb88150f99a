"""What a retry would keep, what it has left to do, and what a person must decide first. Sub flows are included."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TypedDict
from uuid import UUID
from zoneinfo import ZoneInfo

from runtime.engine.course import Course, RecordedStep
from runtime.engine.decisions import Decisions, Matter, decision_key
from runtime.engine.endings import NEEDS_DECISION
from runtime.engine.forecast import Forecast
from runtime.engine.graph import Reach
from runtime.engine.marks import CLAIM, RUN
from runtime.engine.plan import Plan
from runtime.engine.recorded_try import doomed_ports
from runtime.engine.scope import Scope
from runtime.inputs import real_input
from runtime.models import Run
from runtime.plans import plan_of_version
from runtime.requests import revealed_request
from runtime.store.courses import CourseReader
from runtime.store.leases import tickets
from runtime.store.retrying import tries_of
from runtime.store.sql import Sql


class Doubt(TypedDict):
    step: str
    why: str


class Done(TypedDict):
    key: str
    step: str
    times: int
    changed: bool
    askedAgain: bool


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


class Outlook:
    def __init__(self, tries: list[Run], run: Run, version_id: int, input_json: bytes | None) -> None:
        """`tries` are newest first, and `run` is the one to go on from."""
        self._run, self._reader = run, CourseReader()
        self._unsure: list[Doubt] = []
        self._matters: dict[tuple[Matter, UUID, str], tuple[str, str]] = {}
        self._counts: Counter[tuple[Matter, UUID, str]] = Counter()
        self._done: dict[str, Done] = {}
        self._left: dict[str, None] = {}
        self._asked_again = run.given.context.get("decisions", {}) if run.code == NEEDS_DECISION else {}
        self._note_unsure(tries[: tries.index(run) + 1])
        self._look_at(tries, version_id, input_json, "")

    @cached_property
    def questions(self) -> dict[str, Doubt]:
        """The doubts about recorded steps, by the keys of their decisions."""
        return {
            decision_key(*matter): Doubt(step=step, why=why.replace("TIMES", _times(self._counts[matter]), 1))
            for matter, (step, why) in self._matters.items()
        }

    @property
    def doubts(self) -> list[Doubt]:
        return [*self._unsure, *self.questions.values()]

    @property
    def choices(self) -> list[Doubt]:
        return [doubt for key, doubt in self.questions.items() if not key.startswith("moved ")]

    @property
    def done(self) -> list[Done]:
        return list(self._done.values())

    @property
    def left(self) -> list[str]:
        return list(self._left)

    def _note_unsure(self, runs: Iterable[Run]) -> None:
        for run in runs:
            for call in run.unsure_calls or ():
                node = plan_of_version(run.flow_id, run.version_id).nodes.get(call["nodeId"])
                why = f"{call['summary']} was sent, and may have taken effect. It will be sent again."
                self._unsure.append(Doubt(step=node.label if node else "A sub flow", why=why))

    def _look_at(self, tries: list[Run], version_id: int, input_json: bytes | None, inside: str) -> None:
        flow_id, latest = tries[0].flow_id, tries[0]
        plan, decisions = plan_of_version(flow_id, version_id), Decisions(flow_id, {})
        course = self._reader.read(((one.pk, flow_id, one.version_id) for one in reversed(tries)), plan)

        def ask(matter: Matter, node_id: str, of: Plan, why: str) -> None:
            self._matters.setdefault((matter, flow_id, node_id), (inside + of.nodes[node_id].label, why))
            self._counts[matter, flow_id, node_id] += 1

        for step, reason in decisions.undecided_moves(course, plan):
            ask("moved", step.node_id, step.plan, f"It was done TIMES, but {reason}. What it did may be done again.")
        decisions.apply(course, plan)
        for step in course.steps.values():
            if step.is_held_failure and (step.tried_a_change or not course.has_work_left):
                why = "It failed TIMES, and later steps were done without it. Trying it again may do both."
                ask("failed", step.node_id, step.plan, why)
        other_data = dict(course.doubts) if latest.version_id == version_id else {}
        if any(one.version_id != version_id for one in tries):
            forecast = self._forecast(latest, input_json, plan, course)
            other_data |= forecast.other_data
            for step in forecast.passed_by:
                ask("moved", step.node_id, step.plan, "It was done TIMES, but the run would no longer come to it.")
        mask = revealed_request(latest.given.context, plan)[1].text
        for node_id, request in other_data.items():
            ask(
                "other_data",
                node_id,
                plan,
                f"It was done, but about other data. If it is done again, it sends:\n{mask(request)}",
            )
        self._note_done(course, flow_id, inside)
        self._note_left(course, plan, latest, inside)
        for step in course.steps.values():
            for effect in step.effects:
                if effect.kind == RUN and not effect.is_kept and isinstance(effect.earlier, str):
                    self._look_into(UUID(effect.earlier), f"{inside}{step.plan.nodes[step.node_id].label} › ")

    def _look_into(self, first_try_id: UUID, inside: str) -> None:
        """A sub flow always runs its published version, and someone may have retried its run alone."""
        tries = list(tries_of(first_try_id).select_related("flow", "given"))
        if tries and (version_id := tries[0].flow.published_id):
            self._note_unsure(tries[:1] if tries[0].parent_id is None else ())
            self._look_at(tries, version_id, None, inside)

    @staticmethod
    def _forecast(run: Run, input_json: bytes | None, plan: Plan, course: Course) -> Forecast:
        (ticket,) = tickets(Sql(), [run.pk])
        given = real_input(input_json.decode() if input_json else ticket.input_json, ticket.context)
        request, settings = revealed_request(ticket.context, plan)[0], plan.settings
        scope = Scope(given, ticket.facts(), request, ZoneInfo(settings.time_zone), max_cost=settings.max_cost)
        forecast = Forecast(
            plan, scope, settings.max_node_executions, course, Decisions(run.flow_id, {}), ticket.facts_of
        )
        forecast.follow()
        return forecast

    def _note_done(self, course: Course, flow_id: UUID, inside: str) -> None:
        for step in course.steps.values():
            if _gives_recorded_result(step) and not step.is_doomed:
                key, label = (
                    f"{flow_id}/{step.node_id}" if inside else step.node_id,
                    step.plan.nodes[step.node_id].label,
                )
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
            if not (step.is_doomed or step.is_held or _gives_recorded_result(step))
            and (step.effects or not step.has_succeeded)
        }
        for node_id in (afresh | {latest.node_id}) & plan.nodes.keys():
            ahead |= reach(plan.nodes[str(node_id)])
        settled = {step.node_id for position, step in course.steps.items() if step.is_kept and not position.within}
        known = plan_of_version(latest.flow_id, latest.version_id).nodes
        for node in plan.nodes.values():
            is_ahead = ahead >> node.index & 1 or node.node_id not in known
            if is_ahead and node.is_slow and (node.node_id in afresh or node.node_id not in settled):
                self._left[inside + node.label] = None


def _gives_recorded_result(step: RecordedStep) -> bool:
    effects = [effect for effect in step.effects if effect.kind != CLAIM]
    return bool(effects) and effects[-1].is_kept and not step.has_failed
