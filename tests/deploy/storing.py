"""Makes a small installation and keeps it for later releases to open: `python -m tests.deploy.storing VERSION`."""

import json
import sys
import time
from contextlib import closing
from pathlib import Path

from tests.support.approvals import approval
from tests.support.connections import connect
from tests.support.files import upload
from tests.support.flows import (
    each,
    flow,
    log,
    memory,
    node,
    notify,
    post,
    set_,
    start,
    stop,
    sub_flow,
    terminate,
    wait,
)
from tests.support.installation import Installation
from tests.support.service import Service
from tests.support.tables import make_table
from tests.support.waiting import until

STORED = Path(__file__).with_name("stored")
SIGNING_SECRET = "kept-through-every-upgrade"
TYPED_KEY = "k9Zt4mQ7xWb2Lr8VnC3pHs6d"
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


class Bank:
    """It refuses what is in `refused`, and lists its orders as `orders` has them."""

    def __init__(self):
        self.refused, self.orders = [], [1, 2, 3]

    def answer(self, received):
        if (received.path, received.body) in self.refused:
            return 503
        return self.orders if received.path == "/orders" else {"receipt": "R-1"}


def failed_runs(circus, bank, connection, chat_url):
    """Each with the calls that are left to make."""

    def call(path, body=None, method="POST"):
        return node("HTTP_REQUEST", method=method, url=path, json=body, connection=connection)

    steps = {"list": call("/orders", method="GET"), "loop": each("{{ payload.body }}"), "t": terminate()}
    steps["pay"] = call("/pay", "{{ loop.item }}")
    paying = "start > list > loop:each > pay; pay:error > t; loop:done > end"
    bank.refused = [("/pay", 2), ("/ship", "R-1")]
    mark, tell = call("/mark", "{{ loop.item }}", "PUT"), notify(chat_url)
    marking = circus.run(flow(f"{paying}; pay > mark > loop; list > tell", **steps, mark=mark, tell=tell))
    reordered = circus.run(flow(f"{paying}; pay > loop", **steps))
    bank.orders = [3, 2, 1]
    circus.retry(reordered)
    table = make_table(circus, {"Name": "text"}, name="Welcomed")
    ship = call("/ship", "R-1")
    welcome = flow(
        "start > find:missing > add > ship > end; ship:error > t; find:found > end",
        find=node("FIND_ROWS", table=table, where={"Name": "Ada"}, take="first"),
        add=node("ADD_ROWS", table=table, fields={"Name": "Ada"}),
        ship=ship,
        t=terminate(),
    )
    child = flow("start > pay > ship > end; ship:error > t", pay=call("/pay", "{{ uuid() }}"), ship=ship, t=terminate())
    sub = sub_flow(circus.publish(child)) | {"retry": {"attempts": 2, "waitSeconds": 0}}
    calling = flow(
        "start > count > sub:success > end; sub:failure > t",
        count=memory("add", "persist", value=1),
        sub=sub,
        t=terminate("Down"),
    )
    return {
        marking["id"]: [["/pay", 2], ["/mark", 2], ["/pay", 3], ["/mark", 3]],
        reordered["id"]: [["/pay", 2]],
        circus.run(welcome)["id"]: [["/ship", "R-1"]],
        circus.run(calling)["id"]: [["/ship", "R-1"]],
    }


def store(release):
    with closing(Installation("memory")) as circus, closing(Service((bank := Bank()).answer)) as served:
        connection = connect(circus, "bearer", address=served.url, token="the-bank-token")
        charge = post("/charge", connection=connection)
        keyed = circus.publish(flow("start > call > end", call=post(f"https://chat.example/hooks/{TYPED_KEY}")))
        signature = {"sender": "github", "secret": SIGNING_SECRET}
        hooked = circus.publish(flow("start > end", start=start(webhook={"signature": signature})))
        ended = {run["id"]: history_of(circus, run["id"]) for run in ended_runs(circus, charge)}
        waiting = waiting_runs(circus, charge)
        until(lambda: all(circus.read(run)["status"] == "waiting" for run, _ in waiting))
        known = {
            "token": circus.token,
            "webhook": hooked["webhookUrl"].removeprefix(circus.url),
            "ended": ended,
            "failed": failed_runs(circus, bank, connection, served.url),
            "connection": connection,
            "keyed": keyed["id"],
            "waiting": {run["id"]: output for run, output in waiting},
            "timersDueAt": time.time() + TIMER_SECONDS,
        }
        circus.stop()
        STORED.mkdir(exist_ok=True)
        circus.command("backup", str(STORED / f"{release}.backup"), "--with-keys")
    (STORED / f"{release}.json").write_text(json.dumps(known, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    store(sys.argv[1])
