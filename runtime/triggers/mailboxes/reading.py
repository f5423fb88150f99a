"""From a mail as it was sent to a run's input."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email import message_from_bytes
from email.message import EmailMessage
from email.utils import parseaddr
from mimetypes import guess_extension
from typing import cast

from runtime.engine.values import Value, shorten
from runtime.internet_dates import moment_in
from runtime.outgoing.files import Content
from runtime.triggers.mailboxes.headers import AsWritten, addresses_in, file_name_of, mail_text, with_words_decoded

MAX_TEXT_CHARACTERS = 2_000_000

_SOFT_BREAK = re.compile(r"^((?!>|-- $).*) \n(?=[^>\n])", re.MULTILINE)


def digest_of(raw: bytes) -> str:
    """The same for a mail that was moved, renumbered or delivered twice, whatever headers servers added on the way."""
    head, *body = re.split(rb"\r?\n\r?\n", raw, maxsplit=1)
    headers = message_from_bytes(head)
    names = ["Message-ID", "From", "Subject", "Date"] + ([] if "Message-ID" in headers else ["Received"])
    own = ascii([str(value).split() for name in names for value in headers.get_all(name, ())])
    return hashlib.blake2b(own.encode() + b"".join(body).replace(b"\r\n", b"\n"), digest_size=16).hexdigest()


def read_mail(raw: bytes, arrived_at: float) -> tuple[dict[str, Value], list[Content]]:
    """The input without its attachments, and those."""
    mail = cast("EmailMessage", message_from_bytes(raw, policy=AsWritten()))
    plain, html = _body(mail, "text/plain"), _body(mail, "text/html")
    # A server's own mail may come from a name without a domain, such as root or MAILER-DAEMON.
    sender_name, sender = next(_addresses(mail, "From"), None) or parseaddr(_header(mail, "From"))
    text, markup = _text(plain), _text(html)
    fields = {
        "from": sender,
        "fromName": sender_name,
        "replyTo": next(_addresses(mail, "Reply-To"), ("", sender))[1],
        "to": [address for _, address in _addresses(mail, "To")],
        "cc": [address for _, address in _addresses(mail, "Cc")],
        "subject": with_words_decoded(_header(mail, "Subject")),
        "date": _date(mail, arrived_at).isoformat(),
        "text": shorten(text, MAX_TEXT_CHARACTERS) or _without_markup(markup[:MAX_TEXT_CHARACTERS]),
        "html": shorten(markup, MAX_TEXT_CHARACTERS),
        "messageId": _header(mail, "Message-ID"),
        "isAutomatic": not _header(mail, "Auto-Submitted").lower().startswith("no") and "Auto-Submitted" in mail,
    }
    # A text that had to be cut is also given whole, as an attachment.
    body = {
        part for parts, whole in ((plain, text), (html, markup)) if len(whole) <= MAX_TEXT_CHARACTERS for part in parts
    }
    return fields, [_attachment(part) for part in _leaves(mail) if part not in body]


def _header(mail: EmailMessage, name: str) -> str:
    return str(mail.get(name, ""))


def _addresses(mail: EmailMessage, name: str) -> Iterator[tuple[str, str]]:
    for header in mail.get_all(name, ()):
        # Some programs encode the address along with the name.
        yield from [*addresses_in(header)] or addresses_in(with_words_decoded(header))


def _date(mail: EmailMessage, arrived_at: float) -> datetime:
    with suppress(ValueError):
        return moment_in(_header(mail, "Date"))
    return datetime.fromtimestamp(arrived_at, UTC)


def _bytes(part: EmailMessage) -> bytes:
    if part.is_multipart():
        return b"".join(inner.as_bytes() for inner in cast("list[EmailMessage]", part.get_payload()))
    return cast("bytes | None", part.get_payload(decode=True)) or b""


def _body(part: EmailMessage, media_type: str) -> list[EmailMessage]:
    """Apple Mail ends the text at each file that it shows in place, and goes on in a new part."""
    if part.get_content_disposition() == "attachment":
        return []
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        # Parts that cannot be told apart, since their boundary is missing, are all that there is to read.
        own_type = "text/plain" if part.get_content_maintype() == "multipart" else part.get_content_type()
        return [part] if own_type == media_type and not file_name_of(part) else []
    inner = cast("list[EmailMessage]", part.get_payload())
    if part.get_content_subtype() == "related":
        start = part.get_param("start")
        inner = [each for each in inner if start and each["Content-ID"] == start] or inner[:1]
    bodies = [body for each in inner if (body := _body(each, media_type))]
    return [piece for body in (bodies[:1] if part.get_content_subtype() == "alternative" else bodies) for piece in body]


def _text(parts: list[EmailMessage]) -> str:
    return "\n\n".join(filter(None, (_decoded(part).strip() for part in parts)))


def _decoded(part: EmailMessage) -> str:
    text = mail_text(_bytes(part), part.get_content_charset()).replace("\r\n", "\n")
    if str(part.get_param("format")).lower() != "flowed":
        return text
    # A line that ends with a space was only wrapped for the way (RFC 3676), perhaps in the middle of a word.
    space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    return _SOFT_BREAK.sub(rf"\1{space}", re.sub(r"(?m)^ ", "", text))


def _without_markup(markup: str) -> str:
    if not markup:
        return ""
    from runtime.outgoing.markup import text_in_lines

    return text_in_lines(markup)


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """A forwarded mail is one attachment, and not taken apart."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for inner in part.iter_parts():
            yield from _leaves(cast("EmailMessage", inner))
    else:
        yield part


def _attachment(part: EmailMessage) -> Content:
    media_type = part.get_content_type()
    name = file_name_of(part) or f"attachment{guess_extension(media_type) or ''}"
    return Content(name, media_type, _bytes(part))
