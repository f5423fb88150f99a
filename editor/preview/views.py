from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from accounts.authentication import caller
from accounts.rights import Right, require
from editor.preview import serializers as shapes
from editor.preview.abridging import abridged
from editor.preview.fields import field_groups
from editor.preview.formulas import formula_result, rule_result, with_first_item
from editor.preview.output import Subject
from editor.preview.samples import Where, sample_anew, sample_for
from editor.preview.trial import try_step
from editor.preview.upstream import Upstream
from runtime.api.later import answer_later
from runtime.api.refusals import Conflict
from runtime.api.serializers import validated
from runtime.engine.flowfile import NotAGraph
from runtime.models import Flow


class Previews(GenericViewSet[Flow]):
    """Earlier nodes are read from the saved draft. Only `test` has any effect; the rest are POSTs for their size."""

    queryset = Flow.objects.select_related("draft").filter(draft__isnull=False)
    lookup_value_converter = "uuid"

    def asked(self, shape: type[Serializer[Any]], right: Right = Right.VIEW) -> tuple[dict[str, Any], Where]:
        flow = self.get_object()
        require(self.request.user, flow.workspace_id, right)
        question = validated(shape, self.request.data)
        if all(node["nodeId"] != question["nodeId"] for node in flow.draft.file["nodes"]):
            raise NotFound("The saved draft has no such node. Try again once your changes are saved.")
        match question["run"]:
            case "none":
                run = None
            case "latest":
                run = flow.runs.first()
            case run_id:
                run = get_object_or_404(flow.runs, pk=run_id)
        return question, Where(
            flow, flow.draft.file, question["nodeId"], run, question.get("step"), question.get("visit")
        )

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(ValidationError({"detail": str(exc)}) if isinstance(exc, NotAGraph) else exc)

    @extend_schema(request=shapes.InputQuestionSerializer, responses=shapes.SampleSerializer)
    @action(["POST"], detail=True, url_path="preview/input")
    def input(self, request: Request, pk: object) -> Response:
        """What comes into a node, and the fields that its formulas can read."""
        question, where = self.asked(shapes.InputQuestionSerializer)
        sample, upstream = sample_anew(where), Upstream(where.file, where.node_id)
        scope = with_first_item(sample.scope, question.get("items"))
        shown, is_cut = (scope.payload, False) if question["whole"] else abridged(scope.payload)
        return Response(
            {
                "runId": where.run and where.run.pk,
                "origin": sample.origin,
                "obstacle": sample.obstacle,
                "visit": sample.visit,
                "visits": sample.visits,
                "input": shown,
                "isCut": is_cut,
                "groups": field_groups(scope, sample.labels, upstream.can_be_bypassed, has_item="items" in question),
            }
        )

    @extend_schema(request=shapes.OutputQuestionSerializer, responses=shapes.OutputSerializer)
    @action(["POST"], detail=True, url_path="preview/output")
    def output(self, request: Request, pk: object) -> Response:
        """What the node sends for its sample, as far as that can be known without calling anything."""
        question, where = self.asked(shapes.OutputQuestionSerializer)
        subject = Subject(where, question.get("node"))
        return Response(subject.described(subject.output(), whole=question["whole"]))

    @extend_schema(request=shapes.FormulaQuestionSerializer, responses=shapes.FormulaResultSerializer)
    @action(["POST"], detail=True, url_path="preview/formula")
    def formula(self, request: Request, pk: object) -> Response:
        """What a setting comes to for the node's sample."""
        question, where = self.asked(shapes.FormulaQuestionSerializer)
        scope = with_first_item(sample_for(where).scope, question.get("items"))
        return Response(
            formula_result(scope, question["value"], gives_text=question["asText"], has_item="items" in question)
        )

    @extend_schema(request=shapes.RuleQuestionSerializer, responses=shapes.RuleResultSerializer)
    @action(["POST"], detail=True, url_path="preview/rule")
    def rule(self, request: Request, pk: object) -> Response:
        """Whether a condition holds for the node's sample."""
        question, where = self.asked(shapes.RuleQuestionSerializer)
        scope = with_first_item(sample_for(where).scope, question.get("items"))
        return Response(rule_result(scope, question["rule"], has_item="items" in question))

    @extend_schema(
        request=shapes.TestQuestionSerializer,
        responses={200: shapes.OutputSerializer, 409: shapes.PreviewRefusalSerializer},
    )
    @action(["POST"], detail=True, url_path="preview/test")
    def test(self, request: Request, pk: object) -> Response:
        """Run the saved node once on its sample, really making its calls."""
        question, where = self.asked(shapes.TestQuestionSerializer, Right.EDIT)
        subject = Subject(where)
        foreseen = subject.unpinned_output()
        if foreseen.sends and not question["reallySend"]:
            raise Conflict(f"This test would really send something ({foreseen.sends}). Set reallySend to go ahead.")
        user_id = caller(request).pk

        async def tested() -> dict[str, Any]:
            return subject.described(
                await try_step(subject, user_id) if foreseen.has_effects else foreseen, whole=False
            )

        return answer_later(request, tested)
