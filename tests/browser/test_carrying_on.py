from playwright.sync_api import expect

from tests.support.flows import each, flow, get, post


def test_one_action_says_what_is_done_and_left_and_lets_a_person_decide(page, circus, service, axe):
    shop = service(lambda received: 429 if received.body == 3 else {"orders": [1, 2, 3], "token": "a-token"})
    routes = "start > Token > Orders > loop:each > Pay > loop:done > Report > end"
    nodes = {"Token": post(shop.url), "Orders": get(shop.url), "loop": each("{{ payload.body.orders }}")}
    nodes |= {"Pay": post(shop.url, json="{{ loop.item }}"), "Report": post(shop.url, json="All paid")}
    published = circus.publish(flow(routes, **nodes))
    page.goto(f"/runs/{circus.run(published)['id']}/")
    dialog = page.get_by_role("dialog", name="Carry on")

    page.get_by_role("button", name="Carry on").click()
    expect(dialog).to_contain_text("Done, and not done againToken, Pay (2 times)")
    expect(dialog).to_contain_text("same dataOrdersLeft to doPay (in the passes that remain), Report")
    dialog.get_by_role("button", name="Not now").click()

    circus.publish(flow(routes, **nodes | {"Pay": post(shop.url, json=["{{ loop.item }}"])}), replacing=published)
    page.get_by_role("button", name="Carry on").click()
    expect(dialog).to_contain_text("json: [1]")
    dialog.get_by_role("button", name="Has a token").click()
    dialog.get_by_label("Token (sends it a second time)").check()
    dialog.get_by_role("button", name="Carry on anyway").click()
    expect(dialog).to_contain_text("Choose what to do about “Pay”.")
    axe(page)
    dialog.get_by_label("Leave it as it is").check()
    dialog.get_by_role("button", name="Carry on anyway").dblclick()

    expect(page.get_by_role("heading", level=1)).to_have_text("Done")
    assert shop.bodies == [None, None, 1, 2, 3, None, [3], "All paid"]
