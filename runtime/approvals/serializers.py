from typing import Any

from rest_framework import serializers

from runtime.api.serializers import AnyJson
from runtime.approvals.answering import MAX_COMMENT_CHARACTERS, asked_fields, why_closed
from runtime.approvals.models import Approval
from runtime.engine.values import Value

_DECISIONS = [Approval.Decision.APPROVED.value, Approval.Decision.REJECTED.value]


class ApprovalSerializer(serializers.Serializer[Approval]):
    id = serializers.IntegerField()
    runId = serializers.UUIDField(source="run_id")
    flowName = serializers.CharField(source="run.flow.name")
    test = serializers.BooleanField(source="run.is_test")
    question = serializers.CharField()
    details = AnyJson(help_text="Each has a `label`, and a `text` or a `file`.")
    asks = serializers.SerializerMethodField(help_text="The fields to fill in.")
    askedAt = serializers.DateTimeField(source="asked_at")
    remindedAt = serializers.DateTimeField(source="reminded_at", allow_null=True)
    dueAt = serializers.DateTimeField(source="due_at")
    answer = serializers.SerializerMethodField()
    closed = serializers.SerializerMethodField(help_text="Why it can no longer be answered.")

    def get_closed(self, approval: Approval) -> str | None:
        return None if approval.is_open else why_closed(approval)

    def get_asks(self, approval: Approval) -> list[dict[str, Value]]:
        return [field.model_dump(exclude={"example"}) | {"label": field.title} for field in asked_fields(approval)]

    def get_answer(self, approval: Approval) -> dict[str, Value] | None:
        answer: dict[str, Value] | None = approval.result()["answer"]
        return answer


class ApprovalQuerySerializer(serializers.Serializer[Any]):
    answered = serializers.BooleanField(default=False, help_text="Those already answered, in place of the open ones.")


class ApprovalAnswerSerializer(serializers.Serializer[Any]):
    decision = serializers.ChoiceField(_DECISIONS)
    comment = serializers.CharField(default="", allow_blank=True, max_length=MAX_COMMENT_CHARACTERS)

    def get_fields(self) -> dict[str, Any]:
        """A serializer's own `fields` is taken, so it cannot be declared like the others."""
        return super().get_fields() | {"fields": serializers.DictField(child=AnyJson(), default=dict)}


class PersonToAskSerializer(serializers.Serializer[Any]):
    email = serializers.EmailField()
    name = serializers.CharField()
    workspace = serializers.IntegerField()
