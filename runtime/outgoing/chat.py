"""Chat and push through Apprise. Loaded on first use.

Apprise can also write to the server's desktop and log, read its files and open sockets of its own. So only services
that speak HTTP alone are offered, and Apprise only words their requests: Circus sends them, through the guard.
"""

from __future__ import annotations

import asyncio
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

import requests
from apprise import Apprise, AppriseAsset

from runtime.engine.errors import StepError
from runtime.outgoing.blocking import in_thread
from runtime.outgoing.http import Access, Reply, Request, parse_address, send
from runtime.outgoing.timeouts import Timeout

if TYPE_CHECKING:
    from runtime.outgoing.attempts import Attempt
    from runtime.outgoing.connections import Connection
    from runtime.outgoing.credentials.chat import Chat

SERVICES = {
    "slack.NotifySlack": "Slack",
    "workflows.NotifyWorkflows": "Microsoft Teams",
    "discord.NotifyDiscord": "Discord",
    "google_chat.NotifyGoogleChat": "Google Chat",
    "telegram.NotifyTelegram": "Telegram",
    "mattermost.NotifyMattermost": "Mattermost",
    "rocketchat.NotifyRocketChat": "Rocket.Chat",
    "zulip.NotifyZulip": "Zulip",
    "webexteams.NotifyWebexTeams": "Webex",
    "signal_api.NotifySignalAPI": "Signal",
    "whatsapp.NotifyWhatsApp": "WhatsApp",
    "twilio.NotifyTwilio": "Twilio",
    "line.NotifyLine": "Line",
    "ntfy.NotifyNtfy": "ntfy",
    "gotify.NotifyGotify": "Gotify",
    "pushover.NotifyPushover": "Pushover",
    "pushbullet.NotifyPushBullet": "Pushbullet",
    "bark.NotifyBark": "Bark",
    "pagerduty.NotifyPagerDuty": "PagerDuty",
}
"""Apprise's classes. Before adding one, read it for sockets and files."""

_MATTERMOST_HOOK = re.compile(r"http(s?)://([^?#]+)/hooks/([a-z0-9]{26})")
_NAMES_A_FILE = ("template", "attach", "keyfile")
_SETTINGS = {
    "overflow": "split",
    "retry": 0,  # The step decides whether a message may be sent again,
    "optional": False,  # and must hear of a failure.
    "asset": AppriseAsset(async_mode=False),
}
_AS_WRITTEN = frozenset({"Google Chat", "Microsoft Teams"})
"""Their Markdown is not CommonMark, so the backslashes with which Apprise keeps text plain could show."""
_MENTIONS: dict[str, tuple[str, Callable[[str], str]]] = {
    "Slack": (r"&lt;(?:[!@#]|https?:|mailto:)(?:(?!&lt;).)*?&gt;", lambda found: f"<{found[4:-4]}>"),
    "Webex": (r"\\<@[^<>]*\\>", lambda found: re.sub(r"\\(.)", r"\1", found)),
}
"""How a mention or link looks once Apprise has escaped it, and the way back. The step has broken those in data."""

logging.getLogger("apprise").disabled = True  # It logs addresses and replies, which hold tokens.


def _plugin_for(address: str) -> tuple[str, Any]:
    if hook := _MATTERMOST_HOOK.fullmatch(address):  # The one common webhook address that Apprise does not recognise.
        address = f"mmost{hook[1]}://{hook[2]}/{hook[3]}"
    scheme = address.partition("://")[0].lower()
    for path, name in SERVICES.items():
        module, _, attribute = path.partition(".")
        plugin = getattr(import_module(f"apprise.plugins.{module}"), attribute)
        parts = None
        with suppress(Exception):  # Each plugin has its own way to refuse an address.
            parts = plugin.parse_url(address) if scheme in plugin.schemas(plugin) else plugin.parse_native_url(address)
        if parts and any(parts.get(option) for option in _NAMES_A_FILE):
            raise StepError("the address may not name a template or another file; take that part out", permanent=True)
        if parts:
            if thread := parts["qsd"].get("thread_id"):  # As Discord writes it.
                parts["thread"] = thread
            with suppress(Exception):
                return name, plugin(**parts | _SETTINGS)
            raise StepError(f"this address for {name} is not complete; copy it again", permanent=True)
    message = f"this is not the address of a service that Circus can post to: {', '.join(SERVICES.values())}"
    raise StepError(message, permanent=True)


def service_name(address: str) -> str:
    return _plugin_for(address)[0]


@dataclass
class _Relay(requests.adapters.BaseAdapter):
    """Takes the requests of Apprise's thread to the event loop."""

    loop: asyncio.AbstractEventLoop
    attempt: Attempt
    may_be_private: bool
    is_open: bool = True
    has_delivered: bool = False
    errors: list[StepError] = field(default_factory=list)

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        try:
            reply = asyncio.run_coroutine_threadsafe(self._send(request), self.loop).result()
        except StepError as error:
            self.errors.append(error)
            raise requests.ConnectionError from None
        response = requests.Response()
        response.status_code, response._content, response.request = reply.status, reply.body, request
        response.headers.update(reply.headers)
        return response

    async def _send(self, prepared: requests.PreparedRequest) -> Reply:
        if not self.is_open:
            raise StepError("the step has ended")
        address = parse_address(str(prepared.url), encoded=True)
        left_out = {"content-length", "connection", "accept-encoding"}
        headers = {name: str(value) for name, value in prepared.headers.items() if name.lower() not in left_out}
        body: Any = prepared.body.encode() if isinstance(prepared.body, str) else prepared.body
        access = Access(address, self.may_be_private)
        try:
            async with Timeout(self.attempt.idle_seconds):
                request = Request(str(prepared.method), address, headers, body, access=access, holds_secret=True)
                reply = await send(request, self.attempt)
        except TimeoutError:
            raise StepError(f"{address.host} did not answer", "NODE_TIMEOUT") from None
        self.has_delivered = True
        return reply

    def close(self) -> None:
        """It holds nothing."""


_relay: ContextVar[_Relay | None] = ContextVar("relay", default=None)


class _Session(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        if relay := _relay.get():
            self.trust_env = False  # No proxy, and no password from the server's .netrc.
            self.adapters.clear()
            self.mount("", relay)


# Apprise has no setting for its transport. `requests.post` and its like make their session under this name.
requests.sessions.Session = _Session  # type: ignore[misc]


def _notify(name: str, plugin: Any, title: str, text: str) -> bool:
    if 0 < plugin.title_maxlen < len(title):  # Apprise would cut it.
        title, text = "", f"{title}\n{text}"
    if name in _MENTIONS:
        (escaped, restored), send_part = _MENTIONS[name], plugin.send
        plugin.send = lambda body, **rest: send_part(re.sub(escaped, lambda found: restored(found[0]), body), **rest)
    return bool(Apprise(plugin).notify(text, title, body_format=None if name in _AS_WRITTEN else "text"))


async def post(connection: Connection[Chat], title: str, text: str, attempt: Attempt) -> None:
    relay = _Relay(asyncio.get_running_loop(), attempt, connection.may_be_private)

    def notify() -> tuple[str, bool]:
        _relay.set(relay)
        name, plugin = _plugin_for(connection.settings.address)
        return name, _notify(name, plugin, title, text)

    try:
        name, delivered = await in_thread(notify)
    finally:
        relay.is_open = False
    if not delivered:
        error = relay.errors[0] if relay.errors else StepError("it gave no reason", "HTTP_ERROR")
        error.message = f"{name} did not take the message: {error.message}"
        error.did_nothing &= not relay.has_delivered
        raise error
