"""Reading the recorded course of a run's tries, through its sub flows."""

from collections.abc import Iterable
from functools import partial
from uuid import UUID

from runtime.engine.course import Course
from runtime.engine.plan import Plan
from runtime.engine.recorded_try import Child, RecordedTry
from runtime.engine.steps import Steps
from runtime.engine.values import load_json
from runtime.models import Run, RunInput
from runtime.plans import plan_of_version
from runtime.store.chunks import bodies_of
from runtime.store.leases import Ticket
from runtime.store.retrying import tries_of


class CourseReader:
    def __init__(self) -> None:
        self._children: dict[UUID, Child] = {}

    def read(self, tries: Iterable[tuple[UUID, UUID, int]], target: Plan | None = None) -> Course:
        """Takes the ids of each try, its flow and its version, oldest first."""
        course = Course()
        for run_id, flow_id, version_id in tries:
            plan, last_children = plan_of_version(flow_id, version_id), {}
            if plan.flows_called:
                last_children = dict(Run.objects.filter(parent=run_id).order_by("id").values_list("parent_step", "pk"))
            given = RunInput.objects.filter(run=run_id).values_list("json", flat=True)
            steps = Steps(bodies_of(run_id), load_json(given[0]) if given else None)
            RecordedTry(run_id, plan, steps, partial(self._child, last_children)).add_to(course, target or plan)
        return course

    def _child(self, last_children: dict[int | None, UUID], step: int, run_id: str | None) -> Child | None:
        child_id = UUID(run_id) if run_id else last_children.get(step)
        if child_id is None:
            return None
        if child_id not in self._children:
            found = Run.objects.filter(pk=child_id).values_list("first_try_id", "flow", "erasure").first()
            first_try_id, flow_id, erasure = found or (None, None, None)
            steps = (course := self.read(_tries(first_try_id or child_id))).steps.values()
            self._children[child_id] = Child(
                first_try_id or child_id,
                flow_id,
                # Of a run that is gone, or whose data was erased, nobody can say that it changed nothing.
                has_changed=course.has_changed or not found or bool(erasure),
                is_complete=course.is_complete,
                is_unsure=any(step.is_unsure for step in steps),
                may_have_acted=any(step.may_have_acted and not step.is_doomed for step in steps),
            )
        return self._children[child_id]


def _tries(first_try_id: UUID) -> list[tuple[UUID, UUID, int]]:
    return list(tries_of(first_try_id).order_by("id").values_list("pk", "flow", "version"))


def course_of(first_try_id: UUID, target: Plan | None = None) -> Course:
    return CourseReader().read(_tries(first_try_id), target)


def course_before(ticket: Ticket) -> Course:
    assert ticket.first_try_id
    earlier = (one for one in _tries(ticket.first_try_id) if one[0] != ticket.id)
    return CourseReader().read(earlier, plan_of_version(ticket.flow_id, ticket.version_id))
