"""The request with which Hand Off starts an outside workflow."""

import asyncio
import copy
import time
from typing import Protocol

from runtime.engine.effects import Call
from runtime.engine.errors import StepError
from runtime.engine.values import Value, dump_json
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import Connections
from runtime.outgoing.credentials.web import Web
from runtime.outgoing.http import Request, parse_address, send
from runtime.outgoing.signing import send_signed

ENDPOINTS = {
    "openai": "https://api.openai.com/v1/chat/completions",
    "anthropic": "https://api.anthropic.com/v1/messages",
    "google": "https://generativelanguage.googleapis.com/v1beta/models/{model}:generateContent",
    "xai": "https://api.x.ai/v1/chat/completions",
}
PROVIDERS = {"openai": "OpenAI", "anthropic": "Anthropic", "google": "Google", "xai": "xAI"}

_TOKEN_SECONDS = 3600
_BACKDATED_SECONDS = 300  # The other side allows no difference between the clocks.
_PATIENCE_SECONDS = 5
_LOOK_SECONDS = 0.2
_GATEWAY_GAVE_UP = frozenset({408, 502, 504, 524})
_still_open: set[asyncio.Task[None]] = set()


class HandOffs(Protocol):
    async def snapshots(self, agents: list[Value], services: list[Value]) -> dict[str, Value]:
        """The node's agents and prices together with the admin's, as fields of the request."""

    async def has_called(self, hand_off_id: str) -> bool: ...

    async def fail(self, hand_off_id: str, cause: str) -> None:
        """Unless the workflow has already said how it ended."""


def assignment(
    slug: str, provider: str, model: str, endpoint: str, prompt: str, temperature: Value, max_tokens: int
) -> dict[str, Value]:
    return {
        "agent_slug": slug,
        "model_name": model,
        "model_provider": provider,
        "model_base_url": endpoint or ENDPOINTS[provider].format(model=model),
        "prompt_text": prompt,
        "max_tokens": max_tokens,
        # The n8n nodes forward a null, which Anthropic refuses.
        **({} if temperature is None else {"temperature": temperature}),
    }


async def start_workflow(signing_secret: str, request: Value, attempt: Attempt) -> None:
    """Many workflows answer only when they are done. So this returns once the workflow is evidently under way, and
    leaves the request open: hanging up might stop the work.
    """
    hand_offs, own = attempt.use(HandOffs), copy.copy(attempt)
    own.idle_seconds = max(attempt.idle_seconds, request["silenceSeconds"])
    posting = asyncio.create_task(own.perform(Call(_post, request | {"secret": signing_secret}, "", False)))
    patience_seconds = min(_PATIENCE_SECONDS, request["silenceSeconds"])
    try:
        while not (await asyncio.wait([posting], timeout=_LOOK_SECONDS))[0]:
            if own.has_sent:
                attempt.has_sent = True
                attempt.made_progress()
                patience_seconds -= _LOOK_SECONDS
                if patience_seconds <= 0 or await hand_offs.has_called(request["id"]):
                    _still_open.add(task := asyncio.create_task(_see_out(posting, request["id"], hand_offs)))
                    task.add_done_callback(_still_open.discard)
                    return
    except BaseException:
        posting.cancel()
        raise
    finally:
        attempt.has_sent = own.has_sent
    if isinstance(error := posting.result(), StepError):
        raise error


async def _see_out(posting: asyncio.Task[Value], hand_off_id: str, hand_offs: HandOffs) -> None:
    error = await posting
    if isinstance(error, StepError) and error.code == "HTTP_ERROR" and error.details["status"] not in _GATEWAY_GAVE_UP:
        await hand_offs.fail(hand_off_id, refusal_in_words(error))


def refusal_in_words(error: StepError) -> str:
    advice = {404: "; check the address, and that the workflow is switched on"}.get(error.details.get("status", 0), "")
    return f"{error.message}{advice}"


async def _post(request: Value, attempt: Attempt) -> None:
    site = attempt.site
    body = {
        "workflow_execution_id": request["id"],
        "workspace_id": str(site.workspace_id),
        "workflow_id": str(site.flow_id),
        "run_reason": request["reason"],
        "workspace_snapshot": request["payload"],
        "system_snapshot": {"system_context": request["context"]},
        **await attempt.use(HandOffs).snapshots(request["agents"], request["services"]),
    }
    headers = {"Content-Type": "application/json", "Idempotency-Key": attempt.idempotency_key}
    if request["secret"]:
        headers["Authorization"] = f"Bearer {_token(request['id'], request['secret'])}"
    # A redirect would turn the request into one without its body, and the run would wait for nothing.
    post = Request("POST", parse_address(request["url"], encoded=True), headers, dump_json(body), holds_secret=True)
    if request["connection"]:
        await send_signed(post, await attempt.use(Connections).open(request["connection"], Web), attempt)
    else:
        await send(post, attempt)


def _token(hand_off_id: str, secret: str) -> str:
    import jwt

    now = int(time.time())
    claims = {"sub": hand_off_id, "iss": "circus", "iat": now - _BACKDATED_SECONDS, "exp": now + _TOKEN_SECONDS}
    return jwt.encode(claims, secret, "HS256")
