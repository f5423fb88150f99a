"""Why a retry stops for a person, in the words that the person is shown."""

from collections import defaultdict, deque
from typing import NamedTuple

from runtime.engine import endings
from runtime.engine.course import RecordedEffect, RecordedStep
from runtime.engine.decisions import Matter
from runtime.engine.effects import Sleep
from runtime.engine.endings import Ending
from runtime.engine.marks import RUN
from runtime.engine.plan import Plan
from runtime.engine.tasks import Task
from runtime.engine.values import Value, as_text, dump_json, load_json, shorten

_REQUEST_CHARACTERS = 600
_ITEM_CHARACTERS = 200


class Stop(NamedTuple):
    """Stored on the tape as a list."""

    matter: Matter
    node_id: str
    details: str = ""
    may_leave: bool = False
    """The step can be left as it is, as well as be done again."""

    def ending(self, plan: Plan) -> Ending:
        now = "would now be about other data" if self.matter == "other_data" else "the run no longer comes to it"
        return endings.needs_decision(plan.nodes[self.node_id], f"was done in an earlier try, and {now}")


def in_brief(value: Value, plan: Plan) -> str:
    return shorten(plan.redactor.text(as_text(value)), _ITEM_CHARACTERS)


def other_data(task: Task, step: RecordedStep, recorded: RecordedEffect, plan: Plan) -> Stop:
    effect = task.effect
    assert not isinstance(effect, Sleep)
    subject = load_json(plan.redactor.json(dump_json(getattr(effect, "subject", None) or effect.request)))
    if isinstance(subject, dict) and str(subject.get("url")) in getattr(effect, "summary", ""):
        del subject["url"]
    details = shorten(
        plan.redactor.text(f"{getattr(effect, 'summary', '')}\n{_readable(subject)}"), _REQUEST_CHARACTERS
    )
    may_leave = recorded.is_kept or recorded.kind != RUN or recorded.flow_id in (None, subject.get("flowId"))
    if not may_leave:
        details += "\n\nIt runs another flow now, which would start from its beginning."
    if items := items_of(task, step):
        before, now, at = items
        was, is_now = in_brief(before[step.item_index], plan), in_brief(now[at], plan)
        details += f"\n\nPass {at + 1} was for {was}, and is now for {is_now}."
        # Unless items can be known again, leaving a pass out of a list that has shifted would skip one.
        may_leave &= len(before) == len(now) or bool(places_in(before, now))
    return Stop("other_data", step.node_id, details.strip(), may_leave)


def items_of(task: Task, step: RecordedStep) -> tuple[list[Value], list[Value], int] | None:
    """If the step's pass is for another item now: the loop's list as it was, as it is, and the item's index."""
    within = task.message[2].within
    while within.loop and within.loop.order.items is None:
        within = within.loop.outer
    before, now = step.load_items() if step.load_items else [], within.loop and within.loop.order.items
    return (before, now, within.number - 1) if before and now and before[step.item_index] != within.item else None


def places_in(before: list[Value], now: list[Value]) -> list[int | None] | None:
    """For each item, where the very same one stood before. None unless some item has moved."""
    places: defaultdict[bytes, deque[int]] = defaultdict(deque)
    for at, item in enumerate(before):
        places[dump_json(item)].append(at)
    found = [same.popleft() if (same := places.get(dump_json(item))) else None for item in now]
    return found if any(place not in (None, at) for at, place in enumerate(found)) else None


def _readable(subject: Value) -> str:
    fields = subject.items() if isinstance(subject, dict) else [("data", subject)]
    filled = ((name, value) for name, value in fields if value not in (None, "", [], {}) and name != "method")
    return "\n".join(f"{name}: {as_text(value)}" for name, value in filled)
