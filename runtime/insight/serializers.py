from functools import cached_property
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from runtime.api.serializers import AnyJson, RunSerializer
from runtime.insight import excerpts
from runtime.insight.filtering import check_year
from runtime.insight.models import Comment
from runtime.insight.terms import terms_of
from runtime.models import Run


class ExcerptSerializer(serializers.Serializer[None]):
    name = serializers.CharField(help_text="Of its field, if it has one.")
    text = serializers.CharField()


class ListedRunSerializer(RunSerializer):
    about = serializers.SerializerMethodField(help_text="A few values of its input that tell it from other runs.")
    matches = serializers.SerializerMethodField(help_text="The values in which `search` found its words.")

    @extend_schema_field(ExcerptSerializer(many=True))
    def get_about(self, run: Run) -> list[excerpts.Excerpt]:
        return excerpts.about(self._input_values.get(run.pk, []))

    @extend_schema_field(ExcerptSerializer(many=True))
    def get_matches(self, run: Run) -> list[excerpts.Excerpt]:
        terms = terms_of(self.context["request"].query_params.get("search", ""))
        return excerpts.matches(run, self._input_values.get(run.pk, []), terms)

    @cached_property
    def _input_values(self) -> dict[UUID, list[excerpts.Excerpt]]:
        """Asked once for a whole list."""
        runs: Any = self.parent.instance
        return excerpts.input_values(run.pk for run in runs)


class CommentSerializer(serializers.Serializer[Comment]):
    id = serializers.IntegerField(read_only=True)
    text = serializers.CharField(max_length=5000)
    author = serializers.CharField(source="author.email", read_only=True, allow_null=True)
    createdAt = serializers.DateTimeField(source="created_at", read_only=True)


class OverviewQuerySerializer(serializers.Serializer[None]):
    since = serializers.DateTimeField(
        validators=[check_year], help_text="Rounded down to an hour, unless on a quarter."
    )
    spanHours = serializers.IntegerField(min_value=1, max_value=744, default=24)
    spans = serializers.IntegerField(min_value=1, max_value=400, default=30)
    timeZone = serializers.CharField(default="UTC", max_length=100, help_text="Whose clock the spans follow.")

    def validate_timeZone(self, name: str) -> ZoneInfo:  # noqa: N802
        try:
            return ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise serializers.ValidationError("Give a time zone such as Europe/Berlin.") from None


class SpanSerializer(serializers.Serializer[None]):
    since = serializers.DateTimeField()
    until = serializers.DateTimeField()
    runs = serializers.IntegerField()
    open = serializers.IntegerField()
    failures = serializers.IntegerField()
    meanMilliseconds = serializers.FloatField(source="mean_milliseconds", allow_null=True)


class CountedEndingSerializer(serializers.Serializer[None]):
    status = serializers.CharField()
    nodeId = serializers.CharField(source="node_id", allow_null=True)
    code = serializers.CharField(allow_null=True)
    runs = serializers.IntegerField()
    message = serializers.CharField(default="", help_text="Of the latest such run, for the 20 commonest endings.")
    endedBy = serializers.CharField(source="ended_by", allow_null=True, default=None)


class OverviewSerializer(serializers.Serializer[object]):
    name = serializers.CharField()
    workspace = serializers.IntegerField()
    file = AnyJson(help_text="The published flow file, with its `cards`.")
    total = SpanSerializer()
    spans = SpanSerializer(many=True)
    endings = CountedEndingSerializer(many=True)


class EndingNodeSerializer(serializers.Serializer[None]):
    nodeId = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class ChoicesSerializer(serializers.Serializer[object]):
    versions = serializers.ListField(child=serializers.IntegerField(), help_text="Newest first.")
    endings = EndingNodeSerializer(many=True, help_text="The nodes at which its runs end, or have ended.")


class BarSerializer(serializers.Serializer[None]):
    since = serializers.DateTimeField()
    until = serializers.DateTimeField(allow_null=True, help_text="Null while it is under way.")
    state = serializers.ChoiceField(["done", "failed", "open"])


class LaneSerializer(serializers.Serializer[object]):
    nodeId = serializers.CharField(source="node_id")
    steps = serializers.IntegerField()
    failed = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True, help_text="In calls and waits. Null if it made none.")
    bars = BarSerializer(many=True, help_text="Its calls and waits, joined where they are close, or its first moment.")
