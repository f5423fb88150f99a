"""The calls that an outside workflow makes."""

from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar, TypeVar
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponseBase
from django.urls import resolve
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.utils import extend_schema
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.authentication import BearerAuthentication
from accounts.rights import Right, require
from runtime.api.refusals import NotStored
from runtime.api.serializers import validated
from runtime.hand_offs import reporting
from runtime.hand_offs import serializers as shapes
from runtime.hand_offs.entries import priced
from runtime.hand_offs.models import HandOff
from runtime.store.threads import UNAVAILABLE
from runtime.store.transactions import Outbox, transact

T = TypeVar("T")

_TAGS = ["outside workflows"]
_BAD_BODY = frozenset({400, 413, 415})
"""The body is read only once the caller is known to be allowed."""
_TOO_LATE = "This execution had already ended, and stays as it was."


class _ForWorkflows(APIView):
    authentication_classes = [BearerAuthentication]


class Health(_ForWorkflows):
    @extend_schema(operation_id="hand_off_health", request=None, responses=shapes.HEALTH, tags=_TAGS)
    def post(self, _: Request) -> Response:
        """Tests the token."""
        return Response({"data": {"status": "ok"}})

    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        """Early releases of the n8n nodes ask this way."""
        return self.post(request)


class _Report(_ForWorkflows):
    """A call about one hand-off. Workflows often ignore a refusal, so the run's log shows it."""

    call: ClassVar[str]

    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        if response.status_code in _BAD_BODY:
            refusal = f"its call to “{self.call}” was refused with {response.status_code}: {response.data['detail']}"
            with suppress(*UNAVAILABLE):
                transact(lambda outbox: reporting.refuse(outbox, self.kwargs["execution_id"], refusal))
        return response


class Logs(_Report):
    call = "logs"

    @extend_schema("hand_off_log", request=shapes.HandOffLogSerializer, responses={201: shapes.LIMITS}, tags=_TAGS)
    def post(self, request: Request, execution_id: UUID) -> Response:
        """Adds a priced entry to the run's log, and says whether to go on."""
        services = _allowed(request, execution_id).services
        given = validated(shapes.HandOffLogSerializer, request.data)
        told = given["external_execution_id"], given["idempotency_key"], priced(given, services)
        return Response({"data": _stored(lambda outbox: reporting.log(outbox, execution_id, *told))}, 201)


class Complete(_Report):
    call = "complete"

    @extend_schema("hand_off_complete", request=shapes.HandOffCompleteSerializer, responses=shapes.RECEIPT, tags=_TAGS)
    def post(self, request: Request, execution_id: UUID) -> Response:
        """The run goes on with the result. Only the first complete or terminate counts."""
        _allowed(request, execution_id)
        given = validated(shapes.HandOffCompleteSerializer, request.data)
        told = given["external_execution_id"], HandOff.Outcome.COMPLETED, given["result_payload"]
        is_in_time = _stored(lambda outbox: reporting.conclude(outbox, execution_id, *told))
        return Response({"data": {"message": "The execution is complete." if is_in_time else _TOO_LATE}})


class Terminate(_Report):
    call = "terminate"

    @extend_schema(
        "hand_off_terminate", request=shapes.HandOffTerminateSerializer, responses=shapes.RECEIPT, tags=_TAGS
    )
    def post(self, request: Request, execution_id: UUID) -> Response:
        """The run ends as failed for now, with the reason. Only the first complete or terminate counts."""
        _allowed(request, execution_id)
        given = validated(shapes.HandOffTerminateSerializer, request.data)
        told = given["external_execution_id"], HandOff.Outcome.TERMINATED, given["reason"]
        is_in_time = _stored(lambda outbox: reporting.conclude(outbox, execution_id, *told))
        return Response({"data": {"message": "The execution is terminated." if is_in_time else _TOO_LATE}})


def _allowed(request: Request, hand_off_id: UUID) -> HandOff:
    found = get_object_or_404(HandOff.objects.select_related("run").only("run__workspace", "services"), pk=hand_off_id)
    require(request.user, found.run.workspace_id, Right.RUN)
    return found


def _stored(report: Callable[[Outbox], T]) -> T:
    try:
        return transact(report)
    except UNAVAILABLE:
        raise NotStored("The database cannot be written to just now. Send this again shortly.") from None


@csrf_exempt
def with_stray_slashes(request: HttpRequest) -> HttpResponseBase:
    """The n8n nodes join addresses without looking, and would follow a redirect without their body."""
    found = resolve("/" + "/".join(filter(None, request.path_info.split("/"))))
    if found.func is with_stray_slashes:
        raise Http404
    response: HttpResponseBase = found.func(request, **found.kwargs)
    return response
