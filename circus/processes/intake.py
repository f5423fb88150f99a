"""What a web process takes in: no body past the limit, and only so much at once, so that its memory stays flat."""

import asyncio
from typing import Any

from daphne.http_protocol import WebRequest
from twisted.internet import reactor as installed_reactor

from circus.lanes import is_from_outside
from runtime.bare import BUSY
from runtime.engine.values import MAX_JSON_BYTES, dump_json
from runtime.outgoing.files import MAX_FILE_BYTES
from runtime.store.crowding import RETRY_AFTER_SECONDS
from runtime.webhooks.bodies import Refused, charset_in

reactor: Any = installed_reactor

MAX_OPEN_REQUESTS = 4000
MAX_OPEN_BYTES = 256 * 1024 * 1024
_MORE_FOR_PEOPLE = 1000
_SMALL_BYTES = 64 * 1024
_IN_MEMORY_BYTES = 1024 * 1024
"""Twisted would pass anything over 100 kB through a file."""
_PARTS_OVERHEAD_BYTES = 512 * 1024
_LINGER_SECONDS = 10
_UNUSED_HEADERS = (b"daphne-root-path", b"sec-websocket-protocol")
"""Daphne answers 500 if they are not ASCII, and by the first a caller could move Circus below a path."""


class _Open:
    requests = 0
    bytes = 0

    @classmethod
    def has_room_for(cls, size: int, more: int) -> bool:
        return cls.requests < MAX_OPEN_REQUESTS + more and (size <= _SMALL_BYTES or cls.bytes + size <= MAX_OPEN_BYTES)

    @classmethod
    def add(cls, requests: int, size: int) -> None:
        cls.requests += requests
        cls.bytes += size


class LimitedRequest(WebRequest):  # type: ignore[misc]
    """Daphne would store a body of any size before the application could refuse it."""

    _received_bytes = 0
    _limit_bytes = MAX_JSON_BYTES
    _is_refused = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._parsePOSTFormSubmission = False

    def gotLength(self, length: int | None) -> None:  # noqa: N802
        super().gotLength(0 if length is not None and length <= _IN_MEMORY_BYTES else length)
        if (self.getHeader(b"content-type") or b"").lower().startswith(b"multipart/form-data"):
            self._limit_bytes = MAX_FILE_BYTES + _PARTS_OVERHEAD_BYTES
        if (length or 0) > self._limit_bytes:
            self.requestHeaders.removeHeader(b"expect")
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:  # noqa: N802
        self._received_bytes += len(data)
        if self._received_bytes > self._limit_bytes and not self._is_refused:
            self._refuse()
        if not self._is_refused:
            super().handleContentChunk(data)

    def _refuse(self) -> None:
        """The rest is thrown away for a while: many clients read no answer until they have sent everything."""
        self._is_refused = True
        body = dump_json({"detail": f"The request is larger than {self._limit_bytes >> 20} MiB. Send less at a time."})
        head = b"HTTP/1.1 413 Content Too Large\r\nContent-Type: application/json\r\nConnection: close\r\n"
        self.transport.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
        reactor.callLater(_LINGER_SECONDS, self.transport.abortConnection)

    def process(self) -> Any:
        if self._is_refused:
            return self.transport.loseConnection()
        for name in _UNUSED_HEADERS:
            self.requestHeaders.removeHeader(name)
        if b";" in (content_type := b",".join(self.requestHeaders.getRawHeaders(b"content-type", ()))):
            try:  # Django hands whatever it names to Python's codecs, and answers 500 if they fail.
                charset_in(content_type.decode("latin-1"))
            except Refused as refusal:
                return self._turn_away(refusal.status, dump_json({"detail": str(refusal)}))
        is_outsider = is_from_outside(
            self.path.decode("latin-1"), has_token=self.requestHeaders.hasHeader(b"authorization")
        )
        has_room = _Open.has_room_for(self._received_bytes, 0 if is_outsider else _MORE_FOR_PEOPLE)
        return super().process() if has_room else self._turn_away(503, BUSY)

    def _turn_away(self, status: int, body: bytes) -> None:
        self.setResponseCode(status)
        self.setHeader("Content-Type", "application/json")
        self.setHeader("Content-Length", str(len(body)))
        if status == 503:
            self.setHeader("Retry-After", str(RETRY_AFTER_SECONDS))
        self.write(body)
        self.finish()

    def count_while(self, application: "asyncio.Future[None]") -> None:
        _Open.add(1, self._received_bytes)
        application.add_done_callback(lambda _: _Open.add(-1, -self._received_bytes))
