from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import Field, field_validator

from runtime.engine.effects import NEXT, Act, Call, Steps
from runtime.engine.forms import Form, refuse_repeats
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
from runtime.outgoing.picks import Pick, Selector, pick_from


class ReadPage(Node):
    kind = Kind(
        type="READ_PAGE",
        title="Pick from a web page",
        group="Fetch",
        icon="scan-text",
        calls_out=True,
        summary="Take a price, a table or links from a page",
        help="Fetches a page and sends what you pick from it as fields. Find a value by the words that stand before "
        "it, or by a CSS selector. If something is not there, the step fails, so that a changed page is noticed. The "
        "page's scripts are not run. It only reads, so it is safe to repeat.",
        synonyms=("scrape", "website", "html", "extract", "crawl", "price", "watch", "css", "selector"),
        defaults={"picks": [{"name": "value"}]},
        example=Example(
            "Take a product's price.",
            {"url": "https://shop.example/tea", "picks": [{"name": "price", "find": "after", "words": "Price"}]},
        ),
    )

    url: Annotated[str, Field(min_length=1), Form("Address of the page", "text", placeholder="https://…")]
    picks: Annotated[list[Pick], Field(min_length=1, max_length=100), Form("What to pick", "list")]
    each: Annotated[
        Selector,
        Form(
            "A row for each", "plain", "Picks within each part that this CSS selector finds.", ".product", advanced=True
        ),
    ] = ""
    connection: Annotated[str, connection_form("Sign in with", Web, "For a private page.", advanced=True)] = ""

    _is_an_address = field_validator("url")(check_typed_address)

    @field_validator("picks")
    @classmethod
    def _have_own_names(cls, picks: list[Pick]) -> list[Pick]:
        refuse_repeats("of them", (pick.name for pick in picks))
        return picks

    @classmethod
    def secret_places(cls, config: Mapping[str, Value]) -> Iterator[SecretPlace]:
        return secrets_in_address(config)

    def compile(self, templates: Templates) -> Act:
        address_of = compile_address(self.url, {}, templates)
        picking = self.model_dump(include={"picks", "each"})  # So that a rehearsal sees other picks as another call.

        async def perform(request: Value, attempt: Attempt) -> Value:
            reply = await fetch_document(request, "text/html, */*;q=0.5", attempt)
            return await in_thread(lambda: pick_from(reply, self.picks, self.each))

        def act(scope: Scope) -> Steps:
            request = {"url": str(address := address_of(scope)), "connection": self.connection} | picking
            picked = yield Call(perform, request, summary_of("GET", address), safe_to_repeat=True)
            if picked is None:  # The editor's preview, which fetches nothing.
                fields = dict.fromkeys(pick.name for pick in self.picks)
                picked = [fields] if self.each else fields
            return NEXT, picked, None

        return act

    def describe(self, words: Words) -> str:
        return f"Pick {', '.join(pick.name for pick in self.picks)} from {address_in_words(words(self.url))}"
