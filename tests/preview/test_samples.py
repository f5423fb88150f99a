from tests.support.flows import each, flow, get, log, node, notify, set_, start, stop, when

ORDERS = [{"quantity": 1, "unit_price": 5}, {"quantity": 3, "unit_price": 50}, {"quantity": 9, "unit_price": 20}]


def orders_flow():
    return flow(
        "start > loop:each > sum > large:yes > tell > loop; large:no > loop:done > end",
        start=start(fields=[{"name": "orders", "type": "list", "example": ORDERS}]),
        loop=each("{{ payload.orders }}"),
        sum=set_(total="{{ payload.quantity * payload.unit_price }}"),
        large=when("{{ payload.total }}", ">", 100),
        tell=log("Large"),
    )


def test_before_any_run_fields_come_from_starts_examples_and_earlier_settings(panel):
    fields = panel(orders_flow(), "large").fields()
    assert fields["payload.unit_price"] == ("Unit price", "number", "5")
    assert fields["payload.total"] == ("Total", "number", "5")
    assert fields["loop.index"] == ("Pass number", "number", "1")
    assert fields["input.orders"] == ("Orders", "list", "3 items")
    assert fields["nodes.sum.total"] == ("Total", "number", "5")


def test_a_node_shows_the_messages_that_would_really_reach_it(panel):
    tell = panel(orders_flow(), "tell")
    first, second = tell.ask("input"), tell.ask("input", visit=2)
    assert (first["visits"], first["input"]["total"], second["input"]["total"]) == (2, 150, 180)


def test_after_a_loop_the_sample_holds_every_pass(panel):
    assert [row["total"] for row in panel(orders_flow(), "end").ask("input")["input"]["results"]] == [5, 150, 180]


def test_a_route_that_the_sample_does_not_take_still_has_fields_and_says_so(panel):
    file = flow("start > sum > big:yes > end", sum=set_(total=1), big=when("{{ payload.total }}", ">", 100))
    sample = panel(file, "end").ask("input")
    assert sample["input"] == {"total": 1}
    assert "as if it came this way" in sample["origin"]


def test_an_unfinished_or_failing_earlier_node_hides_no_fields(panel):
    file = flow(
        "start > known > unfinished:yes > failing > end",
        known=set_(name="Ada"),
        unfinished=when("", "="),
        failing=set_(total="{{ payload.missing }}"),
    )
    assert panel(file, "end").ask("input")["input"] == {"name": "Ada", "total": None}


def test_an_error_route_offers_the_error(panel):
    fields = panel(flow("start > call:error > end", call=get("https://shop.example")), "end").fields()
    assert {"error.message", "error.status"} <= set(fields)


def test_a_node_that_is_not_wired_in_has_no_sample(panel):
    assert panel(flow("start > end", alone=log("Hi")), "alone").ask("input")["visits"] == 0


def test_an_endless_cycle_before_the_node_still_gives_a_sample(panel):
    file = flow("start > count > more:yes > count; more:no > end", count=set_(n=1), more=when(1, "=", 1))
    assert panel(file, "end").ask("input")["input"] == {"n": 1}


def test_a_preview_sends_nothing(panel, service):
    shop = service()
    file = flow("start > call > tell; call > end", call=get(shop.url), tell=notify(f"{shop.url}/hidden-path"))
    replies = [panel(file, name).ask(what) for name in ("call", "tell", "end") for what in ("input", "output")]
    assert replies[-2]["input"] == {"status": 200, "headers": {}, "body": None}
    assert shop.received == []
    assert "hidden-path" not in str(replies)


def test_a_table_is_really_read_for_the_nodes_after_it(panel):
    file = flow(
        "start > csv > read > end", csv=set_(csv="name,n\nTea,4"), read=node("READ_TABLE", file="{{ payload.csv }}")
    )
    assert panel(file, "end").ask("input")["input"] == [{"name": "Tea", "n": 4}]
    assert panel(file, "read").ask("output")["sends"] is None


def test_after_a_run_its_data_is_shown_and_follows_changes_to_earlier_nodes(circus, panel, change, service):
    shop = service(lambda _: {"price": 12345678901234567890})
    saved = circus.publish(flow("start > call > sum > end", call=get(shop.url), sum=set_(a="{{ payload.body.price }}")))
    run, end = circus.run(saved), panel(saved, "end")
    sample = end.ask("input")
    assert (sample["runId"], sample["input"]["a"]) == (run["id"], 12345678901234567890)

    change(saved, sum=set_(b="{{ payload.body.price + 1 }}"))
    assert end.ask("input")["input"]["b"] == 12345678901234567891
    assert len(shop.received) == 1
    assert end.ask("input", run="none")["input"]["body"] is None


def test_a_failed_run_opens_on_the_message_at_fault_and_a_named_step_stays_as_it_was(circus, panel, change):
    saved = circus.publish(orders_flow())
    run = circus.run(saved, {"orders": [*ORDERS, {"quantity": "two", "unit_price": 1}]})
    total = panel(saved, "sum", run=run["id"])
    assert total.ask("input")["visit"] == 4
    assert "“two”" in total.ask("output")["message"]

    step = circus.get(f"runs/{run['id']}/steps/?nodeId=sum")["results"][1]["step"]
    change(saved, loop=each([{"quantity": 0}]))
    assert total.ask("input")["input"] == {"quantity": 0}
    assert total.ask("input", step=step)["input"] == ORDERS[1]


def test_pins_stand_in_for_their_nodes(panel):
    pinned = get("https://shop.example", {"pin": {"port": "next", "payload": {"body": {"price": 7}}}})
    end = panel(flow("start > call > end", start=node("START", {"pin": {"payload": {"id": 3}}}), call=pinned), "end")
    assert end.ask("formula", value="{{ input.id * payload.body.price }}")["words"] == "21"


def test_long_lists_are_shortened_on_screen_only(circus, panel):
    saved = circus.publish(flow("start > end"))
    circus.run(saved, {"rows": [{"n": n} for n in range(20_000)]})
    end = panel(saved, "end")
    short, whole = end.ask("input"), end.ask("input", whole=True)
    assert (short["isCut"], whole["isCut"]) == (True, False)
    assert len(short["input"]["rows"]) < len(whole["input"]["rows"]) == 20_000
    assert end.ask("formula", value="{{ payload.rows | length }}")["words"] == "20000"


def test_output_follows_settings_that_are_not_saved_yet(panel):
    large = panel(orders_flow(), "large")
    assert large.ask("output")["port"] == "no"
    assert large.ask("output", node=when("{{ payload.total }}", "<", 100))["port"] == "yes"
    assert large.ask("output", node=when("", "<"))["state"] == "incomplete"


def test_a_join_and_an_ending_show_what_they_would_do(panel):
    file = flow(
        "start > a > join > end; start > b > join",
        a=set_(x=1),
        b=set_(y=2),
        join=node("JOIN", mode="merge"),
        end=stop("failure", message="Got {{ payload.x + payload.y }}"),
    )
    assert panel(file, "join").ask("output")["payload"] == {"x": 1, "y": 2}
    assert panel(file, "end").ask("output")["message"] == "The run ends here as a failure: “Got 3”"


def test_a_join_that_cannot_merge_says_so_and_by_name_its_fields_have_the_nodes_labels(panel):
    def joining(mode):
        lists = {f"rows_{n}": node("LIMIT", items=[n], count=1) | {"label": f"List {n}"} for n in (1, 2)}
        return flow("start > rows_1 > join > end; start > rows_2 > join", join=node("JOIN", mode=mode), **lists)

    said = panel(joining("merge"), "join").ask("output")["message"]
    assert said.startswith("With this data “join” would fail")
    assert "Each branch's data, by name" in said
    assert panel(joining("merge"), "end").ask("input")["obstacle"] == said
    assert panel(joining("named"), "end").fields()["payload.rows_2"][0] == "List 2"


def test_a_step_that_a_test_cannot_carry_out_does_not_claim_to_send(panel):
    out = panel(flow("start > out > end", out=node("HAND_OFF", url="https://n8n.example/hook")), "out")
    assert out.ask("output")["sends"] is None


def test_other_peoples_flows_and_runs_are_not_found_and_bad_questions_are_refused(circus, panel):
    mine = panel(flow("start > end"), "end")
    mine.ask("input", 404, run=circus.run(flow("start > end"))["id"])
    mine.ask("input", 404, nodeId="gone")
    mine.ask("input", 400, run="yesterday")
    mine.ask("output", 400, node=["no"])
    stranger = {"Authorization": f"Bearer {circus.command('token', 'stranger@example.com')}"}
    for what in ("input", "output", "formula", "rule", "test"):
        circus.expect(404, "POST", f"{mine.path}/{what}/", mine.where, stranger)


def test_an_earlier_node_that_some_routes_miss_is_marked(panel):
    nodes = {"check": when(1, "=", 1), "one": set_(a=1), "other": set_(a=2), "both": set_(b=1), "last": set_(c=1)}
    file = flow("start > check:yes > one > both > last > end; check:no > other > both", **nodes)
    titles = {group["title"] for group in panel(file, "end").ask("input")["groups"]}
    assert titles >= {"From “one” (not on every route)", "From “both”", "From “check”"}


def test_fields_that_would_read_alike_keep_their_exact_names(panel):
    fields = panel(flow("start > both > end", both=set_(email="a", Email="b", from_name="c")), "end").fields()
    assert [fields[f"payload.{name}"][0] for name in ("email", "Email", "from_name")] == ["email", "Email", "From name"]


def test_a_forms_sender_and_what_an_approver_fills_in_have_samples(panel):
    asked = [{"name": "reply", "value": "Dear {{ payload.submittedBy }}"}, {"name": "days", "type": "number"}]
    ask = node("APPROVAL", question="Send it?", role="owner", fields=asked)
    fields = panel(flow("start > ask:approved > end", start=start(form={}), ask=ask), "end").fields()
    assert fields["payload.approval.fields.reply"][2] == "Dear someone@example.com"
    assert fields["payload.approval.fields.days"][1] == "number"
