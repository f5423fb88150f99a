"""The shapes of runs and their parts. Those that only describe a reply are here for the OpenAPI schema."""

import time
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from runtime.engine.values import Value, load_json
from runtime.history import output_of
from runtime.housekeeping.standby import is_switched_on
from runtime.insight.finding import FAILURES
from runtime.insight.models import Handling
from runtime.models import Run
from runtime.outgoing.addresses import summary_as_shown
from runtime.store.admission import OFFER_SECONDS
from runtime.store.retrying import tries_of
from runtime.store.workers import any_worker_alive


@extend_schema_field(OpenApiTypes.ANY)
class AnyJson(serializers.Field):  # type: ignore[type-arg]
    """Passed through untouched, where DRF's JSONField would write it out and read it back."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_null": True, **options})

    def to_internal_value(self, data: Value) -> Value:
        return data

    def to_representation(self, value: Value) -> Value:
        return value


class StartSerializer(serializers.Serializer[None]):
    input = AnyJson(default=dict)
    sessionKey = serializers.CharField(max_length=200, default=None, allow_null=True, allow_blank=True)
    externalExecutionId = serializers.CharField(max_length=200, default=None, allow_null=True, allow_blank=True)


class HandlingSerializer(serializers.Serializer[Handling]):
    by = serializers.CharField(source="by.email", allow_null=True)
    at = serializers.DateTimeField()


class RunSerializer(serializers.Serializer[Run]):
    id = serializers.UUIDField()
    workspace = serializers.IntegerField(source="workspace_id")
    flowId = serializers.UUIDField(source="flow_id")
    flowName = serializers.CharField(source="flow_name")
    version = serializers.IntegerField(source="version_number", allow_null=True, help_text="Null for a draft.")
    test = serializers.BooleanField(source="is_test")
    trigger = serializers.ChoiceField(Run.Trigger.choices)
    status = serializers.ChoiceField(Run.Status.choices)
    code = serializers.CharField(allow_null=True)
    endedBy = serializers.ChoiceField(["node", "engine", "user", "reconciler"], source="ended_by", allow_null=True)
    nodeId = serializers.CharField(source="node_id", allow_null=True)
    message = serializers.CharField()
    retryable = serializers.BooleanField()
    nodeExecutions = serializers.IntegerField(source="node_executions")
    cost = serializers.FloatField()
    externalExecutionId = serializers.CharField(source="external_execution_id", allow_null=True)
    sessionKey = serializers.CharField(source="session_key", allow_null=True)
    createdAt = serializers.DateTimeField(source="created_at")
    endedAt = serializers.DateTimeField(source="ended_at", allow_null=True)
    waitingFor = serializers.SerializerMethodField("waiting_for")
    wakesAt = serializers.SerializerMethodField("wakes_at")
    parentId = serializers.UUIDField(source="parent_id", allow_null=True)
    retryOf = serializers.UUIDField(source="retry_of_id", allow_null=True)
    startedBy = serializers.CharField(source="started_by_email", allow_null=True)
    handled = serializers.SerializerMethodField(help_text="Who marked the failure as handled, and when.")
    succeededIn = serializers.SerializerMethodField(
        "succeeded_in", help_text="Of a failure: a later try that succeeded."
    )

    @extend_schema_field(HandlingSerializer(allow_null=True))
    def get_handled(self, run: Run) -> Value:
        has_failed = run.status in FAILURES
        return HandlingSerializer(run.handling).data if has_failed and hasattr(run, "handling") else None

    def succeeded_in(self, run: Run) -> UUID | None:
        success = self._successes.get(run.first_try_id or run.pk) if run.status in FAILURES else None
        return success if success and success > run.pk else None

    @cached_property
    def _successes(self) -> dict[UUID | None, UUID]:
        """By their first try. Asked once for a whole list."""
        runs: Any = self.parent.instance if self.parent else [self.instance]
        first_tries = {run.first_try_id or run.pk for run in runs if run.status in FAILURES}
        retries = Run.objects.filter(first_try_id__in=first_tries, status=Run.Status.SUCCESS)
        return dict(retries.order_by("pk").values_list("first_try_id", "pk"))

    def waiting_for(self, run: Run) -> str | None:
        if run.status != Run.Status.QUEUED:
            return run.waiting_for or None
        if not is_switched_on():
            return "An admin to switch this restored copy on"
        if run.is_held:
            return f"An earlier run to end: this flow allows {run.flow_cap} at once"  # type: ignore[attr-defined]
        is_fresh = time.time() - run.created_at.timestamp() < OFFER_SECONDS
        return "A free worker" if is_fresh or self._has_worker else "A worker: none is running, so tell an admin"

    @cached_property
    def _has_worker(self) -> bool:
        """Asked once for a whole list."""
        return any_worker_alive()

    def wakes_at(self, run: Run) -> datetime | None:
        return datetime.fromtimestamp(run.due_at, UTC) if run.status == Run.Status.WAITING and run.due_at else None


class UnsureCallSerializer(serializers.Serializer[None]):
    nodeId = serializers.CharField()
    summary = serializers.CharField()


class RunDetailSerializer(RunSerializer):
    input = serializers.SerializerMethodField()
    output = serializers.SerializerMethodField()
    request = serializers.SerializerMethodField(help_text="A webhook's headers and query, with credentials masked.")
    retries = serializers.SerializerMethodField()
    unsureCalls = serializers.SerializerMethodField(
        "unsure_calls", help_text="Calls that may have acted without succeeding. A retry sends them again."
    )

    @extend_schema_field(OpenApiTypes.ANY)
    def get_input(self, run: Run) -> Value:
        return load_json(run.given.json)

    @extend_schema_field(OpenApiTypes.ANY)
    def get_output(self, run: Run) -> Value:
        return output_of(run)

    @extend_schema_field(OpenApiTypes.ANY)
    def get_request(self, run: Run) -> Value:
        return run.given.context.get("request")

    def get_retries(self, run: Run) -> list[str]:
        if not run.ended_at or run.status == Run.Status.SUCCESS:
            return []
        return [
            str(pk) for pk in tries_of(run.first_try_id or run.pk).filter(retry_of=run.pk).values_list("pk", flat=True)
        ]

    @extend_schema_field(UnsureCallSerializer(many=True))
    def unsure_calls(self, run: Run) -> list[Value]:
        calls = (run.unsure_calls or []) if run.ended_at else []
        return [call | {"summary": summary_as_shown(call["summary"])} for call in calls]


class LogEntrySerializer(serializers.Serializer[None]):
    seq = serializers.IntegerField()
    type = serializers.ChoiceField(["log", "ending"])
    at = serializers.DateTimeField()
    level = serializers.ChoiceField(["debug", "info", "warning", "error"])
    nodeId = serializers.CharField(allow_null=True)
    message = serializers.CharField()
    status = serializers.CharField(required=False)
    code = serializers.CharField(required=False, allow_null=True)
    endedBy = serializers.CharField(required=False)
    externalExecutionId = serializers.CharField(required=False, allow_null=True)


class LogPageSerializer(serializers.Serializer[None]):
    results = LogEntrySerializer(many=True)
    next = serializers.URLField(allow_null=True)


class StepSerializer(serializers.Serializer[None]):
    step = serializers.IntegerField()
    nodeId = serializers.CharField()
    port = serializers.CharField(allow_null=True)
    state = serializers.ChoiceField(["done", "failed", "open"])
    error = AnyJson()
    passes = serializers.ListField(child=serializers.DictField(), help_text="`{nodeId, pass}`, outermost first.")
    note = serializers.CharField(allow_null=True)
    childRunId = serializers.UUIDField(allow_null=True)


class StepPageSerializer(serializers.Serializer[None]):
    count = serializers.IntegerField()
    results = StepSerializer(many=True)


class StepDetailSerializer(StepSerializer):
    input = AnyJson()
    output = AnyJson()


class WaitQuerySerializer(serializers.Serializer[None]):
    wait = serializers.FloatField(
        min_value=0, default=0, help_text="Hold the reply until the run has ended, for so many seconds (300 at most)."
    )


class LogQuerySerializer(serializers.Serializer[None]):
    after = serializers.IntegerField(min_value=0, max_value=2**62, default=0)


class StepQuerySerializer(serializers.Serializer[None]):
    nodeId = serializers.CharField(default=None, trim_whitespace=False)
    failed = serializers.BooleanField(default=False)
    ending = serializers.BooleanField(default=False, help_text="Only the step at which the run ended.")
    loop = serializers.CharField(default=None, trim_whitespace=False)
    offset = serializers.IntegerField(min_value=0, max_value=2**62, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=200)

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"pass": serializers.IntegerField(min_value=1, default=1)}


def validated(serializer: type[serializers.Serializer[Any]], data: Value) -> dict[str, Value]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)
