"""The one place that sends HTTP requests."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote_plus, urlencode

from yarl import URL

from runtime.charsets import decode, is_text_type
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.redaction import MayBeData, Redactor
from runtime.engine.values import MAX_JSON_BYTES, BadJson, FileText, Value, parse_json, shorten
from runtime.outgoing.attempts import LARGE_BYTES, Attempt
from runtime.outgoing.bodies import with_fields
from runtime.outgoing.reasons import reason_in

if TYPE_CHECKING:
    from aiohttp import ClientResponse

    from runtime.outgoing.sessions import Cookies

MAX_REDIRECTS = 10
_MAX_REFUSAL_BYTES = 16 * 1024
_UPLOAD_PART_BYTES = 256 * 1024
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_TURNED_AWAY = frozenset({HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE})
_WRONG_REQUEST = frozenset({400, 405, 413, 414, 415, 422})
_FIT_FOR_ANY_HOST = frozenset({"accept", "accept-language", "content-type", "idempotency-key", "range", "user-agent"})


def same_origin(one: URL, other: URL) -> bool:
    return (one.scheme, one.raw_host, one.port) == (other.scheme, other.raw_host, other.port)


@dataclass(frozen=True, slots=True)
class Access:
    """What a connection adds to the requests that go to its own host, and to no others."""

    origin: URL
    may_be_private: bool
    headers: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)
    """Those that it adds to a body."""


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    address: URL
    headers: dict[str, str]
    body: bytes | None = None
    is_fixed: bool = False
    """Its address takes no data and its reply is not read, so it may reach private networks. It follows no redirect."""
    access: Access | None = None
    holds_secret: bool = False
    """In its address or body, which a redirect would carry to another host. So it follows none."""
    max_reply_bytes: int = MAX_JSON_BYTES


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes
    media_type: str
    charset: str | None
    address: URL
    """Where it came from, after redirects."""

    def content(self, *, has_acted: bool = False) -> Value:
        """A call that has acted must not fail for its reply, or a retry would make it again."""
        if self.media_type.endswith(("/json", "+json")):
            try:
                return self._as_json()
            except BadJson as error:
                if not has_acted:
                    raise StepError(f"the reply {error}", "BAD_REPLY", status=self.status) from None
        return self._as_text()

    def _as_json(self) -> Value:
        try:
            return parse_json(self.body) if self.body.strip() else None
        except BadJson:
            # Not first, since UTF-8 is often given another name.
            if (decoded := decode(self.body, self.charset or "utf-8")).is_damaged:
                raise
            return parse_json(decoded.text.encode())

    def _as_text(self) -> str:
        # Any bytes fit some charset, so none is guessed for what is not meant as text.
        charset = self.charset if is_text_type(self.media_type) else self.charset or "utf-8"
        text = decode(self.body, charset, str(self.address)).text
        return text if text.encode() == self.body else FileText(text, self.body)


class Refused(StepError):
    """A reply whose status is an error."""

    reply: Reply


def parse_address(text: str, *, encoded: bool = False) -> URL:
    with suppress(ValueError):
        address = URL(text.strip(), encoded=encoded)
        if address.scheme in {"http", "https"} and address.host and address.port:
            return address
    shown = shorten(text.partition("?")[0].rpartition("@")[2], 60)
    raise StepError(f"“{shown}” is not a web address beginning with https:// or http://", "BAD_ADDRESS", permanent=True)


async def send(request: Request, attempt: Attempt) -> Reply:
    """Raises StepError for anything but a good reply."""
    from runtime.outgoing.sessions import Cookies

    cookies = Cookies()
    for hop in range(MAX_REDIRECTS + 1):
        try:
            reply = await _exchange(request, cookies, attempt)
            if reply.status not in _REDIRECTS or "location" not in reply.headers or _stays(request):
                return _judged(reply, request, attempt)
            request = _redirected(request, reply, attempt)
        except StepError as error:
            error.did_nothing &= not hop  # The first request may have acted before it redirected.
            raise
    raise StepError(f"the service redirected more than {MAX_REDIRECTS} times", "BAD_REPLY")


def _stays(request: Request) -> bool:
    return request.is_fixed or request.holds_secret


async def _exchange(request: Request, cookies: Cookies, attempt: Attempt) -> Reply:
    from runtime.outgoing import sessions

    host = str(request.address.raw_host)
    may_be_private = request.is_fixed or host.rstrip(".") in attempt.allowed_hosts
    address, headers, body = request.address, request.headers, request.body
    if (access := request.access) and same_origin(address, access.origin):
        may_be_private |= access.may_be_private
        address, headers = with_query(address, access.query), with_headers(headers, access.headers)
        if access.fields and body is not None:
            body = with_fields(body, header_in(headers, "Content-Type"), access.fields)
    if cookie := cookies.header_for(address, header_in(headers, "Cookie")):
        headers = with_headers(headers, {"Cookie": cookie})
    data: bytes | AsyncIterator[bytes] | None = body
    if body and len(body) > _UPLOAD_PART_BYTES:
        data, headers = _in_parts(body, attempt), headers | {"Content-Length": str(len(body))}
    with sessions.errors_in_words(host):
        async with sessions.session_for(host, may_be_private=may_be_private).request(
            request.method,
            address,
            headers=headers,
            data=data,
            allow_redirects=False,
            trace_request_ctx=attempt,
        ) as response:
            attempt.made_progress()
            if response.status in _REDIRECTS:
                cookies.keep(response)
            body = b"" if request.is_fixed else await _read(response, attempt, request.max_reply_bytes)
            received = _headers(response.headers)
            return Reply(response.status, received, body, response.content_type, response.charset, request.address)


async def _in_parts(body: bytes, attempt: Attempt) -> AsyncIterator[bytes]:
    """So that a long upload is not taken for silence."""
    for start in range(0, len(body), _UPLOAD_PART_BYTES):
        yield body[start : start + _UPLOAD_PART_BYTES]
        attempt.made_progress()


def header_in(headers: dict[str, str], name: str) -> str:
    return next((value for each, value in headers.items() if each.lower() == name.lower()), "")


def with_headers(headers: dict[str, str], others: dict[str, str]) -> dict[str, str]:
    replaced = {name.lower() for name in others}
    return {name: value for name, value in headers.items() if name.lower() not in replaced} | others


def with_query(address: URL, query: dict[str, str]) -> URL:
    """The rest of the address stays as it was written."""
    if not query:
        return address
    pairs = [pair for pair in address.raw_query_string.split("&") if unquote_plus(pair.partition("=")[0]) not in query]
    written = "&".join(filter(None, [*pairs, urlencode(query, quote_via=quote)]))
    return URL(f"{address.with_query(None).with_fragment(None)}?{written}", encoded=True)


async def _read(response: ClientResponse, attempt: Attempt, max_bytes: int) -> bytes:
    limit = max_bytes if response.ok else _MAX_REFUSAL_BYTES
    with SpooledTemporaryFile(LARGE_BYTES) as body:  # A large one waits on the disk until there is memory for it.
        async for chunk in response.content.iter_any():
            body.write(chunk)
            if body.tell() > limit:
                if response.ok:
                    raise TooLarge(f"the reply is larger than {limit >> 20} MiB; ask the service for less at a time")
                break
            attempt.made_progress()
        await attempt.make_room(body.tell())
        body.seek(0)
        return body.read()


def _headers(received: Any) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in received.items():
        name, value = (text.encode(errors="replace").decode() for text in (name.lower(), value))  # noqa: PLW2901
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def _redirected(request: Request, reply: Reply, attempt: Attempt) -> Request:
    try:
        address = parse_address(str(request.address.join(URL(reply.headers["location"]))))
    except ValueError:
        raise StepError("the service redirected to something that is not a web address", "BAD_REPLY") from None
    if reply.status == HTTPStatus.SEE_OTHER or (reply.status in {301, 302} and request.method == "POST"):
        request = _for_its_outcome(request, reply, address)
    if same_origin(address, request.address):
        return replace(request, address=address)
    if request.body and Redactor(attempt.secrets).data(request.body) != request.body:
        raise StepError("the service redirected to another host, where the key in the data may not go", "BAD_REPLY")
    headers = {name: value for name, value in request.headers.items() if name.lower() in _FIT_FOR_ANY_HOST}
    # For good: another host must not be able to send the request back, signed, to a path of its choosing.
    return replace(request, address=_without(attempt.secrets, address), headers=headers, access=None)


def _for_its_outcome(request: Request, reply: Reply, address: URL) -> Request:
    """The GET that follows a request which was carried out. After one that only moved, it would hide the loss."""
    is_respelt = _loosely(address) == _loosely(request.address) and (
        address.path != request.address.path or address.origin() != request.address.origin()
    )
    if reply.status == HTTPStatus.MOVED_PERMANENTLY or (reply.status == HTTPStatus.FOUND and is_respelt):
        moved = address.with_user(None).with_query(None)
        message = (
            f"{request.address.host} answered {reply.status}: this address has moved to {moved}; send the data there"
        )
        raise StepError(message, "BAD_REPLY", permanent=True, status=reply.status)
    headers = {name: value for name, value in request.headers.items() if name.lower() != "content-type"}
    return replace(request, method="HEAD" if request.method == "HEAD" else "GET", headers=headers, body=None)


def _loosely(address: URL) -> tuple[str, str]:
    return str(address.host).removeprefix("www."), address.path.rstrip("/")


def _without(secrets: list[str], address: URL) -> URL:
    """A redirect often repeats the query, and with it a key that was meant for the first host."""
    keys = [secret for secret in secrets if not isinstance(secret, MayBeData)]
    if any(value in keys for value in address.query.values()):
        address = address.with_query([pair for pair in address.query.items() if pair[1] not in keys])
    if Redactor(secrets).result(str(address)) != str(address):
        raise StepError(
            "the service redirected to another host with the connection's secret in the address", "BAD_REPLY"
        )
    return address


def _judged(reply: Reply, request: Request, attempt: Attempt) -> Reply:
    if reply.status < (300 if _stays(request) else 400):
        return reply
    # Masked before it is cut, since half a secret would not be recognised later.
    said = Redactor(attempt.secrets).text(decode(reply.body, reply.charset).text)
    phrase = next((status.phrase for status in HTTPStatus if status == reply.status), "")
    reason = shorten(reason_in(said), 200)
    is_news = reason.removeprefix(str(reply.status)).strip().lower() not in {"", phrase.lower()}
    error = Refused(
        f"{request.address.host} answered {reply.status}{f', “{reason}”' if is_news else f' {phrase}'}".strip(),
        "HTTP_ERROR",
        did_nothing=reply.status in _TURNED_AWAY or (reply.status == HTTPStatus.UNAUTHORIZED and bool(request.access)),
        permanent=reply.status in _WRONG_REQUEST,
        retry_after_seconds=retry_after_seconds(reply),
        status=reply.status,
        body="" if "html" in reply.media_type else shorten(" ".join(said.split()), 1000),
        reason=reason,
    )
    error.reply = reply
    raise error


def retry_after_seconds(reply: Reply) -> int:
    header = reply.headers.get("retry-after", "").strip()
    with suppress(ValueError, OverflowError):
        seconds = (
            int(header[:12]) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time() + 1
        )
        return max(int(seconds), 0)
    return 0
