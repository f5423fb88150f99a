"""How fast history answers with a million runs, on each database. `HISTORY_RUNS` and `HISTORY_SIZES` narrow it."""

import os
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from bench._growth import timed
from tests.support.chromium import chromium_path
from tests.support.flows import each, flow, log, set_
from tests.support.installation import Installation
from tests.support.links import sign_in_profile
from tests.support.servers import Postgres

RUNS = int(os.environ.get("HISTORY_RUNS", "1000000"))
FLOWS = 50
VERSIONS = 20
DAYS = 30
STEPS = 100_000

# The list of steps, and the path up to its ending, which comes after the log's last line.
UNTIL_SHOWN = """async () => {
    while (!["ol[aria-label=Steps]", "[data-ended]"].every(part => document.querySelector(part)))
        await new Promise(resolve => setTimeout(resolve, 10));
}"""


def fill():
    """Runs inside the installation. Half the runs are one flow's, whose id it prints.

    One run in 50 fails, and one in 25,000 is cancelled.
    """
    from django.db import connection, transaction

    from accounts.models import Workspace
    from runtime.insight.indexing import index_some
    from runtime.models import Flow
    from runtime.store.sql import Sql

    sql, span_ms = Sql(), DAYS * 86_400_000
    at = f"({int(time.time() * 1000) - span_ms - 60_000} + n * {span_ms // RUNS})"
    if connection.vendor == "sqlite":
        sql.execute("PRAGMA cache_size = -200000")
        run_id = f"printf('%%012x7%%019x', {at}, n)"
        began, ended = (f"strftime('%%Y-%%m-%%d %%H:%%M:%%f', ({at} + {ms}) / 1000.0, 'unixepoch')" for ms in (0, 40))
    else:
        sql.execute("SET idle_in_transaction_session_timeout = 0")
        # Building it once at the end takes a fraction of the time.
        ((trigram_index,),) = sql.rows("SELECT pg_get_indexdef('entries_by_words'::regclass)")
        sql.execute("DROP INDEX entries_by_words")
        sql.execute("SET session_replication_role = replica")  # Spares checking each row's keys, and the triggers.
        run_id = f"(lpad(to_hex({at}), 12, '0') || '7' || lpad(to_hex(n), 19, '0'))::uuid"
        began, ended = (f"to_timestamp(({at} + {ms}) / 1000.0)" for ms in (0, 40))
    numbers = """WITH RECURSIVE numbers (n) AS
        (SELECT CAST(%s AS bigint) UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < %s)"""
    flows = [Flow.objects.create(workspace=Workspace.objects.get(), name=f"Shop {n}") for n in range(FLOWS)]
    for one in flows:
        for number in range(1, VERSIONS + 1):
            one.published = one.versions.create(number=number, file=flow("start > end"))
        one.save()

    def by_flow(values):
        first, *others = values
        cases = (f"WHEN {n} THEN {value}" for n, value in enumerate(others))
        return f"CASE n %% {2 * FLOWS - 1} {' '.join(cases)} ELSE {first} END"

    def by_outcome(cancelled, failed, done):
        return f"CASE WHEN n %% 25000 = 1 THEN {cancelled} WHEN n %% 50 = 0 THEN {failed} ELSE {done} END"

    cast = "::uuid" if connection.vendor == "postgresql" else ""
    order = "'Order ' || (1000000 + n)"
    columns = {
        "id": run_id,
        "workspace_id": flows[0].workspace_id,
        "flow_id": by_flow(f"'{one.pk.hex}'{cast}" for one in flows),
        "version_id": f"{by_flow(one.published_id - VERSIONS + 1 for one in flows)} + n * {VERSIONS} / {RUNS}",
        "is_test": "false",
        '"trigger"': "'webhook'",
        "status": by_outcome("'cancelled'", "'failure'", "'success'"),
        "node_id": by_outcome("'dropped'", "'refused'", "'end'"),
        "message": by_outcome("'Not paid'", "'The shop refused it'", "'Shipped'"),
        "ended_by": "'node'",
        "created_at": began,
        "ended_at": ended,
    }
    given = f"""'{{"note":"' || {order} || '","to":"c' || (n * 7919 %% 50021) || '@example.com"}}'"""
    for first in range(0, RUNS, 20_000):
        between = [first, min(RUNS, first + 20_000)]
        with transaction.atomic():
            values = ", ".join(map(str, columns.values()))
            sql.execute(
                f"{numbers} INSERT INTO runtime_run ({', '.join(columns)}) SELECT {values} FROM numbers", between
            )
            inputs = f"INSERT INTO runtime_runinput (run_id, json, context) SELECT {run_id}, {given}, '{{}}'"
            sql.execute(f"{numbers} {inputs} FROM numbers", between)
            if connection.vendor == "postgresql":
                sql.execute(f"{numbers} INSERT INTO insight_unindexed SELECT {run_id} FROM numbers", between)
            index_some(sql, 20_000)
    if connection.vendor == "postgresql":
        sql.execute(trigram_index)
        sql.execute("VACUUM ANALYZE")  # As autovacuum would have, had the runs come over a month.
    print(flows[0].pk)


def report(name, action, times=5):
    took = [timed(action) for _ in range(times)]
    print(f"  {name:52} {median(took):6.0f} ms ({min(took):.0f} to {max(took):.0f})", flush=True)


def questions(flow_id):
    now = datetime.now(UTC)
    lists = {
        "the list": {},
        "a rare status": {"status": "cancelled"},
        "a flow's failures": {"flow": flow_id, "status": "failure,failed_transient"},
        "failures not yet handled": {"handled": "false"},
        "failures that are handled": {"handled": "true"},
        "a rare ending": {"flow": flow_id, "ending": "dropped"},
        "a trigger that no run has": {"trigger": "mailbox"},
        "a version, weeks ago": {"flow": flow_id, "version": 5, "until": (now - timedelta(days=20)).isoformat()},
        "an order number": {"search": "1010452"},
        "an order number after a common word": {"search": "Order 1010452"},
        "an order number in a flow": {"search": "1010452", "flow": flow_id},
        "an address": {"search": "c4711@example.com"},
        "a word in every run": {"search": "order"},
        "a word in every run, with a rare status": {"search": "order", "status": "cancelled"},
        "a word of the failures, among the successes": {"search": "refused", "status": "success"},
        "a word of the failures": {"search": "refused"},
        "two letters in none": {"search": "zq"},
        "a word in none": {"search": "zebra"},
    }
    paths = {name: f"/api/v1/runs/?{urlencode(query)}" for name, query in lists.items()}
    return paths | {
        "the overview": f"/api/v1/flows/{flow_id}/overview/?{urlencode({'since': now - timedelta(days=DAYS)})}",
        "admin's run list": "/admin/runtime/run/",
        "admin's run list, a rare status": "/admin/runtime/run/?status__exact=cancelled",
        "admin's run list, an order number": "/admin/runtime/run/?q=1010452",
        "admin's run list, a word in every run": "/admin/runtime/run/?q=order",
        "(an almost empty answer, to compare)": "/api/v1/me/",
    }


def open_long_runs(circus, page):
    """Each run is opened once, so that the server has kept nothing of it."""

    def show(run):
        page.goto(f"{circus.url}/runs/{run['id']}/", wait_until="commit")
        page.evaluate(UNTIL_SHOWN)

    show(circus.run(flow("start > end")))
    for name, step in (("", set_(n="{{ payload }}")), (", half of which log", log("Row {{ payload }}"))):
        published = circus.publish(flow("start > loop:each > step > loop:done > end", loop=each(), step=step))
        runs = [circus.run(published, list(range(STEPS // 2))) for _ in range(3)]
        report(f"opening a run of {STEPS:,} steps{name}", lambda runs=runs: show(runs.pop()), len(runs))


def measure(circus, browser):
    began = time.perf_counter()
    flow_id = circus.command("shell", "-c", "from bench.history import fill; fill()")
    print(f"  filled in {time.perf_counter() - began:.0f} s", flush=True)
    circus.start()
    page = browser.new_page()
    sign_in_profile(page.context, circus)

    def ask(path):
        assert page.request.get(circus.url + path, max_redirects=0).ok, path

    for name, path in questions(flow_id).items():
        report(name, lambda path=path: ask(path))
    open_long_runs(circus, page)
    page.close()


def main():
    for size in os.environ.get("HISTORY_SIZES", "sqlite postgres").split():
        with ExitStack() as stack:
            environment = {"PYTHONPATH": str(Path(__file__).parents[1])}
            if size == "postgres":
                environment["DATABASE_URL"] = stack.enter_context(closing(Postgres())).new_database()
            browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium_path())
            print(f"{RUNS:,} runs on {size}", flush=True)
            measure(stack.enter_context(closing(Installation(environment=environment, start=False))), browser)
            print(f"  load average {os.getloadavg()[0]:.1f}")
