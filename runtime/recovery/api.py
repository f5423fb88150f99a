"""Carrying a run on, over HTTP."""

from functools import partial
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import caller
from accounts.rights import Right
from runtime.api.refusals import Conflict, storing
from runtime.api.runs import run_for
from runtime.api.serializers import RunDetailSerializer, WaitQuerySerializer, validated
from runtime.api.starting import answer_with_run, wait_asked_for
from runtime.models import Run, Version
from runtime.recovery import serializers as shapes
from runtime.recovery.prospects import Prospect, Refused, prospect_of, tries_with
from runtime.store.retrying import lock_tries
from runtime.store.transactions import transact


@extend_schema(responses=shapes.ProspectsSerializer)
@api_view(["GET"])
def prospects(request: Request, run_id: UUID) -> Response:
    """What is done and what is left, on the run's own version (`again`) and on the published one (`carryOn`).

    `retry` is `again` for a run that failed for now. Each is null where it is not possible.
    """
    tries = tries_with(run_for(request, run_id, Right.VIEW))
    found: dict[str, object] = {"again": None, "retry": None, "carryOn": None, "refusal": None}
    try:
        own = prospect_of(tries, carries_on=True, same_version=True)
        found["again"] = _described(own)
        found["retry"] = found["again"] if own.run.retryable else None
        published = prospect_of(tries, carries_on=True)
        found["carryOn"] = _described(published) if published.onto else found["again"]
    except Refused as refusal:
        found["refusal"] = refusal.in_full
    return Response(found)


def _described(prospect: Prospect) -> dict[str, object]:
    version, outlook = Version.objects.only("number").get(pk=prospect.version_id), prospect.outlook
    told = {"doubts": prospect.doubts, "choices": outlook.choices, "done": outlook.done, "left": outlook.left}
    return {"runId": prospect.run.pk, "version": version.number, **told}


@extend_schema(request=shapes.CarryOnSerializer, parameters=[WaitQuerySerializer], responses={201: RunDetailSerializer})
@api_view(["POST"])
def carry_on(request: Request, run_id: UUID) -> Response:
    """Does what a failed run has left, on the published version. 409 with `doubts` until you have decided on them."""
    run, wait_seconds = run_for(request, run_id, Right.RUN), wait_asked_for(request)
    given, tries = validated(shapes.CarryOnSerializer, request.data), tries_with(run)
    try:
        if going := _going(tries, run):
            return answer_with_run(going, wait_seconds, 201)
        prospect = prospect_of(tries, carries_on=True, same_version=given["sameVersion"])
        if unknown := set(given["askAgain"]) - {step["key"] for step in prospect.outlook.done}:
            raise ValidationError({"askAgain": f"“{min(unknown)}” is not the key of a step whose result is kept."})
        left_as_is = [doubt for doubt in given["leftAsIs"] if doubt in prospect.outlook.choices]
        if any(doubt not in given["accepted"] + left_as_is for doubt in prospect.doubts):
            detail = "A person must decide. Check at the other end, then send these doubts back as `accepted`."
            return Response({"detail": detail, "doubts": prospect.doubts}, 409)
        start = partial(
            prospect.start, user_id=caller(request).pk, left_as_is=left_as_is, asked_again=given["askAgain"]
        )
        with storing():
            started = transact(lambda outbox: _started_meanwhile(tries, run) or start(outbox))
    except Refused as refusal:
        raise Conflict(f"This run cannot be carried on. {refusal.in_full}") from None
    return answer_with_run(started, wait_seconds, 201)


def _going(tries: list[Run], run: Run) -> UUID | None:
    """A double click makes one run."""
    return tries[0].pk if tries[0].ended_at is None and tries[0].pk != run.pk else None


def _started_meanwhile(seen: list[Run], run: Run) -> UUID | None:
    lock_tries(run.first_try_id or run.pk)
    newest = tries_with(run)[0]
    return newest.pk if newest != seen[0] else None
