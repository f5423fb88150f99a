import ipaddress
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field, field_validator
from yarl import URL

from runtime.engine.effects import Act, Call, Steps
from runtime.engine.errors import StepError
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, as_text, dump_json
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.http import Request, parse_address, send
from runtime.outgoing.timeouts import Timeout


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class NotifyTerminal(Node):
    kind = Kind(
        type="NOTIFY_TERMINAL",
        title="Notify",
        group="Send",
        icon="bell",
        shape="terminal",
        ports={},
        on_failure="fails_run",
        calls_out=True,
        summary="Post a message to a chat and end this branch",
        help="Posts to an incoming webhook, such as those of Slack, Mattermost or Google Chat. Messages go one at a "
        "time, in order, and are still delivered when another branch ends the run. To send words of your own with "
        "data in them, set a field named “text” in a Mapper before it.",
        synonyms=("alert", "slack", "chat", "message", "tell", "send", "ping", "teams", "warn"),
        example=Example(
            "Tell the team.", {"url": "https://chat.example/hooks/orders", "text": "A large order came in"}
        ),
    )

    url: Annotated[
        str,
        Field(min_length=1),
        Form("Webhook address", "secret", "Your chat gives you this. It is stored encrypted.", "https://…"),
    ]
    text: Annotated[
        str, Form("Text", "plain", "Sent as written. If empty: the data's field “text”, or else all of the data.")
    ] = ""
    failure_mode: Annotated[
        Literal["ERROR", "CONTINUE"],
        Form("If it cannot be sent", "choice", choices={"ERROR": "Fail the run", "CONTINUE": "Log it and go on"}),
    ] = "ERROR"
    timeout_ms: Annotated[
        int, Field(gt=0, le=86_400_000), Form("Wait for an answer (milliseconds)", "number", advanced=True)
    ] = 10_000

    @field_validator("url")
    @classmethod
    def _is_private_on_the_way(cls, url: str) -> str:
        try:
            address = parse_address(url)
        except StepError:
            raise ValueError("This is not a web address. Paste the one that your chat gave you.") from None
        if address.scheme != "https" and not _is_loopback(str(address.host)):
            raise ValueError("It must begin with https://, unless it is on this machine (localhost).")
        return url

    def compile(self, templates: Templates) -> Act:
        address = parse_address(self.url)

        async def post(body: Value, attempt: Attempt) -> None:
            headers = {"Content-Type": "application/json", "Idempotency-Key": attempt.idempotency_key}
            request = Request("POST", address, headers, dump_json(body), is_fixed=True)
            try:
                async with Timeout(self.timeout_ms / 1000):
                    await send(request, attempt)
            except TimeoutError:
                raise StepError(f"{address.host} did not answer within {self.timeout_ms} ms", "NODE_TIMEOUT") from None

        def act(scope: Scope) -> Steps:
            payload = scope.payload
            own_text = payload.get("text") if isinstance(payload, dict) else None
            text = self.text or as_text(payload if own_text is None else own_text)
            try:
                yield Call(post, {"text": text}, f"Post a message to {address.host}", safe_to_repeat=True, changes=True)
            except StepError as error:
                if self.failure_mode == "ERROR":
                    raise
                scope.log(templates.node_id, f"The message was not sent ({error.message}). The run goes on.", "warning")
            return None, payload, None

        return act

    def describe(self, words: Words) -> str:
        return f"Send {f'“{self.text}”' if self.text else 'the data'} to {URL(self.url.strip()).host}"
