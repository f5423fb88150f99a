"""Carrying a run on, over HTTP."""

from contextlib import suppress
from functools import partial
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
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
from runtime.store.transactions import Outbox, transact


@extend_schema(responses=shapes.ProspectsSerializer)
@api_view(["GET"])
def prospects(request: Request, run_id: UUID) -> Response:
    """The ways in which the run can be tried again. Each is null where it cannot."""
    tries = tries_with(run_for(request, run_id, Right.VIEW))
    found: dict[str, object] = {"retry": None, "carryOn": None, "refusal": None}
    with suppress(Refused):
        found["retry"] = _described(prospect_of(tries, carries_on=False))
    try:
        found["carryOn"] = _described(prospect_of(tries, carries_on=True))
    except Refused as refusal:
        found["refusal"] = refusal.in_full
    return Response(found)


def _described(prospect: Prospect) -> dict[str, object]:
    version = Version.objects.only("number").get(pk=prospect.onto[0] if prospect.onto else prospect.run.version_id)
    return {"runId": prospect.run.pk, "version": version.number, "doubts": prospect.doubts}


@extend_schema(request=shapes.CarryOnSerializer, parameters=[WaitQuerySerializer], responses={201: RunDetailSerializer})
@api_view(["POST"])
def carry_on(request: Request, run_id: UUID) -> Response:
    """Tries a failed run again on the published version. 409 with `doubts` until you accept what may happen twice."""
    run, wait_seconds = run_for(request, run_id, Right.RUN), wait_asked_for(request)
    accepted = validated(shapes.CarryOnSerializer, request.data)["accepted"]
    try:
        with storing():
            outcome = transact(partial(_carry_on, run=run, user_id=caller(request).pk, accepted=accepted))
    except Refused as refusal:
        raise Conflict(f"This run cannot be carried on. {refusal.in_full}") from None
    return outcome if isinstance(outcome, Response) else answer_with_run(outcome, wait_seconds, 201)


def _carry_on(outbox: Outbox, run: Run, user_id: int, accepted: list[Any]) -> UUID | Response:
    lock_tries(run.first_try_id or run.pk)
    tries = tries_with(run)
    if tries[0].ended_at is None and tries[0].pk != run.pk:  # A double click makes one run.
        return tries[0].pk
    prospect = prospect_of(tries, carries_on=True)
    if any(doubt not in accepted for doubt in prospect.doubts):
        detail = "Something may happen twice. Check at the other end, then send these doubts back as `accepted`."
        return Response({"detail": detail, "doubts": prospect.doubts}, 409)
    return prospect.start(outbox, user_id)
