from collections.abc import Generator, Mapping
from decimal import Decimal
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from runtime.engine.effects import NEXT, Act, Call, Effect, Steps, Stored
from runtime.engine.errors import StepError
from runtime.engine.forms import Form, refuse_repeats
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node, ports_named_in
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, as_text, shorten, wrong_value
from runtime.nodes import agent_answers as answers
from runtime.nodes.agent_answers import AnswerField, Label, Unusable
from runtime.nodes.agent_prompts import compile_prompt
from runtime.nodes.agent_tools import ToolChoice, use_tool
from runtime.nodes.patching import names_with, with_fields
from runtime.outgoing.connections import ConnectionId, connection_form
from runtime.outgoing.credentials.models import LanguageModels
from runtime.outgoing.language_models.asking import ask
from runtime.outgoing.language_models.limits import LEAST_ANSWER_TOKENS, over_the_limit
from runtime.outgoing.usage import dollars

_ANSWERS = {"text": "Text", "fields": "Fields", "label": "One of my labels"}
_MAX_SESSION_KEY = 200
_SAMPLE_TEXT = "The model's answer will be here."


class Agent(Node):
    kind = Kind(
        type="AGENT",
        title="Agent",
        group="Decide",
        icon="bot",
        on_failure="ends_run",
        calls_out=True,
        writes_log=True,
        idle_seconds=120,
        summary="Have an AI model write, extract or sort",
        help="Puts a prompt to a language model, and sends the data on with the answer added. The answer is text, "
        "fields that you declare, or one of your labels, each with a route of its own. The model may run the published "
        "flows that you give it as tools. Pictures, PDFs and text files in the prompt are sent along. Tokens and cost "
        "go into the log. If the model fails, twice gives an answer that cannot be used, or meets a limit, the run "
        "fails and can be retried.",
        synonyms=(
            "ai",
            "llm",
            "gpt",
            "chatgpt",
            "openai",
            "claude",
            "gemini",
            "grok",
            "ollama",
            "classify",
            "prompt",
            "label",
            "triage",
            "draft",
            "translate",
        ),
        example=Example(
            "Sort a mail, with a route for each label.",
            {
                "connection": "CONNECTION-ID",
                "model": "gpt-5-mini",
                "prompt": "What kind of mail is this?\n\n{{ payload.text }}",
                "answer": "label",
                "labels": [{"name": "Question"}, {"name": "Complaint"}],
            },
            {"text": "When will my order arrive?"},
        ),
    )

    connection: Annotated[ConnectionId, connection_form("Provider", LanguageModels)]
    model: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), Form("Model", "model")
    ]
    prompt: Annotated[
        str,
        Field(min_length=1),
        Form("Prompt", "text", "What to do, and the data to do it with.", "Sum up this mail: …", expects="long_text"),
    ]
    answer: Annotated[Literal["text", "fields", "label"], Form("Answer with", "answer", choices=_ANSWERS)] = "text"
    fields: Annotated[
        list[AnswerField], Field(max_length=100), Form("Fields", "list", show_if={"answer": ["fields"]})
    ] = []
    labels: Annotated[
        list[Label], Field(max_length=100), Form("Labels", "list", "Each gets a route.", show_if={"answer": ["label"]})
    ] = []
    into: Annotated[str, Field(min_length=1, max_length=200), Form("Put it in the field", "plain")] = "answer"
    tools: Annotated[
        list[ToolChoice],
        Field(max_length=50),
        Form("Tools", "list", "Published flows that the model may run. It fills in the fields of their Start."),
    ] = []
    instructions: Annotated[
        str,
        Form(
            "Standing instructions",
            "text",
            "Its role and rules. They weigh more than the prompt.",
            advanced=True,
            expects="long_text",
        ),
    ] = ""
    remember: Annotated[
        bool,
        Form("Remember the conversation", "toggle", "From one run of this flow to the next.", advanced=True),
    ] = False
    conversation_with: Annotated[
        str,
        Form(
            "Whose conversation",
            "text",
            "Pick what tells people apart, such as the sender's address. If empty, the run's session key.",
            advanced=True,
            show_if={"remember": [True]},
        ),
    ] = ""
    conversation: Annotated[
        str,
        Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$"),
        Form("Keep it under", "plain", "A key in session memory.", advanced=True, show_if={"remember": [True]}),
    ] = "conversation"
    max_turns: Annotated[
        int, Field(ge=2, le=100), Form("Most turns", "number", "With tools, how often it may be asked.", advanced=True)
    ] = 8
    max_tokens: Annotated[
        int,
        Field(ge=LEAST_ANSWER_TOKENS, le=1_000_000),
        Form("Longest answer (tokens)", "number", "A token is about three quarters of a word.", advanced=True),
    ] = 4096
    temperature: Annotated[
        Decimal | None,
        Field(ge=0, le=2),
        Form("Temperature", "number", "Low for steady answers, high for varied ones.", "The model's own", True),
    ] = None

    @field_validator("model")
    @classmethod
    def _is_a_name(cls, model: str) -> str:
        if not model.isprintable() or ".." in model or set(model) & set("?#%\\{}"):  # Google's goes into the address.
            raise ValueError("Write the model's name as its provider does, such as gpt-5-mini.")
        return model

    @model_validator(mode="before")
    @classmethod
    def _without_what_is_hidden(cls, config: Value) -> Value:
        """A half-filled list that the form no longer shows must not be a problem."""
        if not isinstance(config, dict):
            return config
        hidden = {"fields", "labels"} - {"labels" if config.get("answer") == "label" else str(config.get("answer"))}
        return {name: value for name, value in config.items() if name not in hidden}

    @model_validator(mode="after")
    def _says_what_it_wants(self) -> Self:
        if self.answer == "fields" and not self.fields:
            raise ValueError("Add the fields that the model should fill in.")
        if self.answer == "label" and not self.labels[1:]:
            raise ValueError("Add at least two labels for the model to choose from.")
        refuse_repeats("fields", (field.name for field in self.fields))
        refuse_repeats("labels", (label.name.strip().casefold() for label in self.labels))
        return self

    @classmethod
    def own_ports(cls, config: Mapping[str, Value]) -> Mapping[str, str]:
        return ports_named_in(config.get("labels"), "name") if config.get("answer") == "label" else cls.kind.ports

    def compile(self, templates: Templates) -> Act:
        prompt_of, instructions_of = (compile_prompt(text, templates) for text in (self.prompt, self.instructions))
        whose = templates.text(self.conversation_with) if self.remember and self.conversation_with.strip() else None
        schema = answers.labels_schema(self.labels) if self.labels else None
        fixed = {
            "connection": self.connection,
            "model": self.model,
            "schema": answers.fields_schema(self.fields) if self.fields else schema,
            "tools": [tool.model_dump(by_alias=True) for tool in self.tools],
            "maxTokens": self.max_tokens,
            "temperature": self.temperature,
        }
        about_labels = answers.labels_in_words(self.labels) if self.labels else ""

        def act(scope: Scope) -> Steps:
            files: list[Value] = []
            payload, prompt, earlier = scope.payload, prompt_of(scope, files), None
            instructions = f"{instructions_of(scope, files)}\n\n{about_labels}".strip()
            if not prompt.strip():
                raise StepError("the prompt came out empty, so there is nothing to ask")
            place = {"key": self.conversation} | ({"sessionKey": _session_key(whose(scope))} if whose else {})
            if self.remember:
                earlier = yield Stored("recall_conversation", place)
            messages = [*(earlier or ()), _with_files({"user": prompt}, files)]
            request = fixed | {"instructions": instructions, "messages": messages}
            answer = yield from self._converse(request, templates.node_id, scope)
            if self.remember:
                yield Stored("extend_conversation", place | {"user": prompt, "model": as_text(answer)}, lasting=True)
            return with_fields(answer if self.labels else NEXT, payload, {self.into: answer})

        return act

    def _converse(self, request: dict[str, Value], node_id: str, scope: Scope) -> Generator[Effect, Value, Value]:
        """Each turn and each tool is an effect of its own, so a resumed run pays for no recorded one again."""
        turns, may_try_again = 1, True
        while True:
            if (reply := (yield from self._turn(request, node_id, scope))) is None:  # A preview asks no model.
                return self._sample()
            if calls := reply.get("calls"):
                if (turns := turns + 1) > self.max_turns:
                    raise StepError(
                        f"the model still wanted tools after {self.max_turns} turns; make the prompt clearer, or raise "
                        "“Most turns”"
                    )
                results = []
                files: list[Value] = []
                for call in calls:
                    told = yield from use_tool(call, node_id, scope, files)
                    results.append(call | {"result": told})
                said = [_with_files({"verbatim": reply["verbatim"], "calls": results}, files)]
            else:
                try:
                    return self._read(reply["text"], node_id, scope)
                except Unusable as flaw:
                    if not may_try_again or (self.tools and turns >= self.max_turns):
                        raise StepError(f"the model's answer cannot be used: {flaw}", "BAD_REPLY") from None
                    scope.log(node_id, f"The answer cannot be used: {flaw}. The model is asked once more.", "warning")
                    correction = f"That answer cannot be used: {flaw}. Answer again, in the form that was asked for."
                    said = [{"model": reply["text"].strip() or "(No answer.)"}, {"user": correction}]
                    turns, may_try_again = turns + 1, False
            request = request | {"messages": [*request["messages"], *said]}

    def _turn(self, request: dict[str, Value], node_id: str, scope: Scope) -> Generator[Effect, Value, Value]:
        pay = partial(self._pay, node_id, scope)
        summary = f"Ask {self.model}: “{shorten(' '.join(request['messages'][-1].get('user', '')[:400].split()), 150)}”"
        try:
            reply = yield Call(ask, request, summary, True, before_repeating=lambda e: pay(e.details.get("used")))
        except StepError as error:
            pay(error.details.pop("used", None))
            raise
        if reply is None:
            return None
        pay(reply.get("used"))
        if reply.get("ignoredTemperature"):
            scope.log(node_id, f"{self.model} takes no temperature, so it used its own. Empty that setting.", "warning")
        if reply["finish"] == "content_filter":
            raise StepError("the model declined to answer this prompt", "BAD_REPLY")
        if reply["finish"] == "length":
            if reply["narrowedBy"]:
                raise over_the_limit(f"the answer was cut short, since {reply['narrowedBy']}")
            message = f"the answer was cut short at {self.max_tokens:,} tokens; raise “Longest answer”, or ask for less"
            raise StepError(message, "BAD_REPLY")
        return reply

    def _pay(self, node_id: str, scope: Scope, used: dict[str, Value] | None) -> None:
        if used is None:
            return
        about = "" if used["isMeasured"] else "about "
        tokens = f"{self.model} used {about}{used['input']:,} tokens in and {used['output']:,} out"
        if used["cost"] is None:
            scope.log(node_id, f"{tokens}. It has no price, so it counts toward the token limit instead.")
            scope.unpriced_tokens += used["input"] + used["output"]
        else:
            scope.log(node_id, f"{tokens}, which cost {about}{dollars(used['cost'])}.")
            scope.cost += used["cost"]
        if used["breach"]:
            raise over_the_limit(used["breach"])

    def _read(self, text: str, node_id: str, scope: Scope) -> Value:
        if self.labels:
            return answers.read_label(self.labels, text)
        answer = answers.read_fields(self.fields, text) if self.fields else answers.read_text(text)
        scope.log(node_id, f"It answered: {shorten(' '.join(as_text(answer)[:600].split()), 300)}")
        return answer

    def _sample(self) -> Value:
        if self.labels:
            return self.labels[0].name
        return {field.name: field.sample() for field in self.fields} or _SAMPLE_TEXT

    def describe(self, words: Words) -> str:
        return f"Ask {self.model}: {words(self.prompt)}"

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        return names_with(self.into, port, incoming)

    def flows_called(self) -> tuple[str, ...]:
        return tuple(tool.flow_id for tool in self.tools)


def _with_files(message: dict[str, Value], files: list[Value]) -> dict[str, Value]:
    return message | {"files": files} if files else message


def _session_key(whose: str) -> str:
    if not (key := whose.strip()):
        raise StepError("“Whose conversation” came out empty, so it is not known which one to go on with")
    if len(key) > _MAX_SESSION_KEY or not key.isprintable():
        raise wrong_value(key, f"cannot be “Whose conversation”, which is one line of up to {_MAX_SESSION_KEY} letters")
    return key
