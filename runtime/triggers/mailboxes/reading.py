"""From a mail as it was sent to a run's input."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import getaddresses, parsedate_to_datetime
from math import inf
from mimetypes import guess_extension
from typing import cast

import webencodings

from runtime.engine.values import Value
from runtime.outgoing.files import Content

MAX_TEXT_CHARACTERS = 2_000_000

_BLOCKS = "p, div, br, li, tr, h1, h2, h3, h4, h5, h6, blockquote"
_LINE_END = "\u2028"
_LABEL_OF_ENCODED_WORD = re.compile(r"(?<==\?)[\w-]+(?=\?[BbQq]\?)", re.ASCII)


class _Lenient(policy.EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> Value:
        """The standard parser raises all kinds of errors on headers that real mail has."""
        value = _LABEL_OF_ENCODED_WORD.sub(lambda label: _codec(label[0]), value)
        if name.lower() in {"to", "cc"}:
            # Only a comma starts the next address. The semicolon stays, since it may end a group.
            value = value.replace(";", ";,")
        try:
            return super().header_fetch_parse(name, value)
        except Exception:  # noqa: BLE001
            return super().header_fetch_parse("X-Unreadable", value)


def digest_of(raw: bytes) -> str:
    """The same for a mail that was moved, renumbered or delivered twice, whatever headers servers added on the way."""
    head, *body = re.split(rb"\r?\n\r?\n", raw, maxsplit=1)
    headers = message_from_bytes(head)
    names = ["Message-ID", "From", "Subject", "Date"] + ([] if "Message-ID" in headers else ["Received"])
    own = ascii([str(value).split() for name in names for value in headers.get_all(name, ())])
    return hashlib.blake2b(own.encode() + b"".join(body).replace(b"\r\n", b"\n"), digest_size=16).hexdigest()


def read_mail(raw: bytes, arrived_at: float) -> tuple[dict[str, Value], list[Content]]:
    """The input without its attachments, and those."""
    mail = cast("EmailMessage", message_from_bytes(raw, policy=_Lenient()))
    plain, html = _body(mail, "text/plain"), _body(mail, "text/html")
    sender_name, sender = next(_addresses(mail, "From"), ("", ""))
    markup = _text(html)
    fields = {
        "from": sender,
        "fromName": sender_name,
        "replyTo": next(_addresses(mail, "Reply-To"), ("", sender))[1],
        "to": [address for _, address in _addresses(mail, "To")],
        "cc": [address for _, address in _addresses(mail, "Cc")],
        "subject": _header(mail, "Subject"),
        "date": _date(mail, arrived_at).isoformat(),
        "text": _text(plain) or _without_markup(markup),
        "html": markup,
        "messageId": _header(mail, "Message-ID"),
        "isAutomatic": not _header(mail, "Auto-Submitted").lower().startswith("no") and "Auto-Submitted" in mail,
    }
    body = {*plain, *html}
    return fields, [_attachment(part) for part in _leaves(mail) if part not in body]


def _clean(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace").strip()


def _header(mail: EmailMessage, name: str) -> str:
    return _clean(str(mail.get(name, "")))


def _addresses(mail: EmailMessage, name: str) -> Iterator[tuple[str, str]]:
    for header in mail.get_all(name, ()):
        yield from (pair for pair in getaddresses([_clean(str(header))]) if "@" in pair[1])


def _date(mail: EmailMessage, arrived_at: float) -> datetime:
    with suppress(ValueError, OverflowError):
        sent = parsedate_to_datetime(_header(mail, "Date"))
        return sent if sent.tzinfo else sent.replace(tzinfo=UTC)
    return datetime.fromtimestamp(arrived_at, UTC)


def _bytes(part: EmailMessage) -> bytes:
    if part.is_multipart():
        return b"".join(inner.as_bytes() for inner in cast("list[EmailMessage]", part.get_payload()))
    return cast("bytes | None", part.get_payload(decode=True)) or b""


def _body(part: EmailMessage, media_type: str) -> list[EmailMessage]:
    """Apple Mail ends the text at each file that it shows in place, and goes on in a new part."""
    if part.is_attachment():
        return []
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        return [part] if part.get_content_type() == media_type and not part.get_filename() else []
    inner = cast("list[EmailMessage]", part.get_payload())
    if part.get_content_subtype() == "related":
        start = part.get_param("start")
        inner = [each for each in inner if start and each["Content-ID"] == start] or inner[:1]
    bodies = [body for each in inner if (body := _body(each, media_type))]
    return [piece for body in (bodies[:1] if part.get_content_subtype() == "alternative" else bodies) for piece in body]


def _text(parts: list[EmailMessage]) -> str:
    text = "\n\n".join(filter(None, (_decoded(part).strip() for part in parts)))
    return text[:MAX_TEXT_CHARACTERS].encode(errors="replace").decode().replace("\r\n", "\n")


def _codec(label: str) -> str:
    """As browsers read the label. One that they refuse, such as UTF-7 or ISO-2022-KR, is left to Python."""
    known = webencodings.lookup(label)
    return known.codec_info.name if known and known.name != "replacement" else label


def _decoded(part: EmailMessage) -> str:
    data, label = _bytes(part), part.get_content_charset("us-ascii")
    if label != "us-ascii":
        with suppress(LookupError, ValueError):
            return data.decode(_codec(label), "replace")
    from charset_normalizer import from_bytes

    # UTF-8 wins whenever it fits: ranked by likelihood, short texts with a symbol in them are misread.
    is_utf_8 = from_bytes(data, cp_isolation=["utf_8"], threshold=inf)
    return data.decode("utf-8" if is_utf_8 else "cp1252", "replace")


def _without_markup(markup: str) -> str:
    if not markup:
        return ""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup)
    page.strip_tags(["head", "script", "style"])
    for selector, after in ((_BLOCKS, _LINE_END), ("td, th", " ")):
        for element in page.css(selector):
            element.insert_after(after)
    return "\n".join(filter(None, (" ".join(line.split()) for line in page.text().split(_LINE_END))))


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """A forwarded mail is one attachment, and not taken apart."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for inner in part.iter_parts():
            yield from _leaves(cast("EmailMessage", inner))
    else:
        yield part


def _attachment(part: EmailMessage) -> Content:
    media_type = part.get_content_type()
    name = _clean(part.get_filename() or f"attachment{guess_extension(media_type) or ''}")
    return Content(name, media_type, _bytes(part))
