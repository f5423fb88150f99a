from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from runtime.api.serializers import AnyJson
from runtime.engine.values import Value
from runtime.models import Flow
from runtime.nodes.table_writing import MAX_ROWS_AT_ONCE
from runtime.tables.models import Column, Table

MAX_ID = 2**63 - 1


@extend_schema_field(OpenApiTypes.OBJECT)
class CellsField(AnyJson):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "allow_null": False, "help_text": "Values by the id of their column."})

    def to_internal_value(self, data: Value) -> Value:
        if not isinstance(data, dict):
            raise serializers.ValidationError("Give the cells as an object, by the id of their column.")
        return data


class ColumnSerializer(serializers.ModelSerializer[Column]):
    formerNames = serializers.SerializerMethodField(help_text="By which flows may still name it.")

    class Meta:
        model = Column
        fields = ["id", "name", "type", "formerNames"]

    def get_formerNames(self, column: Column) -> list[str]:  # noqa: N802
        return [name for name, _ in column.former_names]


class TableSerializer(serializers.ModelSerializer[Table]):
    columns = ColumnSerializer(many=True, read_only=True)
    rowCount = serializers.IntegerField(source="row_count", read_only=True)
    updatedAt = serializers.DateTimeField(source="updated_at", read_only=True)
    canEdit = serializers.SerializerMethodField()

    class Meta:
        model = Table
        fields = ["id", "workspace", "name", "columns", "rowCount", "revision", "updatedAt", "canEdit"]

    def get_canEdit(self, table: Table) -> bool:  # noqa: N802
        return table.workspace_id in self.context["editable"]


class NewTableSerializer(serializers.Serializer[Any]):
    workspace = serializers.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    name = serializers.CharField(max_length=200)
    columns = ColumnSerializer(many=True, allow_empty=False)
    rows = serializers.ListField(
        child=serializers.ListField(child=AnyJson()),
        default=list,
        max_length=MAX_ROWS_AT_ONCE,
        help_text="Each lists its cells in the order of the columns.",
    )


class RowSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    cells = CellsField()


class EditSerializer(RowSerializer):
    was = CellsField()


class ChangesSerializer(serializers.Serializer[Any]):
    edit = serializers.ListField(child=EditSerializer(), default=list, max_length=MAX_ROWS_AT_ONCE)
    add = serializers.ListField(child=CellsField(), default=list, max_length=MAX_ROWS_AT_ONCE)
    remove = serializers.ListField(child=RowSerializer(), default=list, max_length=MAX_ROWS_AT_ONCE)
    asTyped = serializers.BooleanField(
        default=False, help_text="A person typed the cells, so a text such as 1.200 is asked about."
    )


class ChangedSerializer(serializers.Serializer[Any]):
    table = TableSerializer()
    rows = RowSerializer(many=True, help_text="Those that were edited, then those that were added.")


class RowQuerySerializer(serializers.Serializer[Any]):
    search = serializers.CharField(default="", allow_blank=True)
    after = serializers.IntegerField(
        default=0, min_value=0, max_value=MAX_ID, help_text="Begin after the row of this id."
    )
    offset = serializers.IntegerField(default=0, min_value=0, max_value=MAX_ID >> 1)
    limit = serializers.IntegerField(default=200, min_value=1, max_value=MAX_ROWS_AT_ONCE)


class RowPageSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    results = RowSerializer(many=True)


class TableUserSerializer(serializers.ModelSerializer[Flow]):
    class Meta:
        model = Flow
        fields = ["id", "name"]
