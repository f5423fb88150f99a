"""The only way out for the providers' libraries: through the guard, to the connection's own host.

They never hold the key, and of their headers only a known few pass. So nothing that they find in the environment, be it
a key, a proxy or a header, can be sent.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import httpx2
from aiohttp import ClientResponse
from yarl import URL

from runtime.engine.errors import StepError, TooLarge
from runtime.engine.values import MAX_JSON_BYTES, load_json
from runtime.outgoing.http import parse_address, same_origin, with_headers
from runtime.outgoing.language_models.turns import Turn
from runtime.outgoing.sessions import errors_in_words, session_for

_SENT_HEADERS = ("accept", "content-type", "anthropic-beta")
_READ_HEADERS = ("content-type", "retry-after", "retry-after-ms")


@contextmanager
def _noting_failure(turn: Turn) -> Iterator[None]:
    try:
        with errors_in_words(turn.settings.host):
            yield
    except StepError as error:
        turn.failure = error
        raise


def _has_temperature(body: bytes) -> bool:
    """The libraries leave it out, without saying so, for the models that refuse one."""
    sent = load_json(body)
    return "temperature" in sent.get("generationConfig", sent)


class GuardedTransport(httpx2.AsyncBaseTransport):
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._responses: list[ClientResponse] = []

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        turn, address = self._turn, URL(str(request.url), encoded=True)
        headers = {name: request.headers[name] for name in _SENT_HEADERS if name in request.headers}
        body = await request.aread()
        turn.sent_temperature = turn.request["temperature"] is not None and _has_temperature(body)
        turn.made_progress()
        with _noting_failure(turn):
            if not same_origin(address, parse_address(turn.settings.address)):
                raise StepError("the request would have gone to another host than the connection's", "BAD_ADDRESS")
            response = await session_for(turn.settings.host, may_be_private=turn.may_be_private).request(
                request.method,
                address,
                headers=with_headers(headers, turn.settings.headers()),
                data=body,
                allow_redirects=False,
                trace_request_ctx=turn,
            )
            self._responses.append(response)
            if response.status in range(300, 400):
                message = f"{address.host} redirects to another address; write that one in the connection"
                raise StepError(message, "BAD_REPLY", permanent=True)
            if response.ok and response.content_type == "text/html":
                raise StepError(
                    f"{address.host} did not answer as a model; check the connection's address", "BAD_REPLY"
                )
        turn.was_accepted |= response.ok
        turn.made_progress()
        received = [
            (name, response.headers[name].encode(errors="replace"))
            for name in _READ_HEADERS
            if name in response.headers
        ]
        return httpx2.Response(
            response.status, headers=[(name.encode(), value) for name, value in received], content=self._body(response)
        )

    async def _body(self, response: ClientResponse) -> AsyncIterator[bytes]:
        """Bytes alone are no progress: a gateway sends comments and pings for as long as its model is silent."""
        size_bytes = 0
        with _noting_failure(self._turn):
            async for chunk in response.content.iter_any():
                if (size_bytes := size_bytes + len(chunk)) > MAX_JSON_BYTES:
                    raise TooLarge(f"the model's reply is larger than {MAX_JSON_BYTES >> 20} MiB")
                yield chunk

    async def aclose(self) -> None:
        """Hanging up is what makes a provider stop writing, and charging."""
        for response in self._responses:
            response.close()
