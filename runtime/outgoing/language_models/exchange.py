"""A turn in pydantic-ai's terms. Only its models are used: turns and tools are the engine's, which records them."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from runtime.engine.errors import StepError
from runtime.engine.redaction import Redactor
from runtime.engine.values import Value, as_text, shorten
from runtime.outgoing.files import FILE_KEY
from runtime.outgoing.language_models.attachments import Attachment
from runtime.outgoing.language_models.clients import model_of
from runtime.outgoing.language_models.transport import GuardedTransport
from runtime.outgoing.language_models.turns import Turn, guessed_tokens
from runtime.outgoing.usage import Tokens

logger = logging.getLogger(__name__)

_ANSWER = "final-answer"
"""No flow's name as a tool has a hyphen."""
_MOST_TOKENS = 10**9
_LONGEST_WAIT_SECONDS = 10**9
_CAUSES: dict[type[Exception], str] = {
    exceptions.ModelAuthenticationError: "refused the connection's key; mend it on the Connections page",
    exceptions.ModelNotFoundError: "does not know this model; check its name, and the connection's address",
    exceptions.ModelContextWindowExceededError: "finds the prompt too long for this model; give it less",
    exceptions.ModelQuotaExceededError: "says that the account has no credit left",
    exceptions.ModelRequestRejectedError: "refused the request",
}
_PASSING_CAUSES: dict[type[Exception], str] = {
    exceptions.ModelRateLimitError: "asks for fewer calls",
    exceptions.ModelUnavailableError: "is overloaded or down",
}

# They are advice for programmers, and would come again with every call.
warnings.filterwarnings("ignore", category=exceptions.UnsupportedSettingWarning)
warnings.filterwarnings("ignore", category=exceptions.DeprecatedModelWarning)


async def exchange(turn: Turn) -> dict[str, Value]:
    request = turn.request
    settings = ModelSettings(max_tokens=turn.max_tokens)
    if request["temperature"] is not None:
        settings["temperature"] = float(request["temperature"])
    try:
        async with httpx2.AsyncClient(transport=GuardedTransport(turn), trust_env=False, timeout=None) as http:
            model = model_of(turn.settings, request["model"], http)
            async with model_request_stream(
                model,
                list(_history(turn)),
                model_settings=settings,
                model_request_parameters=_parameters(turn, model),
                instrument=False,
            ) as stream:
                async for event in stream:
                    _note(event, stream, turn)
                response = stream.get()
        turn.reported = _tokens(stream)
        return _answer(response, turn)
    except Exception as error:  # noqa: BLE001 (a strange reply can make the libraries raise anything)
        raise turn.failure or _in_words(error, turn) from None


def _history(turn: Turn) -> Iterator[messages.ModelMessage]:
    instructions = turn.request["instructions"] or None
    for entry in turn.request["messages"]:
        files = [part for file in entry.get("files", ()) for part in _attached(turn.attachments[file[FILE_KEY]])]
        if "user" in entry:
            prompt = messages.UserPromptPart([entry["user"], *files] if files else entry["user"])
            yield messages.ModelRequest([prompt], instructions=instructions)
        elif "model" in entry:
            yield messages.ModelResponse([messages.TextPart(entry["model"])])
        else:
            yield from messages.ModelMessagesTypeAdapter.validate_json(entry["verbatim"])
            results = [messages.ToolReturnPart(call["name"], call["result"], call["id"]) for call in entry["calls"]]
            attached = [messages.UserPromptPart(files)] if files else []
            yield messages.ModelRequest([*results, *attached], instructions=instructions)


def _attached(file: Attachment) -> list[messages.UserContent]:
    heading = f"The attached file “{file.name}”:"
    if isinstance(file.content, str):
        return [f"{heading}\n\n{file.content}"]
    return [heading, messages.BinaryContent(file.content, media_type=file.media_type)]


def _parameters(turn: Turn, model: Model[Any]) -> ModelRequestParameters:
    schema = turn.request["schema"]
    tools = [
        ToolDefinition(name=name, description=tool.description, parameters_json_schema=tool.schema)
        for name, tool in turn.tools.items()
    ]
    if schema is None:
        return ModelRequestParameters(function_tools=tools)
    parameters = ModelRequestParameters(
        function_tools=tools,
        output_mode="auto",
        output_object=OutputObjectDefinition(schema, "answer"),
        output_tools=[
            ToolDefinition(
                name=_ANSWER, description="Give the final answer.", parameters_json_schema=schema, kind="output"
            )
        ],
    )
    # Many models cannot be held to a schema and call tools in one turn, and Claude cannot be held to a schema with
    # many optional fields. They give their answer as one more tool.
    if not tools and model.profile.get("supports_json_schema_output", False):
        with suppress(exceptions.ModelRequestRejectedError):
            model.prepare_request(None, native := replace(parameters, output_mode="native"))
            return native
    return parameters


def _note(event: messages.ModelResponseStreamEvent, stream: StreamedResponse, turn: Turn) -> None:
    match getattr(event, "delta", event.part if isinstance(event, messages.PartStartEvent) else None):
        case messages.TextPart(content=text) | messages.TextPartDelta(content_delta=text):
            turn.written.append(_sound(text))
        case messages.ToolCallPart(args=str(text)) | messages.ToolCallPartDelta(args_delta=str(text)):
            turn.written.append(_sound(text))
        case messages.ThinkingPart(content=text) | messages.ThinkingPartDelta(content_delta=str(text)):
            turn.thought_tokens += guessed_tokens(text)
    if not turn.reported.input:
        turn.reported = _tokens(stream)
    turn.made_progress()


def _tokens(stream: StreamedResponse) -> Tokens:
    """Within reason, whatever the server claims: a negative count would earn the workspace money."""
    usage = stream.usage
    counts = usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens
    given, output, read, written = (min(max(int(count), 0), _MOST_TOKENS) for count in counts)
    return Tokens(max(given, read + written), output, read, written)


def _sound(text: str) -> str:
    """JSON can spell half a character, which cannot be stored."""
    return text.encode(errors="replace").decode()


def _arguments(call: messages.ToolCallPart) -> str:
    """As they were written. The library would wrap broken JSON in an object, which a tool would take for its input."""
    return _sound(call.args if isinstance(call.args, str) and call.args.strip() else call.args_as_json_str())


def _answer(response: messages.ModelResponse, turn: Turn) -> dict[str, Value]:
    if response.finish_reason in {None, "error"} or response.state != "complete":
        raise _broke_off(turn)
    turn.is_complete = True
    final = next((call for call in response.tool_calls if call.tool_name == _ANSWER), None)
    calls = [
        {
            "id": call.tool_call_id,
            "name": call.tool_name,
            "arguments": _arguments(call),
            "tool": (tool := turn.tools.get(call.tool_name))
            and {"flowId": tool.flow_id, "title": tool.title, "fields": tool.field_names},
        }
        for call in response.tool_calls
        if call.tool_name != _ANSWER
    ]
    if not calls:
        text = _arguments(final) if final else response.text or ""
        return {"text": _sound(text), "finish": response.finish_reason}
    # An answer given beside calls of tools was made without their results. It is dropped, and asked for again.
    response.parts = [part for part in response.parts if getattr(part, "tool_name", None) != _ANSWER]
    # Providers want their reasoning back with the results, signatures and all.
    verbatim = messages.ModelMessagesTypeAdapter.dump_json([response]).decode()
    return {"calls": calls, "verbatim": verbatim, "finish": response.finish_reason}


def _broke_off(turn: Turn) -> StepError:
    return StepError(f"the answer from {turn.settings.host} broke off before its end", "CONNECTION_LOST")


def _in_words(error: Exception, turn: Turn) -> StepError:
    host = turn.settings.host
    if isinstance(error, StepError):
        return error
    if isinstance(error, exceptions.ModelConnectionError):
        return _broke_off(turn)
    if isinstance(error, exceptions.ContentFilterError):
        return StepError("the model declined to answer this prompt", "BAD_REPLY", permanent=True)
    if isinstance(error, exceptions.UserError) or (
        isinstance(error, exceptions.ModelRequestRejectedError) and not turn.has_sent
    ):
        return StepError(f"this model cannot do that: {shorten(error.message, 200)}", "BAD_CONFIG", permanent=True)
    status = getattr(error, "status_code", None)
    if not (isinstance(error, exceptions.ModelAPIError) and (status or isinstance(error.body, dict))):
        logger.info("The reply from %s could not be read (%s).", host, type(error).__name__)
        message = f"the reply from {host} is no whole answer of a model; check the connection's kind and address"
        return StepError(message, "BAD_REPLY")
    lasting = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), None)
    passing = next((cause for kind, cause in _PASSING_CAUSES.items() if isinstance(error, kind)), "had an error")
    # Masked before it is cut, since half a secret would not be recognised later.
    said = shorten(" ".join(Redactor(turn.settings.secrets()).text(_said(error.body)).split()), 200).rstrip(".")
    quoted = ": ".join(filter(None, [str(status or ""), said and f"“{_sound(said)}”"]))
    return StepError(
        f"{host} {lasting or passing}{f' — {quoted}' if quoted else ''}",
        "HTTP_ERROR",
        permanent=lasting is not None,
        retry_after_seconds=min(error.retry_after or 0, _LONGEST_WAIT_SECONDS),
        status=status,
    )


def _said(body: object) -> str:
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail")
    return as_text(body) if isinstance(body, str) and not body.lstrip().startswith("<") else ""
