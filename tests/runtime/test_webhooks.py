import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.client import request
from tests.support.connections import everything_about
from tests.support.flows import flow, get, log, set_, start, stop, sub_flow, wait, when


def hook(circus, routes="start > end", respond="when_done", **nodes):
    return circus.publish(flow(routes, start=start(webhook={"respond": respond}), **nodes))


def test_each_of_many_callers_gets_its_own_answer_and_a_stored_run(circus):
    published = hook(circus)
    with ThreadPoolExecutor(10) as pool:
        answers = list(pool.map(lambda n: request("POST", published["webhookUrl"], [n]), range(60)))
    assert answers == [(200, [n]) for n in range(60)]
    assert len(list(circus.every(f"runs/?flow={published['id']}&status=success"))) == 60


def test_a_large_answer_comes_whole(circus):
    rows = [{"id": n} for n in range(20_000)]
    assert request("POST", hook(circus)["webhookUrl"], rows) == (200, rows)


def test_one_key_makes_one_run(circus):
    url = hook(circus, respond="at_once")["webhookUrl"]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: request("POST", url, {}, {"Idempotency-Key": "k"}), range(6)))
    assert answers == [(202, answers[0][1])] * 6


def test_a_caller_sees_only_what_the_author_wrote(circus):
    url = hook(
        circus, "start > check:yes > end", check=when("{{ payload }}", "=", 1), end=stop("failure", message="Sold out")
    )["webhookUrl"]
    answers = [request("POST", url, n) for n in (1, 2)]
    assert [(status, body["message"]) for status, body in answers] == [
        (422, "Sold out"),
        (422, "The run failed. Its history says why."),
    ]


def test_a_caller_is_not_told_the_words_that_stand_in_for_a_missing_message(circus):
    status, body = request("POST", hook(circus, end=stop("failure"))["webhookUrl"], {})
    assert (status, body["message"]) == (422, "The run failed. Its history says why.")


def test_bad_requests_are_refused_in_words_and_start_nothing(circus):
    published = hook(circus)
    url, too_large = published["webhookUrl"], b" " * (32 * 2**20 + 1)
    for status, words, answer in (
        (400, "not valid JSON", request("POST", url, b'{"a": ')),
        (400, "100 levels", request("POST", url, b"[" * 101 + b"]" * 101)),
        (413, "32 MiB", request("POST", url, too_large)),
        (413, "32 MiB", request("POST", url, iter([too_large]))),
        (405, "POST", request("GET", url)),
        (404, "No published flow", request("POST", url + "x", {})),
    ):
        assert (answer[0], words in answer[1]["detail"]) == (status, True)
    assert circus.get(f"runs/?flow={published['id']}")["results"] == []


def test_a_flow_can_check_a_credential_that_history_never_shows(circus):
    check = when("{{ request.headers.authorization | length }}", "=", len("Bearer caller-4711"))
    url = hook(
        circus,
        "start > say > copy > check:yes > end",
        "at_once",
        say=log("{{ request }}"),
        copy=set_(h="{{ request }}"),
        check=check,
    )["webhookUrl"]
    headers = {"Authorization": "Bearer caller-4711", "X-JWT": "second-4711", "X-As": "Bearer third-4711"}
    run = circus.finish({"id": request("POST", f"{url}?page=2", {}, headers)[1]["runId"]})
    assert (run["status"], run["request"]["query"]) == ("success", {"page": "2"})
    steps = [circus.get(f"runs/{run['id']}/steps/{step}/") for step in range(1, 6)]
    shown = json.dumps([run, circus.log(run), steps])
    assert [word for word in ("caller-4711", "second-4711", "third-4711") if word in shown] == []


def test_history_shows_neither_a_key_in_the_query_nor_the_address_that_a_proxy_repeats(circus):
    nodes = {"say": log("{{ request }}"), "check": when("{{ request.query.token }}", "=", "query-key-4711")}
    url = hook(circus, "start > say > check:yes > end", "at_once", **nodes)["webhookUrl"]
    called = request("POST", f"{url}?token=query-key-4711&page=2", {}, {"X-Forwarded-Uri": url})
    run = circus.finish({"id": called[1]["runId"]})
    assert (run["status"], run["request"]["query"]) == ("success", {"token": "••••", "page": "2"})
    shown = json.dumps([run, circus.log(run)])
    assert ("query-key-4711" in shown, url.rstrip("/").rpartition("/")[2] in shown) == (False, False)


def test_a_credential_that_is_handed_down_to_sub_flows_works_there_and_is_never_shown(circus, service):
    shop = service()
    use = get(shop.url, headers={"Authorization": "{{ payload.authorization }}"})
    file = flow("start > say > use > end", say=log("{{ payload }}"), use=use, end=stop(output="{{ input }}"))
    middle = circus.publish(flow("start > sub:success > end", sub=sub_flow(circus.publish(file), outputOnly=True)))
    nodes = {
        "sub": sub_flow(middle, input="{{ request.headers }}", outputOnly=True),
        "check": when("{{ payload.authorization }}", "ends_with", "4711"),
    }
    url = hook(circus, "start > sub:success > check:yes > end", "at_once", **nodes)["webhookUrl"]
    run = circus.finish({"id": request("POST", url, {}, {"Authorization": "Bearer handed-4711"})[1]["runId"]})
    assert (run["status"], shop.received[0].headers["authorization"]) == ("success", "Bearer handed-4711")
    for _ in range(2):
        (child,) = circus.every(f"runs/?parent={run['id']}")
        run = circus.read(child)
        assert "handed-4711" not in everything_about(circus, run)
    assert circus.get("runs/?search=handed-4711")["results"] == []


def test_a_caller_cannot_blank_out_a_word_by_sending_it_as_a_credential(circus, service):
    nodes = {"ask": get(service(lambda _: "rejected").url), "say": log("{{ request }}"), "nap": wait(1.2)}
    check = when("{{ nodes.ask.body }}", "=", "rejected")
    url = hook(
        circus, "start > ask > say > nap > check:yes > end", **nodes, check=check, end=stop("failure", message="No")
    )["webhookUrl"]
    assert request("POST", url, {}, {"Cookie": "rejected"})[1]["message"] == "No"
