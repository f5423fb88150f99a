import typing
from typing import Any
from uuid import UUID

from rest_framework import serializers as s

from editor.preview.output import State
from runtime.api.serializers import AnyJson

TYPES = ["text", "number", "boolean", "date", "list", "object"]


class WhereSerializer(s.Serializer[Any]):
    nodeId = s.CharField(trim_whitespace=False, max_length=200)
    run = s.CharField(
        default="latest", help_text="A run's id, `latest`, or `none` for the examples that Start declares."
    )
    step = s.IntegerField(
        required=False, help_text="That run's step at the node, as recorded whatever has changed since."
    )
    visit = s.IntegerField(required=False, min_value=1, help_text="Which of the messages that reach the node.")
    items = AnyJson(required=False, help_text="The setting that gives the list whose first row formulas see as `item`.")

    def validate_run(self, run: str) -> str:
        try:
            return run if run in {"latest", "none"} else str(UUID(run))
        except ValueError:
            raise s.ValidationError("Give a run's id, “latest” or “none”.") from None


class InputQuestionSerializer(WhereSerializer):
    whole = s.BooleanField(default=False, help_text="Do not shorten long lists.")


class OutputQuestionSerializer(InputQuestionSerializer):
    node = s.DictField(
        child=AnyJson(), required=False, help_text="The node as in a flow file, if it differs from the saved draft's."
    )


class TestQuestionSerializer(WhereSerializer):
    reallySend = s.BooleanField(default=False, help_text="Without it, a test that would send something gets 409.")


class FormulaQuestionSerializer(WhereSerializer):
    value = AnyJson(help_text="A template, or any JSON with templates in its texts.")
    asText = s.BooleanField(default=False)


class RuleQuestionSerializer(WhereSerializer):
    rule = s.DictField(child=AnyJson(), help_text="`left`, `op` and `right`.")


class SampleFieldSerializer(s.Serializer[Any]):
    path = s.ListField(child=AnyJson(), help_text='Names and positions: `["payload", "rows", 0]`.')
    label = s.CharField()  # type: ignore[assignment]
    type = s.ChoiceField(TYPES, allow_null=True)
    sample = s.CharField()


class FieldGroupSerializer(s.Serializer[Any]):
    title = s.CharField()
    prefix = s.CharField()
    path = s.ListField(child=s.CharField())
    isRepeat = s.BooleanField(help_text="It holds the same data as a group before it.")
    fields = SampleFieldSerializer(many=True)  # type: ignore[assignment]


class SampleSerializer(s.Serializer[Any]):
    runId = s.UUIDField(allow_null=True)
    origin = s.CharField(help_text="Where the data is from, in words.")
    obstacle = s.CharField(allow_null=True, help_text="Why nothing arrives, though the node is wired.")
    visit = s.IntegerField(help_text="Which of the messages this is, from 1.")
    visits = s.IntegerField(help_text="How many reach the node. 0 if no wires lead there from Start.")
    input = AnyJson()
    isCut = s.BooleanField()
    groups = FieldGroupSerializer(many=True)


class OutputSerializer(s.Serializer[Any]):
    state = s.ChoiceField(typing.get_args(State))
    message = s.CharField()
    port = s.CharField(allow_null=True)
    payload = AnyJson()
    isCut = s.BooleanField()
    sends = s.CharField(allow_null=True, help_text="What a test would really send, in words.")
    canTest = s.BooleanField()
    canPin = s.BooleanField()
    runIds = s.ListField(child=s.CharField(), help_text="The runs whose data it may hold. A pin of it keeps them.")


class FormulaResultSerializer(s.Serializer[Any]):
    words = s.CharField()
    type = s.ChoiceField(TYPES, allow_null=True)
    error = s.CharField(allow_null=True)
    misspelt = s.DictField(child=s.CharField(), required=False, help_text="A `word` that is nearly a `field`'s name.")


class RuleResultSerializer(FormulaResultSerializer):
    holds = s.BooleanField(allow_null=True)
    hint = s.CharField(required=False, help_text="Why it does not hold, where that is easily missed.")


class PreviewRefusalSerializer(s.Serializer[Any]):
    detail = s.CharField()
