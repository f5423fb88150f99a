import asyncio
import random
import re
import time
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from urllib.parse import urlsplit

import psycopg

from runtime.store.leases import LEASE_SECONDS
from tests.support.client import request
from tests.support.flows import each, flow, get, memory, post, start, sub_flow, terminate, wait
from tests.support.installation import Installation
from tests.support.servers import Redis, free_port
from tests.support.service import Service
from tests.support.waiting import until

SENDERS = 8
RUNS_A_SECOND = 40
STUCK_SECONDS = 60
REFUSED_ONE_IN = 20


class Storm:
    def __init__(self, postgres, seed, say):
        self.postgres, self.redis, self.random, self.say = postgres, Redis(), random.Random(seed), say
        self.database_url = postgres.new_database()
        urls = {"DATABASE_URL": self.database_url, "REDIS_URL": self.redis.url}
        self.circus = Installation("postgres", environment=urls, start=False)
        self.shop = Service(self._answer)
        self.charges, self.refused, self.doubts = Counter(), set(), Counter()
        self.ports = [self.circus.port, free_port()]
        self.webs = [self.circus.spawn("web", "--port", str(port)) for port in self.ports]
        self.workers = [self.circus.spawn("worker") for _ in range(2)]
        self.endings_seen, self.endings_changed = {}, set()

    def close(self):
        for close in (self.circus.close, self.shop.close, self.redis.stop):
            close()

    def _answer(self, received):
        """Some charges are refused once, so that many runs fail halfway and have to be carried on."""
        if received.method == "POST":
            if received.body not in self.refused and zlib.crc32(received.body.encode()) % REFUSED_ONE_IN == 0:
                self.refused.add(received.body)
                return 503
            self.charges[received.body] += 1
        return asyncio.sleep(0.03, {})

    def blow(self, count):
        """Every kind of fault happens at least once, while runs keep coming. Returns the damage."""
        until(self.circus.is_healthy, 90)
        path, seconds = self._publish(), max(count / RUNS_A_SECOND, 20)
        faults = [
            self.kill_worker,
            self.kill_web,
            self.freeze_worker,
            self.flush_redis,
            self.restart_redis,
            self.restart_postgres,
        ]
        with ThreadPoolExecutor(SENDERS) as senders:
            sending = [senders.submit(self._send, path, number, seconds * SENDERS / count) for number in range(count)]
            while not all(sent.done() for sent in sending):
                for fault in self.random.sample(faults, len(faults)):
                    time.sleep(self.random.uniform(0.5, 3))
                    self.say(f"{sum(sent.done() for sent in sending)} runs accepted: {fault.__name__}")
                    fault()
                    self._look()
                    self._carry_on()
        self._settle()
        return self._damage({sent.result() for sent in sending}, count)

    def _settle(self):
        """However long the queue is, runs are stuck only once none has ended for a while."""
        ended, ended_at = 0, time.monotonic()
        while self._look() + self._carry_on() and time.monotonic() - ended_at < STUCK_SECONDS:
            if len(self.endings_seen) > ended:
                ended, ended_at = len(self.endings_seen), time.monotonic()
            time.sleep(1)

    def _carry_on(self):
        """As a person does who accepts every doubt. Returns how many runs have failed and are yet to succeed."""
        failed = self._rows(
            """SELECT latest.id::text, json::json->>'number' FROM (
                SELECT DISTINCT ON (COALESCE(first_try_id, id)) id, status FROM runtime_run WHERE parent_id IS NULL
                ORDER BY COALESCE(first_try_id, id), id DESC
            ) latest JOIN runtime_runinput ON run_id = latest.id WHERE status LIKE 'fail%'"""
        )
        for run_id, number in failed:
            with suppress(OSError, HTTPException):
                status, answer = self.circus.call("POST", f"runs/{run_id}/carry-on/", {})
                if status == 409 and "doubts" in answer:
                    self.doubts[number] += len(answer["doubts"])
                    self.circus.call("POST", f"runs/{run_id}/carry-on/", {"accepted": answer["doubts"]})
        return len(failed)

    def _publish(self):
        def charge(what):
            return post(f"{self.shop.url}/charge", json="{{ input.number }} " + what)

        child = flow(
            "start > read > charge > end; charge:error > t",
            read=get(self.shop.url),
            charge=charge("child"),
            t=terminate(),
        )
        parent = flow(
            "start > count > loop:each > charge > loop:done > nap > sub:success > end;"
            "charge:error > t; sub:failure > failed",
            start=start(webhook={"respond": "at_once"}),
            count=memory("add", "persist", value=1),
            loop=each([1, 2], parallel="{{ input.number % 2 + 1 }}"),
            charge=charge("{{ loop.item }}"),
            nap=wait("{{ input.number % 4 * 0.7 }}"),
            sub=sub_flow(self.circus.publish(child), input="{{ input }}"),
            t=terminate(),
            failed=terminate("{{ payload.message }}"),
        )
        return urlsplit(self.circus.publish(parent)["webhookUrl"]).path

    def _send(self, path, number, pause_seconds):
        """As a careful sender does: again and again with one key, until the event is accepted."""

        def accepted():
            url = f"http://127.0.0.1:{random.choice(self.ports)}{path}"
            with suppress(OSError, HTTPException):
                status, answer = request("POST", url, {"number": number}, {"Idempotency-Key": str(number)})
                return status == 202 and answer["runId"]

        time.sleep(pause_seconds)
        return until(accepted, 120)

    def kill_worker(self):
        self.workers.pop(self.random.randrange(2)).kill()
        self.workers.append(self.circus.spawn("worker"))

    def kill_web(self):
        which = self.random.randrange(2)
        self.webs[which].kill()
        self.webs[which].wait()
        self.webs[which] = self.circus.spawn("web", "--port", str(self.ports[which]))

    def freeze_worker(self):
        (worker := self.random.choice(self.workers)).suspend()
        time.sleep(LEASE_SECONDS + 3)
        worker.resume()

    def flush_redis(self):
        self.redis.flush()

    def restart_redis(self):
        self.redis.stop()
        time.sleep(1)
        self.redis.start()

    def restart_postgres(self):
        self.postgres.stop()
        self.postgres.start()

    def _rows(self, query):
        with psycopg.connect(self.database_url) as connection:
            return connection.execute(query).fetchall()

    def _look(self):
        """Compare every ending with how it was first seen, and return how many runs are open."""
        runs = self._rows("SELECT id::text, ended_at, status, code, message, last_seq FROM runtime_run")
        for run_id, *state in runs:
            if (state[0] or run_id in self.endings_seen) and self.endings_seen.setdefault(run_id, state) != state:
                self.endings_changed.add(run_id)
        return sum(ended_at is None for _, ended_at, *_ in runs)

    def _faults_logged(self):
        log = self.circus.server_log()
        found = [match.start() for match in re.finditer("met a fault|was dropped", log)]
        for position in found:
            self.say(log[log.rfind("\n", 0, position) + 1 : position + 8000])
        return found

    def _damage(self, accepted, count):
        stuck = self._look()
        tries = self._rows("SELECT id::text, first_try_id, message FROM runtime_run WHERE parent_id IS NULL")
        first_tries = {run_id for run_id, first_try_id, _ in tries if first_try_id is None}
        ((counted,),) = self._rows("SELECT value::integer FROM runtime_memoryentry")
        endings, repeats = Counter(message for *_, message in tries), Counter()
        for charge, times in self.charges.items():
            repeats[charge.split()[0]] += times - 1
        self.say(f"{len(tries)} tries, {self.doubts.total()} doubts, {len(self.charges)} unsafe calls: {dict(endings)}")
        return {
            "lost": len(accepted - first_tries),
            "stuck": stuck,
            "never finished": count - endings["Done"],
            "unsafe calls repeated without a doubt": (repeats - self.doubts).total(),
            "unsafe calls skipped": 3 * count - len(self.charges),
            "endings changed": len(self.endings_changed),
            "events run twice": len(first_tries) - count,
            "counted wrongly": abs(counted - count),
            "faults logged": len(self._faults_logged()),
        }
