from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import axe, browser, open_page, sessions, sign_in  # noqa: F401
from tests.support.client import request
from tests.support.connections import connect, connect_chat, everything_about
from tests.support.flows import flow, post, start, stop, terminate
from tests.support.people import member_of
from tests.support.recovery import alerts_of
from tests.support.waiting import until

ORDERS = range(10430, 10470)
EXPIRED, RENEWED = "the-token-that-expired", "the-token-of-today"


@pytest.fixture
def circus(installation):
    return installation("memory")


def shipping(shop, carrier, connection):
    def step(label, url, **config):
        return post(url, {"label": label}, json={"order": "{{ input.order }}"}, **config)

    file = flow(
        "start > charge > reserve > ship > end; ship:error > down",
        start=start(webhook={"respond": "at_once"}) | {"label": "Order placed"},
        charge=step("Charge the card", f"{shop.url}/charges"),
        reserve=step("Reserve the stock", f"{shop.url}/reservations"),
        ship=step("Book the carrier", f"{carrier.url}/parcels", connection=connection),
        down=terminate("Order {{ input.order }} was not shipped. {{ error.message }}") | {"label": "Not shipped"},
        end=stop(message="Order {{ input.order }} is on its way") | {"label": "Shipped"},
    )
    return file | {"name": "Ship orders"}


def test_forty_failed_orders_make_one_alert_and_are_retried_without_a_second_charge(circus, service, sign_in, axe):  # noqa: F811
    shop, channel = service(), service()
    carrier = service(lambda received: 200 if received.headers["authorization"] == f"Bearer {RENEWED}" else 401)
    chat = connect_chat(circus, channel)
    circus.expect(200, "PUT", "workspaces/1/alert-rule/", {"chatConnection": chat})
    published = circus.publish(shipping(shop, carrier, connect(circus, "bearer", address=carrier.url, token=EXPIRED)))
    viewer, editor = member_of(circus, "viewer"), member_of(circus, "editor")

    for order in ORDERS:
        assert request("POST", published["webhookUrl"], {"order": order})[0] == 202
    until(lambda: [alert["count"] for alert in alerts_of(circus, published)] == [40] and channel.received)

    page = sign_in(viewer.email)
    page.goto("/runs/")
    expect(page.get_by_role("list", name="Open alerts").get_by_role("listitem")).to_contain_text(["is failing"])
    expect(page.get_by_role("button", name="Carry on or cancel")).to_have_count(0)
    page.get_by_role("searchbox").fill("10452")
    found = page.get_by_role("list", name="Runs").get_by_role("link")
    expect(found).to_have_count(1)
    expect(page.get_by_text("Order 10469")).to_have_count(0)
    found.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Order 10452 was not shipped. “Book the carrier”")
    expect(page.get_by_role("heading", level=1)).to_contain_text("401")
    expect(page.locator(".react-flow__node", has_text="Charge the card")).to_be_visible()
    for forbidden in ("Carry on", "Run again", "Erase data"):
        expect(page.get_by_role("button", name=forbidden)).to_have_count(0)
    (run,) = viewer.get("runs/?search=10452")["results"]
    assert run["succeededIn"] is None
    page.goto("/connections/")
    expect(page.get_by_text("Test bearer")).to_be_visible()
    expect(page.get_by_role("button", name="Edit Test bearer")).to_have_count(0)
    assert EXPIRED not in page.content() + everything_about(circus, run) + str(viewer.get("connections/"))
    viewer.expect(403, "POST", f"runs/{run['id']}/retry/")
    viewer.expect(403, "PUT", f"flows/{published['id']}/", viewer.get(f"flows/{published['id']}/"))

    page = sign_in(editor.email)
    page.goto("/connections/")
    page.get_by_role("button", name="Edit Test bearer").click()
    page.get_by_role("textbox", name="Token").fill(RENEWED)
    with page.expect_response(lambda response: response.request.method in {"PUT", "PATCH"}):
        page.get_by_role("button", name="Save").click()
    page.goto("/alerts/")
    expect(page.get_by_text("Sent to chat")).to_be_visible()
    axe(page)
    page.get_by_role("link", name="Show 40 runs").click()
    page.get_by_role("button", name="Carry on or cancel all").click()
    page.get_by_role("menuitem", name="Carry on").click()
    page.get_by_role("button", name="Carry on 40 runs").click()
    expect(page.get_by_role("list", name="Work in bulk")).to_contain_text("40 succeeded")
    expect(page.get_by_role("list", name="Runs").get_by_role("link").first).to_contain_text("A later try succeeded")
    axe(page)
    page.goto(f"/runs/{run['id']}/")
    page.get_by_role("link", name="A later try of this run succeeded").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Order 10452 is on its way")

    until(lambda: len(channel.received) >= 2)
    failing, recovered = (body["text"] for body in channel.bodies)
    assert ("“Ship orders” is failing" in failing, "“Ship orders” works again" in recovered) == (True, True)
    once_each = Counter((path, order) for path in ("/charges", "/reservations") for order in ORDERS)
    assert Counter((received.path, received.body["order"]) for received in shop.received) == once_each
    booked = [received.body["order"] for received in carrier.received if received.method == "POST"]
    assert sorted(booked[40:]) == [*ORDERS]
