"""Every page and every endpoint, and each way to start a run."""

import asyncio
import json
import os
import re
import time
from contextlib import closing
from datetime import datetime
from functools import partial
from statistics import median

import aiohttp
import django

from bench._growth import ROUNDS, compare, heading
from bench._writes import Writes
from bench.editor_data import chain
from bench.nodes import COLUMNS, HOOKED, rows
from tests.support.approvals import approval, asking, link_in
from tests.support.client import request
from tests.support.connections import connect
from tests.support.files import upload
from tests.support.flows import each, flow, get, log, memory, node, post, start, terminate
from tests.support.forms import form_url, session_of, visit
from tests.support.installation import Installation
from tests.support.recovery import begin_batch, settled
from tests.support.service import Service
from tests.support.smtp import Smtp, text_of
from tests.support.tables import make_table
from tests.support.team import Visitor
from tests.support.waiting import until

WATCHERS, LINES = 200, 20
METRICS = {"CIRCUS_METRICS_TOKEN": "for-the-bench"}
REQUIRED_QUERIES = {"model-price/": "?model=gpt-4o", "overview/": "?since=2020-01-01T00:00&spanHours=744&spans=400"}
OTHER_PAGES = [
    "/healthz",
    "/metrics",
    "/api/",
    "/sign-in/",
    "/sign-in/forgotten/",
    "/sign-out/",
    "/approve/{}/",
    "/admin/",
]


class Filled:
    """An installation with so many times the usual amount of everything."""

    def __init__(self, circus, times):
        self.circus, self.times, self.cookie = circus, times, session_of(circus)
        self.person = Visitor(circus.url, re.search(r"circus_session=(\w+)", self.cookie)[1])
        models = {"data": [{"id": f"model-{number}"} for number in range(100 * times)]}
        self.outside = Service(lambda received: 500 if received.path == "/down" else models)
        self.file = chain(200 * times)
        self.flow = circus.publish(self.file)
        for _ in range(2 * times):
            circus.publish(self.file | {"name": f"Version {time.time()}"}, self.flow)
        for _ in range(20 * times):
            circus.run(self.flow, {"total": 1})
            circus.save(chain(10))
            connection = connect(circus, "openai", address=self.outside.url, key="made-up")
            circus.begin(flow("start > ask:approved > end", ask=node("APPROVAL", question="Go on?", role="owner")))
        looping = {"loop": each(), "note": log("Row {{ payload.id }}")}
        run = circus.run(flow("start > loop:each > note > loop:done > end", **looping), rows(1000 * times))
        remembering = {"loop": each(), "keep": memory("set", "shared", "{{ payload.id }}", value="{{ payload }}")}
        circus.run(flow("start > loop:each > keep > loop:done > end", **remembering), rows(100 * times))
        self.ids = {
            "flows": self.flow["id"],
            "runs": run["id"],
            "steps": circus.get(f"runs/{run['id']}/steps/")["results"][-1]["step"],
            "versions": 1,
            "tables": make_table(circus, COLUMNS, rows(2000 * times)),
            "files": upload(circus, self.flow, "notes.txt", b"x" * 1_000_000 * times)["$file"],
            "connections": connection,
            "approvals": circus.get("approvals/")["results"][0]["id"],
            "workspaces": self.flow["workspace"],
            "batches": self._batch_with_doubts(),
            "operations": "slack.send_message",
            "approve": self._mailed_key(),
        }

    def _batch_with_doubts(self):
        paying = {"pay": post(f"{self.outside.url}/down"), "down": terminate()}
        published = self.circus.publish(flow("start > pay > end; pay:error > down", **paying))
        for _ in range(5 * self.times):
            self.circus.run(published)
        settled(self.circus, batch := begin_batch(self.circus, "retry", published))
        assert self.circus.get(f"batches/{batch['id']}/doubts/")["results"]
        return batch["id"]

    def _mailed_key(self):
        details = {f"Detail {number}": number for number in range(2 * self.times)}
        with closing(Smtp()) as smtp:
            self.circus.begin(asking(approval(connection=smtp.connection(self.circus), details=details)))
            return link_in(text_of(until(lambda: smtp.mails)[0])).split("/")[-2]

    def address(self, pattern, **ids):
        """With an id for each placeholder, chosen by the word before it."""
        return re.sub(r"(\w+)/[{<].*?[}>]", lambda found: f"{found[1]}/{(self.ids | ids)[found[1]]}", pattern)

    def read(self, pattern):
        scraping = {"Authorization": f"Bearer {METRICS['CIRCUS_METRICS_TOKEN']}"} if pattern == "/metrics" else {}
        cookie = "" if pattern.startswith("/sign-in/") else self.cookie
        status, _ = request("GET", self.circus.url + self.address(pattern), headers={"Cookie": cookie, **scraping})
        assert status == 200, (pattern, status)

    def writer(self, call, prepare):
        """A job that makes the call, each time with a request that was prepared beforehand."""
        method, pattern = call.split()
        by_token = {"Authorization": f"Bearer {self.circus.token}", "Accept": "application/json, text/event-stream"}
        prepared = [prepare() for _ in range(ROUNDS + 1)]

        def write():
            body, ids = prepared.pop(0)
            if "revision" in (body or ()):
                body["revision"] += ROUNDS - len(prepared)
            status, answer = self.person.call(
                method, self.address(pattern, **ids), body, by_token if pattern[0] == "/" else {}
            )
            assert status < 300, (call, status, answer)

        return write


def reading(usual, large, paths):
    from django.contrib import admin

    from circus.urls import PAGES

    patterns = [f"/{route}" for route in PAGES] + OTHER_PAGES + ["/api/v1/runs/?search=customer+77"]
    patterns += [f"/admin/{model._meta.app_label}/{model._meta.model_name}/" for model in admin.site._registry]
    for path in (path for path, methods in paths.items() if "get" in methods):
        patterns.append(path + REQUIRED_QUERIES.get(path.rpartition("}/")[2], ""))
    heading("GET, with 20 flows and runs, 200 nodes, 1,000 passes")
    for pattern in patterns:
        compare(pattern, partial(usual.read, pattern), partial(large.read, pattern))


def writing(usual, large, paths):
    usual_asks, large_asks = Writes(usual).asks(), Writes(large).asks()
    heading("changes, with 200 nodes, 100 rows of input, tables of 2,000")
    for call in usual_asks:
        compare(call, usual.writer(call, usual_asks[call]), large.writer(call, large_asks[call]))
    offered = {
        re.sub(r"\{\w+\}", "{}", f"{method.upper()} {path.removeprefix('/api/v1/')}").rstrip("/")
        for path, methods in paths.items()
        for method in methods.keys() - {"get"}
    }
    timed = {call.rstrip("/") for call in usual_asks} | {"POST flows/{}/files"}  # That is with the whole jobs.
    assert offered <= timed, f"Add to bench/_writes.py: {offered - timed}"


def whole_jobs(usual, large):
    def by_webhook(filled, megabytes):
        url = filled.circus.publish(flow("start > end", start=HOOKED))["webhookUrl"]
        return partial(request, "POST", url, json.dumps(rows(int(megabytes * filled.times * 18_000))).encode())

    def by_api(filled):
        path = f"flows/{filled.circus.publish(flow('start > end'))['id']}/runs/?wait=10"
        return partial(filled.circus.expect, 201, "POST", path, {"input": rows(10 * filled.times)})

    def by_form(filled):
        fields = [{"name": f"Question {number}", "type": "text"} for number in range(5 * filled.times)]
        published = filled.circus.publish(flow("start > end", start=start(fields=fields, form={})))
        url, answers = form_url(filled.circus, published), {field["name"]: "Yes" for field in fields}
        return lambda: visit(url, filled.cookie).send(answers)

    jobs = {
        "creating and publishing 200 nodes": lambda filled: partial(filled.circus.publish, filled.file),
        "uploading 1 MB": lambda filled: partial(upload, filled.circus, filled.flow, "a", b"x" * 10**6 * filled.times),
        "a run by API, with 10 rows": by_api,
        "opening and sending a form of 5 fields": by_form,
        "a webhook that gives back its 0.1 MB": partial(by_webhook, megabytes=0.1),
        "a webhook that gives back its 3 MB": partial(by_webhook, megabytes=3),
    }
    heading("whole jobs")
    for name, job_for in jobs.items():
        compare(name, job_for(usual), job_for(large))


def watching(circus):
    gate, delays = Service().hold(), []
    steps = {"call": get(gate.url), "loop": each(list(range(LINES)), perSecond=5), "note": log("Tick")}
    ticking = circus.publish(flow("start > call > loop:each > note > loop:done > end", **steps))
    runs = [circus.begin(ticking) for _ in range(WATCHERS // 10)]

    async def follow(socket):
        async for message in socket:
            events = message.json()
            for event in events if isinstance(events, list) else [events]:
                if event.get("message") == "Tick":
                    delays.append(time.time() - datetime.fromisoformat(event["at"]).timestamp())
                if event.get("type") == "ending":
                    return

    async def watch_all():
        headers, connector = {"Cookie": session_of(circus), "Origin": circus.url}, aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(circus.url, headers=headers, connector=connector) as session:
            sockets = [await session.ws_connect(f"/ws/runs/{run['id']}/") for run in runs * 10]
            gate.release()
            await asyncio.gather(*map(follow, sockets))

    asyncio.run(watch_all())
    assert len(delays) == WATCHERS * LINES
    print(f"  {WATCHERS} sockets on {len(runs)} runs get a line after {median(delays) * 1000:.0f} ms,", end=" ")
    print(f"at worst {max(delays) * 1000:.0f} ms")


def scheduling(circus):
    for _ in range(count := 200):
        circus.publish(flow("start > end", start=start(schedule={"every": "cron", "cron": "* * * * *"})))
    until(lambda: time.sleep(1) or time.time() % 60 < 2, 70)
    minute = time.time() // 60 * 60

    def ends():
        runs = circus.get(f"runs/?trigger=schedule&status=success&limit={count}")["results"]
        late = [datetime.fromisoformat(run["endedAt"]).timestamp() - minute for run in runs]
        return len(late) == count and min(late) > 0 and late

    print(f"  {count} schedules of the same minute have all ended {max(until(ends, 50)):.1f} s after it")


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "circus.settings"
    django.setup()
    with closing(Installation(environment=METRICS)) as small, closing(Installation(environment=METRICS)) as big:
        usual, large = Filled(small, 1), Filled(big, 10)
        paths = small.get("schema/?format=json")["paths"]
        reading(usual, large, paths)
        whole_jobs(usual, large)
        watching(small)
        writing(usual, large, paths)
        scheduling(small)


if __name__ == "__main__":
    main()
