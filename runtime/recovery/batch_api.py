"""Batches, over HTTP."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.audit import add_details
from accounts.authentication import caller
from accounts.rights import Right, require, workspaces_of
from runtime.api.paging import NewestFirst
from runtime.api.refusals import Conflict, storing
from runtime.api.serializers import validated
from runtime.insight.filtering import runs_matching
from runtime.recovery import batch_serializers as shapes
from runtime.recovery import batches
from runtime.recovery.models import Batch, BatchItem


class Batches(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Batch]):
    """Your own retries and cancellations in bulk."""

    queryset = Batch.objects.none()
    serializer_class = shapes.BatchSerializer
    pagination_class = NewestFirst
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Batch]:
        return Batch.objects.filter(user=caller(self.request))

    def _require_for(self, batch: Batch, items: QuerySet[BatchItem]) -> None:
        """This also puts the call in the audit trail of each of their workspaces."""
        for workspace_id in items.values_list("run__workspace", flat=True).distinct():
            require(self.request.user, workspace_id, Right.RUN)
        add_details(self.request, f"{batch.get_action_display()}: {items.count():,}")

    def _chosen(self) -> tuple[str, list[UUID]]:
        given = validated(shapes.NewBatchSerializer, self.request.data)
        allowed = list(workspaces_of(self.request.user, Right.RUN).values_list("pk", flat=True))
        runs = runs_matching(given.get("filter", {}), allowed)
        runs = batches.candidates(runs.filter(pk__in=given["runIds"]) if "runIds" in given else runs, given["action"])
        run_ids = batches.one_try_of_each(runs, batches.MOST_RUNS + 1)
        if len(run_ids) > batches.MOST_RUNS:
            raise ValidationError({"detail": f"That is over {batches.MOST_RUNS:,} runs. Choose a shorter time."})
        return given["action"], run_ids

    @extend_schema(request=shapes.NewBatchSerializer, responses={201: shapes.BatchSerializer})
    def create(self, request: Request) -> Response:
        """Takes the runs that match now, in the workspaces where you may run flows. 409 if there is none."""
        what, run_ids = self._chosen()
        if not run_ids:
            raise Conflict("That cannot be done to any of these runs.")
        with storing():
            batch = batches.begin(caller(request), what, run_ids)
        self._require_for(batch, batch.items.all())
        return Response(self.get_serializer(batch).data, 201)

    @extend_schema(request=shapes.NewBatchSerializer, responses=shapes.BatchSizeSerializer)
    @action(["POST"], detail=False)
    def size(self, request: Request) -> Response:
        """How many runs such a batch would take. Nothing is changed."""
        counted_at = timezone.now()
        return Response({"count": len(self._chosen()[1]), "countedAt": counted_at})

    def destroy(self, request: Request, pk: int) -> Response:
        """Stops the batch and forgets it. Runs that it has started go on."""
        batches.stop(batch := self.get_object())
        batch.delete()
        return Response(status=204)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def stop(self, request: Request, pk: int) -> Response:
        """Leaves out the runs that it has not reached."""
        batches.stop(self.get_object())
        return self.retrieve(request)

    @extend_schema(responses=shapes.DoubtfulRunSerializer(many=True))
    @action(["GET"], detail=True)
    def doubts(self, request: Request, pk: int) -> Response:
        """The runs that were set aside because something may happen twice."""
        seen = workspaces_of(request.user, Right.VIEW)
        items = self.get_object().items.filter(state=BatchItem.State.DOUBTFUL, run__workspace__in=seen)
        with_runs: QuerySet[Any] = items.select_related("run").defer("run__packed_output")
        page: Any = self.paginate_queryset(with_runs)
        return self.get_paginated_response(shapes.DoubtfulRunSerializer(page, many=True).data)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def accept(self, request: Request, pk: int) -> Response:
        """Goes on with the runs that were set aside. 409 until the batch has `finished`."""
        batch = self.get_object()
        self._require_for(batch, batch.items.filter(state=BatchItem.State.DOUBTFUL))
        if not batches.accept_doubts(batch):
            raise Conflict("This batch is still going. Wait until it has found all its doubts.")
        return self.retrieve(request)
