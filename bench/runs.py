"""How quickly runs go, by webhook and by API, with Redis and without; and how a loop's cost grows with its list."""

import asyncio
import itertools
import json
import time
from contextlib import closing
from statistics import median

import aiohttp

from tests.support.flows import each, flow, get, set_, start, stop, when
from tests.support.installation import Installation
from tests.support.service import Service

WARM_UP_SECONDS = 1
SECONDS = 5
HOOKED = start(webhook={"respond": "when_done"})


def decision():
    nodes = {"price": set_(total="{{ payload.n * 3 }}"), "check": when("{{ payload.total }}", ">", 50)}
    return flow("start > price > check:yes > end; check:no > other", start=HOOKED, other=stop(), **nodes)


def chain(length):
    steps = {f"n{number}": set_(n="{{ payload.n + 1 }}") for number in range(length)}
    return flow(f"start > {' > '.join(steps)} > end", start=HOOKED, **steps)


def loop():
    steps = {
        "a": set_(net="{{ payload.n * 3 }}"),
        "b": set_(gross="{{ payload.net + 2 }}"),
        "c": set_(tag="#{{ payload.n }}"),
    }
    return flow("start > loop:each > a > b > c > loop:done > end", start=HOOKED, loop=each(), **steps)


async def _load(url, body_for, callers, headers):
    numbers, latencies = itertools.count(), []

    async def call_until(session, deadline):
        while (began := time.perf_counter()) < deadline:
            async with session.post(url, data=body_for(next(numbers))) as reply:
                await reply.read()
            assert reply.status in (200, 201), reply.status
            latencies.append(time.perf_counter() - began)

    headers = {"Content-Type": "application/json", **headers}
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), headers=headers) as session:
        for seconds in (WARM_UP_SECONDS, SECONDS):
            latencies.clear()
            began = time.perf_counter()
            await asyncio.gather(*(call_until(session, began + seconds) for _ in range(callers)))
    return median(latencies) * 1000, len(latencies) / (time.perf_counter() - began)


def load(name, url, callers=1, body_for=lambda n: json.dumps({"n": n % 40}), headers=()):
    median_ms, per_second = asyncio.run(_load(url, body_for, callers, dict(headers)))
    print(f"  {name:44} {median_ms:8.1f} ms {per_second:8.0f} a second", flush=True)


def peak_mib(process):
    with open(f"/proc/{process.pid}/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def stored_kb(circus):
    with circus.database() as database:
        return (
            database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
            / 1000
        )


def speed(circus):
    decide, slow = circus.publish(decision()), Service(lambda _: asyncio.sleep(0.2, {}))
    before = stored_kb(circus)
    load("4 steps, one caller", decide["webhookUrl"])
    print(f"  {'stored for each':44} {(stored_kb(circus) - before) / _count(circus):8.1f} kB")
    load("4 steps, 50 callers", decide["webhookUrl"], 50)
    load("100 steps", circus.publish(chain(100))["webhookUrl"])
    load("1,000 steps", circus.publish(chain(1000))["webhookUrl"])
    calling = circus.publish(flow("start > call > end", start=HOOKED, call=get(slow.url)))
    load("a call of 200 ms, 100 callers", calling["webhookUrl"], 100)
    by_api = f"{circus.url}/api/v1/flows/{decide['id']}/runs/?wait=10"
    load(
        "4 steps by API",
        by_api,
        1,
        lambda n: json.dumps({"input": {"n": n}}),
        {"Authorization": f"Bearer {circus.token}"},
    )


def growth(circus):
    url, worker = circus.publish(loop())["webhookUrl"], circus.child("worker")
    idle_mib = peak_mib(worker)
    for count in (1000, 10_000, 100_000):
        rows, before, runs_before = json.dumps([{"n": n} for n in range(count)]), stored_kb(circus), _count(circus)
        load(f"a loop of 3 steps over {count:,} rows", url, 1, lambda _, rows=rows: rows)
        each_kb = (stored_kb(circus) - before) / (_count(circus) - runs_before)
        print(f"    {each_kb:.0f} kB stored each; the worker peaked {peak_mib(worker) - idle_mib:.0f} MiB above idle")


def _count(circus):
    return len(list(circus.every("runs/?limit=200")))


def main():
    for size in ("redis", "memory"):
        with closing(Installation(size, start=False)) as circus:
            began = time.perf_counter()
            circus.start()
            seconds, family = time.perf_counter() - began, [circus.process, *circus.process.children()]
            print(f"{size}: healthy after {seconds:.1f} s, in {sum(p.memory_info().rss for p in family) >> 20} MiB")
            speed(circus)
    with closing(Installation()) as circus:
        growth(circus)
