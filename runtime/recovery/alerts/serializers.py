from typing import Any

from rest_framework import serializers

from runtime.connections.models import StoredConnection
from runtime.recovery.alerts import wording
from runtime.recovery.models import Alert, AlertRule, Delivery

_MOST_ADDRESSES = 20
_LONGEST_MINUTES = 366 * 24 * 60


class DeliverySerializer(serializers.Serializer[Delivery]):
    channel = serializers.ChoiceField(Delivery.Channel.choices)
    allClear = serializers.BooleanField(source="is_all_clear")
    state = serializers.ChoiceField(Delivery.State.choices)
    error = serializers.CharField()


class AlertSerializer(serializers.Serializer[Alert]):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Alert.Kind.choices)
    flowId = serializers.UUIDField(source="flow_id")
    workspace = serializers.IntegerField(source="flow.workspace_id")
    title = serializers.SerializerMethodField()
    message = serializers.SerializerMethodField()
    count = serializers.IntegerField(help_text="Of failed runs, each once however often it was tried.")
    runsQuery = serializers.SerializerMethodField("runs_query", help_text="Gives its runs from `GET runs/`.")
    beganAt = serializers.DateTimeField(source="began_at")
    lastAt = serializers.DateTimeField(source="last_at")
    endedAt = serializers.DateTimeField(source="ended_at", allow_null=True)
    closedBy = serializers.CharField(source="closed_by")
    deliveries = DeliverySerializer(many=True)

    def get_title(self, alert: Alert) -> str:
        return wording.headline(alert, is_all_clear=bool(alert.ended_at) and not alert.closed_by)

    def get_message(self, alert: Alert) -> str:
        return wording.reason(alert)

    def runs_query(self, alert: Alert) -> str:
        return wording.runs_query(alert)


class AlertQuerySerializer(serializers.Serializer[None]):
    open = serializers.BooleanField(default=None, allow_null=True)
    flow = serializers.UUIDField(default=None)


class AlertAddressesSerializer(serializers.Serializer[AlertRule]):
    """Needs the `workspace_id` in its context."""

    mailConnection = serializers.UUIDField(source="mail_connection", default=None, allow_null=True)
    mailTo = serializers.ListField(
        source="mail_to", child=serializers.EmailField(max_length=254), default=list, max_length=_MOST_ADDRESSES
    )
    chatConnection = serializers.UUIDField(source="chat_connection", default=None, allow_null=True)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("is_inherited"):
            return given | {"mail_connection": None, "chat_connection": None}
        own = StoredConnection.objects.filter(workspace=self.context["workspace_id"])
        for channel, kind in (("mail", "smtp"), ("chat", "chat")):
            if (chosen := given[f"{channel}_connection"]) and not own.filter(pk=chosen, kind=kind).exists():
                raise serializers.ValidationError(f"Choose a {channel} connection of this workspace.")
        if given["mail_connection"] and not given["mail_to"]:
            raise serializers.ValidationError("Add at least one address to send the mail to.")
        return given


class AlertRuleSerializer(AlertAddressesSerializer):
    inherited = serializers.BooleanField(source="is_inherited", default=True, help_text="Send as the workspace does.")
    failures = serializers.ChoiceField(AlertRule.Failures.choices, default=AlertRule.Failures.ALL)
    expectEveryMinutes = serializers.IntegerField(
        source="expect_every_minutes", default=None, allow_null=True, min_value=1, max_value=_LONGEST_MINUTES
    )


class AppliedAlertRuleSerializer(AlertRuleSerializer):
    workspace = serializers.IntegerField()
    summary = serializers.CharField()
    sends = serializers.BooleanField(help_text="By mail or chat.")
    mayChange = serializers.BooleanField()


class AlertTestSerializer(serializers.Serializer[None]):
    problems = serializers.ListField(child=serializers.CharField())
