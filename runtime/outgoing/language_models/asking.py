"""One call to a model, from the check of its limits to the record of what it used.

The libraries take seconds to load, and work hard on every prompt and every piece of an answer. So they live on a loop
of their own in another thread, where they cannot hold up the worker's other runs.
"""

import asyncio
import atexit
import re
import threading
from contextlib import suppress
from functools import cache

from runtime.engine.redaction import Redactor
from runtime.engine.values import Value
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import Connections
from runtime.outgoing.credentials.models import LanguageModels
from runtime.outgoing.language_models.attachments import load_attachments
from runtime.outgoing.language_models.ledger import Ledger, Toolbox
from runtime.outgoing.language_models.limits import amount_of, make_room, run_limit_in_words
from runtime.outgoing.language_models.turns import Turn
from runtime.outgoing.usage import Tariff, Tokens

_SHOW_EVERY_SECONDS = 0.15
_PIECES_SHOWN = 1000
_UNFINISHED_WORD = re.compile(r"[\w./+=-]*", re.ASCII)


async def ask(request: Value, attempt: Attempt) -> Value:
    """The answer's `text`, its `calls` of tools, and what it `used`. A failure that was charged for has `used` too."""
    with attempt.off_the_clock():
        connection = await attempt.use(Connections).open(request["connection"], LanguageModels)
        settings, model = connection.settings, request["model"]
        host_is_allowed = settings.host in attempt.allowed_hosts
        tools = await attempt.use(Toolbox).tools(request["tools"])
        attachments = await load_attachments(request["messages"], attempt)
        turn = Turn(settings, connection.may_be_private or host_is_allowed, request, tools, attachments)
        tariff = await attempt.use(Ledger).tariff(settings.provider, model, settings.address)
    try:
        with attempt.off_the_clock():
            grant = await make_room(Tokens(turn.guessed_input, request["maxTokens"]), tariff, attempt)
        turn.max_tokens = grant.max_tokens
        answer = await _follow(turn, attempt)
    finally:
        attempt.has_sent = turn.has_sent
        attempt.show(None)
        with attempt.off_the_clock():
            await asyncio.shield(_account_for(turn, tariff, attempt))  # Even a cancelled run's call is paid for.
    was_ignored = request["temperature"] is not None and not turn.sent_temperature
    return answer | attempt.details | {"narrowedBy": grant.narrowed_by, "ignoredTemperature": was_ignored}


async def _follow(turn: Turn, attempt: Attempt) -> dict[str, Value]:
    exchanging = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_exchange(turn), _own_loop()))
    exchanging.add_done_callback(lambda _: turn.news.set())
    redactor, shown = Redactor(attempt.secrets), 0
    try:
        with attempt.off_the_clock():  # Until the libraries are loaded and the request is on its way.
            await turn.news.wait()
        while not exchanging.done():
            turn.take_news()
            attempt.made_progress()
            if shown < (shown := len(turn.written)):
                attempt.show(_whole_words(redactor.text("".join(turn.written[-_PIECES_SHOWN:]))))
            await asyncio.wait([exchanging], timeout=_SHOW_EVERY_SECONDS)
            await turn.news.wait()
        return exchanging.result()
    finally:
        exchanging.cancel()


def _whole_words(text: str) -> str:
    """The last word may be the first half of a secret, which would not be recognised."""
    unfinished = _UNFINISHED_WORD.match(text[::-1])
    return text[: len(text) - unfinished.end()] if unfinished else text


async def _account_for(turn: Turn, tariff: Tariff | None, attempt: Attempt) -> None:
    tokens = turn.tokens
    amount = amount_of(tokens, tariff)
    cost = amount.value if amount.is_priced else None
    breach = await attempt.use(Ledger).settle(turn.request["model"], tokens, cost)
    if amount.value and amount.value > attempt.purse.left(amount.is_priced):
        breach = f"the answer took {amount}, and {run_limit_in_words(attempt.purse, amount.is_priced)}"
    if tokens.total:
        used = {"input": tokens.input, "output": tokens.output, "isMeasured": turn.is_measured}
        attempt.details["used"] = used | {"cost": cost, "breach": breach}


async def _exchange(turn: Turn) -> dict[str, Value]:
    from runtime.outgoing.language_models.exchange import exchange

    return await exchange(turn)


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="circus-models", daemon=True).start()
    atexit.register(_hang_up, loop)
    return loop


def _hang_up(loop: asyncio.AbstractEventLoop) -> None:
    from runtime.outgoing.sessions import close_sessions

    with suppress(TimeoutError):
        asyncio.run_coroutine_threadsafe(close_sessions(), loop).result(1)
