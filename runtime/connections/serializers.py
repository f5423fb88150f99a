from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from runtime.connections.models import StoredConnection
from runtime.connections.uses import needs_sign_in, signs_in_by_browser
from runtime.outgoing.credentials import KINDS
from runtime.uses import UsedBy


class ConnectionUseSerializer(s.Serializer[Any]):
    flowId = s.UUIDField(source="flow_id")
    name = s.CharField()
    published = s.BooleanField(help_text="False if only the draft uses it.")


class ConnectionChangeSerializer(s.Serializer[Any]):
    name = s.CharField(max_length=100, allow_blank=True, default="", help_text="By default, where it leads.")
    settings = s.DictField(help_text="As its kind's fields say. A secret reads as ••••; send that back to keep it.")
    updatedAt = s.DateTimeField(
        source="updated_at", required=False, help_text="Send back what you read, to get 409 if someone has saved since."
    )


class ConnectionSerializer(ConnectionChangeSerializer):
    id = s.UUIDField(read_only=True)
    kind = s.ChoiceField(list(KINDS))
    workspace = s.IntegerField(source="workspace_id", required=False, help_text="By default your first.")
    summary = s.CharField(read_only=True)
    revision = s.IntegerField(read_only=True, help_text="Goes up when its host or its sign-in changes.")
    signIn = s.SerializerMethodField(help_text="`needed` or `done` where a person signs in through OAuth 2.")
    canEdit = s.SerializerMethodField()
    uses = s.SerializerMethodField()
    fromStep = s.DictField(
        source="from_step", write_only=True, required=False, help_text="The settings of the step that has the secret."
    )

    def get_signIn(self, stored: StoredConnection) -> str | None:  # noqa: N802
        return ("needed" if needs_sign_in(stored) else "done") if signs_in_by_browser(stored) else None

    def get_canEdit(self, stored: StoredConnection) -> bool:  # noqa: N802
        return stored.workspace_id in self.context["editable"]

    @extend_schema_field(ConnectionUseSerializer(many=True))
    def get_uses(self, stored: StoredConnection) -> Any:
        uses = [use for use in self.context["uses"][stored.pk] if use.flow_id]
        live = {use.flow_id for use in uses if use.by != UsedBy.DRAFT}
        rows = {
            use.flow_id: {"flow_id": use.flow_id, "name": use.name, "published": use.flow_id in live} for use in uses
        }
        return ConnectionUseSerializer(rows.values(), many=True).data


class ConnectionTestSerializer(s.Serializer[Any]):
    works = s.BooleanField(allow_null=True, help_text="Null if the test proves nothing either way.")
    message = s.CharField()


class StepSerializer(s.Serializer[Any]):
    workspace = s.IntegerField()
    config = s.DictField()


class CurlSerializer(s.Serializer[Any]):
    command = s.CharField(max_length=200_000)
