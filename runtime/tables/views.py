from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.rights import Right, require, workspace_to_edit, workspaces_of
from runtime.api.serializers import validated
from runtime.engine.errors import StepError
from runtime.engine.values import Value
from runtime.models import Flow
from runtime.sentences import as_sentence
from runtime.tables import editing, structure
from runtime.tables import serializers as shapes
from runtime.tables.cells import as_words
from runtime.tables.models import Table
from runtime.tables.rows import current
from runtime.tables.turns import Overtaken, in_turn
from runtime.uses import uses_of


class Tables(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Table]):
    queryset = Table.objects.order_by("name")
    serializer_class = shapes.TableSerializer
    pagination_class = None
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[Table]:
        tables = super().get_queryset().filter(workspace__in=workspaces_of(self.request.user, Right.VIEW))
        return tables.prefetch_related("columns") if self.action == "list" else tables

    def get_serializer_context(self) -> dict[str, Any]:
        return {"editable": set(workspaces_of(self.request.user, Right.EDIT).values_list("pk", flat=True))}

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, StepError):
            return Response({"detail": as_sentence(exc.message)}, 400)
        if isinstance(exc, Overtaken):
            return Response({"detail": str(exc)}, 409)
        return super().handle_exception(exc)

    def editable(self) -> Table:
        table = self.get_object()
        require(self.request.user, table.workspace_id, Right.EDIT)
        return table

    def as_it_now_is(self) -> Value:
        return self.get_serializer(self.get_object()).data

    @extend_schema(request=shapes.NewTableSerializer)
    def create(self, request: Request) -> Response:
        given = validated(shapes.NewTableSerializer, request.data)
        workspace_id = workspace_to_edit(request.user, given.get("workspace"))
        table = structure.create_table(workspace_id, given["name"], given["columns"], given["rows"])
        return Response(self.get_serializer(table).data, 201)

    def update(self, request: Request, pk: object) -> Response:
        """Rename the table."""
        name = validated(shapes.TableSerializer, request.data)["name"]

        def rename(table: Table, _: object) -> None:
            table.name = name
            table.note_change()

        in_turn(self.editable().pk, rename)
        return Response(self.as_it_now_is())

    def destroy(self, request: Request, pk: object) -> Response:
        structure.delete_table(self.editable().pk)
        return Response(status=204)

    @extend_schema(request=shapes.ColumnSerializer)
    @action(["post"], detail=True)
    def columns(self, request: Request, pk: object) -> Response:
        given = validated(shapes.ColumnSerializer, request.data)
        structure.add_column(self.editable().pk, **given)
        return Response(self.as_it_now_is())

    @extend_schema(request=shapes.ColumnSerializer)
    @action(["put"], detail=True, url_path="columns/<int:column_id>")
    def column(self, request: Request, pk: object, column_id: int) -> Response:
        """Rename a column or change its type."""
        given, table = validated(shapes.ColumnSerializer, request.data), self.editable()
        column = get_object_or_404(table.columns.all(), pk=column_id)
        structure.change_column(table, column, given["name"], given.get("type", column.type))
        return Response(self.as_it_now_is())

    @extend_schema(responses=shapes.TableSerializer)
    @column.mapping.delete
    def remove_column(self, request: Request, pk: object, column_id: int) -> Response:
        table = self.editable()
        structure.remove_column(table.pk, get_object_or_404(table.columns.all(), pk=column_id))
        return Response(self.as_it_now_is())

    @extend_schema(parameters=[shapes.RowQuerySerializer], responses=shapes.RowPageSerializer)
    @action(["get"], detail=True)
    def rows(self, request: Request, pk: object) -> Response:
        """In the order in which they were added."""
        table, query = self.get_object(), validated(shapes.RowQuerySerializer, request.query_params)
        found = table.rows.filter(words__contains=as_words(query["search"])) if query["search"] else table.rows.all()
        page = (
            found.filter(pk__gt=query["after"])
            .order_by("pk")
            .values("id", "cells")[query["offset"] : query["offset"] + query["limit"]]
        )
        results = [{"id": row["id"], "cells": current(table, row["cells"])} for row in page]
        return Response({"count": found.count() if query["search"] else table.row_count, "results": results})

    @extend_schema(request=shapes.ChangesSerializer, responses=shapes.ChangedSerializer)
    @rows.mapping.post
    def change_rows(self, request: Request, pk: object) -> Response:
        """Edit, add and remove rows, all or nothing. It is refused with 409 if a cell is no longer as you saw it."""
        given = validated(shapes.ChangesSerializer, request.data)
        table, changes = self.editable(), editing.Changes(edit=given["edit"], add=given["add"], remove=given["remove"])
        if given["asTyped"]:
            editing.read_as_typed(table, changes)
        rows = [{"id": row_id, "cells": cells} for row_id, cells in editing.change_rows(table.pk, changes).items()]
        return Response({"table": self.as_it_now_is(), "rows": rows})

    @extend_schema(responses=shapes.TableUserSerializer(many=True))
    @action(["get"], detail=True)
    def flows(self, request: Request, pk: object) -> Response:
        """The flows whose published version or open runs use the table."""
        table = self.get_object()
        users = Flow.objects.filter(pk__in=[use.flow_id for use in uses_of([table])[table.pk] if use.flow_id])
        return Response(shapes.TableUserSerializer(users.order_by("name"), many=True).data)
