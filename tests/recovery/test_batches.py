from collections import Counter

from tests.support.flows import flow, get, post, stop, sub_flow, terminate, wait
from tests.support.people import member_of, outsider_to
from tests.support.recovery import begin_batch, settled
from tests.support.waiting import until


def test_a_call_that_may_have_acted_is_sent_again_only_once_it_is_accepted(circus, service):
    statuses = {"sure": [503, 200], "unsure": [500, 200], "later": [503, 500, 200], "well": [503, 200]}
    statuses["handled"] = [503]
    shop = service(lambda received: statuses[received.body].pop(0))
    pay = post(shop.url, json="{{ payload }}")
    published = circus.publish(flow("start > pay > end; pay:error > down", pay=pay, down=terminate()))
    runs = {name: circus.run(published, name) for name in statuses}
    circus.retry(runs["later"])
    circus.retry(runs["well"])
    circus.call("PUT", f"runs/{runs['handled']['id']}/handled/")

    progress = settled(circus, batch := begin_batch(circus, "retry", published))

    assert (progress["succeeded"], progress["doubtful"]) == (1, 2)
    assert (progress["total"], [each["reason"][:23] for each in progress["leftOut"]]) == (
        4,
        ["It is marked as handled"],
    )
    assert Counter(shop.bodies) == {"sure": 2, "unsure": 1, "later": 2, "well": 2, "handled": 1}
    assert f"POST {shop.url}" in circus.get(f"batches/{batch['id']}/doubts/")["results"][0]["doubts"][0]["why"]

    circus.expect(200, "POST", f"batches/{batch['id']}/accept/")

    assert settled(circus, batch)["succeeded"] == 3
    assert Counter(shop.bodies) == {"sure": 2, "unsure": 2, "later": 3, "well": 2, "handled": 1}


def test_a_selection_is_carried_on_and_a_sub_flow_only_through_its_caller(circus, service):
    shop = service()
    child = circus.publish(flow("start > end", end=stop("failure", message="Broken")))
    published = circus.publish(flow("start > sub:success > end", sub=sub_flow(child)))
    chosen, other = circus.run(published), circus.run(published)
    circus.publish(flow("start > send > end", send=post(shop.url)), replacing=child)
    circus.publish(flow("start > sub:success > end", sub=sub_flow(child), end=stop(message="New")), replacing=published)
    run_ids = [chosen["id"], circus.get(f"runs/?parent={chosen['id']}")["results"][0]["id"]]

    progress = settled(circus, circus.expect(201, "POST", "batches/", {"action": "carry_on", "runIds": run_ids}))

    assert (progress["total"], progress["succeeded"], len(shop.received)) == (1, 1, 1)
    assert circus.read(other)["retries"] == []


def test_stopping_a_batch_spares_the_runs_that_it_has_not_reached(circus, service):
    stock = service(lambda _: 503)
    published = circus.publish(flow("start > stock > end; stock:error > t", stock=get(stock.url), t=terminate()))
    for _ in range(105):
        circus.begin(published)
    until(lambda: not circus.get(f"runs/?flow={published['id']}&status=open")["results"])
    stock.hold()
    batch = begin_batch(circus, "retry", published)
    until(lambda: stock.received[105:])

    circus.expect(200, "POST", f"batches/{batch['id']}/stop/")
    stock.release()

    progress = settled(circus, batch)
    assert progress["failed"] == len(stock.received) - 105 <= 100
    assert progress["leftOut"] == [{"reason": "You stopped before its turn.", "count": 105 - progress["failed"]}]


def test_cancelling_all_starts_none_of_those_that_were_held(circus, service):
    shop = service()
    file = flow("start > send > pause > end", {"maxConcurrentRuns": 1}, send=post(shop.url), pause=wait(3600))
    published = circus.publish(file)
    runs = [circus.begin(published) for _ in range(25)]
    until(lambda: circus.read(runs[0])["status"] == "waiting")

    assert settled(circus, begin_batch(circus, "cancel", published))["done"] == 25

    assert ({circus.read(run)["code"] for run in runs}, len(shop.received)) == ({"USER_CANCELLED"}, 1)


def test_a_batch_reaches_no_more_than_was_meant_or_allowed(circus):
    run = circus.begin(flow("start > pause > end", pause=wait(3600)))
    for which in ({}, {"filter": {"flwo": run["flowId"]}}, {"filter": {"status": "opne"}}):
        circus.expect(400, "POST", "batches/", {"action": "cancel", **which})
    circus.expect(409, "POST", "batches/", {"action": "cancel", "runIds": []})
    request = {"action": "cancel", "runIds": [run["id"]]}
    for person in (member_of(circus, "viewer"), outsider_to(circus)):
        assert person.call("POST", "batches/", request)[0] in {403, 409}

    batch = member_of(circus, "operator").expect(201, "POST", "batches/", request)

    circus.expect(404, "GET", f"batches/{batch['id']}/")
    assert circus.finish(run)["message"] == "Cancelled by operator@team.example."
