"""The MCP server. It keeps no sessions, so any web process can answer any request. Importing this loads the SDK."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from importlib.metadata import version
from typing import Any
from uuid import UUID

import mcp_types as mcp
import msgspec
from django.http import HttpRequest, HttpResponse
from mcp import MCPError
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from rest_framework.exceptions import APIException

from accounts.models import User
from runtime.api.refusals import storing
from runtime.engine.values import MAX_JSON_BYTES, BadJson, Value, dump_json, parse_json, shorten
from runtime.insight.finding import OPEN
from runtime.models import Run
from runtime.nodes.start import BadInput
from runtime.store.threads import UNAVAILABLE, patiently, read, write
from runtime.tools.offering import accepted_input, begin, described, offered_to, state_of
from runtime.watching import wait_for_ending

WAIT_SECONDS = 50  # Clients commonly give up after a minute.
_VERSION = version("circus-flows")
_WAIT_FOR_RUN = mcp.Tool(
    name="wait_for_run",
    title="Wait for a run",
    description="Gives the ending of a run that had not ended when its tool answered. It starts nothing.",
    input_schema={"type": "object", "properties": {"runId": {"type": "string"}}, "required": ["runId"]},
    annotations=mcp.ToolAnnotations(read_only_hint=True),
)


@dataclass(frozen=True)
class Exchange:
    """One request of a person whose token has been checked."""

    user: User
    request: HttpRequest
    body: bytes

    async def answer(self, response: HttpResponse) -> None:
        server = Server("Circus", version=_VERSION, on_list_tools=self._list, on_call_tool=self._call)
        transport = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=MAX_JSON_BYTES
        )
        headers = [(name.lower().encode(), text.encode("latin-1")) for name, text in self.request.headers.items()]
        scope = {"type": "http", "method": "POST", "path": self.request.path, "query_string": b"", "headers": headers}
        incoming: asyncio.Queue[Any] = asyncio.Queue()
        incoming.put_nowait({"type": "http.request", "body": self.body})

        async def send(message: Any) -> None:
            if message["type"] == "http.response.start":
                response.status_code = message["status"]
            else:
                response.write(message.get("body", b""))

        async with transport.run():
            await transport.handle_request(scope, incoming.get, send)
        response["Content-Length"] = len(response.content)

    async def _list(self, *_: object) -> mcp.ListToolsResult:
        flows = await patiently(read, lambda: [described(tool) for tool in offered_to(self.user)])
        return mcp.ListToolsResult(tools=[*map(mcp.Tool.model_validate, flows), _WAIT_FOR_RUN] if flows else [])

    async def _call(self, _: object, call: mcp.CallToolRequestParams) -> mcp.CallToolResult:
        try:
            # The SDK has read the fractions as floats, which would round them.
            arguments = parse_json(self.body)["params"].get("arguments") or {}
            run_id = await self._run_for(call.name, arguments)
        except BadJson as error:
            return _refusal(f"The input {error}.")
        except (BadInput, APIException) as error:
            return _refusal(str(error))
        with suppress(*UNAVAILABLE):
            await wait_for_ending(run_id, WAIT_SECONDS)
        if (state := await patiently(read, partial(state_of, self.user, run_id))) is None:
            return _refusal("The run has been deleted.")
        if state["status"] in OPEN:
            state["message"] = f"The run goes on. Do not start it again: call {_WAIT_FOR_RUN.name} for its ending."
        written = dump_json(state)
        return mcp.CallToolResult(
            content=[mcp.TextContent(text=written.decode())],
            structured_content=msgspec.json.Decoder(float_hook=_nearest).decode(written),
            is_error=state["status"] not in {Run.Status.SUCCESS, *OPEN},
        )

    async def _run_for(self, name: str, arguments: dict[str, Value]) -> UUID:
        if name == _WAIT_FOR_RUN.name:
            with suppress(ValueError):
                run_id = UUID(str(arguments.get("runId")))
                if await patiently(read, partial(state_of, self.user, run_id)):
                    return run_id
            raise BadInput("There is no such run. Give the runId that a tool answered with.")
        with storing():
            if "\0" in name or (tool := await read(lambda: offered_to(self.user).filter(name=name).first())) is None:
                raise MCPError(mcp.INVALID_PARAMS, f"There is no tool “{shorten(name, 80)}”. List the tools again.")
            given = await read(partial(accepted_input, tool.flow, arguments))
            return await write(partial(begin, user=self.user, flow=tool.flow, given=given))


def _nearest(digits: str) -> float | str:
    """The SDK writes floats. A number that one cannot hold goes as text, and is never rounded."""
    return number if Decimal(repr(number := float(digits))) == Decimal(digits) else digits


def _refusal(message: str) -> mcp.CallToolResult:
    return mcp.CallToolResult(content=[mcp.TextContent(text=message)], is_error=True)
