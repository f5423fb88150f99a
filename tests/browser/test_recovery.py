from playwright.sync_api import expect

from tests.support.flows import flow, post, terminate


def test_selected_runs_that_may_have_acted_wait_for_a_decision_on_a_phone(sign_in, circus, service, axe):
    page, shop = sign_in(phone=True, dark=True), service(lambda _: 200 if shop.received[3:] else 500)
    file = flow("start > pay > end; pay:error > t", pay=post(shop.url), t=terminate("Order {{ input }} failed"))
    published = circus.publish(file)
    for order in (1, 2, 3):
        circus.run(published, order)
    page.goto(f"/runs/?flow={published['id']}")
    for order in (1, 3):
        page.get_by_label(f"Select: Order {order} failed").check()
    page.get_by_role("button", name="Carry on or cancel 2 selected").click()
    page.get_by_role("menuitem", name="Carry on").click()
    page.get_by_role("button", name="Carry on 2 runs").click()

    batch = page.get_by_role("list", name="Work in bulk").get_by_role("listitem").first
    expect(batch).to_contain_text("2 runs set aside")
    batch.get_by_role("button", name="Look and decide").click()
    expect(page.get_by_role("dialog").get_by_text(f"POST {shop.url}")).to_have_count(2)
    axe(page)
    assert len(shop.received) == 3
    page.get_by_role("button", name="Go ahead with 2 runs").click()

    expect(batch).to_contain_text("2 succeeded")
    assert len(shop.received) == 5


def test_a_flow_gets_alerts_of_its_own_through_a_connection_added_on_the_spot(page, circus, service, axe):
    published, channel = circus.publish(flow("start > end")), service()
    page.goto(f"/flows/{published['id']}/overview/")
    page.get_by_role("button", name="Change alerts").click()
    page.get_by_label("Expect a run at least every").select_option("1 day")
    page.get_by_label("Send them where the workspace’s alerts go").uncheck()
    page.get_by_role("button", name="Add a connection").first.click()
    adding = page.get_by_role("dialog", name="Add a connection")
    adding.get_by_role("textbox", name="Name", exact=True).fill("On call")
    adding.get_by_role("textbox", name="Address").fill(f"{channel.url.replace('http', 'mmost')}/hooktoken123456")
    adding.get_by_role("button", name="Save").click()
    adding.get_by_role("button", name="Done").click()
    page.get_by_role("button", name="Send a test", exact=True).click()
    expect(page.get_by_text("The test was sent.")).to_be_visible()
    axe(page)
    assert "Nothing is wrong" in channel.bodies[-1]["text"]
    circus.expect(200, "PUT", rule := f"flows/{published['id']}/alert-rule/", {"failures": "none"})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("This was changed after you opened it")).to_be_visible()
    assert circus.get(rule)["failures"] == "none"
    page.get_by_role("button", name="Replace it with mine").click()

    expect(page.get_by_text("go to “On call”")).to_contain_text("has no run for 1 day")
