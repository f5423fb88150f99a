"""The models that a connection offers, for the Agent's form."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.rights import Right, require, workspaces_of
from runtime.agents.prices import tariff_of
from runtime.api.later import answer_later
from runtime.api.refusals import Conflict
from runtime.connections.calling import call
from runtime.connections.models import StoredConnection
from runtime.connections.opening import open_connection
from runtime.engine.errors import StepError
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import Connections
from runtime.outgoing.credentials.models import MODEL_KINDS, LanguageModels
from runtime.outgoing.usage import Tokens, dollars
from runtime.sentences import as_sentence

# Long prompts cost more at some providers, so the price of a million is worked out from a short one.
_SAMPLE_TOKENS = 10_000
_SAMPLES_IN_A_MILLION = 100


class ModelNamesSerializer(serializers.Serializer[object]):
    results = serializers.ListField(child=serializers.CharField())


class ModelPriceSerializer(serializers.Serializer[object]):
    input = serializers.CharField(allow_null=True, help_text="For a million tokens, such as $2.50. Null if unpriced.")
    output = serializers.CharField(allow_null=True)


def _connection(request: Request, pk: UUID, right: Right) -> StoredConnection:
    seen = StoredConnection.objects.filter(workspace__in=workspaces_of(request.user, Right.VIEW))
    stored = get_object_or_404(seen, pk=pk, kind__in=[each.kind.name for each in MODEL_KINDS])
    require(request.user, stored.workspace_id, right)
    return stored


@extend_schema(responses=ModelNamesSerializer)
@api_view(["GET"])
def model_names(request: Request, pk: UUID) -> Response:
    """Asks the connection's provider which models it offers. 409 with the reason if it does not say."""
    stored = _connection(request, pk, Right.EDIT)

    async def work(attempt: Attempt) -> list[str]:
        connection = await attempt.use(Connections).open(str(pk), LanguageModels)
        return await connection.settings.model_names(connection, attempt)

    async def names() -> dict[str, list[str]]:
        try:
            return {"results": await call(stored.workspace_id, work)}
        except StepError as error:
            raise Conflict(as_sentence(error.message)) from None

    return answer_later(request, names)


@extend_schema(responses=ModelPriceSerializer, parameters=[OpenApiParameter("model", str, required=True)])
@api_view(["GET"])
def model_price(request: Request, pk: UUID) -> Response:
    """What a model costs through this connection."""
    stored = _connection(request, pk, Right.EDIT)
    model = serializers.CharField(max_length=200).run_validation(request.query_params.get("model", ""))
    try:
        settings = open_connection(stored.workspace_id, str(pk), LanguageModels).settings
    except StepError as error:
        raise Conflict(as_sentence(error.message)) from None
    tariff = tariff_of(settings.provider, model, settings.address)
    samples = {"input": Tokens(_SAMPLE_TOKENS, 0), "output": Tokens(0, _SAMPLE_TOKENS)}
    return Response(
        {side: tariff and dollars(tariff(sample) * _SAMPLES_IN_A_MILLION) for side, sample in samples.items()}
    )
