from tests.support.flows import flow, get, memory, notify, post, set_, stop, sub_flow, wait


def test_a_test_that_would_send_says_so_first_and_then_sends_once(panel, service):
    shop = service(lambda _: {"id": 7})
    call = panel(flow("start > who > call", who=set_(name="Ada"), call=post(shop.url, json="{{ payload }}")), "call")
    assert call.ask("output")["sends"].startswith(f"POST {shop.url}")
    assert "would really send" in call.ask("test", 409)["detail"]
    assert shop.received == []

    tested = call.ask("test", reallySend=True)
    assert (tested["state"], tested["payload"]["body"]) == ("tested", {"id": 7})
    assert shop.bodies == [{"name": "Ada"}]


def test_later_nodes_are_built_with_what_a_test_gave_until_it_no_longer_holds(circus, panel, service, change):
    shop = service(lambda _: {"id": 7})
    saved = circus.save(flow("start > who > call > end", who=set_(name="Ada"), call=get(shop.url)))
    panel(saved, "call").ask("test", reallySend=True)
    sample = panel(saved, "end").ask("input")
    assert (sample["input"]["body"], "tested steps" in sample["origin"], len(shop.received)) == ({"id": 7}, True, 1)

    change(saved, who=set_(name="Bo"))
    assert panel(saved, "end").ask("input")["input"]["body"] is None
    change(saved, who=set_(name="Ada"), call=get(f"{shop.url}/other"))
    assert panel(saved, "end").ask("input")["input"]["body"] is None


def test_a_sample_names_the_earlier_node_that_could_not_be_worked_out(panel):
    sample = panel(flow("start > sum > end", sum=set_(total="{{ payload.nowhere }}")), "end").ask("input")
    assert "gives no result for this data" in sample["origin"]


def test_a_failed_test_gives_the_cause(panel, service):
    file = flow("start > call", call=get(service(lambda _: 404).url))
    tested = panel(file, "call").ask("test", reallySend=True)
    assert (tested["state"], "404" in tested["message"], tested["canPin"]) == ("failed", True, False)


def test_a_test_does_not_claim_to_have_sent_what_was_refused(panel, service):
    file = flow("start > tell", tell=notify(service(lambda _: 500).url, failureMode="CONTINUE"))
    assert "was not sent" in panel(file, "tell").ask("test", reallySend=True)["message"]


def test_a_test_uses_a_secret_without_showing_it(panel, service):
    echo = service(lambda received: received.headers)
    file = flow("start > call", call=get(echo.url, headers={"Authorization": "Bearer very-secret-token"}))
    tested = panel(file, "call").ask("test", reallySend=True)
    assert echo.received[0].headers["authorization"] == "Bearer very-secret-token"
    assert "very-secret-token" not in str(tested)


def test_a_test_reads_memory_but_leaves_it_as_it_was(circus, panel):
    saved = circus.publish(flow("start > count > end", count=memory("add", "persist", value=5)))
    circus.run(saved)
    assert [panel(saved, "count").ask("test")["payload"]["value"] for _ in range(2)] == [10, 10]
    assert circus.run(saved)["output"] == {"value": 10}


def test_a_test_does_not_wait(panel):
    assert panel(flow("start > pause", pause=wait(86_400)), "pause").ask("test")["port"] == "next"


def test_a_sub_flow_is_tested_by_a_test_run_of_the_child(circus, panel):
    child = circus.publish(flow("start > end", end=stop("failure", message="No {{ payload.what }}")))
    tested = panel(flow("start > sub", sub=sub_flow(child, input={"what": "tea"})), "sub").ask("test", reallySend=True)
    assert (tested["port"], tested["payload"]["message"]) == ("failure", "No tea")
    assert circus.get(f"runs/{tested['payload']['runId']}/")["test"] is True


def test_a_pinned_result_stands_in_for_test_runs_only(circus, service):
    shop = service(lambda _: {"from": "shop"})
    pinned = get(shop.url, {"pin": {"port": "next", "payload": {"body": {"from": "pin"}}}})
    saved = circus.publish(flow("start > call > end", call=pinned))
    tested = circus.expect(201, "POST", f"flows/{saved['id']}/test/?wait=60", {})
    assert (tested["output"]["body"], shop.received) == ({"from": "pin"}, [])
    assert circus.run(saved)["output"]["body"] == {"from": "shop"}
