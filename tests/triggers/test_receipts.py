"""What a form's sender reads afterwards."""

import pytest

from tests.support.approvals import answer, approval, asking, request_for
from tests.support.flows import each, flow, get, log, memory, set_, start, stop, sub_flow
from tests.support.forms import form_url, runs_of, session_of, visit
from tests.support.people import member_of
from tests.support.waiting import until


def send(circus, routes, access="anyone", **nodes):
    form = {"access": access, "title": "Claim"}
    published = circus.publish(flow(routes, start=start(fields=[{"name": "name"}], form=form), **nodes))
    cookie = session_of(circus) if access == "members" else ""
    return visit(form_url(circus, published), cookie).send({"name": "Ada"}), runs_of(circus, published)[0]


@pytest.mark.parametrize(
    ("between", "message", "access", "shown"),
    [
        (log("x"), "Sorry: {{ error.message | upper }}", "anyone", "could not be completed"),
        (log("x"), "Sorry: {{ error }}", "anyone", "could not be completed"),
        (set_(why="{{ error.message }}"), "Sorry: {{ payload.why }}", "anyone", "could not be completed"),
        (set_(why="{{ error.message }}"), "Sorry, {{ input.name }}", "anyone", "Sorry, Ada"),
        (log("{{ error.message }}"), "Sorry, {{ payload.name }}: {{ error.status }}", "anyone", "Sorry, Ada: 404"),
        (log("x"), "Sorry: {{ error.message }}", "members", "Sorry: “depot” failed"),
    ],
)
def test_strangers_read_an_authors_message_unless_it_quotes_an_error(circus, service, between, message, access, shown):
    nodes = {"depot": get(service(lambda _: 404).url), "between": between, "sorry": stop("failure", message=message)}
    receipt, run = send(circus, "start > depot > end; depot:error > between > sorry", access, **nodes)
    circus.finish(run)
    assert shown in (text := receipt.again().text)
    assert access == "members" or "depot" not in text.lower()


def test_strangers_read_a_sub_flows_output_but_not_its_message(circus):
    child = circus.publish(flow("start > end", end=stop(message="Inner words", output={"price": 12})))
    for message, shown in (("Pay {{ payload.output.price }}", "Pay 12"), ("{{ payload.message }}", "Thank you")):
        receipt, run = send(circus, "start > sub:success > end", sub=sub_flow(child), end=stop(message=message))
        circus.finish(run)
        assert shown in receipt.again().text


@pytest.mark.parametrize(
    ("decision", "message", "shown", "has_tick"),
    [
        ("rejected", "", "Not approved", False),
        ("rejected", "Too dear", "Too dear", False),
        ("approved", "", "Done", True),
    ],
)
def test_a_rejection_does_not_look_like_a_success(circus, decision, message, shown, has_tick):
    boss = member_of(circus, "operator")
    nodes = {"ask": approval(role="", people=[boss.email]), "end": stop(message=message)}
    receipt, run = send(circus, "start > ask:approved > end; ask:rejected > end; ask:timed_out > end", **nodes)
    answer(boss, request_for(boss, run), decision)
    assert circus.finish(run)["status"] == "success"
    page = receipt.again()
    assert (shown in page.text, 'data-tone="good"' in page.markup, "Thank you" in page.text) == (
        True,
        has_tick,
        has_tick,
    )


def test_strangers_read_no_error_that_came_through_memory_or_a_sub_flows_output(circus, service):
    depot, sorry = get(service(lambda _: 404).url), stop("failure", message="Sorry: {{ payload.output.why }}")
    keep, recall = memory("set", "shared", "why", value="{{ error.message }}"), memory("get", "shared", "why")
    gives = stop(output={"why": "{{ error.message | upper }}"})
    child = circus.publish(flow("start > depot > end; depot:error > keep > gives", depot=depot, keep=keep, gives=gives))
    for routes, nodes in (
        ("start > sub:success > sorry", {"sub": sub_flow(child), "sorry": sorry}),
        ("start > recall > sorry", {"recall": recall, "sorry": stop("failure", message="Sorry: {{ payload.value }}")}),
    ):
        receipt, run = send(circus, routes, **nodes)
        assert "127.0.0.1" in circus.finish(run)["message"]
        assert "could not be completed" in receipt.again().text


@pytest.mark.parametrize(
    ("decisions", "shown"), [(["rejected", "approved"], "Not all approved"), (["rejected"] * 2, "Not approved")]
)
def test_a_later_yes_hides_no_rejection_however_deep_the_sub_flow(circus, decisions, shown):
    boss = member_of(circus, "operator")
    inner = circus.publish(asking(approval(role="", people=[boss.email], question="Line {{ payload }}?")))
    outer = circus.publish(flow("start > sub:success > end", sub=sub_flow(inner)))
    routes = "start > lines:each > sub:success > lines:done > end"
    receipt, run = send(circus, routes, lines=each("{{ [0, 1] }}"), sub=sub_flow(outer), end=stop())
    for line, decision in enumerate(decisions):
        asked = until(lambda: [one for one in boss.every("approvals/") if one["question"] == f"Line {line}?"])  # noqa: B023
        answer(boss, asked[0], decision)
    assert circus.finish(run)["status"] == "success"
    assert shown in receipt.again().text
