"""Picking values from a web page."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from runtime.charsets import decode
from runtime.engine.errors import StepError
from runtime.engine.forms import Form, Settings
from runtime.engine.scales import too_large
from runtime.engine.values import MAX_JSON_BYTES, Value, dump_json
from runtime.outgoing.http import Reply

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_WAYS = {
    "after": "After words",
    "table": "A table",
    "links": "Links",
    "title": "The heading",
    "selector": "CSS selector",
}


def _check_selector(selector: str) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(selector.strip() or "*")
    except SelectolaxError:
        raise ValueError("This is not a CSS selector. They look like .price or #stock.") from None
    return selector.strip()


Selector: TypeAlias = Annotated[str, Field(max_length=500), AfterValidator(_check_selector)]


class Pick(Settings):
    name: Annotated[str, Field(min_length=1), Form("Call it", "plain", placeholder="price")]
    find: Annotated[Literal["after", "table", "links", "title", "selector"], Form("Pick", "choice", choices=_WAYS)] = (
        "after"
    )
    words: Annotated[
        str,
        Field(max_length=500),
        Form(
            "Words on the page",
            "plain",
            placeholder="Price",
            show_if={"find": ["after", "table", "links"]},
        ),
    ] = ""
    selector: Annotated[Selector, Form("Selector", "plain", placeholder=".price", show_if={"find": ["selector"]})] = ""
    attribute: Annotated[
        str, Form("Attribute", "plain", "Such as href. If empty, its text.", show_if={"find": ["selector"]})
    ] = ""
    every: Annotated[bool, Form("All of them, as a list", "toggle", show_if={"find": ["after", "selector"]})] = False
    optional: Annotated[bool, Form("It may be missing", "toggle")] = False

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if self.find == "after" and not self.words.strip(": "):
            raise ValueError("Write the words that stand before the value on the page.")
        if self.find == "selector" and not self.selector:
            raise ValueError("Fill in the selector.")
        return self

    def take(self, part: LexborNode, base: str, budget: _Budget) -> Value:
        found = map(budget.spend, self._matches(part, base))
        is_list = self.find == "links" or (self.every and self.find in {"after", "selector"})
        value = [*found] if is_list else next(found, None)
        if (value is None or (is_list and not value)) and not self.optional:
            sought = self.selector if self.find == "selector" else self.words
            message = f"nothing was found for “{self.name}”{f' by “{sought}”' if sought else ''}"
            raise StepError(f"{message}; the page may have changed, or be filled in by a script", "NOT_ON_PAGE")
        return value

    def _matches(self, part: LexborNode, base: str) -> Iterator[Value]:
        from runtime.outgoing.markup import rows_of, text_of, values_after, web_address

        words, attribute = " ".join(self.words.casefold().split()), self.attribute.strip()
        match self.find:
            case "after":
                yield from values_after(self.words, part)
            case "table":
                inmost = (table for table in part.css("table") if len(table.css("table")) == 1)  # It finds itself.
                yield from (rows_of(table) for table in inmost if words in text_of(table).casefold())
            case "links":
                for link in part.css("a[href]"):
                    address, text = web_address(base, link.attributes["href"]), text_of(link)
                    if address and words in f"{text} {address}".casefold():
                        yield {"text": text, "link": address}
            case "title":
                yield from (text_of(one) for selector in ("h1", "h2", "h3", "title") for one in part.css(selector))
            case _:
                for element in part.css(self.selector):
                    value = element.attributes.get(attribute) if attribute else text_of(element)
                    if (value := web_address(base, value) if attribute in {"href", "src"} else value) is not None:
                        yield value


class _Budget:
    """Nested elements repeat each other's text, so a small page could give a huge result."""

    size_bytes = 0

    def spend(self, value: Value) -> Value:
        self.size_bytes += len(dump_json(value))
        if self.size_bytes > MAX_JSON_BYTES:
            raise too_large()
        return value


def pick_from(reply: Reply, picks: list[Pick], each: str) -> Value:
    from runtime.outgoing.markup import parse, web_address

    markup = decode(reply.body, reply.charset, str(reply.address)).text
    page, budget = parse(markup), _Budget()
    declared = page.css_first("base[href]")
    base = (declared and web_address(str(reply.address), declared.attributes["href"])) or str(reply.address)
    if not each:
        assert page.root  # An HTML parser always makes one.
        return {pick.name: pick.take(page.root, base, budget) for pick in picks}
    if not (parts := page.css(each)):
        raise StepError(f"nothing was found by “{each}”; the page may have changed", "NOT_ON_PAGE")
    rows = []
    for number, part in enumerate(parts, 1):
        try:
            rows.append({pick.name: pick.take(part, base, budget) for pick in picks})
        except StepError as error:
            raise error.in_row(number) from None
    return rows
