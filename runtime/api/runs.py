"""Runs and their history."""

from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from accounts.audit import record
from accounts.authentication import caller
from accounts.rights import Right, require, workspaces_of
from runtime import control
from runtime.api import serializers
from runtime.api.paging import NewestRunsFirst
from runtime.api.refusals import Conflict, storing
from runtime.api.serializers import RunDetailSerializer, WaitQuerySerializer, validated
from runtime.api.starting import answer_with_run, described_runs, start_run, wait_asked_for
from runtime.engine.flowfile import read_flow
from runtime.engine.values import Value
from runtime.history import History
from runtime.insight.exporting import csv_parts
from runtime.insight.filtering import RunFilter, wanted
from runtime.insight.finding import Wanted
from runtime.insight.serializers import ListedRunSerializer
from runtime.models import Flow, Run, Version
from runtime.review import review
from runtime.store.chunks import events_after

_LOG_PAGE = 1000


def run_for(request: Request, run_id: UUID, right: Right = Right.VIEW) -> Run:
    run = get_object_or_404(Run.objects.defer("packed_output"), pk=run_id)
    require(request.user, run.workspace_id, right)
    return run


def with_cards(version: Version, workspace_id: int) -> dict[str, Value]:
    return {**version.file, "cards": review(read_flow(version.file), workspace_id).cards}


class Runs(mixins.ListModelMixin, viewsets.GenericViewSet[Run]):
    serializer_class = ListedRunSerializer
    pagination_class = NewestRunsFirst
    filter_backends = [filters.DjangoFilterBackend]
    filterset_class = RunFilter
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[Run]:
        return described_runs().prefetch_related("handling__by").defer("packed_output")

    def filter_queryset(self, queryset: QuerySet[Run, Any]) -> QuerySet[Run, Any]:
        pages = NewestRunsFirst()
        ids = self._wanted().newest(pages.rows_needed(self.request), pages.before(self.request))
        return queryset.filter(pk__in=ids)

    def _wanted(self) -> Wanted:
        seen = workspaces_of(self.request.user, Right.VIEW).values_list("pk", flat=True)
        return wanted(self.request.query_params, seen)

    def _run(self, right: Right = Right.VIEW) -> Run:
        return run_for(self.request, self.kwargs["pk"], right)

    @extend_schema(filters=True, responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(["GET"], detail=False, pagination_class=None)
    def export(self, request: Request) -> StreamingHttpResponse:
        """Every run that the filters match, newest first, as CSV."""
        headers = {"Content-Disposition": 'attachment; filename="runs.csv"', "Cache-Control": "private, no-store"}
        parts = csv_parts(chosen := self._wanted())
        for workspace_id in chosen.workspace_ids():
            record(caller(request), workspace_id, "exported runs")
        return StreamingHttpResponse(parts, "text/csv; charset=utf-8", headers=headers)

    @extend_schema(parameters=[WaitQuerySerializer], responses=RunDetailSerializer)
    def retrieve(self, request: Request, pk: UUID) -> Response:
        run, wait_seconds = self._run(), wait_asked_for(request)
        return answer_with_run(pk, 0 if run.ended_at else wait_seconds)

    @extend_schema(request=None, responses=RunDetailSerializer)
    @action(["POST"], detail=True)
    def cancel(self, request: Request, pk: UUID) -> Response:
        """Ends the run and its sub flows at once. A run that has already ended stays as it is."""
        control.cancel(self._run(Right.RUN).pk, caller(request))
        return answer_with_run(pk, 0)

    @extend_schema(request=None, parameters=[WaitQuerySerializer], responses={201: RunDetailSerializer})
    @action(["POST"], detail=True)
    def retry(self, request: Request, pk: UUID) -> Response:
        """Starts a new run that does what is left. 409 unless the run is `retryable`."""
        run, wait_seconds = self._run(Right.RUN), wait_asked_for(request)
        try:
            with storing():
                retry = control.retry(run, caller(request))
        except control.NotRetryable as error:
            raise Conflict(str(error)) from None
        return answer_with_run(retry.pk, wait_seconds, 201)

    @extend_schema(parameters=[serializers.LogQuerySerializer], responses=serializers.LogPageSerializer)
    @action(["GET"], detail=True)
    def log(self, request: Request, pk: UUID) -> Response:
        """Oldest first. The last entry of a run that has ended is its ending."""
        events = events_after(self._run().pk, validated(serializers.LogQuerySerializer, request.query_params)["after"])
        entries = list(islice((event for event in events if event["type"] != "progress"), _LOG_PAGE + 1))
        has_more, entries = len(entries) > _LOG_PAGE, entries[:_LOG_PAGE]
        following = replace_query_param(request.build_absolute_uri(), "after", entries[-1]["seq"]) if has_more else None
        return Response({"results": entries, "next": following})

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def flow(self, request: Request, pk: UUID) -> Response:
        """The flow file that ran, with its `cards`."""
        run = self._run()
        return Response(with_cards(run.version, run.workspace_id))

    @extend_schema(
        operation_id="runs_steps_list",
        parameters=[serializers.StepQuerySerializer],
        responses=serializers.StepPageSerializer,
    )
    @action(["GET"], detail=True)
    def steps(self, request: Request, pk: UUID) -> Response:
        """In the order in which they began."""
        history, query = History(self._run()), validated(serializers.StepQuerySerializer, request.query_params)
        in_pass = query["loop"] and (query["loop"], query["pass"])
        found = history.find(query["nodeId"], failed=query["failed"], or_child_failed=True, in_pass=in_pass)
        if query["ending"]:
            found = [step for step in found if step == history.ending_step]
        return Response({"count": len(found), "results": history.summaries(found[query["offset"] :][: query["limit"]])})

    @extend_schema(responses=serializers.StepDetailSerializer)
    @action(["GET"], detail=True, url_path="steps/<int:step>")
    def step(self, request: Request, pk: UUID, step: int) -> Response:
        history = History(self._run())
        if not history.has_step(step):
            raise Http404
        return Response(history.detail(step))

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def loops(self, request: Request, pk: UUID) -> Response:
        """For each loop's node id, how many `passes` it made and in which a step `failed`."""
        return Response(History(self._run()).loops())


@extend_schema(
    request=serializers.StartSerializer,
    parameters=[WaitQuerySerializer, OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER)],
    responses={201: RunDetailSerializer},
)
@api_view(["POST"])
def start_published(request: Request, flow_id: UUID) -> Response:
    """Starts a run of the published version. An `Idempotency-Key` that this flow has seen gives the first run."""
    flow = get_object_or_404(Flow.objects.select_related("published").defer("published__file"), pk=flow_id)
    require(request.user, flow.workspace_id, Right.RUN)
    if flow.published is None:
        raise Conflict("This flow has no published version. Publish it first.")
    flow.published.flow = flow
    return start_run(request, flow.published)
