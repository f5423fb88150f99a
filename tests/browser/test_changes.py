import re

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.flows import flow, post, stop, when
from tests.support.people import member_of


def orders(shop, limit, small="small"):
    nodes = {
        "check": when("{{ payload.total }}", ">", limit),
        "charge": post(shop.url, json={"amount": "{{ payload.total }}"}),
        "large": stop(message="Charged {{ input.total }}", output="ok"),
        small: stop(message="Too small"),
    }
    return flow(f"start > check:yes > charge > large; check:no > {small}", **nodes)


def test_publish_shows_a_colleagues_change_and_its_rehearsal_and_a_failing_test_can_be_accepted(
    circus, page, service, axe
):
    shop, colleague = service(), member_of(circus, "editor")
    saved = circus.publish(orders(shop, 100))
    _, middling, _ = (circus.run(saved, {"total": total}) for total in (50, 150, 500))
    circus.expect(201, "POST", f"flows/{saved['id']}/tests/", {"runId": middling["id"]})
    colleague.expect(200, "PUT", f"flows/{saved['id']}/", orders(shop, 200) | {"revision": saved["revision"]})
    editor = Editor(page).open(saved["id"])

    editor.button("Publish changes").click()

    changes = page.get_by_role("list", name="Changes")
    expect(changes).to_contain_text(f"by {colleague.email}")
    expect(changes.locator("ins")).to_have_text("total is over 200")
    expect(editor.dialog).to_contain_text("2 end the same")
    expect(editor.button("Publish anyway")).to_be_visible()
    page.get_by_text("1 changes from “large” to “small”").click()
    axe(page)
    page.get_by_role("region", name="Rehearsal").get_by_role("button", name="Charged 150").click()
    expect(page.get_by_role("region", name="With the draft", exact=True)).to_contain_text("Too small")
    page.keyboard.press("Escape")
    editor.button("Accept").click()
    expect(editor.dialog).to_contain_text("The test passes.")
    page.get_by_role("textbox", name="Note").fill("Fewer charges")
    editor.button("Publish").click()
    expect(editor.dialog).to_contain_text("Version 2 is published")
    assert circus.get(f"flows/{saved['id']}/versions/")["results"][0]["note"] == "Fewer charges"
    assert len(shop.received) == 2


def test_a_version_is_compared_on_the_canvas_and_restored(circus, page, service, axe):
    shop = service()
    saved = circus.publish(orders(shop, 100))
    circus.publish(orders(shop, 200, small="tiny"), saved)
    editor = Editor(page).open(saved["id"])

    page.get_by_role("link", name="Versions").click()

    for title, mark in {"check": "changed", "tiny": "added", "small": "removed"}.items():
        expect(editor.card(title)).to_have_class(re.compile(mark))
    axe(page)
    editor.button("Roll back to version 1").click()
    expect(editor.button("Restore and publish")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Version 3")).to_contain_text("Restored version 1")
    expect(page.get_by_role("region", name="Version 3").get_by_role("list", name="Changes")).to_be_visible()
    expect(page.get_by_role("button", name="Roll back")).to_be_hidden()
    assert circus.run(saved, {"total": 150})["message"] == "Charged 150"


def test_a_flow_is_paused_and_archived_from_the_list_and_brought_back_in_the_editor(circus, page):
    saved = circus.publish(flow("start > end") | {"name": "Seasonal offers"})
    editor, line = Editor(page), page.get_by_role("listitem").filter(has_text="Seasonal offers")
    page.goto("/")

    def choose(verb):
        editor.button("More for Seasonal offers").click()
        page.get_by_role("menuitem", name=verb).click()
        editor.button(f"{verb} flow").click()

    choose("Pause")
    expect(line).to_contain_text("Paused")
    choose("Archive")
    expect(line).to_be_hidden()
    page.get_by_text(re.compile(r"Archive \(\d+\)")).click()
    line.get_by_role("link").first.click()
    editor.button("Bring it back").click()
    editor.button("Resume").click()
    expect(page.get_by_text("This flow is paused")).to_be_hidden()
    assert circus.run(saved)["status"] == "success"
