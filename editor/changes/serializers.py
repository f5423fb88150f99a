from typing import Any

from rest_framework import serializers as s

from editor.api.serializers import CardSerializer, FlowFileSerializer, WireSerializer
from editor.changes.shelf import key_of
from runtime.models import Version


class VersionSerializer(s.Serializer[Any]):
    key = s.SerializerMethodField(help_text="Its number, or `aside-N` for a draft that a restore set aside.")
    number = s.IntegerField(allow_null=True)
    note = s.CharField()
    author = s.SerializerMethodField()
    createdAt = s.DateTimeField(source="created_at")

    def get_key(self, version: Version) -> str:
        return key_of(version)

    def get_author(self, version: Version) -> str | None:
        return (version.author.name or version.author.email) if version.author else None


class AgainstSerializer(s.Serializer[Any]):
    against = s.CharField(required=False, help_text="A version's key, or `draft`. By default, the version before.")


class SettingChangeSerializer(s.Serializer[Any]):
    label = s.CharField()  # type: ignore[assignment]
    before = s.CharField(allow_null=True)
    after = s.CharField(allow_null=True)


class ChangeSerializer(s.Serializer[Any]):
    kind = s.ChoiceField(["added", "removed", "changed"])
    title = s.CharField()
    nodeId = s.CharField(allow_null=True)
    wire = WireSerializer(allow_null=True)
    settings = SettingChangeSerializer(many=True)
    by = s.ListField(child=s.CharField())


class ComparisonSerializer(s.Serializer[Any]):
    before = s.CharField()
    after = s.CharField()
    revision = s.IntegerField(help_text="Of the draft.")
    rollBackTo = s.CharField(allow_null=True, help_text="For the published version, the one that a rollback restores.")
    changes = ChangeSerializer(many=True)
    file = FlowFileSerializer(help_text="The later file, with the nodes and wires that only the earlier one has.")
    cards = s.DictField(child=CardSerializer())


class RestoreSerializer(s.Serializer[Any]):
    publish = s.BooleanField(default=False, help_text="Also publish it, as a new version. Tests are not checked.")
    replacing = s.IntegerField(required=False, help_text="Publishing gets 409 unless this is the published version.")


class MoveSerializer(s.Serializer[Any]):
    workspace = s.IntegerField(min_value=1, max_value=2**31)


class CallerSerializer(s.Serializer[Any]):
    id = s.UUIDField()
    name = s.CharField()


class StandingSerializer(s.Serializer[Any]):
    id = s.UUIDField()
    name = s.CharField()
    workspace = s.IntegerField()
    version = s.IntegerField(allow_null=True)
    paused = s.BooleanField()
    archived = s.BooleanField()
    callers = CallerSerializer(many=True, help_text="The published flows that run this one.")
