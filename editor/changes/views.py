from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.audit import add_details
from accounts.authentication import caller
from accounts.rights import Right, require
from editor.api.base import FlowViews
from editor.api.serializers import ProblemsSerializer, RefusalSerializer
from editor.changes import serializers as shapes
from editor.changes import shelf, standing
from editor.changes.differences import compare
from editor.changes.moving import CannotMove, move
from runtime.api.paging import NewestFirst
from runtime.api.serializers import validated
from runtime.models import Flow


def _standing(flow: Flow, status: int = 200) -> Response:
    told = {"id": flow.pk, "name": flow.name, "workspace": flow.workspace_id}
    told |= {"version": flow.published and flow.published.number}
    told |= {"paused": flow.is_paused, "archived": flow.is_archived}
    return Response(
        told | {"callers": [{"id": each.pk, "name": each.name} for each in standing.callers_of(flow)]}, status
    )


class Changes(FlowViews):
    serializer_class = shapes.StandingSerializer
    pagination_class = NewestFirst

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, standing.Archived | CannotMove):
            return Response({"detail": str(exc)}, 409)
        return super().handle_exception(exc)

    @extend_schema(responses=shapes.VersionSerializer(many=True))
    @action(["get"], detail=True)
    def versions(self, request: Request, pk: object) -> Response:
        """Newest first."""
        shelved = shelf.shelved(self.draft(Right.VIEW).flow).select_related("author").defer("file")
        page = (pages := NewestFirst()).paginate_queryset(shelved, request)
        return pages.get_paginated_response(shapes.VersionSerializer(page, many=True).data)

    @extend_schema(parameters=[shapes.AgainstSerializer], responses=shapes.ComparisonSerializer)
    @action(["get"], detail=True, url_path="versions/<str:key>/changes")
    def changes(self, request: Request, pk: object, key: str) -> Response:
        """How a version, or `draft`, differs from another. Secrets are never shown."""
        draft = self.draft(Right.VIEW)
        flow, against = draft.flow, validated(shapes.AgainstSerializer, request.query_params).get("against")
        after = shelf.edition(flow, key)
        before = shelf.edition(flow, against) if against else shelf.edition_before(flow, after)
        is_published = flow.published and after.key == shelf.key_of(flow.published)
        rollback = shelf.rollback_key(flow, after) if is_published else None
        return Response(compare(flow, before, after) | {"revision": draft.revision, "rollBackTo": rollback})

    @extend_schema(
        request=shapes.RestoreSerializer,
        responses={200: shapes.StandingSerializer, 400: ProblemsSerializer, 409: RefusalSerializer},
    )
    @action(["post"], detail=True, url_path="versions/<str:key>/restore")
    def restore(self, request: Request, pk: object, key: str) -> Response:
        """Make a version the draft. Unpublished changes are set aside among the versions."""
        flow, given = self.draft(Right.EDIT).flow, validated(shapes.RestoreSerializer, request.data)
        publish, replacing = given["publish"], given.get("replacing")
        shelf.restore(flow, shelf.edition(flow, key), caller(request), publish=publish, replacing=replacing)
        what = f"Version {key}" if key.isdigit() else "An earlier draft"
        add_details(request, f"{what}, published as {str(flow.published).lower()}" if publish else what)
        return _standing(flow)

    @action(["get"], detail=True)
    def standing(self, request: Request, pk: object) -> Response:
        """Whether the flow is paused or archived, and which flows depend on it."""
        return _standing(self.draft(Right.VIEW).flow)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def pause(self, request: Request, pk: object) -> Response:
        """Let nothing but a test start a run. Runs under way go on."""
        standing.pause(flow := self.draft(Right.RUN).flow)
        return _standing(flow)

    @extend_schema(request=None, responses={200: shapes.StandingSerializer, 409: RefusalSerializer})
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: object) -> Response:
        """End a pause."""
        standing.resume(flow := self.draft(Right.RUN).flow)
        return _standing(flow)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def archive(self, request: Request, pk: object) -> Response:
        """Pause the flow and put it out of sight. Its versions and runs stay."""
        standing.archive(flow := self.draft(Right.EDIT).flow)
        return _standing(flow)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def unarchive(self, request: Request, pk: object) -> Response:
        """Bring the flow back, still paused."""
        standing.unarchive(flow := self.draft(Right.EDIT).flow)
        return _standing(flow)

    @extend_schema(request=shapes.MoveSerializer, responses={201: shapes.StandingSerializer, 409: RefusalSerializer})
    @action(["post"], detail=True)
    def move(self, request: Request, pk: object) -> Response:
        """Make the flow anew, under another id, in another workspace. Its runs stay behind with the original."""
        flow, workspace_id = self.draft(Right.EDIT).flow, validated(shapes.MoveSerializer, request.data)["workspace"]
        require(request.user, workspace_id, Right.EDIT)
        moved = move(flow, workspace_id, caller(request))
        add_details(request, f"From {flow.workspace} to {moved.workspace}")
        return _standing(moved, 201)
