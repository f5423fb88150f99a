"""Reading RSS and Atom. Loaded on first use."""

import calendar
import hashlib
import re
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from xml.sax import SAXException

import feedparser

from runtime.charsets import decode
from runtime.engine.errors import StepError
from runtime.engine.values import Value, dump_json
from runtime.outgoing.http import Reply
from runtime.outgoing.markup import parse, plain_text, web_address

_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.IGNORECASE)


def entries_of(reply: Reply) -> list[Value]:
    markup = decode(reply.body, reply.charset, str(reply.address)).text
    if "<!ENTITY" in markup:  # They can swell a small feed without bound.
        raise StepError(
            "the feed defines XML entities of its own, which Circus does not read", "BAD_REPLY", permanent=True
        )
    # A stream, because feedparser takes text or bytes for the name of a file or an address, and opens that.
    feed = feedparser.parse(
        BytesIO(markup.encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version"):
        raise StepError(
            f"what is at this address is not an RSS or Atom feed{_hint(markup, reply)}", "BAD_REPLY", permanent=True
        )
    # Feeds with small mistakes are common, and are read. One that was cut short would end in half an entry.
    if isinstance(feed.get("bozo_exception"), SAXException) and not _END.search(markup):
        raise StepError("the feed breaks off before its end; try again later", "BAD_REPLY")
    return [_entry(entry, str(reply.address)) for entry in feed.entries]


def _hint(markup: str, reply: Reply) -> str:
    link = parse(markup).css_first('link[type*="rss"], link[type*="atom"]')
    address = link and web_address(str(reply.address), link.attributes.get("href"))
    return f"; the page says that its feed is at {address}" if address else ""


def _text(detail: Any) -> str:
    text = detail.get("value", "") if detail else ""
    return plain_text(text) if text and "html" in detail.get("type", "") else " ".join(text.split())


def _entry(entry: Any, base: str) -> Value:
    published = None
    with suppress(TypeError, ValueError):
        seconds = calendar.timegm(entry.get("published_parsed") or dict.get(entry, "updated_parsed") or ())
        published = datetime.fromtimestamp(seconds, UTC).isoformat()
    fields = {
        "title": _text(entry.get("title_detail")),
        "link": web_address(base, entry.get("link")),
        "published": published,
        "author": entry.get("author"),
        "summary": _text(entry.get("summary_detail") or next(iter(entry.get("content", ())), None)),
    }
    return {"id": entry.get("id") or fields["link"] or hashlib.sha256(dump_json(fields)).hexdigest()[:32], **fields}
