import pytest

from tests.support.flows import each, flow, log, memory, post, set_, start, stop, sub_flow, terminate


def carry_on(circus, run, status=201, **body):
    return circus.expect(status, "POST", f"runs/{run['id']}/carry-on/?wait=60", body)


def broken():
    return stop("failure", message="Broken")


def test_a_call_is_not_repeated_though_the_fix_changed_the_wire_to_it(circus, service):
    charge, ship = service(lambda _: {"receipt": 7}), service()
    published = circus.publish(flow("start > charge > end", charge=post(charge.url, json="fee"), end=broken()))
    run = circus.run(published)
    assert carry_on(circus, run)["message"] == "Broken"
    nodes = {"charge": post(charge.url, json="fee"), "ship": post(ship.url, json="{{ payload.body.receipt }}")}
    circus.publish(flow("start > say > charge > ship > end", say=log("Hello"), **nodes), replacing=published)
    prospects = circus.get(f"runs/{run['id']}/prospects/")
    assert [(step["step"], step["times"]) for step in prospects["carryOn"]["done"]] == [("charge", 1)]
    assert (prospects["carryOn"]["left"], prospects["again"]["version"], prospects["retry"]) == (["ship"], 1, None)

    carried = carry_on(circus, run)

    assert (carried["status"], carried["version"]) == ("success", 2)
    assert (charge.bodies, ship.bodies) == (["fee"], [7])
    assert "has succeeded" in carry_on(circus, run, 409)["detail"]


def test_a_node_that_has_become_another_kind_is_not_given_the_old_result(circus, service):
    published = circus.publish(flow("start > step > end", step=post(service().url), end=broken()))
    run = circus.run(published)
    circus.publish(flow("start > step > end", step=memory("add", "persist", value=1)), replacing=published)
    assert carry_on(circus, run, accepted=carry_on(circus, run, 409)["doubts"])["output"] == {"value": 1}


@pytest.mark.parametrize(
    ("body", "choice", "sent"),
    [
        ("{{ payload.n }}", None, [1, 2, 3]),
        (["{{ payload.n }}"], "leftAsIs", [1, [2], [3]]),
        (["{{ payload.n }}"], "accepted", [1, [1], [2], [3]]),
    ],
)
def test_a_loop_goes_on_where_it_was_and_a_person_decides_if_its_calls_differ(circus, service, body, choice, sent):
    shop = service()
    routes = "start > loop:each > tidy > send > loop:done > end"
    nodes = {"loop": each(), "tidy": set_(zip="{{ payload.zip }}"), "send": post(shop.url, json="{{ payload.n }}")}
    published = circus.publish(flow(routes, **nodes))
    run = circus.run(published, [{"n": 1, "zip": 1}, {"n": 2}, {"n": 3, "zip": 3}])
    nodes |= {"tidy": set_(zip="{{ payload.zip | default(0) }}"), "send": post(shop.url, json=body)}
    circus.publish(flow(routes, **nodes), replacing=published)
    decided = {}
    if choice:
        decided[choice] = (doubt,) = carry_on(circus, run, 409)["doubts"]
        assert (doubt["step"], doubt["why"].splitlines()[-1]) == ("send", "json: [1]")

    assert (carry_on(circus, run, **decided)["status"], shop.bodies) == ("success", sent)


def test_a_fix_after_which_a_done_call_has_no_position_needs_a_persons_word(circus, service):
    shop = service()
    nodes = {"loop": each(), "send": post(shop.url, json="{{ payload }}")}
    published = circus.publish(flow("start > loop:each > send > loop:done > end", end=broken(), **nodes))
    run = circus.run(published, [1, 2])
    fixes = {
        "done once, but the run would no longer come to it": flow(
            "start > loop:each > send > loop:done > end", **nodes | {"loop": each([1])}
        ),
        "done 2 times, but it has been moved into or out of a loop": flow("start > send > end", send=nodes["send"]),
        "done 2 times, but it is no longer in the flow": flow("start > other > end", other=nodes["send"]),
    }
    for reason, file in fixes.items():
        circus.publish(file, replacing=published)
        (doubt,) = carry_on(circus, run, 409)["doubts"]
        assert (doubt["step"], reason in doubt["why"]) == ("send", True)

    assert shop.bodies == [1, 2]
    assert carry_on(circus, run, sameVersion=True)["message"] == "Broken"
    assert carry_on(circus, run, accepted=[doubt])["status"] == "success"


def test_a_retry_stops_for_a_person_when_a_sub_flow_has_changed_under_it(circus, service):
    shop = service()
    child = circus.publish(flow("start > send > end", send=post(shop.url), end=terminate("Down")))
    run = circus.run(flow("start > sub:success > end; sub:failure > t", sub=sub_flow(child), t=terminate("Down")))
    assert circus.get(f"runs/{run['id']}/prospects/")["retry"]["doubts"] == []
    circus.publish(flow("start > again > end", again=post(shop.url)), replacing=child)

    assert (circus.retry(run)["code"], len(shop.received)) == ("NEEDS_DECISION", 1)

    (doubt,) = carry_on(circus, run, 409)["doubts"]
    assert doubt["step"] == "sub › send"
    assert (carry_on(circus, run, accepted=[doubt])["status"], len(shop.received)) == ("success", 2)


@pytest.mark.parametrize("in_header", [True, False])
def test_a_token_that_has_expired_can_be_asked_for_again(circus, service, in_header):
    tokens, paid = ["token-number-one"], []

    def answer(received):
        if received.path == "/token":
            return {"token": tokens[-1]}
        if len(paid) == 1 and len(tokens) == 1:
            tokens.append("token-number-two")
        return (paid.append(received.body[0]) or {}) if tokens[-1] in f"{received.headers}{received.body}" else 429

    shop, token = service(answer), "{{ nodes.token.body.token }}"
    sent = {"headers": {"Authorization": f"Bearer {token}"}} if in_header else {"json": ["{{ loop.item }}", token]}
    nodes = {"token": post(f"{shop.url}/token"), "pay": post(shop.url, **{"json": ["{{ loop.item }}"], **sent})}
    run = circus.run(flow("start > token > loop:each > pay > loop:done > end", loop=each([1, 2, 3]), **nodes))
    assert carry_on(circus, run)["status"] == "failure"
    carry_on(circus, run, 400, askAgain=["nothing"])

    carried = carry_on(circus, run, askAgain=["token"])
    if not in_header:
        assert carried["code"] == "NEEDS_DECISION"
        carried = carry_on(circus, run, askAgain=["token"], leftAsIs=carry_on(circus, run, 409)["doubts"])

    assert (carried["status"], paid) == ("success", [1, 2, 3])


def test_after_a_limit_a_person_decides_unless_the_flow_has_changed(circus):
    published = circus.publish(flow("start > pay > end", {"maxCost": 1}, pay=log("Pay", cost=2)))
    run = circus.run(published)
    assert "met a limit" in carry_on(circus, run, 409)["doubts"][0]["why"]
    circus.publish(flow("start > pay > end", pay=log("Pay", cost=2)), replacing=published)
    assert carry_on(circus, run)["status"] == "success"


def test_an_input_that_the_new_version_refuses_starts_nothing(circus):
    published = circus.publish(flow("start > end", end=broken()))
    run = circus.run(published, {})
    fields = [{"name": "amount", "type": "number", "required": True}]
    circus.publish(flow("start > end", start=start(fields=fields)), replacing=published)

    assert "amount" in carry_on(circus, run, 409)["detail"].lower()
    assert circus.read(run)["retries"] == []
