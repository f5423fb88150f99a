from collections.abc import Sequence
from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.addresses import whole_address
from accounts.audit import add_details
from accounts.authentication import caller
from accounts.cursors import CursorPages
from accounts.rights import Right, may, workspace_to_edit, workspaces_of
from editor import describing, drafts
from editor.api import serializers as shapes
from editor.api.base import FlowViews
from editor.examples import examples
from editor.extracting import CannotExtract, extract_sub_flow
from editor.models import Draft
from editor.rehearsal.keeping import failing_tests, tests_of
from editor.rehearsal.serializers import NotPublishedSerializer
from runtime import versions
from runtime.api.later import finish_later
from runtime.api.serializers import RunDetailSerializer, StartSerializer, WaitQuerySerializer, validated
from runtime.api.starting import start_run
from runtime.control import delete_flow
from runtime.engine.flowfile import NotAGraph, read_flow
from runtime.engine.values import Value
from runtime.models import Flow
from runtime.secrets import seal
from runtime.uses import refuse_if_used

STALE = "Someone has saved this flow since you read it. Read it again, or send your changes to its merge/ address."
UNSEEN = "Someone has changed the draft meanwhile, so nothing was published. Look at the changes again."
CONFLICTING = "You and someone else changed the same thing. Say which to keep."


class LastChangedFirst(CursorPages):
    ordering = "-updated_at"
    page_size = 100


def _state(flow: Flow, editable: list[int]) -> dict[str, bool]:
    return {"canEdit": flow.workspace_id in editable, "paused": flow.is_paused, "archived": flow.is_archived}


class Flows(FlowViews):
    serializer_class = shapes.FlowSerializer
    pagination_class = LastChangedFirst

    def editable_workspaces(self) -> list[int]:
        return list(workspaces_of(self.request.user, Right.EDIT).values_list("pk", flat=True))

    def published(self, flow: Flow) -> dict[str, Any]:
        # Whoever has the webhook's address can start runs.
        path = versions.webhook_path(flow) if may(self.request.user, flow.workspace_id, Right.RUN) else None
        url = path and whole_address(self.request, path)
        return {"version": flow.published and flow.published.number, "webhookUrl": url}

    def reply(self, draft: Draft, status: int = 200) -> Response:
        flow = draft.flow
        return Response(
            describing.in_full(draft) | self.published(flow) | _state(flow, self.editable_workspaces()), status
        )

    def handle_exception(self, exc: Exception) -> Response:
        match exc:
            case NotAGraph() | CannotExtract():
                return Response({"detail": str(exc)}, 400)
            case drafts.Stale():
                return Response({"detail": STALE}, 409)
            case drafts.Conflicts():
                return Response(
                    shapes.ConflictsSerializer({"detail": CONFLICTING, "conflicts": exc.conflicts}).data, 409
                )
        return super().handle_exception(exc)

    @extend_schema(responses=shapes.FlowRowSerializer(many=True))
    def list(self, request: Request) -> Response:
        """The flows that you may see, last changed first."""
        editable = self.editable_workspaces()
        flows = self.paginate_queryset(self.get_queryset()) or []
        return self.get_paginated_response([describing.in_brief(flow.draft) | _state(flow, editable) for flow in flows])

    @extend_schema(
        request=shapes.NewFlowSerializer, responses={201: shapes.FlowSerializer, 400: shapes.RefusalSerializer}
    )
    def create(self, request: Request) -> Response:
        """Make a flow from a flow file. Its mistakes come back as `problems`; only what is no graph is refused."""
        file = read_flow(request.data)
        named = validated(shapes.WorkspaceChoice, request.data).get("workspace")
        return self.reply(drafts.create_flow(workspace_to_edit(request.user, named), file), 201)

    def retrieve(self, request: Request, pk: object) -> Response:
        """The draft, with its problems."""
        return self.reply(self.draft(Right.VIEW))

    @extend_schema(
        request=shapes.SavedFlowSerializer,
        responses={200: shapes.FlowSerializer, 400: shapes.RefusalSerializer, 409: shapes.RefusalSerializer},
    )
    def update(self, request: Request, pk: object) -> Response:
        """Save the draft, unless someone has saved since `revision`."""
        flow = self.draft(Right.EDIT).flow
        file = read_flow(request.data)
        revision = validated(shapes.RevisionRead, request.data)["revision"]
        return self.reply(drafts.save(flow, file, revision, caller(request)))

    def destroy(self, request: Request, pk: object) -> Response:
        """Delete the flow with its versions and runs. It is refused with 409 while another flow uses it."""
        refuse_if_used(flow := self.draft(Right.EDIT).flow)
        delete_flow(flow)
        return Response(status=204)

    @extend_schema(
        request=shapes.MergeSerializer,
        responses={200: shapes.FlowSerializer, 400: shapes.RefusalSerializer, 409: shapes.ConflictsSerializer},
    )
    @action(["post"], detail=True)
    def merge(self, request: Request, pk: object) -> Response:
        """Save your changes on top of whatever has been saved meanwhile. With conflicts, nothing is saved."""
        flow = self.draft(Right.EDIT).flow
        body = validated(shapes.MergeSerializer, request.data)
        return self.reply(drafts.save_merged(flow, body["base"], body["file"], body["keep"], caller(request)))

    @extend_schema(
        request=shapes.PublishSerializer,
        responses={200: shapes.PublishedSerializer, 400: shapes.ProblemsSerializer, 409: NotPublishedSerializer},
    )
    @action(["post"], detail=True)
    def publish(self, request: Request, pk: object) -> Response:
        """Make the draft the version that runs, unless one of the flow's tests fails."""
        draft, asked = self.draft(Right.EDIT), validated(shapes.PublishSerializer, request.data)
        if asked.get("revision", draft.revision) != draft.revision:
            return Response({"detail": UNSEEN}, 409)
        versions.sound_plan(file := draft.read(), draft.flow)

        def publish_unless(failing: Sequence[Value]) -> Response:
            if failing:
                name, sentence = failing[0]["name"], failing[0]["sentence"]
                detail = f"Nothing was published, since the test “{name}” fails. {sentence}"
                return Response({"detail": detail, "tests": failing}, 409)
            version = versions.publish(draft.flow, file, caller(request), asked["note"])
            add_details(request, f"{version}, despite its tests" if asked["despiteTests"] else str(version))
            return Response(self.published(draft.flow))

        if asked["despiteTests"] or not tests_of(draft.flow).exists():
            return publish_unless([])
        return finish_later(request, partial(failing_tests, draft), publish_unless)

    @extend_schema(
        request=StartSerializer,
        parameters=[WaitQuerySerializer],
        responses={201: RunDetailSerializer, 400: shapes.ProblemsSerializer},
    )
    @action(["post"], detail=True)
    def test(self, request: Request, pk: object) -> Response:
        """Run the draft, with its pinned results standing in for their nodes."""
        draft = self.draft(Right.EDIT)
        return start_run(request, versions.snapshot(draft.flow, draft.read(), caller(request)))

    @extend_schema(responses=shapes.FlowFileSerializer)
    @action(["get"], detail=True)
    def export(self, request: Request, pk: object) -> Response:
        """The draft's file, without secrets or pinned results."""
        return Response(describing.exported(self.draft(Right.VIEW).read()))

    @extend_schema(
        request=shapes.FlowFileSerializer, responses={200: shapes.ReviewedSerializer, 400: shapes.RefusalSerializer}
    )
    @action(["post"], detail=True)
    def review(self, request: Request, pk: object) -> Response:
        """Read and check a file as if it were this flow's, without saving it."""
        workspace_id = self.draft(Right.EDIT).flow.workspace_id
        return Response(describing.reviewed(seal(read_flow(request.data), workspace_id), workspace_id))

    @extend_schema(
        request=shapes.ExtractSerializer, responses={201: shapes.ExtractedSerializer, 400: shapes.RefusalSerializer}
    )
    @action(["post"], detail=True)
    def extract(self, request: Request, pk: object) -> Response:
        """Publish some nodes of a file as a flow of their own."""
        workspace_id = self.draft(Right.EDIT).flow.workspace_id
        body = validated(shapes.ExtractSerializer, request.data)
        made = extract_sub_flow(body["file"], body["nodeIds"], body["name"], workspace_id, caller(request))
        return Response({"file": made.parent.as_data(), "nodeId": made.node_id, "flowId": made.flow.pk}, 201)


@extend_schema(responses=shapes.FlowFileSerializer(many=True), tags=["flows"])
@api_view()
def list_examples(request: Request) -> Response:
    """Flow files that run with no set-up."""
    return Response([example.as_data() for example in examples()])
