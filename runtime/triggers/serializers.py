from typing import Any

from rest_framework import serializers


class TimesSerializer(serializers.Serializer[Any]):
    schedule = serializers.JSONField(write_only=True, help_text="Start's setting of that name.")
    flowTimeZone = serializers.CharField(write_only=True, default="", allow_blank=True)
    timeZone = serializers.CharField(read_only=True)
    times = serializers.ListField(child=serializers.CharField(), read_only=True, help_text="The next five.")


class _ScheduleSerializer(serializers.Serializer[Any]):
    nextAt = serializers.CharField()
    timeZone = serializers.CharField()


class _MailboxSerializer(serializers.Serializer[Any]):
    folder = serializers.CharField()
    lookedAt = serializers.DateTimeField(allow_null=True, help_text="When it was last read to its end.")


class WaysSerializer(serializers.Serializer[Any]):
    """Null for a way that the published version does not have."""

    schedule = _ScheduleSerializer(allow_null=True)
    formUrl = serializers.CharField(allow_null=True)
    webhookUrl = serializers.CharField(allow_null=True)
    mailbox = _MailboxSerializer(allow_null=True)


class NewAddressSerializer(serializers.Serializer[Any]):
    of = serializers.ChoiceField(["webhook", "form"])


class ListenerSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(help_text="The webhook's address, which publishing does not change.")
    state = serializers.ChoiceField(["listening", "heard", "over"])
    payload = serializers.JSONField(allow_null=True)
    refusal = serializers.CharField(help_text="Why the last call was turned away.")
    runId = serializers.UUIDField(required=False, help_text="The run that the call started.")


class NoticeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    flowId = serializers.UUIDField(source="flow_id")
    flowName = serializers.CharField(source="flow.name")
    workspace = serializers.IntegerField(source="flow.workspace_id")
    kind = serializers.CharField()
    message = serializers.CharField()
    runId = serializers.UUIDField(source="run_id", allow_null=True)
    at = serializers.DateTimeField()
    dismissed = serializers.BooleanField(source="is_dismissed")
