"""Which recorded effect stands for one that a retry is about to make."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import count, islice

from runtime.engine import format_1, stops
from runtime.engine.course import Course, RecordedEffect, RecordedStep
from runtime.engine.decisions import Decisions
from runtime.engine.graph import Reach
from runtime.engine.marks import CHANGE, CLAIM, RUN, Mark
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.records import Labels
from runtime.engine.routes import loops_around
from runtime.engine.stops import Stop
from runtime.engine.tasks import Task
from runtime.engine.values import Value


class Recall:
    def __init__(self, plan: Plan, course: Course, decisions: Decisions) -> None:
        self.plan, self.course, self._decisions = plan, course, decisions
        self.brought_along: set[RecordedStep] = set()
        self._left_as_is: set[str] = set()
        self._effect_counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._digests_written: Counter[str] = Counter()
        self._digests_taken: Counter[str] = Counter()
        self._not_reached: dict[str, set[RecordedStep]] = {}
        for position, step in () if course.takes_other_routes else course.steps.items():
            is_decided = decisions.about("moved", step.node_id) or decisions.about("other_data", step.node_id)
            if step.has_changed and not (
                step.is_doomed or position.row_key or is_decided or format_1.is_set_aside(step)
            ):
                self._not_reached.setdefault(step.node_id, set()).add(step)

    def bring_along(self, course: Course) -> None:
        """Add what a failed run did for the rows that it has given back."""
        for position, step in course.steps.items():
            own = self.course.steps.get(position)
            if position.row_key and step.is_kept and not (own and own.is_kept and own.changes >= step.changes):
                step.is_held &= not step.is_held_failure
                step.choose_kept()
                self.course.steps[position] = step
                self.brought_along.add(step)

    def labels_of_passes(self, loop: RecordedStep, items: list[Value], row_keys: list[str] | None) -> Labels | None:
        """Passes go by their rows' keys if they did before, and else by their order.

        Once a person has decided about a list that has changed, an item that is still there keeps its pass.
        """
        if (
            loop in self.brought_along
            or not set(row_keys or ()).isdisjoint(loop.pass_labels or ())
            or not loop.load_items
        ):
            return row_keys
        before = loop.load_items()
        labels = list(loop.pass_labels or range(len(before)))
        unused = count(max(len(before), *(label + 1 for label in (0, *labels) if isinstance(label, int))))
        if self._decisions.has_any("other_data") and (places := stops.places_in(before, items)):
            labels = [next(unused) if place is None else labels[place] for place in places]
        elif not loop.pass_labels:
            return None
        for node_id in list(self._not_reached):  # A person knows that items have gone.
            if self.plan.nodes[loop.node_id] in loops_around(self.plan, self.plan.nodes[node_id]):
                del self._not_reached[node_id]
        return [*labels, *islice(unused, len(items))][: len(items)]

    def note_effect(self, number: int, mark: Mark, *, is_reused: bool) -> None:
        """Told of each effect as it goes onto the tape."""
        self._effect_counts[number][mark.kind] += 1
        self._digests_written[mark.digest] += bool(mark.kind in {CHANGE, RUN} and (is_reused or mark.earlier))

    def has_begun(self, number: int) -> bool:
        return bool(self._effect_counts.get(number))

    def forget_unwritten(self) -> None:
        self._digests_taken = self._digests_written.copy()

    def is_wait_over(self, task: Task, step: RecordedStep) -> bool:
        return step.is_held or self._has_change_ahead(task, step)

    def match(self, task: Task, step: RecordedStep | None, mark: Mark) -> RecordedEffect | Stop | None:
        """The effect is reused if it is kept. If not, it is what the new one goes on from."""
        in_place = step and self.next_effect(task, step, mark.kind)
        same = in_place if in_place and (mark.kind == CLAIM or self._is_same(task, in_place, mark)) else None
        if not (same and same.has_changed) and (set_aside := format_1.take_by_request(self.course, task)):
            return set_aside
        is_sent_again = self._decisions.about("other_data", task.node.node_id)
        if is_sent_again and mark.kind in {CHANGE, RUN} and not (same and (same.is_format_1 or not same.has_changed)):
            return self._made_in_any_pass(mark, same)
        if same or not (step and in_place and self._has_change_ahead(task, step)) or is_sent_again:
            return same
        if step in self.brought_along:
            return in_place
        if step.is_doomed:  # An alert is sent once, unless fresh reads have given it something new to be about.
            return in_place if step.load_payload and step.load_payload() == task.message[1] else None
        if format_1.is_set_aside(step) and stops.items_of(task, step):
            return None
        if step.node_id in self._left_as_is and len(step.effects) == 1 and in_place.is_kept:
            return in_place
        stop = stops.other_data(task, step, in_place, self.plan)
        if is_sent_again is False and stop.may_leave:
            self._left_as_is.add(step.node_id)
            return in_place
        return stop

    def _made_in_any_pass(self, mark: Mark, in_place: RecordedEffect | None) -> RecordedEffect | None:
        """A person has chosen to send what differs. A request that was made in another pass does not differ."""
        made, taken = self._changes_by_digest.get(mark.digest, []), self._digests_taken[mark.digest]
        self._digests_taken[mark.digest] += 1
        return in_place or made[taken] if taken < len(made) else None

    @cached_property
    def _changes_by_digest(self) -> dict[str | None, list[RecordedEffect]]:
        found = defaultdict(list)
        for step in self.course.steps.values():
            for effect in step.effects:
                if effect.has_changed:
                    found[effect.digest].append(effect)
        return found

    def next_effect(self, task: Task, step: RecordedStep, kind: str) -> RecordedEffect | None:
        """A failure that is kept answers all the step's further attempts too."""
        effects, at = step.by_kind.get(kind, []), self._effect_counts[task.number][kind]
        if at < len(effects):
            return effects[at]
        return effects[-1] if effects and effects[-1].has_failed and effects[-1].is_kept else None

    def _has_change_ahead(self, task: Task, step: RecordedStep) -> bool:
        return any(self._effect_counts[task.number][kind] <= at for kind, at in step.last_changes.items())

    @staticmethod
    def _is_same(task: Task, effect: RecordedEffect, mark: Mark) -> bool:
        return format_1.is_same(task, effect) if effect.is_format_1 else effect.digest == mark.digest

    # Done steps that the retry passes by

    def note_reached(self, step: RecordedStep) -> None:
        if steps := self._not_reached.get(step.node_id):
            steps.discard(step)

    def passed_by(self, at_work: Iterable[PlannedNode]) -> list[Stop]:
        """The nodes of done steps that the run has not come to, and cannot come to from where it is."""
        node_ids = [node_id for node_id, steps in self._not_reached.items() if steps]
        ahead = 0
        for node in at_work if node_ids else ():
            ahead |= self._reach(node)
        return [
            Stop("moved", node_id, str(len(self._not_reached[node_id])))
            for node_id in node_ids
            if not ahead >> self.plan.nodes[node_id].index & 1
        ]

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.plan, lambda *_: True)
