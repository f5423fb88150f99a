"""What a person has decided about a retry, and the course that follows from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from runtime.engine.course import Course, RecordedStep
from runtime.engine.plan import Plan
from runtime.engine.positions import lost_positions

Matter: TypeAlias = Literal["again", "unsure", "failed", "moved", "other_data"]
"""A step that is asked again; a call that may have acted; a failure that the flow went on from; a done step that has
lost its position; or one that would now be about other data."""

BY_PERSON = "byPerson"


def decision_key(matter: Matter, flow_id: object, node_id: str) -> str:
    return f"{matter} {flow_id} {node_id}"


@dataclass(frozen=True)
class Decisions:
    flow_id: object
    chosen: dict[str, bool]
    """By their keys: true to make the step afresh, false to leave it as it was. Sub flows inherit them."""

    def about(self, matter: Matter, node_id: str) -> bool | None:
        return self.chosen.get(decision_key(matter, self.flow_id, node_id))

    def has_any(self, matter: Matter) -> bool:
        return any(key.startswith(f"{matter} ") for key in self.chosen)

    def apply(self, course: Course, target: Plan) -> None:
        """Leave in the course only the steps that the next try knows, each with the results that it keeps."""
        # Where nothing else is left to do, a person who retries can only mean those failures.
        tries_failures = self.chosen.get(BY_PERSON, False) and not course.has_work_left
        asks_again = self.has_any("again")
        for position, step in list(course.steps.items()):
            if step.node_id in lost_positions(step.plan, target) or self.about("again", step.node_id):
                del course.steps[position]
                continue
            if step.is_held_failure:
                chosen = self.about("failed", step.node_id)
                step.is_held = not (tries_failures if chosen is None else chosen)
                course.takes_other_routes |= not step.is_held
            elif step.is_unsure and self.about("unsure", step.name) is False and step.can_be_confirmed:
                step.confirm()
            for effect in step.effects:
                effect.is_checked |= asks_again or step.plan is not target
            step.choose_kept()

    def undecided_moves(self, course: Course, target: Plan) -> Iterator[tuple[RecordedStep, str]]:
        """The done steps that the target version would not know again, each with the reason."""
        for step in course.steps.values():
            reason = lost_positions(step.plan, target).get(step.node_id)
            if reason and step.has_changed and not step.is_doomed and self.about("moved", step.node_id) is None:
                yield step, reason
