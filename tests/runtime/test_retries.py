from tests.support.client import request
from tests.support.flows import flow, get, log, memory, post, start, stop, sub_flow, terminate, wait
from tests.support.waiting import until


def down_at_first(service, times=1, status=503):
    made = service(lambda _: status if len(made.received) <= times else 200)
    return made


def test_no_try_repeats_a_charge_or_a_count_even_in_a_sub_flow(circus, service):
    charge, stock = service(), down_at_first(service, 2)
    child = flow(
        "start > charge > add > end",
        charge=post(charge.url, json="{{ uuid() }}"),
        add=memory("add", "persist", value=1),
    )
    file = flow(
        "start > sub:success > stock > end; stock:error > t",
        sub=sub_flow(circus.publish(child)),
        stock=get(stock.url),
        end=stop(output="{{ nodes.sub.output.value }}"),
        t=terminate(),
    )
    first = circus.run(file)
    second = circus.retry(first)
    third = circus.retry(second)
    assert (third["status"], third["output"], third["retryOf"]) == ("success", 1, second["id"])
    assert (circus.retry(first)["output"], len(charge.received)) == (1, 1)
    circus.expect(409, "POST", f"runs/{third['id']}/retry/")


def test_a_double_click_makes_one_retry(circus, service):
    stock = down_at_first(service)
    run = circus.run(flow("start > stock > end; stock:error > t", stock=get(stock.url), t=terminate()))
    stock.hold()
    one, other = (circus.expect(201, "POST", f"runs/{run['id']}/retry/") for _ in range(2))
    assert one["id"] == other["id"]
    circus.cancel(one)


def test_a_flow_retries_by_itself_as_often_as_it_is_set_to(circus, service):
    stock = down_at_first(service, 9)
    settings = {"autoRetry": {"attempts": 3, "waitSeconds": 0.05}, "maxConcurrentRuns": 1}
    published = circus.publish(
        flow("start > stock > end; stock:error > t", settings, stock=post(stock.url), t=terminate())
    )
    circus.begin(published)
    until(lambda: len(stock.received) == 3 and not list(circus.every(f"runs/?flow={published['id']}&status=open")))
    assert [run["trigger"] for run in circus.every(f"runs/?flow={published['id']}")] == ["retry", "retry", "api"]


def test_a_sub_flow_that_is_set_to_try_again_repeats_no_charge_nor_does_its_callers_retry(circus, service):
    charge, stock = service(), down_at_first(service, 4)
    steps = {"charge": post(charge.url), "stock": get(stock.url), "t": terminate()}
    child = circus.publish(flow("start > charge > stock > end; stock:error > t", **steps))
    sub = sub_flow(child) | {"retry": {"attempts": 3, "waitSeconds": 0}}
    first = circus.run(flow("start > sub:success > end; sub:failure > t", sub=sub, t=terminate("Down")))
    assert (first["message"], first["nodeExecutions"], len(stock.received)) == ("Down", 3 + 3 * 4, 3)
    assert (circus.retry(first)["status"], len(stock.received), len(charge.received)) == ("success", 5, 1)


def test_a_sub_flow_is_not_tried_again_after_a_call_that_may_have_acted(circus, service):
    charge = service(lambda _: 500)
    child = circus.publish(flow("start > charge > end; charge:error > t", charge=post(charge.url), t=terminate()))
    run = circus.run(flow("start > sub:failure > end", sub=sub_flow(child) | {"retry": {"waitSeconds": 0}}))
    assert (run["output"]["status"], len(charge.received)) == ("failed_transient", 1)


def test_of_a_sub_flow_that_was_cut_off_only_its_own_calls_under_way_are_in_doubt(circus, service):
    def doubts_after_cutting_off(step, has_begun):
        child = circus.publish(flow("start > step > end", step=step))
        run = circus.begin(circus.publish(flow("start > sub:success > end", sub=sub_flow(child))))
        until(lambda: has_begun(child))
        return [call["summary"] for call in circus.cancel(run)["unsureCalls"]]

    shop = service().hold()
    assert doubts_after_cutting_off(post(shop.url), lambda _: shop.received) == [f"POST {shop.url}"]
    assert doubts_after_cutting_off(wait(60), lambda child: circus.get(f"runs/?flow={child['id']}")["results"]) == []


def test_a_flow_does_not_retry_by_itself_after_a_limit_in_a_sub_flow_at_any_depth(circus):
    file = flow("start > pay > end", {"maxCost": 1}, pay=log("Pay", cost=2))
    for settings in (None, {"autoRetry": {"attempts": 3, "waitSeconds": 0}}):
        file = flow("start > sub:failure > t", settings, sub=sub_flow(circus.publish(file)), t=terminate("Failed"))
    run = circus.run(file)
    assert (run["status"], run["retries"]) == ("failed_transient", [])


def test_a_call_that_may_have_acted_is_left_to_a_person_who_is_shown_it(circus, service):
    charge = down_at_first(service, status=500)
    settings = {"autoRetry": {"attempts": 3, "waitSeconds": 0}}
    run = circus.run(
        flow("start > charge > end; charge:error > t", settings, charge=post(f"{charge.url}/pay?card=1"), t=terminate())
    )
    assert (run["retries"], run["unsureCalls"]) == ([], [{"nodeId": "charge", "summary": f"POST {charge.url}/pay"}])
    assert circus.retry(run)["status"] == "success"


def test_an_event_delivered_again_is_retried_only_where_that_needs_no_person(circus, service):
    for status, answers in ((503, [503, 200, 200]), (500, [503, 503, 503])):
        charge = down_at_first(service, status=status)
        hooked = start(webhook={"respond": "when_done"})
        file = flow("start > charge > end; charge:error > t", start=hooked, charge=post(charge.url), t=terminate())
        url = circus.publish(file)["webhookUrl"]
        assert [request("POST", url, {}, {"Idempotency-Key": "e1"})[0] for _ in range(3)] == answers
        assert len(charge.received) == 1 + (200 in answers)


def test_a_sub_flow_that_is_being_retried_alone_is_not_run_beside_it(circus, service):
    shop = service(lambda _: 503 if len(shop.received) == 1 else 200)
    child = circus.publish(flow("start > charge > end; charge:error > t", charge=post(shop.url), t=terminate()))
    calling = {"sub": sub_flow(child), "t": terminate("{{ payload.code }}")}
    failed = circus.run(flow("start > sub:success > end; sub:failure > t", **calling))
    shop.hold()
    (first,) = circus.every(f"runs/?flow={child['id']}")
    alone = circus.expect(201, "POST", f"runs/{first['id']}/retry/")
    until(lambda: len(shop.received) == 2)
    assert circus.retry(failed)["message"] == "STILL_GOING"
    shop.release()
    circus.finish(alone)
    assert (circus.retry(failed)["status"], len(shop.received)) == ("success", 2)


def test_a_callers_retry_does_not_resend_what_a_sub_flows_own_retry_may_have_done(circus, service):
    shop = service(lambda _: [503, 500, 200][len(shop.received) - 1])
    child = circus.publish(flow("start > charge > end; charge:error > t", charge=post(shop.url), t=terminate()))
    calling = {"sub": sub_flow(child), "t": terminate("{{ payload.code }}")}
    failed = circus.run(flow("start > sub:success > end; sub:failure > t", **calling))
    (first,) = circus.every(f"runs/?flow={child['id']}")
    unsure = circus.retry(first)
    assert (circus.retry(failed)["message"], len(shop.received)) == ("OUTCOME_UNKNOWN", 2)
    assert [circus.retry(run)["status"] for run in (unsure, failed)] == ["success", "success"]
    assert len(shop.received) == 3
