import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from tests.support.client import request
from tests.support.flows import flow, set_, start, stop, when
from tests.support.people import member_of, outsider_to

FIELDS = [{"name": "price", "type": "number", "required": True, "help": "Without tax"}, {"name": "note"}]
ACCEPTS = {"Accept": "application/json, text/event-stream"}


def ask(person, method, *arguments, mode="auto"):
    """One exchange of the SDK's own client. Its loop gets a thread, since a browser test may have one in this."""

    async def exchange():
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {person.token}"}, timeout=60, trust_env=False
            ) as http,
            Client(streamable_http_client(f"{person.url}/mcp", http_client=http), mode=mode) as client,
        ):
            try:
                return await getattr(client, method)(*arguments)
            except MCPError as error:
                return error

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, exchange()).result()


def tools_of(person, **options):
    return {tool.name: tool for tool in ask(person, "list_tools", **options).tools}


def taxing(**opting):
    nodes = {"check": when("{{ payload.price }}", ">", 0), "tax": set_(gross="{{ payload.price * 1.19 }}")}
    ends = {"end": stop(message="Taxed", output="{{ payload.gross }}"), "free": stop("failure", message="No price")}
    file = flow("start > check:yes > tax > end; check:no > free", start=start(fields=FIELDS, **opting), **nodes, **ends)
    return file | {"name": "Add the tax"}


def name_of(circus, published):
    return circus.get(f"flows/{published['id']}/tool/")["name"]


@pytest.fixture
def offered(circus):
    return circus.publish(taxing(tool={"description": "Adds VAT to a price."}))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_flow_is_a_tool_with_starts_fields_as_its_schema_and_the_ending_as_its_result(circus, offered, mode):
    tool = tools_of(circus, mode=mode)[name := name_of(circus, offered)]
    assert (name[:12], tool.title, tool.description) == ("add_the_tax_", "Add the tax", "Adds VAT to a price.")
    assert tool.input_schema["required"] == ["price"]
    assert tool.input_schema["properties"]["price"] == {"type": "number", "description": "Without tax"}
    result = ask(circus, "call_tool", name, {"price": 19.99}, mode=mode)
    told = result.structured_content
    assert (result.is_error, told["status"], told["message"], told["output"]) == (False, "success", "Taxed", 23.7881)
    assert ask(circus, "call_tool", "wait_for_run", {"runId": told["runId"]}, mode=mode).structured_content == told
    for arguments, words in [({"price": 0}, "No price"), ({}, "“price” is required")]:
        result = ask(circus, "call_tool", name, arguments, mode=mode)
        assert result.is_error
        assert words in result.content[0].text


def test_no_digit_is_lost_on_the_way_in_or_out(circus, offered):
    call = f'{{"name": "{name_of(circus, offered)}", "arguments": {{"price": 1.00000000000000000001}}}}'
    body = f'{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {call}}}'.encode()
    result = circus.expect(200, "POST", f"{circus.url}/mcp", body, ACCEPTS)["result"]
    assert '"output":1.1900000000000000000119,' in result["content"][0]["text"]
    assert result["structuredContent"]["output"] == "1.1900000000000000000119"


def test_a_token_reaches_only_what_its_owner_may_run(circus, offered):
    name = name_of(circus, offered)
    run_id = ask(member_of(circus, "operator"), "call_tool", name, {"price": 1}).structured_content["runId"]
    for person in (member_of(circus, "viewer"), outsider_to(circus)):
        assert name not in tools_of(person)
        assert "no tool" in ask(person, "call_tool", name, {"price": 1}).message
    assert "no such run" in ask(outsider_to(circus), "call_tool", "wait_for_run", {"runId": run_id}).content[0].text
    assert request("POST", f"{circus.url}/mcp", {}, ACCEPTS)[0] == 401
    assert circus.call("GET", f"{circus.url}/mcp", None, {"Accept": "text/event-stream"})[0] == 405
    for origin, status in {circus.url: 400, "https://other.example": 403, "null": 403}.items():
        assert circus.call("POST", f"{circus.url}/mcp", b"{", ACCEPTS | {"Origin": origin})[0] == status
    assert [run["id"] for run in circus.get(f"runs/?flow={offered['id']}")["results"]] == [run_id]


def test_a_tool_keeps_its_name_and_is_withdrawn_by_a_pause_or_by_publishing_without_it(circus, offered):
    name = name_of(circus, offered)
    circus.publish(taxing(tool={}) | {"name": "Renamed"}, replacing=offered)
    assert tools_of(circus)[name].description == "Runs the flow “Renamed”."
    circus.expect(200, "POST", f"flows/{offered['id']}/pause/")
    assert name not in tools_of(circus)
    assert "no tool" in ask(circus, "call_tool", name, {"price": 1}).message
    circus.expect(200, "POST", f"flows/{offered['id']}/resume/")
    circus.publish(taxing(), replacing=offered)
    assert name not in tools_of(circus)
    assert name_of(circus, offered) is None


def test_any_field_gets_a_name_that_clients_allow_and_is_still_taken_under_its_own(circus):
    names = ["Order number", "order_number", "注文", "顧客", "x" * 70]
    file = flow("start > end", start=start(fields=[{"name": name, "required": True} for name in names], tool={}))
    name = name_of(circus, circus.publish(file))
    schema = tools_of(circus)[name].input_schema
    assert schema["required"] == ["order_number_2", "order_number", "field", "field_2", "x" * 56]
    assert schema["properties"]["field"]["description"] == "注文"
    for keys in (schema["required"], names):
        result = ask(circus, "call_tool", name, dict(zip(keys, "abcde", strict=True)))
        assert result.structured_content["output"] == dict(zip(names, "abcde", strict=True))


def test_an_assistant_cannot_say_which_member_sent_a_form(circus):
    begins = start(fields=[{"name": "note"}], form={}, tool={"description": "Files a note."})
    published = circus.publish(flow("start > end", start=begins))
    result = ask(circus, "call_tool", name_of(circus, published), {"note": "Hi", "submittedBy": "boss@example.com"})
    assert result.structured_content["output"] == {"note": "Hi", "submittedBy": None}
