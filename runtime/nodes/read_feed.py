from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import Field, field_validator

from runtime.engine.effects import NEXT, Act, Call, Steps
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node, SecretPlace
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value
from runtime.outgoing.address_secrets import secrets_in_address
from runtime.outgoing.addresses import address_in_words, check_typed_address, compile_address, summary_of
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.blocking import in_thread
from runtime.outgoing.connections import connection_form
from runtime.outgoing.credentials.web import Web
from runtime.outgoing.fetching import fetch_document

_ACCEPT = "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.5"


class ReadFeed(Node):
    kind = Kind(
        type="READ_FEED",
        title="Read a feed",
        group="Fetch",
        icon="rss",
        calls_out=True,
        sample_result=[
            dict.fromkeys(("id", "title", "link", "published", "author", "summary"), "")
            | {"enclosures": [{"link": "", "type": ""}]}
        ],
        summary="Get the latest entries of a blog or news site",
        help="Reads an RSS or Atom feed and sends its entries as a list, each with id, title, link, published, author, "
        "summary in plain text, and enclosures such as a podcast's audio. To handle each entry once, follow it with "
        "Remove duplicates on the field “id”, across runs. It only reads, so it is safe to repeat.",
        synonyms=("rss", "atom", "news", "blog", "podcast", "articles", "posts", "follow"),
        example=Example("Get a blog's entries.", {"url": "https://blog.example/feed.xml"}),
    )

    url: Annotated[str, Field(min_length=1), Form("Address of the feed", "text", placeholder="https://…")]
    connection: Annotated[str, connection_form("Sign in with", Web, "For a private feed.", advanced=True)] = ""

    _is_an_address = field_validator("url")(check_typed_address)

    @classmethod
    def secret_places(cls, config: Mapping[str, Value]) -> Iterator[SecretPlace]:
        return secrets_in_address(config)

    def compile(self, templates: Templates) -> Act:
        address_of = compile_address(self.url, {}, templates)

        def act(scope: Scope) -> Steps:
            request = {"url": str(address := address_of(scope)), "connection": self.connection}
            return NEXT, (yield Call(_perform, request, summary_of("GET", address), safe_to_repeat=True)), None

        return act

    def describe(self, words: Words) -> str:
        return f"Read {address_in_words(words(self.url))}"


async def _perform(request: Value, attempt: Attempt) -> Value:
    from runtime.outgoing.feeds import entries_of

    reply = await fetch_document(request, _ACCEPT, attempt)
    return await in_thread(lambda: entries_of(reply))
