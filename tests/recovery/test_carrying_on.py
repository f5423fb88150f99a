from tests.support.flows import each, flow, log, memory, post, set_, start, stop, sub_flow, terminate


def carry_on(circus, run, status=201, **body):
    return circus.expect(status, "POST", f"runs/{run['id']}/carry-on/?wait=60", body)


def broken():
    return stop("failure", message="Broken")


def test_a_call_is_not_repeated_though_the_fix_changed_both_it_and_the_wire_to_it(circus, service):
    charge, ship = service(lambda _: {"receipt": 7}), service()
    published = circus.publish(flow("start > charge > end", charge=post(charge.url, json="old"), end=broken()))
    run = circus.run(published)
    assert "No newer version" in carry_on(circus, run, 409)["detail"]
    nodes = {"charge": post(charge.url, json="new"), "ship": post(ship.url, json="{{ payload.body.receipt }}")}
    circus.publish(flow("start > say > charge > ship > end", say=log("Hello"), **nodes), replacing=published)

    carried = carry_on(circus, run)

    assert (carried["status"], carried["version"], carried["retryOf"]) == ("success", 2, run["id"])
    assert (charge.bodies, ship.bodies) == (["old"], [7])
    assert "has succeeded" in carry_on(circus, run, 409)["detail"]


def test_a_node_that_has_become_another_kind_is_not_given_the_old_result(circus, service):
    published = circus.publish(flow("start > step > end", step=post(service().url), end=broken()))
    run = circus.run(published)
    circus.publish(flow("start > step > end", step=memory("add", "persist", value=1)), replacing=published)
    assert carry_on(circus, run)["output"] == {"value": 1}


def test_a_loop_goes_on_with_the_items_that_it_had_not_reached(circus, service):
    shop = service()
    routes = "start > loop:each > tidy > send > loop:done > end"
    nodes = {"loop": each(), "tidy": set_(zip="{{ payload.zip }}"), "send": post(shop.url, json="{{ payload.n }}")}
    published = circus.publish(flow(routes, **nodes))
    run = circus.run(published, [{"n": 1, "zip": 1}, {"n": 2}, {"n": 3, "zip": 3}])
    nodes |= {"tidy": set_(zip="{{ payload.zip | default(0) }}"), "send": post(shop.url, json=["{{ payload.n }}"])}
    circus.publish(flow(routes, **nodes), replacing=published)

    assert (carry_on(circus, run)["status"], shop.bodies) == ("success", [1, [2], [3]])


def test_a_fix_after_which_a_call_may_not_be_known_again_needs_a_persons_word(circus, service):
    shop = service()
    nodes = {"loop": each(), "send": post(shop.url, json="{{ payload }}")}
    published = circus.publish(flow("start > loop:each > send > loop:done > end", end=broken(), **nodes))
    run = circus.run(published, [1, 2])
    fixes = {
        "the items of its loop": flow("start > loop:each > send > loop:done > end", **nodes | {"loop": each([3])}),
        "out of a loop": flow("start > send > end", send=nodes["send"]),
        "has been removed": flow("start > other > end", other=nodes["send"]),
    }
    for reason, file in fixes.items():
        circus.publish(file, replacing=published)
        (doubt,) = carry_on(circus, run, 409)["doubts"]
        assert (doubt["step"], "done 2 times" in doubt["why"], reason in doubt["why"]) == ("send", True, True)

    assert shop.bodies == [1, 2]
    assert carry_on(circus, run, accepted=[doubt])["status"] == "success"


def test_a_retry_warns_when_a_sub_flow_has_changed_under_it(circus, service):
    shop = service()
    child = circus.publish(flow("start > send > end", send=post(shop.url)))
    run = circus.run(flow("start > sub:success > end", sub=sub_flow(child), end=terminate("Down")))
    assert circus.get(f"runs/{run['id']}/prospects/")["retry"]["doubts"] == []

    circus.publish(flow("start > again > end", again=post(shop.url)), replacing=child)

    assert [doubt["step"] for doubt in circus.get(f"runs/{run['id']}/prospects/")["retry"]["doubts"]] == ["send"]


def test_an_input_that_the_new_version_refuses_starts_nothing(circus):
    published = circus.publish(flow("start > end", end=broken()))
    run = circus.run(published, {})
    fields = [{"name": "amount", "type": "number", "required": True}]
    circus.publish(flow("start > end", start=start(fields=fields)), replacing=published)

    assert "amount" in carry_on(circus, run, 409)["detail"].lower()
    assert circus.read(run)["retries"] == []
