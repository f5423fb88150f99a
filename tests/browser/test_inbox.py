"""Answering on a phone."""

from contextlib import closing

from playwright.sync_api import expect

from tests.support.approvals import answer, approval, asking, link_in, request_for
from tests.support.people import member_of
from tests.support.smtp import Smtp, text_of
from tests.support.waiting import until

FIELDS = [{"name": "code", "label": "Cost centre", "required": True}]


def test_a_double_tap_answers_once_and_a_card_that_a_colleague_answers_stays_in_place(sign_in, circus, axe):
    colleague = member_of(circus, "editor")
    asked = {"question": "Pay {{ payload.who }}?", "details": {"Sum": 640}, "people": [circus.email, colleague.email]}
    flow = circus.publish(asking(approval(**asked, fields=FIELDS)))
    cancelled, run, taken = (circus.begin(flow, {"who": who}) for who in ("Ben", "Ada", "Cy"))
    requests = [request_for(circus, each) for each in (cancelled, run, taken)]
    page = sign_in(phone=True, dark=True)
    page.goto("/inbox/")
    cards = [page.get_by_role("listitem").filter(has_text=request["question"]) for request in requests]
    bens, card, cys = cards
    cys.get_by_label("Comment").fill("I was about to")
    places = [each.bounding_box() for each in cards]

    answer(colleague, requests[2], "rejected")
    circus.cancel(cancelled)

    expect(cys.get_by_role("status")).to_have_text(f"{colleague.email} has already rejected this.")
    expect(bens.get_by_role("status")).to_contain_text("no longer needs an answer")
    expect(cys.get_by_label("Comment")).to_have_value("I was about to")
    assert [each.bounding_box() for each in cards] == places
    card.get_by_role("button", name="Approve").click()
    expect(card.get_by_role("alert")).to_contain_text("“Cost centre” is required")
    axe(page)
    card.get_by_label("Cost centre").fill("0042")
    card.get_by_role("button", name="Approve").dblclick()
    expect(card.get_by_role("status")).to_contain_text(f"Approvedby {circus.email}")
    assert circus.finish(run)["output"]["approval"]["fields"] == {"code": "0042"}


def test_a_guest_answers_by_the_mailed_link_and_enter_decides_nothing(open_page, circus, axe):
    with closing(Smtp()) as smtp:
        step = approval(role="", people=["guest@example.com"], connection=smtp.connection(circus), fields=FIELDS)
        run = circus.begin(asking(step))
        link = link_in(text_of(until(lambda: smtp.mails)[0]))
    page = open_page(circus.url, phone=True)
    page.goto(link)
    axe(page)
    page.get_by_label("Cost centre").fill("7")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_role("heading")).to_have_text("You have rejected this")
    assert circus.finish(run)["output"]["approval"]["by"] == "guest@example.com"
