"""Erasing and retention reach the copies of a run's data in pins, and in the versions of test runs."""

import json

from tests.support.flows import flow, post, wait
from tests.support.housekeeping import tidy_after


def pin(circus, published, **pins):
    """Gives the draft these pins, and no others."""
    draft = circus.get(path := f"flows/{published['id']}/")
    nodes = [node | {"pin": pins.get(node["nodeId"])} for node in draft["nodes"]]
    circus.expect(200, "PUT", path, draft | {"nodes": nodes})


def pins_of(circus, published):
    return {node["nodeId"]: node["pin"] for node in circus.get(f"flows/{published['id']}/")["nodes"] if node.get("pin")}


def try_draft(circus, published, **run_input):
    return circus.expect(201, "POST", f"flows/{published['id']}/test/", {"input": run_input})


def is_erased(circus, run):
    return bool(circus.get(f"runs/{run['id']}/erasure/")["erased"])


def stored_versions(circus, published):
    """The files of the flow's test runs, as the database has them."""
    with circus.database() as database:
        rows = database.execute("SELECT flow_id, file FROM runtime_version WHERE number IS NULL").fetchall()
    return [file for flow_id, file in rows if str(flow_id).replace("-", "") == published["id"].replace("-", "")]


def test_erasing_a_run_erases_the_pins_made_from_it_and_the_tests_that_used_them(either, service):
    shop = service(lambda _: {"customer": "Ottilie Müller"})
    nodes = {name: post(shop.url) for name in ("ask", "bill", "ship", "thank")}
    published = either.publish(flow("start > ask > bill > ship > thank > end", **nodes))
    run, other = either.run(published, {"email": "ottilie@example.com"}), either.run(published, {})
    kept = {
        "ship": {"port": "next", "payload": {"customer": "Ottilie Müller"}, "runIds": [other["id"]]},
        "thank": {"port": "next", "payload": {"note": "Typed by hand", "status": 200}},
    }
    pin(either, published, ask=kept["thank"], bill=kept["thank"], **kept)
    unrelated = either.finish(try_draft(either, published))
    worked_out = {"port": "next", "payload": {"greeting": "DEAR OTTILIE"}, "runIds": [run["id"]]}
    unnamed = {"start": {"payload": {"email": "ottilie@example.com"}}, "ask": {"payload": {"who": "Ottilie Müller"}}}
    pin(either, published, bill=worked_out, **unnamed, **kept)
    test = either.finish(try_draft(either, published))
    shop.received.clear()

    either.expect(200, "POST", f"runs/{run['id']}/erasure/")

    pins = pins_of(either, published)
    assert {name: pins.pop(name) for name in kept} == kept
    assert {name: list(each["payload"]) for name, each in pins.items()} == {"ask": ["erased"], "bill": ["erased"]}
    assert [is_erased(either, each) for each in (test, unrelated, other)] == [True, False, False]
    left = json.dumps([stored_versions(either, published), either.get(f"runs/{test['id']}/flow/")])
    assert ("ottilie@" in left, "OTTILIE" in left, "Typed by hand" in left) == (False, False, True)
    assert (either.finish(try_draft(either, published))["status"], shop.received) == ("success", [])


def test_a_run_is_not_erased_from_under_an_open_test_that_has_it_pinned(circus):
    published = circus.publish(flow("start > nap > end", nap=wait("{{ payload.seconds }}")))
    run = circus.run(published, {"seconds": 0.001})
    pin(circus, published, start={"payload": {}, "runIds": [run["id"]]})
    test = try_draft(circus, published, seconds=3600)

    assert "A test run" in circus.expect(409, "POST", f"runs/{run['id']}/erasure/")["detail"]
    circus.cancel(test)
    circus.expect(200, "POST", f"runs/{run['id']}/erasure/")


def test_retention_takes_pins_with_their_runs_and_versions_with_their_tests(installation, service):
    circus, shop = installation("memory"), service()
    by_hand = {"port": "next", "payload": {"note": "Typed by hand"}}
    flows = {}
    for limit in ("dataDays", "runDays"):
        flows[limit] = published = circus.publish(
            flow("start > ask > bill > end", ask=post(shop.url), bill=post(shop.url))
        )
        circus.expect(200, "PUT", f"flows/{published['id']}/retention/", {"dataDays": None, "runDays": None, limit: 5})
        run = circus.run(published, {"name": "Ottilie"})
        pin(circus, published, ask={"payload": {"name": "Ottilie"}, "runIds": [run["id"]]}, bill=by_hand)
        circus.finish(try_draft(circus, published))

    tidy_after(circus, 10)

    for published in flows.values():
        pins = pins_of(circus, published)
        assert (list(pins["ask"]["payload"]), pins["bill"]) == (["erased"], by_hand)
    (emptied,) = stored_versions(circus, flows["dataDays"])
    assert ("Ottilie" in emptied, stored_versions(circus, flows["runDays"])) == (False, [])
