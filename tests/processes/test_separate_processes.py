"""`circus web` and `circus worker` on PostgreSQL and Redis, as on several machines."""

import time

from runtime.store.admission import OFFER_SECONDS
from runtime.store.leases import LEASE_SECONDS
from tests.support.client import ending, request
from tests.support.flows import flow, post, start, terminate
from tests.support.waiting import until


def test_a_frozen_worker_loses_its_run_and_can_do_nothing_more(installation, service):
    circus, charge, ship = installation("postgres", start=False), service().hold(), service()
    circus.spawn("web", "--port", str(circus.port))
    until(circus.health, 60)
    file = flow(
        "start > charge > ship > end; charge:error > t", charge=post(charge.url), ship=post(ship.url), t=terminate()
    )
    published = circus.publish(file)

    unwanted, run = circus.begin(published), circus.begin(published)
    assert request("GET", f"{circus.url}/healthz") == (503, {"detail": "No worker is running."})
    assert ending(circus.cancel(unwanted))[:2] == ("cancelled", "USER_CANCELLED")

    frozen = circus.spawn("worker")
    until(lambda: charge.received, 60)
    frozen.suspend()
    charge.release()
    other = circus.spawn("worker")
    ended = circus.finish(run)
    frozen.resume()
    other.terminate()
    other.wait(60)
    assert circus.run(flow("start > end"))["status"] == "success"
    assert (ended["message"], len(charge.received), ship.received, circus.read(run)) == (
        "OUTCOME_UNKNOWN",
        1,
        [],
        ended,
    )


def test_a_long_outage_of_redis_costs_no_worker_its_runs(installation, service):
    circus, charge = installation("postgres", start=False), service().hold()
    circus.spawn("web", "--port", str(circus.port))
    until(circus.health, 60)
    quick = circus.publish(flow("start > end", start=start(webhook={"respond": "at_once"})))
    doomed = circus.publish(flow("start > end"))
    circus.begin(doomed)
    circus.expect(204, "DELETE", f"flows/{doomed['id']}/")
    circus.command("shell", "-c", "from runtime.tasks import carry; carry.delay([]); print('Sent')")
    workers = [circus.spawn("worker") for _ in range(2)]
    charging = circus.publish(flow("start > charge > end", charge=post(charge.url, {"timeoutSeconds": 150})))
    runs = [circus.begin(charging) for _ in range(6)]
    until(lambda: len(charge.received) == 6, 60)

    circus.redis.stop()
    queued = [request("POST", quick["webhookUrl"], {})[1]["runId"] for _ in range(250)]
    time.sleep(OFFER_SECONDS + LEASE_SECONDS + 1)
    circus.redis.start()
    charge.release()
    assert {circus.finish(run)["status"] for run in [*runs, {"id": queued[-1]}]} == {"success"}
    assert ([worker.poll() for worker in workers], "was dropped" in circus.server_log()) == ([None, None], False)


def test_a_transaction_that_postgresql_cut_off_is_tried_again_like_any_outage(shared_installation):
    program = """
import time
from runtime.store.threads import UNAVAILABLE
from runtime.store.transactions import transact
try:
    transact(lambda box: (box.sql.execute("SET LOCAL idle_in_transaction_session_timeout = 1"), time.sleep(1)))
except UNAVAILABLE:
    print("Away")
"""
    assert shared_installation("postgres").command("shell", "-c", program) == "Away"
