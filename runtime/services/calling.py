"""The calls of one step to one service. They are those of the HTTP request node, with patience for rate limits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from http import HTTPStatus

from yarl import URL

from runtime.engine.effects import Call, Sleep
from runtime.engine.errors import StepError
from runtime.engine.scales import checked_json
from runtime.engine.scope import Scope
from runtime.engine.values import Value, as_text
from runtime.outgoing.addresses import BELOW_CONNECTION, fill_address, summary_of
from runtime.outgoing.fetching import for_page, perform_request
from runtime.outgoing.headers import header_value
from runtime.outgoing.paging import KnownPaging, Paging, Place
from runtime.outgoing.refusals import RATE_LIMITED
from runtime.services.operations import Calls
from runtime.services.requests import Ask, usual_action

MAX_WAIT_SECONDS = 120
_BACK_OFF_SECONDS = (1, 4, 16, 45)
"""In all more than a minute, which is the window of most limits."""


class Previewed(Exception):
    """The editor answered with the sample, from which no course could go on."""


@dataclass
class Caller:
    scope: Scope
    node_id: str
    title: str
    connection: str
    sample: Value
    address: str = BELOW_CONNECTION
    pause_seconds: float = 0
    _has_called: bool = False

    def call_for(self, ask: Ask, address: URL | None = None) -> Call:
        address = address or fill_address(self.address, ask.path, ask.values, ask.query)
        headers = {name: header_value(name, as_text(value)) for name, value in ask.headers.items()}
        request = {"method": ask.method, "url": str(address), "headers": headers, "json": None}
        request |= {"connection": self.connection if ask.is_signed else ""} | (
            {"saveAs": ask.save_as} if ask.save_as else {}
        )
        if ask.body is not None:
            written = checked_json(ask.body)
            request |= {"json": written.decode()} if ask.send == "json" else {"send": ask.send, "content": ask.body}
        does, summary = ask.does or usual_action(ask.method), f"{self.title} ({summary_of(ask.method, address)})"
        return Call(perform_request, request, summary, safe_to_repeat=does != "act", changes=does != "read")

    def make(self, call: Call) -> Calls:
        """Gives the call's result. A request that was turned away for coming too soon is made again."""
        if self._has_called and self.pause_seconds:
            yield Sleep(self.pause_seconds)
        self._has_called = True
        for least_seconds in (*_BACK_OFF_SECONDS, None):
            try:
                result = yield call
                break
            except StepError as error:
                if not _is_too_soon(error):
                    raise
                if least_seconds is None or error.retry_after_seconds > MAX_WAIT_SECONDS:
                    error.message += "; run it later, or less often"
                    raise
                seconds = max(least_seconds, error.retry_after_seconds)
                self.warn(f"“{self.title}” met a rate limit. Trying again in {seconds:g} s.")
            yield Sleep(seconds)
        if result is self.sample:
            raise Previewed
        return result

    def ask(self, ask: Ask) -> Calls:
        """Gives the reply's body."""
        return _fields_of((yield from self.make(self.call_for(ask))))

    def pages(self, ask: Ask, paging: Paging, are_enough: Callable[[list[Value]], bool] = lambda _: False) -> Calls:
        """Gives the last reply, with the rows of all pages as its body."""
        first = fill_address(self.address, ask.path, ask.values, ask.query)

        def get_page(place: Place, page: int) -> Calls:
            if ask.body is None:
                return self.make(for_page(self.call_for(ask, first), place.address, page))
            # A list that is asked for by POST takes its cursor in the body.
            cursor = {} if place.marker is None else {paging.name_sent: place.marker}
            return self.make(for_page(self.call_for(replace(ask, body=ask.body | cursor), first), first, page))

        warn = (lambda _: None) if isinstance(paging, KnownPaging) else self.warn
        return (yield from paging.fetch_places(first, get_page, warn, are_enough))

    def rows(self, ask: Ask, paging: Paging, most: int | None = None) -> Calls:
        reply = yield from self.pages(ask, paging, lambda rows: most is not None and len(rows) >= most)
        return reply["body"][:most]

    def warn(self, message: str) -> None:
        self.scope.log(self.node_id, message, "warning")


def _fields_of(reply: Value) -> Value:
    if isinstance(reply["body"], str) and reply["body"]:
        raise StepError("the reply is not JSON; check the address in the connection", "BAD_REPLY")
    return reply["body"] or {}


def _is_too_soon(error: StepError) -> bool:
    is_plain = error.details.get("status") == HTTPStatus.TOO_MANY_REQUESTS and not error.permanent
    return error.did_nothing and (error.code == RATE_LIMITED or is_plain)
