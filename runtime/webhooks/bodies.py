"""From a request's body to a payload, as JSON."""

import codecs
import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import parse_qs

from django.utils.http import parse_header_parameters

from runtime.charsets import decode, is_text_type
from runtime.engine.values import BadJson, Value, dump_json, tidied_json

NOT_TEXT = "The request is not text in its charset. Send UTF-8, or name its charset or file type in Content-Type."

_MAX_FORM_FIELDS = 10_000
_MAX_JSON_LINES = 200_000
_FORM = "application/x-www-form-urlencoded"
_JSON_LINES = re.compile(r".*/(?:x-)?(?:ndjson|jsonl|json-?lines)")
_ALWAYS_A_FILE = re.compile(r"(?:image|audio|video|font)/.*|application/pdf")
_OPENS_AS_JSON = re.compile(rb"""(?:\xef\xbb\xbf)?\s*+(?:\{|\[\s*+(?:[\[{"]|[^=]*+\Z))""")
"""A form encodes these signs, though its first name may begin with a bracket."""
# These raise errors that nobody expects, give halves of surrogate pairs, or take time by the square of a body's size.
_NO_CHARSETS = {"idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape", "utf-7"}
_OPENS_AS_TEXT = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:<|[^=\s]++\s++[^=]++\Z)")
"""XML, or words with bare spaces and no equals sign."""
_OWN_CHARSET = re.compile(rb"(?:^|&)(?:charset|_charset_)=([\w-]{1,40})(?:&|$)")
"""PayPal and browsers name a form's charset in one of its fields."""


class Refused(Exception):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def fields_in(encoded: str, charset: str = "utf-8") -> dict[str, Value]:
    """A field that comes several times is a list."""
    fields = parse_qs(
        encoded, keep_blank_values=True, encoding=charset, errors="strict", max_num_fields=_MAX_FORM_FIELDS
    )
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}


def media_type_in(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_read_in_parts(content_type: str) -> bool:
    """Such a body may take long to read."""
    return (media_type := media_type_in(content_type)) == "multipart/form-data" or bool(_JSON_LINES.match(media_type))


def payload_json_in(body: bytes, content_type: str) -> bytes | None:
    """None if the body is a file."""
    media_type = media_type_in(content_type)
    # curl and many libraries label every body as a form unless they are told otherwise.
    is_json = media_type.endswith(("/json", "+json")) or (media_type == _FORM and _OPENS_AS_JSON.match(body))
    if not body or (is_json and body.isspace()):
        return b"[]" if _JSON_LINES.fullmatch(media_type) else b"{}"
    if media_type.startswith("multipart/"):
        raise Refused(415, "Of the multipart types, a webhook takes only multipart/form-data.")
    charset = charset_in(content_type) if ";" in content_type else None
    try:
        if is_json:
            return _json_in(body, charset)
        if _JSON_LINES.fullmatch(media_type):
            return _list_of_lines(_text_in(body, charset or "utf-8"))
    except BadJson as error:
        raise Refused(400, f"The request {error}.") from None
    if media_type == _FORM and not _OPENS_AS_TEXT.match(body):
        return dump_json(_form_in(body, charset))
    if is_text_type(media_type):
        # Markup names its own charset. For other text a guess could be wrong, and the sender can name it.
        return dump_json(_text_in(body, charset or (None if media_type.endswith(("xml", "html")) else "utf-8")))
    text, _, is_damaged = decode(body, charset or "utf-8")
    return None if is_damaged or "\0" in text or _ALWAYS_A_FILE.fullmatch(media_type) else dump_json(text)


def _text_in(body: bytes, charset: str | None) -> str:
    if (decoded := decode(body, charset)).is_damaged:
        raise Refused(400, NOT_TEXT)
    return decoded.text


def _json_in(body: bytes, charset: str | None) -> bytes:
    """JSON is UTF-8 by its standard, whatever it is labelled as. The label counts only where that cannot be so."""
    try:
        return tidied_json(body)
    except BadJson:
        if (recoded := _text_in(body, charset or "utf-8").encode()) == body:
            raise
    return tidied_json(recoded)


def _list_of_lines(text: str) -> bytes:
    if text.count("\n") > _MAX_JSON_LINES:
        raise Refused(413, f"The request has more than {_MAX_JSON_LINES:,} lines. Send less at a time.")
    members = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            members += [tidied_json(line.encode())] if line.strip() else []
        except BadJson as error:
            raise Refused(400, f"Line {number:,} of the request {error}.") from None
    return tidied_json(b"[%s]" % b",".join(members))


def _form_in(body: bytes, charset: str | None) -> dict[str, Value]:
    try:
        return _decoded_form(body, charset or "utf-8")
    except Refused:
        if own := _OWN_CHARSET.search(body):
            return _decoded_form(body, own[1].decode())
        raise


def _decoded_form(body: bytes, charset: str) -> dict[str, Value]:
    text, encoding, is_damaged = decode(body, charset)
    if is_damaged:
        raise Refused(400, NOT_TEXT)
    try:
        # In a form, spaces and line breaks are encoded. Bare ones at its end come from the file it was sent from.
        return fields_in(text.rstrip(" \r\n"), encoding)
    except UnicodeError:
        raise Refused(400, NOT_TEXT) from None
    except ValueError:
        raise Refused(400, f"The form has more than {_MAX_FORM_FIELDS:,} fields.") from None


@lru_cache(maxsize=64)
def charset_in(content_type: str) -> str | None:
    """Refuses a header that cannot be read, and a codec that is no charset. An unknown name is given as it is."""
    try:
        charset = parse_header_parameters(content_type)[1].get("charset", "").lower()
        with suppress(LookupError):
            if not (codec := codecs.lookup(charset))._is_text_encoding or codec.name in _NO_CHARSETS:
                raise Refused(400, NOT_TEXT)
    except ValueError:
        raise Refused(400, NOT_TEXT) from None
    return charset or None
