"""A mail's headers as text. The standard library's strict parser drops or alters much of what real mail has."""

import re
from collections.abc import Iterator
from email import policy
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parseaddr
from typing import Any

from runtime.charsets import decode

_ENCODED_WORD = r"=\?[!->@-~]+\?[BbQq]\?[ ->@-~]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*")
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_ADDRESS_PIECE = re.compile(rf"{_ENCODED_WORD}|{_QUOTED}|\([^()]*\)|<[^<>]*>|\\.|.")
_TYPE_WITHOUT_SEMICOLON = re.compile(r"^(\s*[\w.+-]+/[\w.+-]+)(?=\s+\w+=)")
_MAX_CHARACTERS = 100_000
_MAX_IN_PARAMETERS = 3000
"""Reading a header's parameters takes time by the square of its length."""
_ONLY_IN_MAIL = frozenset({"utf-7", "unicode-1-1-utf-7", "iso-2022-kr", "hz-gb-2312"})
"""Charsets that browsers gave up because they let a page hide a script."""
_IN_THE_WEST = "https://example.uk"
"""Without this hint, a short text with no label in which £ is the only such sign is taken for Polish."""


def mail_text(data: bytes, label: str | None) -> str:
    label = (label or "").lower()
    if label in _ONLY_IN_MAIL:
        return data.decode(label, "replace").encode(errors="replace").decode()
    return decode(data, label, _IN_THE_WEST).text


class AsWritten(policy.EmailPolicy):
    """Gives each header as one line of text, unparsed."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        limit = _MAX_IN_PARAMETERS if name.lower().startswith("content-") else _MAX_CHARACTERS
        line = re.sub(r"[\r\n]", "", value[:limit].replace("\n\t", " "))
        line = _TYPE_WITHOUT_SEMICOLON.sub(r"\1;", line) if name.lower() == "content-type" else line
        return (line if line.isascii() else mail_text(f"{line}\n".encode(errors="surrogateescape"), None)).strip()


def with_words_decoded(text: str) -> str:
    """Encoded words (RFC 2047) that follow each other are one text, and may be cut in the middle of a letter."""

    def decoded(words: re.Match[str]) -> str:
        try:
            pieces = decode_header(words[0])
        except HeaderParseError:
            return words[0]
        # Each word of ISO-2022-JP ends by a switch to ASCII, and two switches in a row are an error.
        return "".join(
            mail_text(data.replace(b"\x1b(B\x1b", b"\x1b"), (label or "").partition("*")[0]) for data, label in pieces
        )

    return _ENCODED_WORDS.sub(decoded, text).strip()


def addresses_in(header: str) -> Iterator[tuple[str, str]]:
    """Each name and address. The address is what stands in angle brackets, whatever signs the name holds."""
    pieces: list[str] = []
    has_address = False
    for piece in [*_ADDRESS_PIECE.findall(header), ";"]:
        if piece == ";" or (piece == "," and has_address):  # Before that, a comma is part of a name: Doe, Jo <…>
            yield from _names_and_addresses(pieces) if has_address else ()
            pieces, has_address = [], False
        else:
            pieces.append(piece)
            has_address |= piece == "@" or (piece[0] == "<" and "@" in piece)


def _names_and_addresses(pieces: list[str]) -> list[tuple[str, str]]:
    """Several only where bare addresses have no commas between them."""
    if bracketed := [at for at, piece in enumerate(pieces) if piece[0] == "<" and "@" in piece]:
        name = "".join(map(_unquoted, pieces[: bracketed[-1]])).strip(", \t")
        return [(with_words_decoded(name), pieces[bracketed[-1]][1:-1].strip())]
    words = re.split(r"[\s,:<>]+", "".join(piece for piece in pieces if piece[0] != "("))
    name = with_words_decoded(parseaddr("".join(pieces))[0])
    return [(name, word) for word in words if "@" in word.strip("@") and not word.endswith('"')]


def _unquoted(piece: str) -> str:
    return re.sub(r"\\(.)", r"\1", piece[1:-1]) if len(piece) > 1 and piece[0] == '"' else piece


def file_name_of(part: Message) -> str:
    """Empty if it has none. Where a name is given twice, the one with a charset (RFC 2231) is the whole one."""
    for header, parameter in (("Content-Disposition", "filename"), ("Content-Type", "name")):
        given: list[Any] = [value for name, value in part.get_params([], header) if name.lower() == parameter]
        if given and isinstance(given[-1], tuple):
            label, _, text = given[-1]
            return mail_text(text.encode("raw-unicode-escape"), label).strip()
        if given and given[-1]:
            return with_words_decoded(given[-1])
    return ""
