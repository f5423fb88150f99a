import re
from typing import Annotated

from pydantic import Field

from runtime.engine.effects import NEXT, Act, Call, Steps
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value, shorten
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import ConnectionId, Connections, connection_form
from runtime.outgoing.credentials.chat import Chat

_MAX_CHARACTERS = 8000
_CALLS_EVERYONE = r"@(?=(?:everyone|here)\b(?!\.\w))"
_ADDRESS_OR_MARKUP = re.compile(
    rf"""(?P<address>https?://[^\s<\]]+)
    |{_CALLS_EVERYONE}|(?<![\w.])@(?=\w)
    |<(?=[!@\#]|users/|https?:|mailto:|\w*+\Z)
    |](?=\()""",
    re.VERBOSE,
)


class SendChat(Node):
    kind = Kind(
        type="SEND_CHAT",
        title="Chat or push",
        group="Send",
        icon="message-square",
        calls_out=True,
        passes_on=True,
        summary="Post to Slack, Teams, Telegram or a phone",
        help="Sends a message in your own words, with data in them, and passes the data on. A mention such as "
        "@channel alerts people only where you typed it, never where it came in with the data. A message that may "
        "have arrived is never sent twice, unless you mark it as safe to repeat.",
        synonyms=(
            "chat",
            "channel",
            "message",
            "slack",
            "teams",
            "discord",
            "telegram",
            "mattermost",
            "ntfy",
            "pushover",
            "sms",
            "tell",
            "alert",
        ),
        example=Example(
            "Tell the team.",
            {"connection": "CONNECTION-ID", "message": "New lead: {{ payload.name }}"},
            {"name": "Ada"},
        ),
    )

    connection: Annotated[ConnectionId, connection_form("Send to", Chat)]
    message: Annotated[str, Field(min_length=1), Form("Message", "text", expects="long_text")]
    title: Annotated[str, Form("Title", "text")] = ""
    repeat_safe: Annotated[
        bool, Form("Safe to repeat", "toggle", "Switch on if a second copy is better than none.", advanced=True)
    ] = False

    def compile(self, templates: Templates) -> Act:
        title, message = templates.escaped(self.title, _quietly), templates.escaped(self.message, _quietly)

        def act(scope: Scope) -> Steps:
            if not (text := message(scope).strip()):
                raise StepError("the message came out empty, so there is nothing to send")
            if len(heading := title(scope)) + len(text) > _MAX_CHARACTERS:
                raise TooLarge(
                    f"the message is longer than {_MAX_CHARACTERS:,} characters, so it was not sent; "
                    "put less data in it, or use Send mail"
                )
            request = {"connection": self.connection, "title": heading, "text": text}
            yield Call(_perform, request, f"Post “{shorten(text, 150)}”", self.repeat_safe, changes=True)
            return NEXT, scope.payload, None

        return act

    def describe(self, words: Words) -> str:
        return f"Post “{words(self.message)}”"


def without_mentions(data: str) -> str:
    """Puts a space of no width inside whatever a chat would read as a mention or a disguised link."""

    def broken(found: re.Match[str]) -> str:
        return re.sub(_CALLS_EVERYONE, "@\u200b", found[0]) if found["address"] else f"{found[0]}\u200b"

    return _ADDRESS_OR_MARKUP.sub(broken, data)


def _quietly(data: str) -> str:
    """Data that is too long for any message is not worth searching."""
    return data if len(data.strip()) > _MAX_CHARACTERS else without_mentions(data)


async def _perform(request: Value, attempt: Attempt) -> None:
    from runtime.outgoing.chat import post

    await post(
        await attempt.use(Connections).open(request["connection"], Chat), request["title"], request["text"], attempt
    )
