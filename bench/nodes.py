"""Every node, from a webhook's call to its answer. Name node types in NODES to time only those."""

import asyncio
import json
import os
import re
from contextlib import ExitStack, closing
from functools import partial

from aiohttp import web

from bench._growth import compare, heading
from runtime.nodes import kinds
from tests.support.client import request
from tests.support.connections import connect, postgres_settings
from tests.support.files import upload
from tests.support.flows import each, flow, get, log, memory, node, notify, set_, start, stop, sub_flow, wait, when
from tests.support.installation import Installation
from tests.support.models import Model
from tests.support.servers import Postgres
from tests.support.service import Service
from tests.support.services import Admin
from tests.support.smtp import Smtp
from tests.support.tables import make_table

ROWS, CALLS = 2000, 30
ALL, TWICE = "{{ input.rows }}", "{{ item.price * 2 }}"
DEAR = [{"left": "{{ item.price }}", "op": ">", "right": 50}]
COLUMNS = {"id": "number", "name": "text", "price": "number"}
HOOKED = start(webhook={"respond": "when_done"})


def rows(count):
    return [{"id": n, "name": f"Customer {n * 7919 % count}", "price": n % 97 + 0.5} for n in range(count)]


def once(step):
    return flow("start > step > end", start=HOOKED, step=step, end=stop(output=1))


def for_each_row(body, **nodes):
    return flow(
        f"start > loop:each > {body}; loop:done > end", start=HOOKED, loop=each(ALL), end=stop(output=1), **nodes
    )


def repeated(step, port="next"):
    return for_each_row(f"step:{port} > loop", step=step)


def ending(kind, **config):
    return flow("start > step", start=HOOKED, step=node(kind, **config))


def computing():
    totals = [{"name": "sum", "op": "sum", "field": "price"}]
    branches = {"a": set_(a=1), "b": set_(b=2), "join": node("JOIN", mode="merge")}
    return {
        "START": flow("start > end", start=HOOKED, end=stop(output=1)),
        "STOP": ending("STOP", status="success"),
        "RETURN": ending("RETURN", status="success"),
        "COMPLETE": ending("COMPLETE"),
        "TERMINATE": ending("TERMINATE", reason="Wanted"),
        "CONSOLE_TERMINAL": for_each_row("step", step=node("CONSOLE_TERMINAL")),
        "MAPPER": repeated(set_(total="{{ payload.price * 2 }}")),
        "IF": for_each_row("step:yes > loop; step:no > loop", step=when("{{ payload.price }}", ">", 50)),
        "SWITCH": repeated(node("SWITCH", cases=[{"port": "no", "rules": [DEAR[0] | {"left": 0}]}]), "otherwise"),
        "LOG": repeated(log("Row {{ payload.id }}")),
        "FOR_EACH": for_each_row("loop"),
        "REPEAT": flow(
            "start > loop:each > loop:done > end", start=HOOKED, loop=node("REPEAT", times="{{ input.count }}")
        ),
        "BREAK": for_each_row("inner:each > step; inner:done > loop", inner=each([1, 2]), step=node("BREAK")),
        "CONTINUE": for_each_row("step", step=node("CONTINUE")),
        "JOIN": for_each_row("a > join > loop:each > b > join", **branches),
        "MEMORY in the run": repeated(memory("add", "run", value=1)),
        "FILTER": once(node("FILTER", items=ALL, rules=DEAR)),
        "MAP_ROWS": once(node("MAP_ROWS", items=ALL, fields={"twice": TWICE})),
        "SUMMARIZE": once(node("SUMMARIZE", items=ALL, totals=totals, groupBy="name")),
        "SORT": once(node("SORT", items=ALL, by=[{"field": "name"}])),
        "LIMIT": once(node("LIMIT", items=ALL, count=10)),
        "REMOVE_DUPLICATES": once(node("REMOVE_DUPLICATES", items=ALL, fields=[{"field": "name"}])),
        "MATCH_LISTS": once(node("MATCH_LISTS", items=ALL, key="id", other=ALL)),
        "SCRIPT, one long list": once(node("SCRIPT", code='return sum(row["price"] for row in payload["rows"])')),
        "WRITE_TABLE": once(node("WRITE_TABLE", items=ALL, name="Rows")),
    }


def pages(received):
    kind, _, count = received.path[1:].partition("/")
    listed = rows(int(count) if count.isdigit() else 0)
    if kind == "feed":
        items = "".join(f"<item><title>{row['name']}</title><guid>{row['id']}</guid></item>" for row in listed)
        return web.Response(text=f'<rss version="2.0"><channel>{items}</channel></rss>', content_type="text/xml")
    if kind == "page":
        return web.Response(text="".join(f"<p>Price <b>{row['price']}</b>" for row in listed), content_type="text/html")
    return listed


def reaching_out(circus, stack):
    """Each gives the usual size, and the flow or a function from the size to it."""
    site, smtp, postgres = (stack.enter_context(closing(server)) for server in (Service(pages), Smtp(), Postgres()))
    database = connect(circus, "database", **postgres_settings(postgres.new_database()))
    chat = connect(circus, "chat", address=f"{site.url}/hooks/{'a' * 26}")
    mail = {"connection": smtp.connection(circus), "to": "a@example.com", "subject": "Rows", "message": "All:"}
    series = "SELECT n, md5(n::text) FROM generate_series(1, {{ input.count }}::integer) n"
    picks = [{"name": "price", "find": "after", "words": "Price"}]
    asking = node("APPROVAL", question="Go on?", role="owner")
    child = circus.publish(flow("start > end"))

    def in_table(kind, **config):
        return lambda size: once(node(kind, table=make_table(circus, COLUMNS, rows(size), f"{kind} {size}"), **config))

    def reading(size):
        text = "id,name,price\n" + "".join("{id},{name},{price}\n".format(**row) for row in rows(size))
        return once(node("READ_TABLE", file=upload(circus, child, "rows.csv", text.encode())))

    return {
        "READ_TABLE": (ROWS, reading),
        "FIND_ROWS": (ROWS, in_table("FIND_ROWS")),
        "ADD_ROWS": (ROWS, in_table("ADD_ROWS", items=ALL)),
        "UPDATE_ROWS": (ROWS, in_table("UPDATE_ROWS", items=ALL, key="id")),
        "HTTP_REQUEST, one long reply": (ROWS, once(get(site.url + "/rows/{{ input.count }}"))),
        "HTTP_REQUEST, many": (CALLS, repeated(get(site.url))),
        "NOTIFY_TERMINAL": (CALLS, for_each_row("step", step=notify(site.url))),
        "SEND_CHAT": (CALLS, repeated(node("SEND_CHAT", connection=chat, message="Hello"))),
        "SEND_MAIL, one long table": (CALLS, once(node("SEND_MAIL", table=ALL, **mail))),
        "SEND_MAIL, many": (CALLS, repeated(node("SEND_MAIL", **mail))),
        "SQL, one long result": (ROWS, once(node("SQL", connection=database, sql=series, maxRows=10 * ROWS))),
        "SQL, many": (CALLS, repeated(node("SQL", connection=database, sql="SELECT 1"))),
        "READ_FEED": (CALLS, once(node("READ_FEED", url=site.url + "/feed/{{ input.count }}"))),
        "READ_PAGE": (ROWS, once(node("READ_PAGE", url=site.url + "/page/{{ input.count }}", each="p", picks=picks))),
        "SCRIPT, many": (CALLS, repeated(node("SCRIPT", code='return payload["price"] * 2'))),
        "WAIT": (CALLS, repeated(wait(0))),
        "MEMORY that lasts": (CALLS, repeated(memory("add", "persist", value=1))),
        "SUB_FLOW, one at a time": (CALLS, repeated(sub_flow(child), "success")),
        "SUB_FLOW, 20 at a time": (
            CALLS,
            flow(
                "start > loop:each > step:success > loop:done > end",
                start=HOOKED,
                loop=each(ALL, parallel=20),
                step=sub_flow(child),
            ),
        ),
        "APPROVAL, asked and cut off": (
            CALLS,
            flow(
                "start > loop:each > step:approved > loop:done > end; start > note > end",
                start=HOOKED,
                loop=each(ALL, parallel="{{ input.count }}"),
                step=asking,
                note=wait(0.01),
            ),
        ),
    }


def through_services(circus, stack):
    """Like `reaching_out`. Every operation of a connector or a description is one node, so a few stand for all."""

    async def complete(received):
        url = f"{circus.url}/api/machine/workflow-executions/{received.body['workflow_execution_id']}/complete"
        await asyncio.to_thread(
            circus.expect, 200, "POST", url, {"result_payload": received.body["workspace_snapshot"]}
        )
        return {}

    def answer(received):
        count = re.search(r"/ada/(\d+)/issues", received.path)
        return [{"number": row["id"], "title": row["name"]} for row in rows(int(count[1]))] if count else {"ok": True}

    far_ends = Model("Yes"), Service(complete), Service(answer)
    model, workflow, site = (stack.enter_context(closing(server)) for server in far_ends)
    slack, github = (connect(circus, kind, address=site.url, token="made-up") for kind in ("slack", "github"))
    paths = {"/orders": {"post": {"operationId": "order"}}}
    Admin(circus).add("Shop", {"openapi": "3.1.0", "info": {"title": "Shop"}, "paths": paths}, site.url)
    (order,) = circus.get("services/operations/?service=shop")["results"]
    issues = node("github.list_issues", connection=github, repository="ada/{{ input.count }}", most=10 * ROWS)
    return {
        "AGENT, many": (CALLS // 3, repeated(model.agent(circus))),
        "AGENT, one long prompt": (ROWS, once(model.agent(circus, prompt=ALL))),
        "HAND_OFF, many": (CALLS // 3, repeated(node("HAND_OFF", url=workflow.url))),
        "HAND_OFF, one long list": (ROWS, once(node("HAND_OFF", url=workflow.url))),
        "a connector, many": (CALLS, repeated(node("slack.send_message", connection=slack, channel="#a", text="Hi"))),
        "a connector, one long list": (ROWS, once(issues)),
        "an operation from OpenAPI, many": (CALLS, repeated(node(order["type"], address=site.url))),
    }


def call(url, body):
    status, answer = request("POST", url, body)
    assert status == 200 or answer.get("message") == "Wanted", answer


def main():
    with closing(Installation()) as circus, ExitStack() as stack:
        cases = {name: (ROWS, file) for name, file in computing().items()} | reaching_out(circus, stack)
        cases |= through_services(circus, stack)
        untimed = set(kinds()) - {re.match(r"\w+", name)[0] for name in cases}
        assert not untimed, f"Add to bench/nodes.py: {untimed}"
        heading("node (rows or calls at the usual size)")
        for name, (usual, file) in cases.items():
            if not name.startswith(tuple(os.environ.get("NODES", "").split()) or ""):
                continue
            jobs = []
            for size in (usual, 10 * usual):
                url = circus.publish(file(size) if callable(file) else file)["webhookUrl"]
                jobs.append(partial(call, url, json.dumps({"count": size, "rows": rows(size)}).encode()))
            compare(f"{name} ({usual:,})", *jobs)


if __name__ == "__main__":
    main()
