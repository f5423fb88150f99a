"""Approvals that are answered by a mailed link."""

from urllib.error import HTTPError

import pytest

from tests.support.approvals import answer, answer_by_link, approval, asking, link_in, request_for
from tests.support.client import request
from tests.support.connections import everything_about
from tests.support.flows import node
from tests.support.smtp import text_of
from tests.support.waiting import until

GUEST = "guest@example.com"


def links(smtp, count):
    until(lambda: len(smtp.mails) >= count)
    return {mail.recipients[0]: link_in(text_of(mail)) for mail in smtp.mails}


def test_opening_the_link_decides_nothing_and_posting_its_form_decides_once(circus, smtp):
    fields = [{"name": "sum", "type": "number"}, {"name": "urgent", "type": "boolean", "value": True}]
    people = [GUEST, circus.email]
    step = approval(question="Pay <b>it</b>?", people=people, connection=smtp.connection(circus), fields=fields)
    run = circus.begin(asking(step))
    link, other = (links(smtp, 2)[email] for email in (GUEST, circus.email))
    assert len({mail["Message-ID"] for mail in smtp.mails}) == 2
    for method, url in [("HEAD", link), ("GET", f"{link}?decision=approved")]:
        status, page = request(method, url)
        assert status == 200
    assert "Pay &lt;b&gt;it&lt;/b&gt;?" in page
    assert request("POST", link, b"decision=approved", {"Content-Type": "application/x-www-form-urlencoded"})[0] == 403
    with pytest.raises(HTTPError) as refusal:
        answer_by_link(link, comment="Keep this", **{"field-sum": "1,234"})
    assert "Keep this" in refusal.value.read().decode()
    assert request_for(circus, run)["answer"] is None

    assert "You have rejected this" in answer_by_link(link, "rejected", **{"field-sum": "5,50"})
    assert f"{GUEST} has already rejected this." in answer_by_link(other, "approved")
    ended = circus.finish(run)
    assert (ended["output"]["approval"]["by"], ended["output"]["approval"]["fields"]) == (
        GUEST,
        {"sum": 5.5, "urgent": False},
    )
    assert "/approve/" not in everything_about(circus, ended).removesuffix(circus.server_log())


def test_a_link_opens_its_own_attachment_until_it_is_answered_and_a_changed_link_opens_nothing(circus, smtp):
    step = approval(details={"Note": "Hello", "List": "{{ payload.file }}"}, connection=smtp.connection(circus))
    file = asking(step, write=node("WRITE_TABLE", items=[{"a": "lunch"}], format="csv"))
    file["edges"][0]["source"] = "write"
    file["edges"].append({"source": "start", "target": "write"})
    run = circus.begin(file)
    link = links(smtp, 1)[circus.email]
    assert "lunch" in request("GET", f"{link}files/1/")[1]
    changed = link.replace("/approve/W", "/approve/X")
    assert [request("GET", url)[0] for url in (f"{link}files/0/", f"{link}files/2/", changed)] == [404] * 3
    answer(circus, request_for(circus, run))
    assert request("GET", f"{link}files/1/")[0] == 404


def test_the_link_of_someone_who_has_left_stops_working(circus, smtp):
    person = "from accounts.people import *; user = ensure_person('leaver@example.com', admin=False); "
    circus.command("shell", "-c", person + "print(user.memberships.create(workspace=Workspace.objects.earliest('pk')))")
    run = circus.begin(asking(approval(role="", people=["leaver@example.com"], connection=smtp.connection(circus))))
    (link,) = links(smtp, 1).values()
    assert request("GET", link)[0] == 200
    circus.command("shell", "-c", person + "print(user.memberships.all().delete())")
    assert request("GET", link)[0] == 404
    circus.cancel(run)


def test_reminders_follow_until_someone_answers(circus, smtp):
    run = circus.begin(
        asking(approval(connection=smtp.connection(circus), unit="seconds", remindEvery=1.5, answerWithin=75))
    )
    link = links(smtp, 2)[circus.email]
    assert [mail["Subject"] for mail in smtp.mails[:2]] == ["May we?", "Reminder: May we?"]
    until(lambda: request_for(circus, run)["remindedAt"])
    answer_by_link(link)
    assert circus.finish(run)["output"]["approval"]["decision"] == "approved"


def test_a_refused_mail_is_logged_if_someone_can_still_answer_and_else_fails_the_step(circus, smtp):
    smtp.refuse[GUEST] = "550 No such person"
    connection = smtp.connection(circus)
    assert (
        "550 No such person" in circus.run(asking(approval(role="", people=[GUEST], connection=connection)))["message"]
    )
    run = circus.begin(asking(approval(people=[GUEST, circus.email], connection=connection)))
    until(lambda: any("550 No such person" in entry["message"] for entry in circus.log(run)))
    assert answer(circus, request_for(circus, run))[0] == 200
    assert circus.finish(run)["status"] == "success"
