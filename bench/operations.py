"""Admin, backup, restore and retention on a long history: `python -m bench.operations [RUNS]`."""

import os
import sqlite3
import statistics
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, closing

from tests.support.flows import flow, log, stop, when
from tests.support.installation import Installation
from tests.support.links import sign_in_request
from tests.support.servers import Postgres

DAYS = 100
FLOWS = 20
PAGES = {
    "runs": "runtime/run/",
    "runs, last page": "runtime/run/?p=100",
    "runs of a flow": "runtime/run/?flow__id__exact={flow}",
    "open runs": "runtime/run/?open=yes",
    "runs of a status that none has": "runtime/run/?status__exact=cancelled",
    "search": "runtime/run/?q=10452",
    "health": "housekeeping/health/",
}
INDEX_ALL = """
from django.db import connection
from runtime.insight.indexing import index_some
from runtime.store.transactions import transact
while transact(lambda outbox: index_some(outbox.sql, 5000)):
    pass
if connection.vendor == "postgresql":
    connection.cursor().execute("VACUUM ANALYZE")
"""


def multiply(circus, runs):
    """Copies of one real run of each flow, spread evenly over the days."""
    step_ms = DAYS * 86_400_000 // runs
    at_ms = f"({int(time.time() * 1000)} - {step_ms} * (copy.n + 1))"
    moment, run_id = f"datetime({at_ms} / 1000, 'unixepoch')", f"printf('%012x7%019x', {at_ms}, copy.n)"
    changed = {"id": run_id, "run_id": run_id, "created_at": moment, "ended_at": moment}
    with closing(sqlite3.connect(circus.folder / "data/circus.sqlite3")) as database, database:
        database.execute("CREATE TEMP TABLE copy (n, original)")
        originals = [run_id for (run_id,) in database.execute("SELECT id FROM runtime_run")]
        database.executemany("INSERT INTO copy VALUES (?, ?)", ((n, originals[n % FLOWS]) for n in range(runs)[::-1]))
        for table, key in (("runtime_run", "id"), ("runtime_runinput", "run_id"), ("runtime_journalchunk", "run_id")):
            names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(changed.get(name, f'"{name}"') for name in names)
            database.execute(f"INSERT INTO {table} SELECT {values} FROM copy CROSS JOIN {table} ON {key} = original")


def timed_command(circus, label, *words):
    began = time.monotonic()
    process = subprocess.Popen([circus.program, *map(str, words)], env=circus.environment, stdout=subprocess.PIPE)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    seconds, said = time.monotonic() - began, process.stdout.readline().decode().strip()
    print(f"{label}: {seconds:.0f} s ({used.ru_utime + used.ru_stime:.0f} s of CPU), {used.ru_maxrss >> 10} MB. {said}")


def time_admin(circus, label, flow_id):
    timed_command(circus, f"{label}, indexing", "shell", "-v0", "-c", INDEX_ALL)
    circus.start()
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
    browser.open(sign_in_request(circus))
    for name, page in PAGES.items():
        times = []
        for _ in range(5):
            began = time.monotonic()
            reply = browser.open(f"{circus.url}/admin/{page.format(flow=flow_id)}")
            assert b"Circus admin" in reply.read()
            times.append(time.monotonic() - began)
        print(f"{label}, {name}: {statistics.median(times) * 1000:.0f} ms")


def main(runs=1_000_000):
    with ExitStack() as stack:
        circus = stack.enter_context(closing(Installation("memory")))
        nodes = {"check": when("{{ payload.total }}", ">", 10), "say": log("Order {{ payload.order }}")}
        file = flow("start > check:yes > say > end; check:no > small", small=stop("failure", message="Small"), **nodes)
        made = [circus.run(file, {"order": number, "total": number}) for number in range(FLOWS)]
        circus.stop()
        multiply(circus, runs)
        time_admin(circus, "SQLite", made[0]["flowId"])
        timed_command(circus, "Backup", "backup", backup := circus.folder / "backup")
        print(f"The backup takes {backup.stat().st_size >> 20} MB")

        url = stack.enter_context(closing(Postgres())).new_database()
        copy = Installation("memory", with_admin=False, start=False, environment={"DATABASE_URL": url})
        timed_command(stack.enter_context(closing(copy)), "Restore into PostgreSQL", "restore", backup)
        time_admin(copy, "PostgreSQL", made[0]["flowId"])

        circus.expect(200, "PUT", "workspaces/1/retention/", {"dataDays": DAYS - 10, "runDays": DAYS - 5})
        circus.stop()
        timed_command(circus, "Deleting 5% and erasing 5%", "tidy")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
