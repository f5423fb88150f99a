from functools import partial
from uuid import UUID

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import caller
from accounts.rights import Right
from editor.api.base import FlowViews
from editor.api.serializers import ProblemsSerializer, RefusalSerializer
from editor.models import Draft
from editor.rehearsal import keeping
from editor.rehearsal import serializers as shapes
from editor.rehearsal.jobs import carry_out
from editor.rehearsal.models import KeptTest
from runtime.api.later import answer_later, finish_later
from runtime.api.refusals import Conflict
from runtime.api.serializers import validated
from runtime.engine.values import Value
from runtime.versions import sound_plan

_REFUSALS = {400: ProblemsSerializer, 503: RefusalSerializer}


def _rehearsed(request: Request, draft: Draft, name: str, **arguments: Value) -> Response:
    sound_plan(draft.read(), draft.flow)

    async def result() -> dict[str, Value]:
        parts = msgspec.json.decode(await carry_out(draft, name, **arguments), type=dict[str, msgspec.Raw])
        return {**parts, "revision": draft.revision}

    return answer_later(request, result)


def _kept(test: KeptTest) -> Response:
    return Response(shapes.KeptTestSerializer(test).data, 201)


class Rehearsals(FlowViews):
    serializer_class = shapes.KeptTestSerializer
    pagination_class = None

    @extend_schema(request=shapes.RehearseSerializer, responses={200: shapes.RehearsalSerializer, **_REFUSALS})
    @action(["post"], detail=True)
    def rehearsal(self, request: Request, pk: object) -> Response:
        """Replay the draft against the flow's tests and latest runs. Nothing is sent or written."""
        draft, most_runs = self.draft(Right.EDIT), validated(shapes.RehearseSerializer, request.data)["runs"]
        if not (draft.flow.runs.filter(is_test=False).exists() or keeping.tests_of(draft.flow).exists()):
            return Response({"tests": [], "groups": [], "calls": []})
        return _rehearsed(request, draft, "report", most_runs=most_runs)

    @extend_schema(request=None, responses={200: shapes.RehearsedDetailSerializer, **_REFUSALS})
    @action(["post"], detail=True, url_path="rehearsal/runs/<uuid:run_id>")
    def rehearse_run(self, request: Request, pk: object, run_id: UUID) -> Response:
        """How the draft would have dealt with one run."""
        draft = self.draft(Right.EDIT)
        return _rehearsed(
            request, draft, "detail", run_id=get_object_or_404(draft.flow.runs.only("flow"), pk=run_id).pk
        )

    @extend_schema(request=None, responses={200: shapes.RehearsedDetailSerializer, **_REFUSALS})
    @action(["post"], detail=True, url_path="rehearsal/tests/<int:test_id>")
    def rehearse_test(self, request: Request, pk: object, test_id: int) -> Response:
        """How the draft deals with one test."""
        draft = self.draft(Right.EDIT)
        return _rehearsed(
            request, draft, "detail", test_id=get_object_or_404(keeping.tests_of(draft.flow), pk=test_id).pk
        )

    @extend_schema(responses=shapes.KeptTestSerializer(many=True))
    @action(["get"], detail=True)
    def tests(self, request: Request, pk: object) -> Response:
        """The runs that are kept as the flow's tests."""
        return Response(shapes.KeptTestSerializer(keeping.tests_of(self.draft(Right.VIEW).flow), many=True).data)

    @extend_schema(responses={201: shapes.KeptTestSerializer, 409: RefusalSerializer})
    @tests.mapping.post
    def keep(self, request: Request, pk: object) -> Response:
        """Keep a run as a test. It outlives retention, but is erased with the run's data."""
        draft, asked = self.draft(Right.EDIT), validated(shapes.KeptTestSerializer, request.data)
        run = get_object_or_404(draft.flow.runs, pk=asked["run_id"])
        if test := keeping.tests_of(draft.flow).filter(run_id=run.pk).first():
            return _kept(test)
        keeping.check_keepable(draft.flow, run)
        return finish_later(
            request,
            partial(keeping.recorded, draft, run.pk),
            lambda made: _kept(keeping.keep(draft.flow, run.pk, made, asked["name"], caller(request))),
        )

    @extend_schema(request=shapes.AcceptSerializer, responses={204: None, 409: RefusalSerializer, **_REFUSALS})
    @action(["post"], detail=True, url_path="tests/accept")
    def accept(self, request: Request, pk: object) -> Response:
        """Have these tests expect what the draft does."""
        draft, asked = self.draft(Right.EDIT), validated(shapes.AcceptSerializer, request.data)
        if asked.get("revision", draft.revision) != draft.revision:
            raise Conflict("The draft was changed after these tests were checked, so nothing was accepted. Look again.")
        sound_plan(draft.read(), draft.flow)
        test_ids = list(keeping.tests_of(draft.flow).filter(pk__in=asked["ids"]).values_list("pk", flat=True))

        def accepted(renewed: list[Value]) -> Response:
            keeping.accept(renewed)
            return Response(status=204)

        return finish_later(request, partial(keeping.played_anew, draft, test_ids), accepted)

    @action(["delete"], detail=True, url_path="tests/<int:test_id>")
    def remove_test(self, request: Request, pk: object, test_id: int) -> Response:
        """Remove a test, with its copy of the run's data."""
        get_object_or_404(keeping.tests_of(self.draft(Right.EDIT).flow), pk=test_id).delete()
        return Response(status=204)
