from rest_framework import serializers


class DoubtSerializer(serializers.Serializer[None]):
    step = serializers.CharField()
    why = serializers.CharField(trim_whitespace=False)


class DoneSerializer(serializers.Serializer[None]):
    key = serializers.CharField(help_text="For `askAgain`: the node's id, after its flow's and a slash in a sub flow.")
    step = serializers.CharField()
    times = serializers.IntegerField()
    changed = serializers.BooleanField(
        help_text="False for a read or a wait that is kept because a change rests on it."
    )
    askedAgain = serializers.BooleanField(help_text="The latest try had it asked again, and stopped for a decision.")


class ProspectSerializer(serializers.Serializer[None]):
    runId = serializers.UUIDField(help_text="The latest try that failed.")
    version = serializers.IntegerField(allow_null=True)
    doubts = DoubtSerializer(many=True, help_text="What a person must decide.")
    choices = DoubtSerializer(many=True, help_text="Those of the doubts whose steps may also be left as they are.")
    done = DoneSerializer(many=True, help_text="The steps that give their recorded results.")
    left = serializers.ListField(
        child=serializers.CharField(), help_text="The steps that may still call, wait or store."
    )


class ProspectsSerializer(serializers.Serializer[None]):
    again = ProspectSerializer(allow_null=True)
    retry = ProspectSerializer(allow_null=True)
    carryOn = ProspectSerializer(allow_null=True)
    refusal = serializers.CharField(allow_null=True, help_text="Why it cannot be carried on.")


class CarryOnSerializer(serializers.Serializer[None]):
    accepted = DoubtSerializer(many=True, default=list, help_text="The doubts whose steps are to be made.")
    leftAsIs = DoubtSerializer(many=True, default=list, help_text="The doubts whose steps keep their recorded results.")
    askAgain = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), default=list, help_text="Keys of kept steps to make afresh."
    )
    sameVersion = serializers.BooleanField(default=False, help_text="Stay on the version that failed.")
