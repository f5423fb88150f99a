"""Makes a small installation and keeps it for later releases to open: `python -m tests.deploy.storing VERSION`."""

import json
import sys
import time
from contextlib import closing
from pathlib import Path

from tests.support.approvals import approval
from tests.support.connections import connect
from tests.support.files import upload
from tests.support.flows import each, flow, log, memory, node, post, set_, start, stop, sub_flow, terminate, wait
from tests.support.installation import Installation
from tests.support.service import Service
from tests.support.tables import make_table
from tests.support.waiting import until

STORED = Path(__file__).with_name("stored")
SIGNING_SECRET = "kept-through-every-upgrade"
RUN_FIELDS = ("status", "message", "code", "endedBy", "nodeId", "input", "output", "nodeExecutions", "endedAt")
STEP_FIELDS = ("nodeId", "port", "input", "output")
TIMER_SECONDS = 40


def history_of(circus, run_id):
    run, steps = circus.get(f"runs/{run_id}/"), circus.get(f"runs/{run_id}/steps/")["results"]
    details = [circus.get(f"runs/{run_id}/steps/{step['step']}/") for step in steps]
    return {
        **{name: run[name] for name in RUN_FIELDS},
        "log": [line["message"] for line in circus.log(run)],
        "steps": [[step[name] for name in STEP_FIELDS] for step in details],
    }


def ended_runs(circus, charge):
    totals = flow(
        "start > loop:each > double > loop; loop:done > say > end",
        loop=each(),
        double=set_(twice="{{ payload.price * 2 }}"),
        say=log("Größe {{ payload.results | length }}"),
    )
    return [
        circus.run(totals, [{"price": 19.99}, {"price": 2**70}]),
        circus.run(totals, [{"price": "n/a"}]),
        circus.run(flow("start > charge > end", charge=charge, end=terminate("Receipt {{ payload.body.receipt }}"))),
        circus.cancel(circus.begin(flow("start > pause > end", pause=wait(3600)))),
    ]


def waiting_runs(circus, charge):
    """Each with the output that it must end with."""
    table = make_table(circus, {"Name": "text"}, [{"Name": "Ada"}])
    asking = circus.publish(
        flow(
            "start > ask:approved > find > end; ask:timed_out > find",
            ask=approval(answerWithin=365),
            find=node("FIND_ROWS", table=table),
            end=stop(output="{{ payload.rows[0].Name }}"),
        )
    )
    calling = flow("start > child:success > end", child=sub_flow(asking, outputOnly=True))
    receipt = stop(output="{{ nodes.charge.body.receipt }}")
    joining = flow(
        "start > charge > join > end; start > pause > join",
        charge=charge,
        pause=wait(TIMER_SECONDS),
        join=node("JOIN"),
        end=receipt,
    )
    looping = flow(
        "start > loop:each > count > pause > loop; loop:done > total > end",
        loop=each(),
        count=memory("add", "persist", value=1),
        pause=wait("{{ payload.seconds }}"),
        total=memory("get", "persist"),
        end=stop(output="{{ payload.value }}"),
    )
    reading = circus.publish(
        flow(
            "start > pause > read > end",
            pause=wait(TIMER_SECONDS),
            read=node("READ_TABLE", file="{{ payload.sheet }}"),
        )
    )
    return [
        (circus.begin(asking), "Ada"),
        (circus.begin(calling), "Ada"),
        (circus.begin(joining), "R-1"),
        (circus.begin(looping, [{"seconds": 0}, {"seconds": TIMER_SECONDS}, {"seconds": 0}]), 3),
        (
            circus.begin(reading, {"sheet": upload(circus, reading, "a.csv", b"sku,count\nA,2\n")}),
            [{"sku": "A", "count": 2}],
        ),
    ]


def store(release):
    with closing(Installation("memory")) as circus, closing(Service(lambda _: {"receipt": "R-1"})) as bank:
        charge = post("/charge", connection=connect(circus, "bearer", address=bank.url, token="the-bank-token"))
        signature = {"sender": "github", "secret": SIGNING_SECRET}
        hooked = circus.publish(flow("start > end", start=start(webhook={"signature": signature})))
        ended = {run["id"]: history_of(circus, run["id"]) for run in ended_runs(circus, charge)}
        waiting = waiting_runs(circus, charge)
        until(lambda: all(circus.read(run)["status"] == "waiting" for run, _ in waiting))
        known = {
            "token": circus.token,
            "webhook": hooked["webhookUrl"].removeprefix(circus.url),
            "ended": ended,
            "waiting": {run["id"]: output for run, output in waiting},
            "timersDueAt": time.time() + TIMER_SECONDS,
        }
        circus.stop()
        STORED.mkdir(exist_ok=True)
        circus.command("backup", str(STORED / f"{release}.backup"), "--with-keys")
    (STORED / f"{release}.json").write_text(json.dumps(known, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    store(sys.argv[1])
