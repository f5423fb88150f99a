"""Approvals that are answered by members."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial

import pytest

from tests.support.approvals import answer, approval, asking, open_requests, request_for
from tests.support.flows import each, flow, get, node, post, start, sub_flow, terminate
from tests.support.people import member_of, outsider_to
from tests.support.team import new_team
from tests.support.waiting import until


def parked(circus, run):
    return until(lambda: (now := circus.read(run))["status"] == "waiting" and now)


def test_a_waiting_run_goes_on_with_the_answer_and_its_history_says_who_and_when(circus):
    fields = [{"name": "code", "label": "Cost centre", "required": True}, {"name": "sum", "type": "number", "value": 5}]
    step = approval(question="Pay {{ payload.sum }}?", details={"Lines": [{"a": 1}, "b"], "None": ""}, fields=fields)
    run = circus.begin(asking(step), {"sum": 640})
    request = request_for(circus, run)
    assert (request["question"], request["details"]) == ("Pay 640?", [{"label": "Lines", "text": "a: 1\nb"}])
    assert [(field["label"], field["value"]) for field in request["asks"]] == [("Cost centre", None), ("sum", 5)]
    assert parked(circus, run)["waitingFor"] == "An answer to “ask”"
    assert answer(circus, request) == (400, {"detail": "The field “Cost centre” is required. Give it a value."})
    assert answer(circus, request, comment="Fine", fields={"code": "007", "sum": "600", "other": 1})[0] == 200

    output = circus.finish(run)["output"]
    at = output["approval"].pop("at")
    who = {"by": circus.email, "name": circus.email}
    expected = {"decision": "approved", **who, "comment": "Fine", "fields": {"code": "007", "sum": 600}}
    assert output == {"sum": 640, "approval": expected}
    story = f"Approved by {circus.email} on {datetime.fromisoformat(at):%Y-%m-%d at %H:%M} UTC. Comment: “Fine”"
    assert story in [entry["message"] for entry in circus.log(run)]
    assert open_requests(circus, run) == []
    assert circus.get("approvals/?answered=true")["results"][0]["id"] == request["id"]


def test_saying_no_needs_no_fields(circus):
    run = circus.begin(asking(approval(fields=[{"name": "code", "required": True}])))
    assert answer(circus, request_for(circus, run), "rejected")[0] == 200
    assert circus.finish(run)["output"]["approval"]["decision"] == "rejected"


@pytest.mark.parametrize("size", ["redis", "postgres"])
def test_answers_at_the_same_moment_decide_once(shared_installation, size):
    site = shared_installation(size)
    run = site.begin(asking(approval()))
    request, decisions = request_for(site, run), ["approved", "rejected"] * 3
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda decision: answer(site, request, decision), decisions))
    statuses = [status for status, _ in replies]
    assert sorted(statuses) == [200] + [409] * 5
    decision = decisions[statuses.index(200)]
    assert replies[statuses.index(409)][1]["detail"] == f"{site.email} has already {decision} this."
    ended = site.finish(run)
    assert (ended["output"]["approval"]["decision"], ended["nodeExecutions"]) == (decision, 3)


def test_only_those_who_are_named_or_have_the_role_can_see_and_answer(circus):
    viewer, operator, editor = (member_of(circus, role) for role in ("viewer", "operator", "editor"))
    outsider = outsider_to(circus)
    run = circus.begin(asking(approval(role="editor", people=[viewer.email.upper(), outsider.email])))
    request = request_for(editor, run)
    assert [len(open_requests(person, run)) for person in (viewer, operator, editor, outsider)] == [1, 0, 1, 0]
    assert [answer(person, request)[0] for person in (operator, outsider, viewer)] == [404, 404, 200]
    assert circus.finish(run)["output"]["approval"]["by"] == viewer.email


def test_a_role_leaves_out_whoever_started_the_run_while_someone_else_can_answer(either, service):
    team, statuses = new_team(either), iter([500, 200])
    owner, editor = team.owner, team.editor

    def who_is_asked(run):
        asked_in = {"id": until(lambda: next(editor.every(f"runs/?flow={run['flowId']}&status=waiting"), None))["id"]}
        return [bool(open_requests(person, asked_in)) for person in (owner, editor)]

    child = owner.publish(asking(approval(role="editor")))
    nodes = {"call": get(service(lambda _: next(statuses)).url), "down": terminate(), "sub": sub_flow(child)}
    failed = editor.run(owner.publish(flow("start > call > sub:success > end; call:error > down", **nodes)))
    owner.expect(201, "POST", f"runs/{failed['id']}/retry/")
    assert who_is_asked({"flowId": child["id"]}) == [True, False]
    (request,) = owner.every("approvals/")
    assert answer(editor, request)[0] == 404
    for step in (approval(role="editor", starterMayAnswer=True), approval(role="editor", people=[editor.email])):
        assert who_is_asked(editor.begin(asking(step))) == [True, True]
    assert who_is_asked(owner.begin(asking(approval(role="owner")))) == [True, False]

    for role, asked in (("operator", [False, False]), ("editor", [False, True])):
        claims = asking(approval(role=role), start=start(form={"access": "members"}))
        assert who_is_asked(owner.begin(claims, {"submittedBy": editor.email})) == asked

    run = owner.begin(asking(approval(role="editor")))
    assert who_is_asked(run) == [False, True]
    owner.expect(200, "PUT", f"workspaces/{owner.workspace}/members/{editor.id}/", {"role": "viewer"})
    assert who_is_asked(run) == [True, False]
    for waiting in owner.every("runs/?status=open"):
        owner.cancel(waiting)


def test_a_cancelled_run_takes_its_request_with_it(circus):
    run = circus.begin(asking(approval()))
    request = request_for(circus, run)
    circus.cancel(run)
    assert open_requests(circus, run) == []
    assert answer(circus, request)[0] == 409


def test_an_answer_after_the_time_has_run_out_changes_nothing(circus):
    run = circus.run(asking(approval(answerWithin=0.05, unit="seconds")))
    assert run["output"]["approval"]["decision"] == "timed_out"
    later = request_for(circus, following := circus.begin(asking(approval())))
    circus.cancel(following)
    assert answer(circus, {"id": later["id"] - 1}) == (409, {"detail": "The time to answer this has run out."})


def test_someone_with_no_inbox_and_no_mail_is_warned_of_and_fails_the_step(circus):
    published = circus.publish(asking(approval(role="", people=["guest@example.com"])))
    assert [problem["code"] for problem in published["problems"]] == ["CANNOT_BE_ASKED"]
    assert "has no inbox in this workspace" in circus.run(published)["message"]


def test_a_retry_asks_only_what_was_not_answered_and_follows_an_escalation(circus, service):
    statuses = iter([500, 200])
    routes = "start > loop:each > first:timed_out > second:approved > loop:done > pay > end; second:rejected > loop"
    nodes = {"loop": each(), "first": approval(answerWithin=0.01, unit="seconds"), "second": approval(question="Well?")}
    paying = flow(
        f"{routes}; pay:error > bad", **nodes, pay=get(service(lambda _: next(statuses)).url), bad=terminate()
    )
    run = circus.begin(paying, [1, 1])
    for decision in ("approved", "rejected"):
        (request,) = until(lambda: [one for one in open_requests(circus, run) if one["question"] == "Well?"])
        answer(circus, request, decision)
    retry = circus.retry(circus.finish(run))
    assert retry["status"] == "success"
    told = [entry["message"].split()[0] for entry in circus.log(retry) if entry["nodeId"] in {"first", "second"}]
    assert [word for word in told if word in {"Nobody", "Approved", "Rejected"}] == [
        "Nobody",
        "Approved",
        "Nobody",
        "Rejected",
    ]


def test_a_retry_asks_again_what_was_still_open_without_a_doubt(circus, service):
    stock = service(lambda _: 200 if stock.received[1:] else 500).hold()
    nodes = {"ask": approval(), "stock": get(stock.url), "both": node("JOIN"), "bad": terminate()}
    run = circus.begin(flow("start > ask:approved > both > end; start > stock > both; stock:error > bad", **nodes))
    request_for(circus, run)
    stock.release()
    circus.finish(run)
    retry = circus.expect(201, "POST", f"runs/{run['id']}/carry-on/")
    answer(circus, request_for(circus, retry))
    assert circus.finish(retry)["status"] == "success"


def test_an_answer_stays_with_what_was_asked_and_another_question_needs_a_decision(circus, service):
    amounts, bank = iter([100, 900]), service(lambda _: 200 if bank.received[1:] else 503)
    pay = post(bank.url, json="{{ payload.body.sum }}")
    nodes = {"read": get(service(lambda _: {"sum": next(amounts)}).url), "pay": pay, "bad": terminate("Later")}
    paying = partial(flow, "start > read > ask:approved > pay > end; pay:error > bad", **nodes)
    published = circus.publish(paying(ask=approval(question="{{ payload.body.sum }}?")))
    answer(circus, request_for(circus, run := circus.begin(published)))
    circus.finish(run)

    circus.publish(paying(ask=approval(question="{{ payload.body.sum * 2 }}?")), replacing=published)
    assert [doubt["step"] for doubt in circus.expect(409, "POST", f"runs/{run['id']}/carry-on/")["doubts"]] == ["ask"]
    assert (circus.retry(run)["status"], bank.bodies) == ("success", [100, 100])
