from tests.support.client import ending
from tests.support.flows import each, flow, get, log, node, notify, set_, start, stop, terminate, wait, when
from tests.support.waiting import until


def test_a_stop_gives_its_status_message_and_output(circus):
    file = flow("start > end", end=stop("cancelled", message="No {{ payload.a }}\0", output={"b": "{{ payload.a }}"}))
    run = circus.run(file, {"a": 10**30}, externalExecutionId="x-1")
    assert ending(run) == ("cancelled", None, "node", "end")
    assert (run["message"], run["output"], run["nodeExecutions"]) == (f"No {10**30}\ufffd", {"b": 10**30}, 2)
    last = circus.log(run)[-1]
    assert (last["status"], last["message"], last["externalExecutionId"]) == ("cancelled", run["message"], "x-1")


def test_a_number_will_do_for_a_message(circus):
    assert circus.run(flow("start > end", end=stop("failure", message=404)))["message"] == "404"


def test_a_message_that_cannot_be_filled_in_keeps_the_declared_status(circus):
    run = circus.run(flow("start > end", end=stop(message="Sent {{ payload.cuont }}")), {"count": 1})
    assert (run["status"], run["message"]) == ("success", "Sent (unknown)")
    assert "“cuont”; the nearest is “count”" in circus.log(run)[-2]["message"]


def test_an_output_that_cannot_be_filled_in_fails_the_run(circus):
    run = circus.run(flow("start > end", end=stop(output="{{ payload.no }}")))
    assert (ending(run), run["output"]) == (("failure", "NODE_FAILED", "engine", "end"), None)


def test_an_unwired_error_route_names_the_step_and_the_cause(circus, service):
    run = circus.run(flow("start > price > end", price=get(service(lambda _: 404).url)))
    assert ending(run) == ("failure", "TRANSITION_NOT_FOUND", "engine", "price")
    assert run["message"] == "“price” failed: 127.0.0.1 answered 404 Not Found."


def test_an_error_route_gets_the_incoming_payload_and_the_error(circus, service):
    end = stop("failure", output=["{{ payload.a }}", "{{ error.status }}", "{{ error.nodeId }}", "{{ error.code }}"])
    file = flow("start > call:error > next > end", call=get(service(lambda _: 418).url), next=set_(b=1), end=end)
    assert circus.run(file, {"a": 1})["output"] == [1, 418, "call", "HTTP_ERROR"]


def test_quick_steps_go_breadth_first_in_the_order_of_the_wires(circus):
    logs = {name: log(name) for name in "abcd"}
    run = circus.run(flow("start > a > c > out; start > b > d > out", **logs, out=node("CONSOLE_TERMINAL")), "x\n\x1b")
    assert [entry["message"] for entry in circus.log(run)[1:-1]] == [*"abcd", *["Consuming message: x\\n\\x1b"] * 2]
    assert (ending(run), run["output"]) == (("success", None, "engine", "out"), None)


def test_the_first_ending_stands_unless_it_would_hide_a_failure(circus):
    nodes = {"good": stop(message="good"), "bad": stop("failure", message="bad"), "other": stop(message="other")}
    firsts = [
        circus.run(flow(f"start > {a}; start > {b}", **nodes))["message"]
        for a, b in (("good", "other"), ("good", "bad"), ("bad", "good"))
    ]
    assert firsts == ["good", "bad", "bad"]


def test_an_ending_cuts_off_calls_and_the_log_names_them(circus, service):
    slow, hook = service().hold(), service()
    file = flow(
        "start > slow > late; start > nap > bad; nap > tell",
        slow=get(slow.url),
        late=notify(hook.url, text="late"),
        nap=wait(0.2),
        bad=stop("failure", message="Too slow"),
        tell=notify(hook.url, text="alert"),
    )
    run = circus.run(file)
    assert (run["message"], hook.bodies) == ("Too slow", [{"text": "alert"}])
    assert "“slow” was cut off, because the run has ended." in [entry["message"] for entry in circus.log(run)]


def test_nothing_is_delivered_after_a_limit(circus, service):
    hook = service()
    steps = {"a": when(1, "=", 1), "tell": notify(hook.url)}
    file = flow("start > a:yes > a:yes > tell; a:no > end", {"maxNodeExecutions": 50}, **steps)
    run = circus.run(file)
    assert (ending(run), run["nodeExecutions"], hook.received) == (
        ("failure", "MAX_NODE_EXECUTIONS", "engine", "a"),
        50,
        [],
    )


def test_cost_adds_up_to_its_limit(circus):
    file = circus.publish(
        flow("start > loop:each > sms > loop:done > end", {"maxCost": 0.3}, loop=each(), sms=log("SMS", cost=0.1))
    )
    assert circus.run(file, [1, 2, 3])["cost"] == 0.3
    assert ending(circus.run(file, [1, 2, 3, 4])) == ("failed_transient", "COST_LIMIT", "node", "sms")


def test_the_time_limit_stops_a_computation_but_does_not_count_a_wait(circus):
    limits = {"timeoutSeconds": 0.3, "maxNodeExecutions": 10**9}
    spin = flow("start > check:yes > check:no > end", limits, check=when(1, "=", 1))
    assert ending(circus.run(spin)) == ("failed_transient", "TIME_LIMIT", "engine", "check")
    assert circus.run(flow("start > nap > end", {"timeoutSeconds": 1.2}, nap=wait(1.5)))["status"] == "success"


def test_cancelling_names_what_was_cut_off_and_never_changes_an_ending(circus, service):
    slow, hook = service().hold(), service()
    run = circus.begin(flow("start > slow > tell", slow=get(slow.url), tell=notify(hook.url)))
    until(lambda: slow.received)
    cancelled = circus.cancel(run)
    slow.release()
    assert ending(cancelled) == ("cancelled", "USER_CANCELLED", "user", "slow")
    assert "“slow” was cut off" in circus.log(run)[-2]["message"]
    done = circus.run(flow("start > nap > end", nap=wait(0.2)))
    assert (circus.cancel(done), circus.read(run), hook.received) == (done, cancelled, [])


def test_data_that_doubles_fails_alone(circus):
    twice = set_(a="{{ payload }}", b="{{ payload }}")
    run = circus.run(
        flow("start > twice > check:yes > twice:error > t", twice=twice, check=when(1, "=", 1), t=terminate()),
        {"text": "x" * 100_000},
    )
    assert run["message"] == "TOO_LARGE"


def test_declared_fields_are_fitted_or_the_run_is_refused(circus):
    fields = [{"name": "total", "type": "number", "required": True}, {"name": "note", "type": "text"}]
    published = circus.publish(flow("start > end", start=start(fields=fields)))
    assert circus.run(published, {"total": " 12.5", "more": 1})["output"] == {"total": 12.5, "more": 1, "note": None}
    for given, words in (({}, "“total” is required"), ({"total": "lots"}, "“lots” is not a number")):
        assert words in circus.expect(400, "POST", f"flows/{published['id']}/runs/", {"input": given})["detail"]
