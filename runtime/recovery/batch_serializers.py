"""What the API takes and says of batches."""

from typing import Any

from django.db.models import Count
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from runtime.insight.filtering import RunFilter
from runtime.models import Run
from runtime.recovery.models import Batch, BatchItem
from runtime.recovery.serializers import DoubtSerializer
from runtime.store.retrying import FAILED

MOST_CHOSEN = 1000


class NewBatchSerializer(serializers.Serializer[None]):
    action = serializers.ChoiceField(Batch.Action.choices)
    runIds = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=MOST_CHOSEN)
    filter = serializers.DictField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="The parameters of `GET runs/`."
    )

    def validate_filter(self, given: dict[str, str]) -> dict[str, str]:
        """A list ignores a misspelt parameter. Here that would reach more runs than were meant."""
        if unknown := sorted(given.keys() - RunFilter.base_filters.keys()):
            raise serializers.ValidationError(f"Runs cannot be filtered by “{unknown[0]}”.")
        return given

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("runIds" in given) == ("filter" in given):
            raise serializers.ValidationError("Give either runIds or a filter.")
        return given


class BatchSizeSerializer(serializers.Serializer[None]):
    count = serializers.IntegerField()
    countedAt = serializers.DateTimeField(help_text="As the filter's `until`, it keeps later runs out of the batch.")


class LeftOutSerializer(serializers.Serializer[None]):
    reason = serializers.CharField()
    count = serializers.IntegerField()


class ProgressSerializer(serializers.Serializer[None]):
    total = serializers.IntegerField()
    pending = serializers.IntegerField()
    done = serializers.IntegerField(help_text="Cancelled, or started again.")
    doubtful = serializers.IntegerField(help_text="Waiting for you to accept their doubts.")
    going = serializers.IntegerField(help_text="Of the new runs.")
    succeeded = serializers.IntegerField()
    failed = serializers.IntegerField()
    leftOut = LeftOutSerializer(many=True)


class BatchSerializer(serializers.Serializer[Batch]):
    id = serializers.IntegerField()
    action = serializers.ChoiceField(Batch.Action.choices)
    createdAt = serializers.DateTimeField(source="created_at")
    finished = serializers.BooleanField(source="is_finished")
    progress = serializers.SerializerMethodField()

    @extend_schema_field(ProgressSerializer)
    def get_progress(self, batch: Batch) -> dict[str, object]:
        groups = list(batch.items.values_list("state", "reason", "retry__status").annotate(Count("pk")))

        def count(state: str, *statuses: str) -> int:
            return sum(
                size for held, _, status, size in groups if held == state and (status in statuses or not statuses)
            )

        state, status = BatchItem.State, Run.Status
        return {
            "total": sum(size for *_, size in groups),
            **{str(name): count(name) for name in (state.PENDING, state.DONE, state.DOUBTFUL)},
            "going": count(state.DONE, status.QUEUED, status.RUNNING, status.WAITING),
            "succeeded": count(state.DONE, status.SUCCESS),
            "failed": count(state.DONE, *FAILED),
            "leftOut": [{"reason": reason, "count": size} for _, reason, _, size in groups if reason],
        }


class DoubtfulRunSerializer(serializers.Serializer[BatchItem]):
    runId = serializers.UUIDField(source="run_id")
    message = serializers.CharField(source="run.message")
    doubts = DoubtSerializer(many=True)
