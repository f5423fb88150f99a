"""Ten times the load that Circus can carry, and with SOAK_MINUTES a long steady one."""

import asyncio
import os
import time
from collections import Counter
from contextlib import closing
from statistics import median

import aiohttp

from bench._growth import timed
from bench.runs import decision
from tests.support.flows import each, flow, get, memory, set_, start, sub_flow, wait
from tests.support.forms import session_of, visit
from tests.support.installation import Installation
from tests.support.service import Service
from tests.support.waiting import until

SECONDS = 40
AT_ONCE = start(webhook={"respond": "at_once"})
TICK_SECONDS = 0.02


def memory_mib(circus):
    return sum(process.memory_info().rss for process in (circus.process, *circus.process.children())) >> 20


def counts(circus):
    with circus.database() as database:
        return Counter(dict(database.execute("SELECT status, count(*) FROM runtime_run GROUP BY status")))


async def offer(url, per_second, seconds, body, headers=None):
    """An open loop: calls come at this rate however slowly they are answered."""
    replies, calls = Counter(), set()

    async def call(session):
        try:
            async with session.post(url, json=body) as reply:
                await reply.read()
            replies[reply.status if reply.ok or "Retry-After" in reply.headers else "no Retry-After"] += 1
        except (aiohttp.ClientError, TimeoutError) as error:
            replies[type(error).__name__] += 1

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=6000), headers=headers) as session:
        began, sent = time.monotonic(), 0
        while (elapsed := time.monotonic() - began) < seconds:
            for _ in range(due := int(elapsed * per_second) - sent):
                calls.add(task := asyncio.create_task(call(session)))
                task.add_done_callback(calls.discard)
            sent += due
            await asyncio.sleep(TICK_SECONDS)
        await asyncio.gather(*calls)
    return replies


def flood(circus, name, url, per_second, body, headers=None):
    small, cookie, before = circus.publish(decision()), session_of(circus), counts(circus).total()
    memory, editor, beside = [], [], []

    def open_editor():
        for path in (f"/flows/{small['id']}/", f"/api/v1/flows/{small['id']}/", "/api/v1/catalog/"):
            assert visit(circus.url + path, cookie).status == 200

    def look():
        memory.append(memory_mib(circus))
        editor.append(timed(open_editor))
        beside.append(timed(lambda: circus.expect(200, "POST", small["webhookUrl"], {"n": 1})))

    async def under_load():
        offering = asyncio.create_task(offer(url, per_second, SECONDS, body, headers))
        while not (await asyncio.wait([offering], timeout=2))[0]:
            await asyncio.to_thread(look)
        return offering.result()

    replies, began = asyncio.run(under_load()), time.monotonic()
    until(lambda: time.sleep(0.5) or set(+counts(circus)) == {"success"}, 900)
    accepted = sum(count for status, count in replies.items() if status in (200, 201, 202))
    print(f"  {name}, {per_second:,} a second for {SECONDS} s: {dict(replies)}")
    print(f"    {counts(circus).total() - before - len(beside):,} of {accepted:,} accepted runs succeeded,", end=" ")
    print(f"the last {time.monotonic() - began:.0f} s after the load")
    print(f"    memory in MiB: {memory[::3]}")
    print(f"    the editor's requests: median {median(editor):.0f} ms, at worst {max(editor):.0f} ms")
    print(f"    another flow's run: median {median(beside):.0f} ms, at worst {max(beside):.0f} ms", flush=True)


def soak(circus, minutes):
    shop = Service()
    steps = {"call": get(shop.url), "count": memory("add", "persist", value=1), "a": set_(n=1), "nap": wait(2)}
    mixed = flow(
        "start > call > count > loop:each > a > loop:done > nap > sub:success > end",
        start=AT_ONCE,
        loop=each("{{ input }}"),
        sub=sub_flow(circus.publish(flow("start > end"))),
        **steps,
    )
    url = circus.publish(mixed)["webhookUrl"]
    for minute in range(1, minutes + 1):
        replies = asyncio.run(offer(url, 30, 60, list(range(20))))
        shop.received.clear()
        files = sum(child.num_fds() for child in circus.process.children())
        print(f"  minute {minute}: {memory_mib(circus)} MiB, {files} open files, {dict(replies)}", flush=True)
    until(lambda: time.sleep(0.5) or set(+counts(circus)) == {"success"}, 60)


def main():
    with closing(Installation()) as circus:
        if minutes := int(os.environ.get("SOAK_MINUTES", "0")):
            soak(circus, minutes)
            return
        looping = flow(
            "start > loop:each > a > loop:done > end",
            start=AT_ONCE,
            loop=each("{{ input }}"),
            a=set_(n="{{ payload }}"),
        )
        published, rows = circus.publish(looping), list(range(1000))
        flood(circus, "A loop over 1,000 items by webhook", published["webhookUrl"], 1200, rows)
        by_api, token = f"{circus.url}/api/v1/flows/{circus.publish(decision())['id']}/runs/", f"Bearer {circus.token}"
        flood(circus, "4 steps by API", by_api, 1500, {"input": {"n": 1}}, {"Authorization": token})


if __name__ == "__main__":
    main()
