"""Connections over HTTP."""

from collections.abc import Sequence
from functools import partial

from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.http import Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.authentication import caller
from accounts.rights import Right, require, workspaces_of
from runtime.api.later import answer_later
from runtime.api.refusals import Conflict
from runtime.api.serializers import validated
from runtime.connections import serializers, signing_in
from runtime.connections.calling import try_connection
from runtime.connections.models import StoredConnection
from runtime.connections.offers import offer_for
from runtime.connections.saving import BadSettings, ChangedMeanwhile, save_connection, split_secrets
from runtime.connections.uses import signs_in_by_browser
from runtime.engine.errors import StepError
from runtime.engine.forms import describe_form
from runtime.engine.values import Value
from runtime.outgoing.credentials import KINDS
from runtime.outgoing.curl import BadCommand, read_curl
from runtime.sentences import as_sentence
from runtime.uses import refuse_if_used, uses_of


class Connections(viewsets.GenericViewSet[StoredConnection]):
    serializer_class = serializers.ConnectionSerializer
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[StoredConnection]:
        return StoredConnection.objects.filter(workspace__in=workspaces_of(self.request.user, Right.VIEW))

    def _editable(self) -> StoredConnection:
        stored = self.get_object()
        require(self.request.user, stored.workspace_id, Right.EDIT)
        return stored

    def _described(self, connections: Sequence[StoredConnection]) -> Value:
        editable = set(workspaces_of(self.request.user, Right.EDIT).values_list("pk", flat=True))
        context = {"uses": uses_of(connections, with_drafts=True), "editable": editable}
        return serializers.ConnectionSerializer(connections, many=True, context=context).data

    def _save(self, stored: StoredConnection, given: dict[str, Value], status: int) -> Response:
        offer = offer_for(given["from_step"], stored.workspace_id) if "from_step" in given else None
        offered = offer.credentials if offer and offer.credentials.kind.name == stored.kind else None
        try:
            stored = save_connection(stored, given["name"], given["settings"], caller(self.request), offered)
        except BadSettings as error:
            problems = [{"setting": name, "message": text, "severity": "error"} for name, text in error.mistakes]
            return Response({"detail": str(error), "problems": problems}, 400)
        return Response(self._described([stored])[0], status)

    @extend_schema(responses=OpenApiTypes.OBJECT, operation_id="connections_list")
    def list(self, request: Request) -> Response:
        """All that you can see, under `results`."""
        return Response({"results": self._described([*self.get_queryset().order_by(Lower("name"))])})

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self._described([self.get_object()])[0])

    def create(self, request: Request) -> Response:
        given = validated(serializers.ConnectionSerializer, request.data)
        first = workspaces_of(request.user, Right.EDIT).first() or workspaces_of(request.user, Right.VIEW).first()
        if first is None:
            raise Http404
        require(request.user, workspace_id := given.get("workspace_id", first.pk), Right.EDIT)
        return self._save(StoredConnection(workspace_id=workspace_id, kind=given["kind"]), given, 201)

    @extend_schema(request=serializers.ConnectionChangeSerializer)
    def update(self, request: Request, pk: str) -> Response:
        stored, given = self._editable(), validated(serializers.ConnectionChangeSerializer, request.data)
        if given.get("updated_at", stored.updated_at) != stored.updated_at:
            raise ChangedMeanwhile
        return self._save(stored, given, 200)

    def destroy(self, request: Request, pk: str) -> Response:
        refuse_if_used(stored := self._editable())
        stored.delete()
        return Response(status=204)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def kinds(self, request: Request) -> Response:
        """The kinds of connection with their forms, and the address to register at an OAuth 2 service."""
        kinds = [
            {name: getattr(each.kind, name) for name in ("name", "title", "icon", "summary", "presets", "guide")}
            | {"testSends": each.kind.test_sends, "fields": describe_form(each)}
            for each in KINDS.values()
        ]
        return Response({"kinds": kinds, "returnAddress": signing_in.return_address(request)})

    @extend_schema(request=None, responses=serializers.ConnectionTestSerializer)
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: str) -> Response:
        return answer_later(request, partial(try_connection, self._editable()))

    @extend_schema(request=None, responses=OpenApiTypes.OBJECT)
    @action(detail=True, methods=["post"], url_path="sign-in")
    def sign_in(self, request: Request, pk: str) -> Response:
        """Gives the `address` at which this browser's user lets Circus in."""
        if not signs_in_by_browser(stored := self._editable()):
            raise Conflict("Nobody needs to sign in to this connection.")
        try:
            return Response({"address": signing_in.begin(request, stored)})
        except StepError as error:
            raise Conflict(as_sentence(error.message)) from None

    @extend_schema(request=serializers.StepSerializer, responses=OpenApiTypes.OBJECT)
    @action(detail=False, methods=["post"])
    def offer(self, request: Request) -> Response:
        """For a step that holds a key: the `preset` of a connection, and the step's `config` without the key."""
        given = validated(serializers.StepSerializer, request.data)
        require(request.user, given["workspace"], Right.EDIT)
        if (offer := offer_for(given["config"], given["workspace"])) is None:
            return Response({"preset": None, "config": given["config"]})
        found = offer.credentials
        preset = {"kind": found.kind.name, "name": found.describe(), "settings": split_secrets(found)[0]}
        return Response({"preset": preset, "config": offer.config})

    @extend_schema(request=serializers.CurlSerializer, responses=OpenApiTypes.OBJECT)
    @action(detail=False, methods=["post"])
    def curl(self, request: Request) -> Response:
        """Reads a curl command as the `config` of an HTTP request, with `notes` on what is left to do."""
        try:
            config, notes = read_curl(validated(serializers.CurlSerializer, request.data)["command"])
        except BadCommand as error:
            raise ValidationError({"detail": str(error)}) from None
        return Response({"config": config, "notes": notes})
