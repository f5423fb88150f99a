from collections.abc import Generator, Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import Annotated, Literal, NoReturn, Self, TypeAlias

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from runtime.engine.effects import NEXT, Act, Call, Delegated, Effect, Steps, Stored
from runtime.engine.errors import StepError, Terminated
from runtime.engine.forms import Form, Settings, refuse_repeats
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node, SecretPlace
from runtime.engine.scope import Scope
from runtime.engine.templates import Pairs, Templates
from runtime.engine.values import Value, as_text
from runtime.outgoing.address_secrets import host_of, secrets_in_address
from runtime.outgoing.addresses import address_in_words, check_typed_address, compile_address, summary_of
from runtime.outgoing.connections import connection_form
from runtime.outgoing.credentials.web import Web
from runtime.outgoing.data_secrets import secrets_in_data
from runtime.outgoing.hand_offs import PROVIDERS, assignment, refusal_in_words, start_workflow

_MAX_SILENCE_SECONDS = 366 * 86_400
_LEAST_SECRET_BYTES = 32

Name: TypeAlias = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Price: TypeAlias = Annotated[Decimal, Field(ge=0, le=10**6)]


class Agent(Settings):
    slug: Annotated[Name, Form("Slug", "plain", "The name by which the workflow asks for it.", "writer")]
    provider: Annotated[
        Literal["openai", "anthropic", "google", "xai"], Form("Provider", "choice", choices=PROVIDERS)
    ] = "openai"
    model: Annotated[Name, Form("Model", "plain", placeholder="gpt-4o")]
    prompt: Annotated[str, Form("Prompt", "text", expects="long_text")] = ""
    max_tokens: Annotated[int, Field(gt=0, le=10**7), Form("Longest answer (tokens)", "number", advanced=True)] = 4096
    temperature: Annotated[
        Decimal | None, Field(ge=0, le=2), Form("Temperature", "number", "If left empty, the model's own.", "", True)
    ] = None
    endpoint: Annotated[
        str,
        AfterValidator(lambda address: address and check_typed_address(address)),
        Form("Endpoint", "plain", "The whole address that is called. If left empty, the provider's.", advanced=True),
    ] = ""


class Service(Settings):
    slug: Annotated[Name, Form("Slug", "plain", "As the workflow's log entries name it.", "speech")]
    call_price: Annotated[Price, Form("Dollars for a call", "number")] = Decimal(0)
    input_price: Annotated[Price, Form("Dollars for a unit in", "number")] = Decimal(0)
    output_price: Annotated[Price, Form("Dollars for a unit out", "number")] = Decimal(0)


class HandOff(Node):
    kind = Kind(
        type="HAND_OFF",
        title="Hand Off",
        group="Repeat and wait",
        icon="send",
        on_failure="ends_run",
        calls_out=True,
        waits=True,
        summary="Let a workflow in n8n or another tool do the work",
        help="Posts the data to a workflow elsewhere and waits. What that workflow logs and spends appears in this "
        "run, and its result goes on from here. If it gives up or falls silent, the run fails and can be retried. "
        "The wait takes up nothing and survives a restart.",
        synonyms=("n8n", "make", "zapier", "external", "outside", "delegate", "callback", "handoff"),
        example=Example("Have n8n write the post.", {"url": "https://n8n.example/webhook/post"}, {"topic": "Pears"}),
    )

    url: Annotated[
        str,
        Field(min_length=1),
        AfterValidator(check_typed_address),
        Form("The workflow's address", "text", "In n8n, the production URL of its Webhook node.", "https://…"),
    ]
    guide: Annotated[None, Form("It reports back to", "hand_off_guide")] = None
    silence_seconds: Annotated[
        float,
        Field(gt=0, le=_MAX_SILENCE_SECONDS),
        Form("Give up after this many seconds of silence", "number", "Every call from the workflow starts them anew."),
    ] = 900
    agents: Annotated[
        list[Agent],
        Field(max_length=100),
        Form("Agents", "list", "Models and prompts for the workflow, besides those set in admin. It has its own keys."),
    ] = []
    services: Annotated[
        list[Service],
        Field(max_length=100),
        Form("Service prices", "list", "For services that have no price in admin.", advanced=True),
    ] = []
    context: Annotated[Pairs, Form("System context", "pairs", "Texts that its agents can be told.", advanced=True)] = {}
    signing_secret: Annotated[
        str, Form("Signing secret", "secret", "Signs the request with a JWT (HS256).", advanced=True)
    ] = ""
    connection: Annotated[str, connection_form("Or sign in with", Web, advanced=True)] = ""

    @field_validator("agents", "services")
    @classmethod
    def _have_their_own_slugs(cls, listed: list[Agent] | list[Service]) -> list[Agent] | list[Service]:
        refuse_repeats("slugs", (one.slug.lower() for one in listed))
        return listed

    @field_validator("signing_secret")
    @classmethod
    def _cannot_be_guessed(cls, secret: str) -> str:
        if 0 < len(secret.encode()) < _LEAST_SECRET_BYTES:
            raise ValueError(f"A short one can be guessed. Use at least {_LEAST_SECRET_BYTES} characters.")
        return secret

    @model_validator(mode="after")
    def _signs_in_one_way(self) -> Self:
        if self.signing_secret and self.connection:
            raise ValueError("Use either a signing secret or a connection, not both.")
        return self

    @classmethod
    def secret_places(cls, config: Mapping[str, Value]) -> Iterator[SecretPlace]:
        yield from super().secret_places(config)
        yield from secrets_in_address(config)
        yield from secrets_in_data(config, "context", host_of(as_text(config.get("url"))))

    def compile(self, templates: Templates) -> Act:
        address_of, node_id = compile_address(self.url, {}, templates), templates.node_id
        context = templates.pairs(self.context)
        prompts = [(agent, templates.text(agent.prompt)) for agent in self.agents]
        fixed = {"silenceSeconds": self.silence_seconds, "services": [one.model_dump() for one in self.services]}
        perform = partial(start_workflow, self.signing_secret)

        def act(scope: Scope) -> Steps:
            summary = summary_of("Hand off to", address := address_of(scope))
            request = fixed | {
                "url": str(address),
                "connection": self.connection,
                "payload": scope.payload,
                "context": {name: as_text(value) for name, value in context(scope).items()},
                "agents": [
                    assignment(a.slug, a.provider, a.model, a.endpoint, prompt(scope), a.temperature, a.max_tokens)
                    for a, prompt in prompts
                ],
            }
            opening = request | {"nodeId": node_id, "summary": summary, "maxCost": str(scope.max_cost)}
            opened = yield Delegated("open_hand_off", opening, summary, starts_run=True, subject=request)
            if opened is None:  # The editor is only looking, and nothing could report back to it.
                return NEXT, {}, None
            if "result" in opened:
                scope.log(node_id, "The workflow completed in an earlier try, so that result is used.")
                return NEXT, opened["result"], None
            post = Call(perform, request | opened, summary, safe_to_repeat=False, lasting=False)
            failure = yield from _hand_over(scope, node_id, post)
            return NEXT, (yield from self._follow(scope, node_id, {"id": opened["id"], "failure": failure})), None

        return act

    def _follow(self, scope: Scope, node_id: str, asking: dict[str, Value]) -> Generator[Effect, Value, Value]:
        """The stored hand-off alone says how it ended, so a call and the silence can never both win."""
        until = None
        while True:
            news = yield Delegated("hear_hand_off", asking, "Wait for the workflow", until, False, starts_run=True)
            if news is None:
                asking = asking | {"isDue": True}
                continue
            if news["externalId"] and not scope.run.get("externalExecutionId"):
                scope.run = scope.run | {"externalExecutionId": news["externalId"]}
            for level, message in news["lines"]:
                scope.log(node_id, message, level)
            scope.charge(news["cost"])
            if news["outcome"] not in {"", "completed"}:
                self._end_run(news)
            if news["cost"]:
                yield Stored("charge_hand_off", {"id": asking["id"], "cost": news["cost"]})
            if news["outcome"]:
                return news["result"]
            until = float(news["silentAt"])
            asking = {"id": asking["id"], "after": news["after"], "silentAt": until}

    def _end_run(self, news: Value) -> NoReturn:
        match news["outcome"]:
            case "terminated":
                raise Terminated(news["result"] or "The outside workflow gave up, and gave no reason.", news["limit"])
            case "abandoned" if news["result"]:
                raise Terminated(f"The outside workflow fell silent after {news['result']}", "ABANDONED", "reconciler")
            case "abandoned" if news.get("hasCalled") is False:
                message = (
                    f"The outside workflow never reported back in {self.silence_seconds:g} s. Check there that it "
                    "ran, and that it has Circus's address and an API token. If it just needs longer, allow more "
                    "silence in Hand Off."
                )
                raise Terminated(message, "ABANDONED", "reconciler")
            case "abandoned":
                message = (
                    f"The outside workflow was silent for {self.silence_seconds:g} s. Look at what became of it "
                    "there. If it just needs longer, allow more silence in Hand Off."
                )
                raise Terminated(message, "ABANDONED", "reconciler")
        raise StepError(news["result"], "COST_LIMIT" if news["outcome"] == "over_budget" else "HAND_OFF_FAILED")

    def describe(self, words: Words) -> str:
        return f"Hand off to {address_in_words(words(self.url))}"


def _hand_over(scope: Scope, node_id: str, post: Call) -> Generator[Effect, Value, Value]:
    """Returns how the request failed, if it surely did."""
    try:
        yield post
    except StepError as error:
        if error.did_nothing or error.code == "HTTP_ERROR":
            return {"cause": refusal_in_words(error), "didNothing": error.did_nothing}
        scope.log(node_id, "The request may not have arrived. It is not sent again, and the run waits.", "warning")
    else:
        scope.log(node_id, "The outside workflow has the work.")
    return None
