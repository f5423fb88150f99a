"""Reading RSS and Atom. Loaded on first use."""

import calendar
import hashlib
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit
from xml.sax import SAXException

import feedparser

from runtime.charsets import decode
from runtime.engine.errors import StepError
from runtime.engine.values import Value, dump_json
from runtime.internet_dates import UnknownZone, moment_in
from runtime.outgoing.http import Reply
from runtime.outgoing.markup import parse, plain_text, web_address

_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w++;)", re.DOTALL)
"""Outside CDATA. feedparser would make “AT&T;” of “AT&T”."""
_NAMES_ONE_ENTRY = re.compile(r"\d|[^\W_][-_][^\W_]|[^/]/+[^/]+/+[^/]|/\w\w?/*$")
"""A number, several words, a deep path or a short code, unlike /status or /weather/york."""


def entries_of(reply: Reply) -> list[Value]:
    markup = decode(reply.body, reply.charset, str(reply.address)).text
    if "<!ENTITY" in markup:  # They can swell a small feed without bound.
        raise StepError(
            "the feed defines XML entities of its own, which Circus does not read", "BAD_REPLY", permanent=True
        )
    # A stream, because feedparser takes text or bytes for the name of a file or an address, and opens that.
    feed = feedparser.parse(
        BytesIO(_BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", markup).encode()),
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
    entries = [_entry(entry, str(reply.address)) for entry in feed.entries]
    _give_ids(entries, web_address(str(reply.address), feed.feed.get("link")))
    return entries


def _hint(markup: str, reply: Reply) -> str:
    link = parse(markup).css_first('link[type*="rss"], link[type*="atom"]')
    address = link and web_address(str(reply.address), link.attributes.get("href"))
    return f"; the page says that its feed is at {address}" if address else ""


def _text(detail: Any) -> str:
    text = detail.get("value", "") if detail else ""
    return plain_text(text) if text and "html" in detail.get("type", "") else " ".join(text.split())


def _entry(entry: Any, base: str) -> Value:
    return {
        "id": entry.get("id"),
        "title": _text(entry.get("title_detail")),
        "link": web_address(base, entry.get("link")),
        "published": _time_of(entry, "published") or _time_of(entry, "updated"),
        "author": entry.get("author"),
        "summary": _text(entry.get("summary_detail") or next(iter(entry.get("content", ())), None)),
        "enclosures": [
            {"link": link, "type": enclosure.get("type") or None}
            for enclosure in entry.get("enclosures", ())
            if (link := web_address(base, enclosure.get("href")))
        ],
    }


def _time_of(entry: Any, name: str) -> str | None:
    """feedparser knows more ways to write a date, but takes most zones that have a name for UTC."""
    with suppress(TypeError, ValueError, OverflowError):
        try:
            moment = moment_in(dict.get(entry, name) or "")
        except UnknownZone:
            return None
        except ValueError:
            moment = datetime.fromtimestamp(calendar.timegm(dict.get(entry, f"{name}_parsed") or ()), UTC)
        return moment.astimezone(UTC).isoformat(timespec="seconds")
    return None


def _give_ids(entries: list[Value], site: str | None) -> None:
    """An entry without an id is known by its link, unless other entries have that link or later ones may."""
    uses = Counter([site, *(entry["link"] for entry in entries)])
    for entry in entries:
        if entry["id"]:
            continue
        if not (link := entry["link"]):
            entry["id"] = _digest({name: entry[name] for name in ("title", "link", "published", "author", "summary")})
        elif uses[link] == 1 and _NAMES_ONE_ENTRY.search("/".join(urlsplit(link)[2:])):
            entry["id"] = link
        else:
            entry["id"] = _digest([link, entry["title"] or entry["summary"], entry["published"] or entry["summary"]])


def _digest(value: Value) -> str:
    return hashlib.sha256(dump_json(value)).hexdigest()[:32]
