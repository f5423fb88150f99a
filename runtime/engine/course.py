"""The recorded course of a run: what its tries did at each position, and which of those results a retry keeps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from uuid import UUID

from runtime.engine.marks import CHANGE, CLAIM, REPEATABLE, RUN
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.positions import Position
from runtime.engine.records import Labels
from runtime.engine.values import Value


@dataclass(slots=True, eq=False)
class RecordedEffect:
    kind: str
    digest: str | None
    """Of what it was about. None where the journal does not say."""
    order: tuple[int, int]
    """Of its try, and of its result in that try."""
    is_reused: bool = False
    load: Callable[[], Value] | None = None
    """Gives its result or its StepError. None if it was cut off."""
    has_failed: bool = False
    has_changed: bool = False
    is_unsure: bool = False
    """It may have acted without succeeding."""
    was_refused: bool = False
    """The other side answered that the request was at fault."""
    is_complete: bool = True
    """False for a RUN whose work may go further in a retry."""
    earlier: Value = None
    flow_id: str | None = None
    """That of the sub flow which a RUN started."""
    is_format_1: bool = False
    is_checked: bool = False
    """In format 1, its request must be the very same: its position is not enough to know it by."""
    is_set_aside: bool = False
    is_kept: bool = False


@dataclass(slots=True, eq=False)
class RecordedStep:
    node_id: str
    run_id: UUID
    """The try that first did it."""
    plan: Plan
    effects: list[RecordedEffect] = field(default_factory=list)
    """Without its waits."""
    drawn: list[Value] = field(default_factory=list)
    pass_labels: Labels | None = None
    summary: str = ""
    """What it sent, if that was unsafe."""
    load_payload: Callable[[], Value] | None = None
    load_output: Callable[[], Value] | None = None
    load_items: Callable[[], list[Value]] | None = None
    """Gives its own list if it is a For Each, and else that of the innermost one around it."""
    item_index: int = 0
    order: tuple[int, int] = (0, 0)
    has_succeeded: bool = False
    is_held: bool = False
    """A change came after it on its way, so it gives the same result again."""
    is_held_for_all_rows: bool = False
    """As above, by a change that was not made in a pass for one keyed row."""
    is_doomed: bool = False
    """It is on a route that can only end in failure."""
    is_made_good: bool = False
    """It failed, and its node later succeeded for the same item."""
    by_kind: dict[str, list[RecordedEffect]] = field(default_factory=dict)
    last_changes: dict[str, int] = field(default_factory=dict)
    """For each kind, where in `by_kind` its last change stands."""

    @property
    def node(self) -> PlannedNode:
        return self.plan.nodes[self.node_id]

    @property
    def changes(self) -> int:
        return sum(effect.has_changed for effect in self.effects)

    @property
    def has_changed(self) -> bool:
        return any(effect.has_changed for effect in self.effects)

    @property
    def is_unsure(self) -> bool:
        return any(effect.is_unsure for effect in self.effects)

    @property
    def is_kept(self) -> bool:
        return self.is_held or self.has_changed or self.may_have_acted

    @property
    def may_have_acted(self) -> bool:
        return any(effect.is_unsure and not effect.was_refused for effect in self.effects)

    @property
    def holds_its_way(self) -> bool:
        """The steps before it must give the same results again."""
        is_repeatable = any(effect.kind == REPEATABLE and not effect.has_failed for effect in self.effects)
        return not self.is_doomed and (self.has_changed or self.may_have_acted or is_repeatable)

    @property
    def name(self) -> str:
        """Tells it from its node's other steps."""
        return f"{self.node_id} {self.order[0]:x} {self.order[1]}"

    @property
    def can_be_confirmed(self) -> bool:
        kind = self.node.kind
        return self.effects[-1].kind == CHANGE and (kind.passes_on or kind.result_if_confirmed is not None)

    def confirm(self) -> None:
        """A person has found that its unsure call did take effect."""
        effect, result = self.effects[-1], self.node.kind.result_if_confirmed
        effect.load, effect.has_changed, effect.has_failed, effect.is_unsure = lambda: result, True, False, False

    @property
    def has_failed(self) -> bool:
        return bool(self.effects) and self.effects[-1].has_failed

    @property
    def is_held_failure(self) -> bool:
        """The flow went on without it, and changed something."""
        return self.is_held and self.has_failed and not self.is_made_good

    @property
    def tried_a_change(self) -> bool:
        return self.effects[-1].kind in {CHANGE, RUN}

    def choose_kept(self) -> None:
        """All of a held step. Of any other, its last change and what led to it."""
        last = max((at for at, effect in enumerate(self.effects) if effect.has_changed), default=-1)
        if last >= 0 and not self.effects[last].is_complete:
            last -= 1
        elif last >= 0 and self.has_succeeded:
            last = len(self.effects)
        self.by_kind = {}
        for at, effect in enumerate(self.effects):
            effect.is_kept = (self.is_held or at <= last) and effect.load is not None and effect.kind != CLAIM
            (alike := self.by_kind.setdefault(effect.kind, [])).append(effect)
            if effect.has_changed:
                self.last_changes[effect.kind] = len(alike) - 1

    def gives_way_to(self, later: "RecordedStep") -> bool:
        """A try that stopped before it came as far as an earlier one has undone nothing."""
        if not self.is_kept:
            return True
        made = [effect for effect in later.effects if not effect.is_reused]
        if any(effect.kind == CHANGE for effect in made):
            return later.has_changed or not self.has_changed  # A person had it sent again, and that failed.
        return later.is_kept and (bool(made) or len(later.effects) >= len(self.effects))


@dataclass(eq=False)
class Course:
    steps: dict[Position, RecordedStep] = field(default_factory=dict)
    has_work_left: bool = False
    """The latest try was cut off, or ended after a step that a retry makes afresh."""
    stops: list[list[Value]] = field(default_factory=list)
    """Where the latest try stopped for a person."""
    takes_other_routes: bool = False
    """A failure that the flow went on from is tried again, so steps that were done after it may not be reached."""
    changed_rows: set[str | None] = field(default_factory=set)
    """The keys of the rows for which one of its own tries made a change."""
    by_request: dict[tuple[str, str | None], list[RecordedEffect]] = field(default_factory=dict)
    """Changes of tries in format 1, which went by no position, and so are known by their node and request."""

    def add(self, steps: Iterable[tuple[Position, RecordedStep]]) -> None:
        """Those of a later try."""
        for position, later in steps:
            earlier = self.steps.get(position)
            if any(effect.has_changed and not effect.is_reused for effect in later.effects):
                self.changed_rows.add(position.row_key)
            if earlier and earlier.is_held_failure and not all(effect.is_reused for effect in later.effects):
                self.takes_other_routes = True
            if earlier is None or earlier.gives_way_to(later):
                self.steps[position] = later
                if earlier and earlier.is_kept and not earlier.is_held_failure:
                    later.run_id, later.is_held = earlier.run_id, later.is_held or earlier.is_held
                    later.is_held_for_all_rows |= earlier.is_held_for_all_rows
            else:
                earlier.is_held |= later.is_held

    @property
    def has_changed(self) -> bool:
        return any(step.has_changed and not step.is_doomed for step in self.steps.values())

    @property
    def is_complete(self) -> bool:
        """A retry would make nothing afresh."""
        for step in self.steps.values():
            step.choose_kept()
        return all(effect.is_kept for step in self.steps.values() for effect in step.effects)
