"""Stop, Return, Complete and Terminate: the four differ only in their status and what they call their message."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from runtime.engine.effects import Act, End
from runtime.engine.endings import MAX_MESSAGE_CHARACTERS
from runtime.engine.errors import StepError
from runtime.engine.forms import Form
from runtime.engine.formulas.fields import Formula
from runtime.engine.formulas.words import Words
from runtime.engine.node import Declared, Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, as_text

Message: TypeAlias = Annotated[
    str,
    Field(max_length=MAX_MESSAGE_CHARACTERS),
    BeforeValidator(as_text),
    Form("Message", "text", "Why the run ended here. It is the first thing that people see in the history."),
]
Output: TypeAlias = Annotated[
    Value, Form("Result", "json", "What the run gives back. If left empty, the data that arrives.", advanced=True)
]


def _ending(**details: Value) -> Kind:
    return Kind(group="Start and end", shape="ending", ports={}, on_failure="fails_run", **details)


class _Ending(Node):
    def declared(self) -> Declared:
        raise NotImplementedError

    def compile(self, templates: Templates) -> Act:
        declared, typed_output = self.declared(), getattr(self, "output", "")
        pieces = templates.pieces(declared.message)
        has_output = "output" in self.model_fields_set and typed_output != ""
        output = templates.value(typed_output if has_output else "{{ payload }}")

        def fill(piece: str | Formula, scope: Scope) -> str:
            try:
                return piece if isinstance(piece, str) else as_text(piece(scope))[: MAX_MESSAGE_CHARACTERS + 1]
            except StepError as error:
                scope.log(
                    templates.node_id, f"The ending's message could not be filled in: {error.message}.", "warning"
                )
                return "(unknown)"

        return lambda scope: End(declared.status, "".join([fill(piece, scope) for piece in pieces]), output(scope))

    def describe(self, words: Words) -> str:
        declared = self.declared()
        status = "failed for now" if declared.status == "failed_transient" else declared.status
        return f"{self.kind.title}: {status}" + (declared.message and f", {words(declared.message)}")


class Stop(_Ending):
    kind = _ending(
        type="STOP",
        title="Stop",
        icon="octagon",
        summary="End the run with a status and a message",
        help="Ends the whole run at once, whatever its other branches are doing. Only messages on their way to a "
        "terminal are still delivered. Give each way of ending its own Stop, so that the history tells them apart.",
        synonyms=("end", "finish", "exit", "quit", "fail", "success", "done", "respond"),
        defaults={"status": "success"},
        example=Example(
            "End with a count.", {"status": "success", "message": "Sent {{ payload.count }} reminders"}, {"count": 3}
        ),
    )

    status: Annotated[
        Literal["success", "failure", "cancelled"],
        Form(
            "Status",
            "choice",
            "Finding that there is nothing to do is a success.",
            choices={"success": "Success", "failure": "Failure", "cancelled": "Cancelled"},
        ),
    ]
    message: Message = ""
    output: Output = None

    def declared(self) -> Declared:
        return Declared(self.status, self.message, suits_loops=isinstance(self, Return))


class Return(Stop):
    kind = _ending(
        type="RETURN",
        title="Return",
        icon="corner-down-left",
        summary="End the whole run from inside a loop",
        help="Does the same as Stop. Use it in a loop to make plain that the whole run ends here, not just the pass.",
        synonyms=("end", "finish", "exit", "found", "give back"),
        defaults={"status": "success"},
        example=Example("End on finding one.", {"status": "success", "message": "Found {{ payload.id }}"}, {"id": 7}),
    )


class Complete(_Ending):
    kind = _ending(
        type="COMPLETE",
        title="Complete",
        icon="circle-check",
        summary="End the run as a success",
        help="The ending of the path on which everything went well.",
        synonyms=("end", "finish", "success", "done"),
        example=Example("Give back one field.", {"message": "Priced", "output": "{{ payload.total }}"}, {"total": 12}),
    )

    message: Message = ""
    output: Output = None

    def declared(self) -> Declared:
        return Declared("success", self.message)


class Terminate(_Ending):
    kind = _ending(
        type="TERMINATE",
        title="Terminate",
        icon="octagon-x",
        summary="End the run as failed for now, so it can be retried",
        help="The ending of an error route. The run can be retried once the cause is mended, and calls that changed "
        "something and succeeded are not made again. For a failure that a retry cannot mend, use Stop.",
        synonyms=("abort", "error", "fail", "give up", "retry later"),
        example=Example(
            "Say what was out of reach.", {"reason": "{{ payload.shop }} did not answer"}, {"shop": "Depot"}
        ),
    )

    reason: Annotated[Message, Form("Reason", "text", "What went wrong. It becomes the run's message.")] = ""
    output: Output = None

    def declared(self) -> Declared:
        return Declared("failed_transient", self.reason)
