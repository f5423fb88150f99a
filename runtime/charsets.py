"""The one place where bytes from outside become text."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

_TEXT_TYPE = re.compile(r"text/.*|.*[/+-](?:xml|json|ndjson|jsonl|yaml|csv|javascript|urlencoded|graphql|sql)")
_REPLACEMENT = "\ufffd"
_MARKUP = re.compile(rb"\s*+<")
_NO_LABEL = frozenset({"ascii", "us-ascii"})
"""What programs write when they do not know."""
_BEYOND_BROWSERS = re.compile(r"cp\d+|mac-.*|iso8859-\d+|utf-32.*")
_WESTERN_PRICE = re.compile(rb"(?<![A-Za-z\x80-\xff])(?:[\xa3\xa5] ?[0-9]|\xa3[)\],;\r\n])|[0-9]\xa3(?![\x80-\xff])")
_IN_THE_WEST = "https://example.uk"
"""Without this hint, £5 is taken for the Polish Ł5."""


class Decoded(NamedTuple):
    text: str
    encoding: str
    """Python's name for the charset that was used, such as "utf-8", "utf-16-le" or "cp1252"."""
    is_damaged: bool
    """Some bytes meant nothing in that charset, and stand in the text as U+FFFD."""


def decode(
    data: bytes, charset: str | None = None, address: str | None = None, *, may_be_mislabelled: bool = False
) -> Decoded:
    """The text that a browser would show for these bytes.

    The charset is taken from a byte-order mark, else from `charset`, else from what XML or a page declares. With none
    of these it is UTF-8 if that fits, or else a guess from the bytes and the country of the web `address`. With
    `may_be_mislabelled`, the label UTF-8 also counts only if it fits.
    """
    from w3lib.encoding import html_body_declared_encoding, html_encoding, html_to_unicode, resolve_encoding, to_unicode

    label = charset if charset and charset.lower() not in _NO_LABEL and resolve_encoding(charset) else None
    label = label or (html_body_declared_encoding(data) if _MARKUP.match(data) else None)
    if codec := _codec_beyond_browsers(charset):
        encoding, text = codec, data.decode(codec, "replace")
    else:
        encoding, text = html_to_unicode(f"charset={label or 'utf-8'}", data, url=address)
    if encoding == "utf-8" and (may_be_mislabelled or not label) and not _is_mostly_whole(text, data):
        # Without its tags it declares nothing, and with a line end its last byte is not half a letter of UTF-8.
        sample = data.replace(b"<", b" ") + b"\n"
        encoding = html_encoding(None, sample, url=_IN_THE_WEST if _WESTERN_PRICE.search(data) else address)
        text = to_unicode(data, encoding)
    return Decoded(text, encoding, _damage(text, data) > 0)


def _codec_beyond_browsers(label: str | None) -> str | None:
    """Browsers pass over such a label as cp850, and guess."""
    from w3lib.encoding import resolve_encoding

    with suppress(LookupError, ValueError):
        if label and not resolve_encoding(label) and _BEYOND_BROWSERS.fullmatch(name := codecs.lookup(label).name):
            return name
    return None


def _damage(text: str, data: bytes) -> int:
    return text.count(_REPLACEMENT) - data.count(_REPLACEMENT.encode())


def _is_mostly_whole(text: str, data: bytes) -> bool:
    """One letter that was cut in half, as in a shortened summary, does not make the rest another charset."""
    damage = _damage(text, data)
    return damage <= 0 or len(text) - len(text.encode("ascii", "ignore")) > 3 * damage


def is_text_type(media_type: str) -> bool:
    """Whether content of this type is text. Any bytes can be decoded, so only the type tells a PDF from a letter."""
    return bool(_TEXT_TYPE.fullmatch(media_type))
