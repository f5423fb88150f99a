"""Retention and erasing over HTTP."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.authentication import caller
from accounts.rights import Right, may, require
from runtime.api.flows import flow_for
from runtime.api.refusals import Conflict
from runtime.api.runs import run_for
from runtime.api.serializers import validated
from runtime.housekeeping.disk import empty_log
from runtime.housekeeping.erasing import StillNeeded, erase_run
from runtime.housekeeping.models import Erasure, Retention
from runtime.housekeeping.retention import retention_of
from runtime.housekeeping.serializers import AppliedRetentionSerializer, ErasureSerializer, RetentionSerializer
from runtime.housekeeping.wording import in_words

_reads = extend_schema(responses=AppliedRetentionSerializer)
_writes = extend_schema(request=RetentionSerializer, responses=AppliedRetentionSerializer)


def _described(request: Request, workspace_id: int, retention: Retention | None, **more: object) -> Response:
    facts = {"summary": in_words(retention), "mayChange": may(request.user, workspace_id, Right.OWN)}
    return Response({**RetentionSerializer(retention or Retention()).data, **facts, **more})


class WorkspaceRetention(APIView):
    """How long the workspace's ended runs are kept."""

    @_reads
    def get(self, request: Request, workspace_id: int) -> Response:
        require(request.user, workspace_id, Right.VIEW)
        own = Retention.objects.filter(flow__workspace=workspace_id).select_related("flow").order_by("flow__name")
        exceptions = [{"id": each.flow_id, "name": str(each.flow), "summary": in_words(each)} for each in own]
        retention = Retention.objects.filter(workspace=workspace_id).first()
        return _described(request, workspace_id, retention, inherited=False, exceptions=exceptions)

    @_writes
    def put(self, request: Request, workspace_id: int) -> Response:
        require(request.user, workspace_id, Right.OWN)
        Retention.objects.update_or_create(validated(RetentionSerializer, request.data), workspace_id=workspace_id)
        return self.get(request, workspace_id)


class FlowRetention(APIView):
    """How long the flow's ended runs are kept. Deleting it makes the flow follow its workspace again."""

    @_reads
    def get(self, request: Request, flow_id: UUID) -> Response:
        retention = retention_of(flow := flow_for(request, flow_id, Right.VIEW))
        inherited = not (retention and retention.flow_id)
        return _described(request, flow.workspace_id, retention, inherited=inherited, exceptions=[])

    @_writes
    def put(self, request: Request, flow_id: UUID) -> Response:
        flow = flow_for(request, flow_id, Right.OWN)
        Retention.objects.update_or_create(validated(RetentionSerializer, request.data), flow=flow)
        return self.get(request, flow_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, flow_id: UUID) -> Response:
        Retention.objects.filter(flow=flow_for(request, flow_id, Right.OWN)).delete()
        return Response(status=204)


class RunErasure(APIView):
    @extend_schema(responses=ErasureSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        may_erase = may(request.user, run_for(request, run_id).workspace_id, Right.EDIT)
        erasure = Erasure.objects.filter(run=run_id).first()
        # Retention leaves the ending's message, which a person can still erase.
        return Response(
            {"erased": erasure and erasure.sentence, "mayErase": may_erase and not (erasure and erasure.by)}
        )

    @extend_schema(request=None, responses=ErasureSerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        """Erases the data, files and message of the run, its other tries and their sub flows. 409 while one is open."""
        run_for(request, run_id, Right.EDIT)
        try:
            erase_run(run_id, caller(request).email)
        except StillNeeded as error:
            raise Conflict(str(error)) from None
        empty_log()
        return self.get(request, run_id)
