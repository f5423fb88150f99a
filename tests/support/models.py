"""Stand-ins for the providers of language models, each speaking its provider's streaming format."""

import asyncio
import inspect
import json
import re
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.connections import connect
from tests.support.flows import flow, node
from tests.support.service import Service

KEY = "sk-made-up-0123456789abcdefghij"
FAILED = ("failed_transient", "NODE_FAILED", "node", "ask")
OVER_THE_LIMIT = ("failed_transient", "COST_LIMIT", "node", "ask")
SIGNATURE = "c2lnbmVkLXRob3VnaHRz"
"""On the reasoning before a call of tools. Providers refuse the results unless it comes back with them."""


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its arguments."""
    tokens: tuple | None = (1000, 100)
    is_cut_short: bool = False
    breaks_off: bool = False
    pause: object = None
    """Awaited after each word, with their count."""

    @property
    def words(self):
        return re.findall(r"\s*\S+\s*", self.text)


def _event(data, *, named=False):
    return (f"event: {data['type']}\n" if named else "") + f"data: {json.dumps(data)}\n\n"


def _halves(arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return text[: len(text) // 2], text[len(text) // 2 :]


# Each format gives the events up to the text, one for each word, and those after it.


def _chat_completions(says, body, reasoning_tokens=0):
    head = {"id": "chat-1", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}

    def chunk(delta, finish=None):
        return _event(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    after = []
    for index, (name, arguments) in enumerate(says.calls):
        opening = {
            "index": index,
            "id": f"call_{index}",
            "type": "function",
            "function": {"name": name, "arguments": ""},
        }
        parts = [{"index": index, "function": {"arguments": half}} for half in _halves(arguments)]
        after += [chunk({"tool_calls": [part]}) for part in (opening, *parts)]
    after.append(chunk({}, "length" if says.is_cut_short else "tool_calls" if says.calls else "stop"))
    if says.tokens and body.get("stream_options", {}).get("include_usage"):
        usage = {
            "prompt_tokens": says.tokens[0],
            "completion_tokens": says.tokens[1] - reasoning_tokens,
            "total_tokens": sum(says.tokens),
            "completion_tokens_details": {"reasoning_tokens": reasoning_tokens},
        }
        after.append(_event(head | {"choices": [], "usage": usage}))
    words = [chunk({"content": word}) for word in says.words]
    return [chunk({"role": "assistant", "content": ""})], words, [*after, "data: [DONE]\n\n"]


def _xai(says, body):
    """Its count of completion tokens leaves out those for reasoning."""
    return _chat_completions(says, body, reasoning_tokens=says.tokens[1] // 2)


def _responses(says, body):
    numbers = iter(range(10**6))
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"], "output": []}
    response |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "status": "in_progress"}

    def event(kind, **fields):
        return _event({"type": f"response.{kind}", "sequence_number": next(numbers), **fields}, named=True)

    before, words, after, output = [event("created", response=response)], [], [], []
    if says.text:
        message = {"id": "msg_1", "type": "message", "role": "assistant", "status": "in_progress", "content": []}
        place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
        part = {"type": "output_text", "text": says.text, "annotations": []}
        before.append(event("output_item.added", output_index=0, item=message))
        before.append(event("content_part.added", **place, part=part | {"text": ""}))
        words = [event("output_text.delta", **place, delta=word, logprobs=[]) for word in says.words]
        output.append(message | {"status": "completed", "content": [part]})
        after.append(event("output_text.done", **place, text=says.text, logprobs=[]))
        after.append(event("content_part.done", **place, part=part))
        after.append(event("output_item.done", output_index=0, item=output[0]))
    if says.calls:
        thought = {"id": "rs_1", "type": "reasoning", "summary": []}
        after.append(event("output_item.added", output_index=len(output), item=thought))
        after.append(
            event("output_item.done", output_index=len(output), item=thought | {"encrypted_content": SIGNATURE})
        )
        output.append(thought | {"encrypted_content": SIGNATURE})
    for number, (name, arguments) in enumerate(says.calls):
        call = {"id": f"fc_{number}", "type": "function_call", "call_id": f"call_{number}", "name": name}
        place, halves = {"item_id": call["id"], "output_index": len(output)}, _halves(arguments)
        after.append(event("output_item.added", output_index=len(output), item=call | {"arguments": ""}))
        after += [event("function_call_arguments.delta", **place, delta=half) for half in halves]
        after.append(event("function_call_arguments.done", **place, name=name, arguments="".join(halves)))
        output.append(call | {"arguments": "".join(halves), "status": "completed"})
        after.append(event("output_item.done", output_index=place["output_index"], item=output[-1]))
    usage = {"input_tokens": says.tokens[0], "output_tokens": says.tokens[1], "total_tokens": sum(says.tokens)}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    status = "incomplete" if says.is_cut_short else "completed"
    last = {"status": status, "output": output, "usage": usage}
    last["incomplete_details"] = {"reason": "max_output_tokens"} if says.is_cut_short else None
    return before, words, [*after, event(status, response=response | last)]


def _messages(says, body):
    def event(kind, **fields):
        return _event({"type": kind, **fields}, named=True)

    def block(index, opening, deltas):
        return [
            event("content_block_start", index=index, content_block=opening),
            *(event("content_block_delta", index=index, delta=delta) for delta in deltas),
            event("content_block_stop", index=index),
        ]

    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    message |= {"stop_reason": None, "usage": {"input_tokens": says.tokens[0], "output_tokens": 1}}
    before, words, after = [event("message_start", message=message), event("ping")], [], []
    if says.calls:
        thought = [{"type": "thinking_delta", "thinking": "Hm."}, {"type": "signature_delta", "signature": SIGNATURE}]
        before += block(0, {"type": "thinking", "thinking": "", "signature": ""}, thought)
    if says.text:
        deltas = [{"type": "text_delta", "text": word} for word in says.words]
        opening, *words, closing = block(int(bool(says.calls)), {"type": "text", "text": ""}, deltas)
        before, after = [*before, opening], [closing]
    for index, (name, arguments) in enumerate(says.calls, 1 + bool(says.text)):
        deltas = [{"type": "input_json_delta", "partial_json": half} for half in _halves(arguments)]
        after += block(index, {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": {}}, deltas)
    reason = "max_tokens" if says.is_cut_short else "tool_use" if says.calls else "end_turn"
    after.append(event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": says.tokens[1]}))
    return before, words, [*after, event("message_stop")]


def _generate_content(says, _):
    """Its count of the answer's tokens leaves out those for thoughts."""

    def chunk(parts, usage, **more):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **more}
        return _event({"candidates": [candidate], "usageMetadata": {"promptTokenCount": says.tokens[0], **usage}})

    calls = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in says.calls]
    parts = [calls[0] | {"thoughtSignature": SIGNATURE}, *calls[1:]] if calls else [{"text": ""}]
    thoughts = says.tokens[1] // 2
    usage = {"candidatesTokenCount": says.tokens[1] - thoughts, "thoughtsTokenCount": thoughts}
    reason = "MAX_TOKENS" if says.is_cut_short else "STOP"
    last = chunk(parts, usage | {"totalTokenCount": sum(says.tokens)}, finishReason=reason)
    return [], [chunk([{"text": word}], {}) for word in says.words], [last]


@dataclass(frozen=True)
class Provider:
    events: object
    model: str
    base: str
    path: str
    key_header: str = "authorization"
    sent_key: str = f"Bearer {KEY}"


PROVIDERS = {
    "openai": Provider(_responses, "gpt-5-mini", "/v1", "/v1/responses"),
    "anthropic": Provider(_messages, "claude-haiku-4-5", "", "/v1/messages", "x-api-key", KEY),
    "gemini": Provider(
        _generate_content,
        "gemini-2.5-flash",
        "",
        "/v1beta/models/gemini-2.5-flash:streamGenerateContent",
        "x-goog-api-key",
        KEY,
    ),
    "xai": Provider(_xai, "grok-4.3", "/v1", "/v1/chat/completions"),
    "model_server": Provider(_chat_completions, "llama3.2", "/v1", "/v1/chat/completions"),
}


def refusal(status, message, **headers):
    """All of them put their reason under `error.message`."""
    return web.json_response({"error": {"code": status, "message": message}}, status=status, headers=headers)


def _against_anthropics_rules(body):
    names = [name for tool in body.get("tools", ()) for name in tool["input_schema"].get("properties", ())]
    if not all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name) for name in names):
        return "Property keys should match the pattern"
    strict = [body.get("output_config"), *(tool for tool in body.get("tools", ()) if tool.get("strict"))]
    return "Too many parameters with union types" if json.dumps(strict).count('"anyOf"') > 16 else None


class Model(Service):
    """Gives its replies in turn, and the last again and again. One is a text, a Says, a response, or makes one."""

    def __init__(self, *replies, kind="model_server"):
        self.kind, self.provider, self.replies, self.asked = kind, PROVIDERS[kind], replies, []
        super().__init__(self._reply)

    def connection(self, circus, key=KEY):
        return connect(circus, self.kind, address=self.url + self.provider.base, key=key)

    def agent(self, circus, beside=None, /, **config):
        usual = {"model": self.provider.model, "prompt": "Say something."}
        return node("AGENT", beside, **usual | {"connection": self.connection(circus)} | config)

    async def _reply(self, received):
        provider, path = self.provider, received.path.partition("?")[0]
        if (key := received.headers.get(provider.key_header)) != provider.sent_key:
            return refusal(401, f"Incorrect API key provided: {key}")
        if received.method == "GET" and path.endswith("/models"):
            listed = {"models": [{"name": f"models/{provider.model}"}]}
            return listed if self.kind == "gemini" else {"data": [{"id": provider.model}]}
        if path != provider.path:
            return refusal(404, "No such path")
        if self.kind == "anthropic" and (flaw := _against_anthropics_rules(received.body)):
            return refusal(400, flaw)
        self.asked.append(received.body)
        reply = self.replies[min(len(self.asked), len(self.replies)) - 1]
        reply = reply(received.body) if callable(reply) else reply
        reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, web.Response):
            return reply
        says = Says(reply) if isinstance(reply, str) else reply
        return web.Response(body=self._stream(says, received.body), content_type="text/event-stream")

    async def _stream(self, says, body):
        before, words, after = self.provider.events(says, body)
        for event in before:
            yield event.encode()
        for count, event in enumerate(words, 1):
            yield event.encode()
            await (says.pause(count) if says.pause else asyncio.sleep(0))
        for event in () if says.breaks_off else after:
            yield event.encode()


def until_set(event, after_words=1):
    """A pause that lasts until a threading.Event is set."""

    async def pause(count):
        while count >= after_words and not event.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    return pause


def asking(agent, settings=None):
    return flow("start > ask > end", settings, ask=agent)
