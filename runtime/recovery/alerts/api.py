"""Alerts and their rules over HTTP."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.authentication import caller
from accounts.rights import Right, may, require, workspaces_of
from runtime.api.flows import flow_for
from runtime.api.later import answer_later
from runtime.api.paging import NewestFirst
from runtime.api.serializers import validated
from runtime.engine.errors import StepError
from runtime.recovery.alerts import serializers as shapes
from runtime.recovery.alerts.rules import addressed_by, connections_of, rule_of_flow, rule_of_workspace
from runtime.recovery.alerts.sending import send
from runtime.recovery.alerts.wording import summary
from runtime.recovery.models import Alert, AlertRule
from runtime.sentences import as_sentence

_reads = extend_schema(responses=shapes.AppliedAlertRuleSerializer)


class Alerts(viewsets.GenericViewSet[Alert]):
    queryset = Alert.objects.none()
    serializer_class = shapes.AlertSerializer
    pagination_class = NewestFirst
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Alert]:
        alerts = Alert.objects.filter(flow__workspace__in=workspaces_of(self.request.user, Right.VIEW))
        return alerts.select_related("flow", "run").defer("run__packed_output").prefetch_related("deliveries")

    @extend_schema(parameters=[shapes.AlertQuerySerializer])
    def list(self, request: Request) -> Response:
        """Newest first."""
        query, found = validated(shapes.AlertQuerySerializer, request.query_params), self.get_queryset()
        if query["open"] is not None:
            found = found.filter(ended_at__isnull=query["open"])
        if query["flow"]:
            found = found.filter(flow=query["flow"])
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(found), many=True).data)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def close(self, request: Request, pk: int) -> Response:
        """Ends it for everyone, with no message. The next such failure raises a new one."""
        require(request.user, self.get_object().flow.workspace_id, Right.RUN)
        Alert.objects.filter(pk=pk, ended_at=None).update(ended_at=timezone.now(), closed_by=caller(request).email)
        return Response(self.get_serializer(self.get_object()).data)


def _described(request: Request, rule: AlertRule, workspace_id: int) -> Response:
    addressed = addressed_by(rule)
    facts = {
        "workspace": workspace_id,
        "summary": summary(rule, addressed, workspace_id),
        "sends": bool(connections_of(addressed)),
        "mayChange": may(request.user, workspace_id, Right.EDIT),
    }
    return Response({**shapes.AlertRuleSerializer(rule).data, **facts})


def _given(request: Request, shape: type[shapes.AlertAddressesSerializer], workspace_id: int) -> dict[str, object]:
    checked = shape(data=request.data, context={"workspace_id": workspace_id})
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)


class WorkspaceAlertRule(APIView):
    """Where the alerts of the workspace's flows are sent."""

    @_reads
    def get(self, request: Request, workspace_id: int) -> Response:
        require(request.user, workspace_id, Right.VIEW)
        return _described(request, rule_of_workspace(workspace_id), workspace_id)

    @extend_schema(request=shapes.AlertAddressesSerializer, responses=shapes.AppliedAlertRuleSerializer)
    def put(self, request: Request, workspace_id: int) -> Response:
        require(request.user, workspace_id, Right.EDIT)
        given = _given(request, shapes.AlertAddressesSerializer, workspace_id)
        AlertRule.objects.update_or_create(given, workspace_id=workspace_id)
        return self.get(request, workspace_id)


class FlowAlertRule(APIView):
    """What raises an alert for the flow, and where it is sent."""

    @_reads
    def get(self, request: Request, flow_id: UUID) -> Response:
        flow = flow_for(request, flow_id, Right.VIEW)
        return _described(request, rule_of_flow(flow), flow.workspace_id)

    @extend_schema(request=shapes.AlertRuleSerializer, responses=shapes.AppliedAlertRuleSerializer)
    def put(self, request: Request, flow_id: UUID) -> Response:
        flow = flow_for(request, flow_id, Right.EDIT)
        given = _given(request, shapes.AlertRuleSerializer, flow.workspace_id)
        if rule_of_flow(flow).expect_every_minutes is None:
            given["quiet_since"] = timezone.now()
        AlertRule.objects.update_or_create(given, flow=flow)
        return self.get(request, flow_id)


@extend_schema(request=shapes.AlertAddressesSerializer, responses=shapes.AlertTestSerializer)
@api_view(["POST"])
def send_test(request: Request, workspace_id: int) -> Response:
    """Sends a test alert to the places given, and saves nothing."""
    require(request.user, workspace_id, Right.EDIT)
    rule = AlertRule(**_given(request, shapes.AlertAddressesSerializer, workspace_id))
    text = f"{caller(request).email} is checking that alerts arrive here. Nothing is wrong."

    async def send_everywhere() -> dict[str, list[str]]:
        problems = []
        for channel in connections_of(rule):
            try:
                await send(rule, workspace_id, channel, "A test alert from Circus", [text], "/alerts/")
            except StepError as error:
                problems.append(f"Not sent by {channel}. {as_sentence(error.message)}")
        return {"problems": problems}

    return answer_later(request, send_everywhere)
