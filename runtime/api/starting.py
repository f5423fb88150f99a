"""Starting a run through the API, and answering with a run."""

from contextlib import suppress
from functools import partial
from uuid import UUID

from django.db.models import F, QuerySet
from django.http import Http404, HttpResponse
from rest_framework.exceptions import ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import caller
from runtime.api.later import rewrite
from runtime.api.refusals import storing
from runtime.api.serializers import RunDetailSerializer, StartSerializer, WaitQuerySerializer, validated
from runtime.engine.values import Value, dump_json
from runtime.holding import held
from runtime.models import Run, Version
from runtime.nodes.start import BadInput
from runtime.plans import start_of
from runtime.store.crowding import check_queue
from runtime.store.starting import NewRun, start
from runtime.store.threads import UNAVAILABLE, patiently, read
from runtime.store.transactions import transact
from runtime.watching import wait_for_ending

MAX_WAIT_SECONDS = 300


def described_runs() -> QuerySet[Run]:
    return Run.objects.annotate(
        flow_name=F("flow__name"),
        flow_cap=F("flow__max_concurrent_runs"),
        version_number=F("version__number"),
        started_by_email=F("started_by__email"),
    )


def wait_asked_for(request: Request) -> float:
    seconds = validated(WaitQuerySerializer, request.query_params)["wait"]
    return float(min(seconds, MAX_WAIT_SECONDS)) if seconds > 0 else 0


def answer_with_run(run_id: UUID, wait_seconds: float, status: int = 200) -> Response:
    if not wait_seconds:
        return Response(_described(run_id), status)
    response = Response({"id": run_id}, status)

    async def until_it_ends() -> None:
        with suppress(*UNAVAILABLE):
            await wait_for_ending(run_id, wait_seconds)
        try:
            final = HttpResponse(dump_json(await patiently(read, partial(_described, run_id))), status=status)
        except Http404:
            final = HttpResponse(dump_json({"detail": "The run has been deleted."}), status=404)
        rewrite(response, final)

    return held(response, until_it_ends)


def _described(run_id: UUID) -> Value:
    return RunDetailSerializer(get_object_or_404(described_runs().select_related("given"), pk=run_id)).data


def start_run(request: Request, version: Version) -> Response:
    """The caller has checked the person's rights. A version without a number gives a test run."""
    given, wait_seconds = validated(StartSerializer, request.data), wait_asked_for(request)
    start_node = start_of(version.flow_id, version.pk)
    try:
        accepted = start_node.accept(given["input"])
    except BadInput as error:
        raise ValidationError({"detail": str(error)}) from None
    if not request.auth:
        accepted = start_node.signed(accepted, caller(request).email)
    is_test = version.number is None
    run = NewRun(
        workspace_id=version.flow.workspace_id,
        flow_id=version.flow_id,
        version_id=version.pk,
        is_capped=version.flow.max_concurrent_runs is not None and not is_test,
        is_test=is_test,
        trigger="api" if request.auth else "manual",
        input_json=dump_json(accepted),
        started_by_id=caller(request).pk,
        external_execution_id=given["externalExecutionId"] or None,
        session_key=given["sessionKey"] or None,
        idempotency_key=None if is_test else request.headers.get("Idempotency-Key"),
    )
    with storing():
        if not is_test:
            check_queue(version.flow)
        run_id = transact(lambda outbox: start(outbox, run))
    return answer_with_run(run_id, wait_seconds, 201)
