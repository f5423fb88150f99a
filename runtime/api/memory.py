"""Looking at and editing lasting memory."""

from typing import Any

from django.db import transaction
from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, When
from django.http import Http404
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.exceptions import ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.rights import Right, require, workspaces_of
from runtime.api.memory_serializers import MemoryChangeSerializer, MemorySerializer
from runtime.api.paging import NewestFirst
from runtime.api.refusals import Conflict
from runtime.api.serializers import validated
from runtime.models import Flow, MemoryEntry, MemorySession
from runtime.store.memory import Shelf


class MemoryFilter(filters.FilterSet):  # type: ignore[misc]
    flow = filters.UUIDFilter("flow_id")
    workspace = filters.NumberFilter("workspace_id")
    scope = filters.ChoiceFilter(choices=MemoryEntry.Scope.choices)
    search = filters.CharFilter(method="by_text", help_text="Looks in keys and session keys.")

    def by_text(self, entries: QuerySet[MemoryEntry], _: str, text: str) -> QuerySet[MemoryEntry]:
        return entries.filter(Q(key__icontains=text) | Q(session_key__icontains=text))


class Memory(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet[MemoryEntry]
):
    serializer_class = MemorySerializer
    pagination_class = NewestFirst
    filter_backends = [filters.DjangoFilterBackend]
    filterset_class = MemoryFilter
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[MemoryEntry]:
        sessions = MemorySession.objects.filter(workspace=OuterRef("workspace"), key=OuterRef("session_key"))
        return (
            MemoryEntry.objects.filter(workspace__in=workspaces_of(self.request.user, Right.VIEW), sandbox="")
            .annotate(flow_name=F("flow__name"), session_key=Case(When(scope=MemoryEntry.Scope.SESSION, then="owner")))
            .annotate(expires_at=Subquery(sessions.values("expires_at")))
        )

    def get_object(self) -> MemoryEntry:
        entry = super().get_object()
        require(self.request.user, entry.workspace_id, Right.VIEW if self.action == "retrieve" else Right.EDIT)
        return entry

    def create(self, request: Request) -> Response:
        given = validated(MemorySerializer, request.data)
        shelf = self._shelf(given)
        require(request.user, shelf.workspace_id, Right.EDIT)
        with transaction.atomic():
            shelf.touch()
            entry = shelf.locked(given["key"])
            if entry.value is not None:
                raise Conflict("Something is already remembered under this key. Edit that entry instead.")
            entry.value = given["value"]
            entry.save()
        return Response(MemorySerializer(self.get_queryset().get(pk=entry.pk)).data, 201)

    def _shelf(self, given: dict[str, Any]) -> Shelf:
        if given["scope"] == MemoryEntry.Scope.PERSIST:
            if given["flow_id"] is None:
                raise ValidationError({"flowId": "Choose the flow that this value belongs to."})
            flow = get_object_or_404(Flow, pk=given["flow_id"])
            return Shelf(flow.workspace_id, given["scope"], flow.pk)
        if given["scope"] == MemoryEntry.Scope.SESSION and not given["session_key"]:
            raise ValidationError({"sessionKey": "Enter the session's key."})
        workspaces = workspaces_of(self.request.user, Right.VIEW)
        workspace = (workspaces.filter(pk=given["workspace_id"]) if "workspace_id" in given else workspaces).first()
        if workspace is None:
            raise Http404
        return Shelf(workspace.pk, given["scope"], session_key=given["session_key"])

    @extend_schema(request=MemoryChangeSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        entry = self.get_object()
        entry.value = validated(MemoryChangeSerializer, request.data)["value"]
        entry.save(update_fields=["value", "updated_at"])
        return Response(MemorySerializer(entry).data)
