"""What an outside workflow tells us, each in a transaction of its own."""

import hashlib
import time
from decimal import Decimal
from uuid import UUID

from runtime.agents.spending import record_spending
from runtime.engine.values import Value, shorten
from runtime.hand_offs.entries import Priced
from runtime.hand_offs.following import close, save_and_tell
from runtime.hand_offs.models import HandOff
from runtime.models import Run, RunInput
from runtime.store.signals import send_signal
from runtime.store.transactions import Outbox

_REFUSAL_CHARACTERS = 400
_NO_STEP = -1
"""A signal for it only wakes a parked run, whose next commit takes the late entries."""


def _locked(hand_off_id: UUID | str) -> HandOff:
    run_id = HandOff.objects.values_list("run", flat=True).get(pk=hand_off_id)
    run = Run.objects.select_for_update(no_key=True).defer("packed_output").get(pk=run_id)
    hand_off = HandOff.objects.get(pk=hand_off_id)
    hand_off.run = run
    return hand_off


def _called(hand_off_id: UUID, external_id: str) -> HandOff:
    hand_off = _locked(hand_off_id)
    hand_off.has_called, hand_off.silent_at = True, time.time() + hand_off.silence_seconds
    run = hand_off.run
    if not hand_off.outcome:
        hand_off.result = None
    if external_id and not (hand_off.external_id or hand_off.outcome or run.ended_at):
        hand_off.external_id = external_id
        if not run.external_execution_id:
            Run.objects.filter(pk=run.pk).update(external_execution_id=external_id)
            given = RunInput.objects.only("context").get(pk=run.pk)
            given.context["learnedExternalId"] = True
            given.save(update_fields=["context"])
    return hand_off


def _digest(key: str) -> str:
    return hashlib.blake2b(key.encode(), digest_size=16).hexdigest()


def refuse(outbox: Outbox, hand_off_id: UUID, refusal: str) -> None:
    """Each refusal is logged once. Until a call is accepted, it is also why the hand-off has no outcome."""
    hand_off = _locked(hand_off_id)
    if not (hand_off.outcome or hand_off.run.ended_at):
        hand_off.result = refusal = shorten(refusal, _REFUSAL_CHARACTERS)
        stored = {"lines": [("warning", f"The outside workflow reported back, but {refusal}")], "cost": 0}
        hand_off.entries.get_or_create(key_digest=_digest(f"\0{refusal}"), defaults=stored)
        save_and_tell(outbox, hand_off)


def log(outbox: Outbox, hand_off_id: UUID, external_id: str, key: str, entry: Priced) -> dict[str, Value]:
    """Money that is reported late was still spent. A run that has ended gets the cost alone: its ending stays last."""
    hand_off = _called(hand_off_id, external_id)
    run, digest = hand_off.run, _digest(key)
    is_late = bool(hand_off.outcome or run.ended_at)
    stored = {"lines": [] if run.ended_at else entry.lines, "cost": entry.cost or 0, "is_late": is_late}
    _, is_new = hand_off.entries.get_or_create(key_digest=digest, defaults=stored)
    if is_new and run.ended_at:
        run.cost += entry.cost or 0
        run.save(update_fields=["cost"])
    elif is_new and is_late:
        send_signal(outbox, run.pk, _NO_STEP, None)
    if is_new and (entry.cost or entry.tokens):
        month = record_spending(run.workspace_id, entry.name, entry.cost, entry.tokens)
        hand_off.uncharged += entry.cost or 0
        if breach := month.breach(is_priced=entry.cost is not None):
            hand_off.limit = "COST_LIMIT"
            close(hand_off, HandOff.Outcome.OVER_BUDGET, breach)
    seconds, cost = time.time() - hand_off.began_at, run.cost
    if not run.ended_at:
        others = HandOff.objects.filter(run=run).exclude(pk=hand_off.pk).values_list("uncharged", flat=True)
        cost += hand_off.uncharged + sum(others)
    if cost > hand_off.max_cost:
        hand_off.limit = "COST_LIMIT"
    elif seconds > hand_off.max_seconds:
        hand_off.limit = hand_off.limit or "TIME_LIMIT"
    save_and_tell(outbox, hand_off)
    return {
        "max_time": hand_off.max_seconds,
        "time_consumed": round(seconds, 3),
        "max_cost": hand_off.max_cost,
        "cost_consumed": Decimal(f"{cost.normalize():f}"),
        "abort": bool(hand_off.limit or run.ended_at) or hand_off.outcome not in {"", HandOff.Outcome.COMPLETED},
    }


def conclude(outbox: Outbox, hand_off_id: UUID, external_id: str, outcome: HandOff.Outcome, result: Value) -> bool:
    """False if it came too late to change anything."""
    hand_off = _called(hand_off_id, external_id)
    if is_in_time := not (hand_off.outcome or hand_off.run.ended_at):
        close(hand_off, outcome, result)
        save_and_tell(outbox, hand_off)
    return is_in_time


def fail(outbox: Outbox, hand_off_id: str, cause: str) -> None:
    if HandOff.objects.filter(pk=hand_off_id, outcome="").exists():
        close(hand_off := _locked(hand_off_id), HandOff.Outcome.FAILED, cause, may_have_acted=True)
        save_and_tell(outbox, hand_off)
