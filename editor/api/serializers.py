"""The shapes of the flows API. A flow file is read by `read_flow`; its serializers here only describe it."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from runtime.engine.flowfile import FlowFile, NotAGraph, read_flow
from runtime.engine.values import Value


def _point() -> s.ListField:
    return s.ListField(child=s.FloatField(), min_length=2, max_length=2, required=False)


class FlowNodeSerializer(s.Serializer[Any]):
    nodeId = s.CharField(help_text="Never changes, so renaming a label breaks nothing.")
    type = s.CharField(help_text="One of the catalog's types.")
    label = s.CharField(required=False)  # type: ignore[assignment]
    position = _point()
    config = s.JSONField(required=False, help_text="The settings that the catalog lists for this type.")
    retry = s.JSONField(required=False, help_text="`{attempts, waitSeconds}`")
    timeoutSeconds = s.JSONField(required=False, help_text="How long the step may go without progress.")
    pin = s.JSONField(required=False, help_text="`{port, payload, runIds}`, which stands in for the node in test runs.")


class WireSerializer(s.Serializer[Any]):
    source = s.CharField()  # type: ignore[assignment]
    sourcePort = s.CharField(default="next")
    target = s.CharField()


class NoteSerializer(s.Serializer[Any]):
    noteId = s.CharField()
    text = s.CharField(required=False, allow_blank=True)
    position = _point()
    size = _point()


class FlowFileSerializer(s.Serializer[Any]):
    format = s.IntegerField(default=1, min_value=1, max_value=1)
    name = s.CharField(required=False)
    description = s.CharField(required=False, allow_blank=True)
    settings = s.JSONField(required=False, help_text="The catalog's `flowSettings`.")
    nodes = FlowNodeSerializer(many=True)
    edges = WireSerializer(many=True, required=False)
    notes = NoteSerializer(many=True, required=False)


@extend_schema_field(FlowFileSerializer)
class FileField(s.Field[FlowFile, Value, Value, Any]):
    def to_internal_value(self, data: Value) -> FlowFile:
        try:
            return read_flow(data)
        except NotAGraph as error:
            raise s.ValidationError(str(error)) from None


class ProblemSerializer(s.Serializer[Any]):
    code = s.CharField()
    severity = s.ChoiceField(["error", "warning"], help_text="An error blocks publishing and running.")
    nodeId = s.CharField(allow_null=True)
    message = s.CharField()
    port = s.CharField(allow_null=True)
    setting = s.CharField(allow_null=True)


class PortSerializer(s.Serializer[Any]):
    name = s.CharField()
    label = s.CharField()  # type: ignore[assignment]


class CardSerializer(s.Serializer[Any]):
    summary = s.CharField(help_text="The node's rule in words.")
    ports = PortSerializer(many=True)
    loop = s.CharField(allow_null=True, help_text="The innermost loop that the node is in.")


class EndingSerializer(s.Serializer[Any]):
    nodeId = s.CharField(allow_null=True)
    port = s.CharField(allow_null=True)
    status = s.CharField()
    message = s.CharField()
    declared = s.BooleanField()


class ReviewedSerializer(FlowFileSerializer):
    problems = ProblemSerializer(many=True)
    cards = s.DictField(child=CardSerializer(), help_text="By nodeId.")
    endings = EndingSerializer(many=True)


class PublishedSerializer(s.Serializer[Any]):
    version = s.IntegerField(allow_null=True)
    webhookUrl = s.URLField(allow_null=True)


class PublishSerializer(s.Serializer[Any]):
    note = s.CharField(max_length=500, default="", allow_blank=True, help_text="Why, for the list of versions.")
    revision = s.IntegerField(required=False, help_text="Publish only if the draft is still at this revision.")
    despiteTests = s.BooleanField(default=False, help_text="Publish without checking the flow’s tests.")


class StateSerializer(s.Serializer[Any]):
    canEdit = s.BooleanField()
    paused = s.BooleanField()
    archived = s.BooleanField()


class FlowSerializer(ReviewedSerializer, PublishedSerializer, StateSerializer):
    id = s.UUIDField()
    workspace = s.IntegerField()
    revision = s.IntegerField()
    unpublishedChanges = s.BooleanField()
    removedLabels = s.DictField(child=s.CharField(), help_text="Of deleted nodes that formulas still read, by nodeId.")


class FlowRowSerializer(StateSerializer):
    id = s.UUIDField()
    workspace = s.IntegerField()
    name = s.CharField()
    description = s.CharField()
    version = s.IntegerField(allow_null=True)
    updatedAt = s.DateTimeField()
    fields = s.ListField(child=s.JSONField(), help_text="The inputs that the published Start declares.")  # type: ignore[assignment]
    endings = EndingSerializer(many=True, help_text="Of the published version.")


class WorkspaceChoice(s.Serializer[Any]):
    workspace = s.IntegerField(
        required=False, min_value=1, max_value=2**31, help_text="By default, the first in which you may edit."
    )


class NewFlowSerializer(FlowFileSerializer, WorkspaceChoice):
    pass


class RevisionRead(s.Serializer[Any]):
    revision = s.IntegerField(help_text="The revision that these changes were made to.")


class SavedFlowSerializer(FlowFileSerializer, RevisionRead):
    pass


class MergeSerializer(s.Serializer[Any]):
    base = FileField(help_text="The file as you last read it.")
    file = FileField(help_text="The same with your changes.")
    keep = s.DictField(
        child=s.ChoiceField(["mine", "theirs"]), default=dict, help_text="Settles conflicts, by their `key`."
    )


class ConflictSerializer(s.Serializer[Any]):
    key = s.CharField()
    path = s.ListField(child=s.CharField())
    mine = s.JSONField(allow_null=True, help_text="Null if removed.")
    theirs = s.JSONField(allow_null=True, help_text="Null if removed.")
    subject = s.CharField(help_text="What was changed, in the editor's words.")
    inWords = s.DictField(source="in_words", child=s.CharField(), help_text="`mine` and `theirs`, for people.")


class RefusalSerializer(s.Serializer[Any]):
    detail = s.CharField()


class ConflictsSerializer(RefusalSerializer):
    conflicts = ConflictSerializer(many=True)


class ProblemsSerializer(RefusalSerializer):
    problems = ProblemSerializer(many=True, required=False)


class ExtractSerializer(s.Serializer[Any]):
    file = FileField()
    nodeIds = s.ListField(child=s.CharField(trim_whitespace=False))
    name = s.CharField(max_length=200, help_text="Of the new flow.")


class ExtractedSerializer(s.Serializer[Any]):
    file = FlowFileSerializer(help_text="The given file, with one node in place of the others. It is not saved.")
    nodeId = s.CharField()
    flowId = s.UUIDField()
