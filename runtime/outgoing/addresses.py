"""Filling values into a web address, so that they stay values."""

import re
from collections.abc import Callable, Mapping
from urllib.parse import quote, unquote, urlencode

from yarl import URL

from runtime.engine.address_parts import PASSWORD, USER, parts_of
from runtime.engine.errors import StepError
from runtime.engine.formulas.comparing import paid_text
from runtime.engine.redaction import MASK
from runtime.engine.scope import Scope
from runtime.engine.templates import Pairs, Templates, has_formula
from runtime.engine.values import Value, as_text, shorten, wrong_value
from runtime.outgoing.http import parse_address
from runtime.outgoing.key_shapes import is_key_in_path

_ORIGIN = re.compile(r"(?:[A-Za-z]+://)?(?:\{\{.*?\}\}|[^/?#])*+", re.DOTALL)
_PART_OF_A_HOST = re.compile(r"[\w.:-]*")
_FORMULA = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_TYPED_DOMAIN = re.compile(r"(?:\.[\w-]+\.[\w-]+(?::[\d\0]+)?|^[^\0]*[\w\]](?::?\0)?)$")
_MAX_CHARACTERS = 64 * 1024

PATH_VALUE = re.compile(r"\{([^{}]+)\}")

BELOW_CONNECTION = "https://connection.invalid"
"""Stands in for the connection's address, before one that is typed as a path."""


def origin_of(template: str) -> str:
    """The scheme, host and port as typed, formulas and all."""
    found = _ORIGIN.match(template.strip()[:2000])
    return (found[0] if found else "").lower()


def takes_host_from_data(origin: str) -> bool:
    """Unlike `https://{{ payload.shop }}.example.com` and `https://example.com{{ payload.path }}`."""
    before, _, host = _FORMULA.sub("\0", origin).rpartition("://")
    if "\0" not in before + host:
        return False
    return "\0" in before or not _TYPED_DOMAIN.search(host)


def summary_of(method: str, address: URL) -> str:
    """Without the parts that may hold a secret."""
    shown = _without_keys(str(address.with_user(None).with_query(None).with_fragment(None)))
    return shorten(f"{method} {shown.removeprefix(BELOW_CONNECTION)}", 200)


def address_in_words(address: str) -> str:
    parts = parts_of(address)
    start = parts.get(PASSWORD, parts[USER]).stop + 1 if USER in parts else 0
    return _without_keys(address[start:].partition("?")[0]).rpartition("://")[2]


def summary_as_shown(summary: str) -> str:
    """A stored summary of a call. Release 0.1.0 left the keys in its path."""
    return re.sub(r"(?<= )(?:https?:/)?/[^\s,)…]+", lambda address: _without_keys(address[0]), summary)


def _without_keys(address: str) -> str:
    def shown(segment: re.Match[str]) -> str:
        return MASK if is_key_in_path(address[: segment.start() - 1][-500:], segment[0]) else segment[0]

    return re.sub(r"(?<=[^/]/)[^/]+|(?<=^/)[^/]+", shown, address.partition("#")[0])


def check_typed_address(template: str) -> str:
    try:
        if not has_formula(template):
            parse_address(template)
        elif not template.lstrip().startswith("{{"):
            parse_address(f"{template.partition('://')[0]}://example")
    except StepError:
        raise ValueError("Write a whole web address, beginning with https:// or http://.") from None
    return template.strip()


def compile_address(template: str, query: Pairs, templates: Templates) -> Callable[[Scope], URL]:
    pieces, query_of = templates.pieces(template), templates.pairs(query)

    def address(scope: Scope) -> URL:
        text, filled = "", []
        for position, piece in enumerate(pieces):
            if isinstance(piece, str):
                text += piece
                continue
            value, following = paid_text(scope, piece(scope)), pieces[position + 1 : position + 2]
            if re.search(r"[/?#]", text.partition("://")[2]):
                filled.append(len(text))
                text += quote(value, safe="")
            else:
                text += _in_host(text, value, following[0] if following and isinstance(following[0], str) else "")
        return _finished(text, filled, query_of(scope))

    return address


def fill_address(start: str, path: str, values: Mapping[str, Value], query: Mapping[str, Value]) -> URL:
    """The path names its values in single braces, as OpenAPI does."""
    text, filled = start, []
    for position, piece in enumerate(PATH_VALUE.split(path)):
        if position % 2:
            filled.append(len(text))
        text += quote(as_text(values[piece]), safe="") if position % 2 else piece
    return _finished(text, filled, query)


def _finished(text: str, filled: list[int], query: Mapping[str, Value]) -> URL:
    _refuse_other_paths(text, filled)
    if pairs := _query_pairs(query):
        text = text.partition("#")[0]
        text += ("&" if "?" in text else "?") + urlencode(pairs, quote_via=quote)
    if len(text) > _MAX_CHARACTERS:
        raise StepError(f"the address would be longer than {_MAX_CHARACTERS:,} characters; send the data as a body")
    return _as_written(text)


def _in_host(before: str, value: str, after: str) -> str:
    """A value may give the whole address, or a part of the host. It may not lead away from a host that was typed."""
    typed_host = before.partition("://")[2]
    if "://" not in before:
        return value.strip()
    if after[:1] not in {"", "/", "?", "#"} or typed_host.endswith((".", "-", ":")):
        fits = _PART_OF_A_HOST.fullmatch(value) is not None
    else:
        fits = not typed_host or value[:1] in {"", "/", "?"}
    if not fits:
        raise wrong_value(value, "would change where the request goes; put a / before it in the address")
    return value


def _refuse_other_paths(text: str, filled: list[int]) -> None:
    path = re.split(r"[?#]", text, maxsplit=1)[0]
    for start in (start for start in filled if start <= len(path)):
        segment = path[path.rfind("/", 0, start) + 1 :].partition("/")[0]
        if unquote(segment) in {".", ".."}:
            raise wrong_value(unquote(segment), "cannot be a part of an address, since it would lead to another path")
        if not segment:
            before = shorten(path[:start].partition("://")[2].partition("/")[2], 60)
            raise StepError(
                f"the value after “/{before}” in the address came out empty, which would lead to another path; "
                "give it a value, or pass over such data with an If node first"
            )


def _query_pairs(query: Mapping[str, Value]) -> list[tuple[str, str]]:
    return [
        (name, as_text(member))
        for name, value in query.items()
        for member in (value if isinstance(value, list) else [value])
    ]


def _as_written(text: str) -> URL:
    """Escapes stay as they are, since signed addresses depend on them. Only what cannot be sent is encoded."""
    origin = parse_address(text)
    rest = re.sub(r"^[^/?#]*", "", text.strip().partition("://")[2]).partition("#")[0]
    rest = quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", rest), safe="%/?:@!$&'()*+,;=[]")
    return URL(f"{origin.scheme}://{origin.raw_authority}{rest}", encoded=True)
