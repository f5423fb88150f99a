"""Overviews, timelines, comments, and marking a failure as handled."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import caller
from accounts.rights import Right, require
from runtime.api.flows import flow_for
from runtime.api.refusals import Conflict
from runtime.api.runs import run_for, with_cards
from runtime.api.serializers import validated
from runtime.insight.choices import choices
from runtime.insight.finding import FAILURES
from runtime.insight.models import Comment, Handling
from runtime.insight.overview import overview, span_edges
from runtime.insight.serializers import (
    ChoicesSerializer,
    CommentSerializer,
    LaneSerializer,
    OverviewQuerySerializer,
    OverviewSerializer,
)
from runtime.insight.timeline import lanes
from runtime.store.retrying import tries_of


@extend_schema(responses=ChoicesSerializer)
@api_view(["GET"])
def filter_choices(request: Request, flow_id: UUID) -> Response:
    """The versions and endings by which the flow's runs can be filtered."""
    return Response(ChoicesSerializer(choices(flow_for(request, flow_id, Right.VIEW))).data)


@extend_schema(responses=LaneSerializer(many=True))
@api_view(["GET"])
def timeline(request: Request, run_id: UUID) -> Response:
    """When each node was at work, in the order in which they first were."""
    return Response(LaneSerializer(lanes(run_for(request, run_id)), many=True).data)


@extend_schema(parameters=[OverviewQuerySerializer], responses=OverviewSerializer)
@api_view(["GET"])
def flow_overview(request: Request, flow_id: UUID) -> Response:
    """The flow's runs by ending and by time, each by its latest try, without tests of the draft."""
    flow = flow_for(request, flow_id, Right.VIEW)
    query = validated(OverviewQuerySerializer, request.query_params)
    counts = overview(flow, span_edges(query["since"], query["spanHours"], query["spans"], query["timeZone"]))
    file = flow.published and with_cards(flow.published, flow.workspace_id)
    return Response(OverviewSerializer(counts | {"name": flow.name, "workspace": flow.workspace_id, "file": file}).data)


@extend_schema(methods=["GET"], responses=CommentSerializer(many=True))
@extend_schema(methods=["POST"], request=CommentSerializer, responses={201: CommentSerializer})
@api_view(["GET", "POST"])
def comments(request: Request, run_id: UUID) -> Response:
    """Oldest first."""
    if request.method != "POST":
        said = Comment.objects.filter(run=run_for(request, run_id)).select_related("author").order_by("pk")
        return Response([CommentSerializer(comment).data for comment in said])
    run = run_for(request, run_id, Right.RUN)
    comment = Comment.objects.create(run=run, author=caller(request), **validated(CommentSerializer, request.data))
    return Response(CommentSerializer(comment).data, 201)


@extend_schema(responses={204: None})
@api_view(["DELETE"])
def delete_comment(request: Request, run_id: UUID, comment_id: int) -> Response:
    """For its author, or an owner of the workspace."""
    run = run_for(request, run_id, Right.RUN)
    comment = get_object_or_404(Comment.objects.all(), run=run, pk=comment_id)
    if comment.author_id != request.user.pk:
        require(request.user, run.workspace_id, Right.OWN)
    comment.delete()
    return Response(status=204)


@extend_schema(request=None, responses={204: None})
@api_view(["PUT", "DELETE"])
def handled(request: Request, run_id: UUID) -> Response:
    """Marks a failure as handled, or takes the mark away. That holds for all the run's failed tries."""
    run = run_for(request, run_id, Right.RUN)
    failed = tries_of(run.first_try_id or run.pk).filter(status__in=FAILURES)
    if request.method == "DELETE":
        Handling.objects.filter(run__in=failed).delete()
    elif run.status in FAILURES:
        Handling.objects.bulk_create([Handling(run=one, by=caller(request)) for one in failed], ignore_conflicts=True)
    else:
        raise Conflict("Only a run that failed can be marked as handled.")
    return Response(status=204)
