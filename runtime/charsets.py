"""The one place where bytes from outside become text."""

import re
from typing import NamedTuple

_TEXT_TYPE = re.compile(r"text/.*|.*[/+-](?:xml|json|ndjson|jsonl|yaml|csv|javascript|urlencoded|graphql|sql)")
_REPLACEMENT = "\ufffd"


class Decoded(NamedTuple):
    text: str
    encoding: str
    """Python's name for the charset that was used, such as "utf-8", "utf-16-le" or "cp1252"."""
    is_damaged: bool
    """Some bytes meant nothing in that charset, and stand in the text as U+FFFD."""


def decode(data: bytes, charset: str | None = None, address: str | None = None) -> Decoded:
    """The text that a browser would show for these bytes.

    The charset is taken from a byte-order mark, else from `charset`, else from an XML declaration or a meta tag. With
    none of these it is UTF-8 if that fits, or else a guess from the bytes and the country of the web `address`.
    """
    from w3lib.encoding import html_to_unicode

    label = charset if charset and charset.lower() != "us-ascii" else None  # Programs write that when they do not know.
    encoding, text = html_to_unicode(label and f"charset={label}", data, url=address)
    return Decoded(text, encoding, text.count(_REPLACEMENT) > data.count(_REPLACEMENT.encode()))


def is_text_type(media_type: str) -> bool:
    """Whether content of this type is text. Any bytes can be decoded, so only the type tells a PDF from a letter."""
    return bool(_TEXT_TYPE.fullmatch(media_type))
