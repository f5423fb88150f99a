from typing import Any

from rest_framework import serializers as s

from editor.changes.serializers import SettingChangeSerializer
from editor.rehearsal.keeping import MAX_TESTS
from runtime.api.serializers import AnyJson
from runtime.insight.serializers import ExcerptSerializer

MAX_RUNS = 1000

_VERDICTS = ["same", "changed", "reworded", "unrecorded", "skipped"]


class RehearseSerializer(s.Serializer[Any]):
    runs = s.IntegerField(min_value=0, max_value=MAX_RUNS, default=MAX_RUNS, help_text="How many of the latest.")


class RehearsedRunSerializer(s.Serializer[Any]):
    id = s.UUIDField()
    createdAt = s.DateTimeField()
    message = s.CharField()
    about = ExcerptSerializer(many=True, help_text="A few values of its input.")


class VerdictGroupSerializer(s.Serializer[Any]):
    kind = s.ChoiceField(_VERDICTS, help_text="`reworded` is the same ending with another message or output.")
    sentence = s.CharField()
    runs = RehearsedRunSerializer(many=True)


class CallDifferenceSerializer(s.Serializer[Any]):
    kind = s.ChoiceField(["changed", "new", "dropped"])
    nodeId = s.CharField()
    label = s.CharField()  # type: ignore[assignment]
    summary = s.CharField()
    fields = SettingChangeSerializer(many=True)  # type: ignore[assignment]


class CallGroupSerializer(s.Serializer[Any]):
    sentence = s.CharField()
    example = CallDifferenceSerializer()
    runs = RehearsedRunSerializer(many=True)


class CheckedTestSerializer(s.Serializer[Any]):
    id = s.IntegerField()
    name = s.CharField()
    passes = s.BooleanField()
    sentence = s.CharField()
    canAccept = s.BooleanField()


class RehearsalSerializer(s.Serializer[Any]):
    tests = CheckedTestSerializer(many=True)
    groups = VerdictGroupSerializer(many=True)
    calls = CallGroupSerializer(many=True)
    revision = s.IntegerField(required=False, help_text="Of the draft, if there was anything to replay.")


class RehearsedEndingSerializer(s.Serializer[Any]):
    status = s.CharField()
    nodeId = s.CharField(allow_null=True)
    message = s.CharField()
    output = AnyJson()


class RehearsedDetailSerializer(s.Serializer[Any]):
    kind = s.ChoiceField(_VERDICTS)
    sentence = s.CharField()
    before = RehearsedEndingSerializer(allow_null=True)
    after = RehearsedEndingSerializer(allow_null=True, help_text="Null if the rehearsal could not go on to an ending.")
    sent = AnyJson(help_text="How many messages each node of the draft sent by each port.")
    calls = CallDifferenceSerializer(many=True, help_text="The first of those that differ.")
    callCount = s.IntegerField()


class KeptTestSerializer(s.Serializer[Any]):
    id = s.IntegerField(read_only=True)
    runId = s.UUIDField(source="run_id")
    name = s.CharField(max_length=200, default="", allow_blank=True, help_text="By default, the run’s message.")
    status = s.CharField(read_only=True)
    message = s.CharField(read_only=True)
    keptAt = s.DateTimeField(source="kept_at", read_only=True)


class AcceptSerializer(s.Serializer[Any]):
    ids = s.ListField(child=s.IntegerField(min_value=1, max_value=2**62), max_length=MAX_TESTS)
    revision = s.IntegerField(required=False, help_text="The rehearsal's. If the draft has another, the answer is 409.")


class NotPublishedSerializer(s.Serializer[Any]):
    detail = s.CharField()
    tests = CheckedTestSerializer(many=True, required=False, help_text="Those that fail.")
