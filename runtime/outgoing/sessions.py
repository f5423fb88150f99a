"""aiohttp's side of sending: its connection pools, and its errors in plain words. Loaded on first use."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace

import aiohttp
from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver
from yarl import URL

from runtime.engine.errors import StepError
from runtime.outgoing.guard import judge, judge_if_numeric, not_found

# Shorter than servers keep an idle connection. One that the server closed first would fail after the request was
# written, and leave the outcome of an unsafe call unknown for no reason.
_KEEP_ALIVE_SECONDS = 1

_sessions: dict[tuple[asyncio.AbstractEventLoop, bool], aiohttp.ClientSession] = {}


class GuardedResolver(ThreadedResolver):
    def __init__(self, *, may_be_private: bool) -> None:
        super().__init__()
        self._may_be_private = may_be_private

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        for entry in found:
            judge(host, entry["host"], may_be_private=self._may_be_private)
        return found


class Cookies:
    """Those that are set along one request's redirects. No other request sees them."""

    def __init__(self) -> None:
        self._jar: aiohttp.CookieJar | None = None

    def keep(self, response: aiohttp.ClientResponse) -> None:
        if self._jar is None:
            self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)  # "Unsafe" admits hosts that are numbers.
        self._jar.update_cookies(response.cookies, response.url)

    def header_for(self, address: URL, typed: str) -> str:
        """Empty if none was set for this address. Otherwise the typed cookies go along, unless they were replaced."""
        if self._jar is None or not (kept := self._jar.filter_cookies(address)):
            return ""
        others = [pair.strip() for pair in typed.split(";") if pair.partition("=")[0].strip() not in {"", *kept}]
        return "; ".join([*others, *(f"{name}={cookie.coded_value}" for name, cookie in kept.items())])


async def _note_progress(_: aiohttp.ClientSession, context: SimpleNamespace, __: object) -> None:
    context.trace_request_ctx.has_sent = True
    context.trace_request_ctx.made_progress()


def session_for(host: str, *, may_be_private: bool) -> aiohttp.ClientSession:
    """There are two pools, so that a connection to a private address never serves a request that may not go there."""
    judge_if_numeric(host, may_be_private=may_be_private)
    key = asyncio.get_running_loop(), may_be_private
    if key not in _sessions:
        tracing = aiohttp.TraceConfig()
        tracing.on_request_headers_sent.append(_note_progress)
        resolver = GuardedResolver(may_be_private=may_be_private)
        _sessions[key] = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=resolver, keepalive_timeout=_KEEP_ALIVE_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": "Circus"},
            timeout=aiohttp.ClientTimeout(),
            trace_configs=[tracing],
            max_field_size=64 * 1024,
        )
    return _sessions[key]


async def close_sessions() -> None:
    for key in [key for key in _sessions if key[0] is asyncio.get_running_loop()]:
        await _sessions.pop(key).close()


@contextmanager
def errors_in_words(host: str) -> Iterator[None]:
    """aiohttp's own messages are not shown, because they quote the address, which may be a secret."""
    try:
        yield
    except aiohttp.ClientConnectorDNSError:
        raise not_found(host) from None
    except aiohttp.ClientSSLError:
        raise StepError(
            f"no secure connection to {host} could be made; check its certificate", "NO_CONNECTION"
        ) from None
    except aiohttp.ClientConnectorError:
        raise StepError(f"{host} did not accept a connection; check the address", "NO_CONNECTION") from None
    except ValueError:
        raise StepError(f"the request to {host} is malformed; check its address and headers", "BAD_ADDRESS") from None
    except aiohttp.ClientError:
        raise StepError(
            f"the connection to {host} broke off before the reply was complete", "CONNECTION_LOST"
        ) from None
