"""Retrying runs whose journals have format 1.

Their tapes give no kind of effect. Only unsafe calls, lasting changes and sub flows have a fingerprint, whose third
part is a digest of the whole request. Their own retries read every list afresh, so their positions may not agree.
"""

import re
from collections.abc import Iterable

from runtime.engine.course import Course, RecordedEffect, RecordedStep
from runtime.engine.marks import CHANGE, CLAIM, READ, REPEATABLE, RUN, digest_of
from runtime.engine.plan import PlannedNode
from runtime.engine.tasks import Task
from runtime.engine.values import Value, dump_json

_SAFE_CHANGE = re.compile(r"(^|\()(PUT|DELETE) ")


def effect_of(
    node: PlannedNode, summary: Value, fingerprint: Value, order: tuple[int, int], effects_before: int
) -> RecordedEffect | None:
    """None for what a retry need not know: the wait between two attempts, and how a Hand Off was followed."""
    node_type, is_message = node.kind.type, node.kind.shape == "terminal"
    if node_type == "SUB_FLOW" or is_message:
        kind = None if effects_before % 2 else CHANGE if is_message else RUN
    elif fingerprint:
        kind = {"AGENT": RUN, "HAND_OFF": RUN, "REMOVE_DUPLICATES": CLAIM}.get(node_type, CHANGE)
    else:
        kind = CHANGE if _SAFE_CHANGE.search(str(summary)) else READ
        kind = None if node_type == "HAND_OFF" else REPEATABLE if str(summary).startswith(("POST ", "PATCH ")) else kind
    if kind is None:
        return None
    digest = fingerprint[2] if fingerprint else None
    return RecordedEffect(kind, digest, order, has_changed=node_type == "HAND_OFF", is_format_1=True)


def was_a_wait(node: PlannedNode, effect: RecordedEffect) -> bool:
    may_wait = (node.is_slow or node.is_loop) and node.kind.shape != "terminal" and not effect.digest
    return may_wait and effect.load is not None and effect.load() is None


def is_an_answer(node: PlannedNode, effect: RecordedEffect) -> bool:
    told = node.kind.type == "APPROVAL" and effect.load and effect.load()
    return isinstance(told, dict) and (told.get("answer") or {}).get("decision") in {"approved", "rejected"}


def index_by_request(course: Course, later_try: Iterable[RecordedStep]) -> None:
    """Set aside the changes of earlier tries that a later one did not come to."""
    for step in course.steps.values():
        step.choose_kept()
        for effect in step.effects:
            if effect.has_changed and effect.digest and not effect.is_set_aside:
                course.by_request.setdefault((step.node_id, effect.digest), []).append(effect)
            effect.is_checked = effect.is_set_aside = True
    for step in later_try:
        for effect in step.effects:
            if (
                effect.is_reused
                and effect.has_changed
                and (known := course.by_request.get((step.node_id, effect.digest)))
            ):
                known.pop()


def is_set_aside(step: RecordedStep) -> bool:
    return any(effect.is_set_aside for effect in step.effects)


def take_by_request(course: Course, task: Task) -> RecordedEffect | None:
    known = course.by_request and course.by_request.get((task.node.node_id, _digest_of_request(task)))
    return known.pop() if known else None


def is_same(task: Task, effect: RecordedEffect) -> bool:
    return not effect.is_checked or effect.digest in (None, _digest_of_request(task))


def _digest_of_request(task: Task) -> str:
    return digest_of(dump_json(getattr(task.effect, "request", None)))
