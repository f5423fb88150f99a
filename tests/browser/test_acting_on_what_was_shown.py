"""A button does what it said, once, whatever has happened since it was drawn."""

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.flows import flow, stop, wait
from tests.support.forms import runs_of
from tests.support.recovery import settled


def test_a_rollback_spares_a_colleagues_newer_version_and_a_double_click_publishes_once(page, circus):
    saved = circus.publish(flow("start > end"))
    circus.publish(flow("start > end", end=stop(message="Broken")), saved)
    page.goto(f"/flows/{saved['id']}/versions/")
    page.get_by_role("button", name="Roll back to version 1").click()
    publish = page.get_by_role("button", name="Restore and publish")
    circus.publish(flow("start > end", end=stop(message="Mended")), saved)
    publish.click()
    expect(page.get_by_role("dialog")).to_contain_text("Version 3 was published after you opened this")
    assert circus.run(saved)["message"] == "Mended"

    page.keyboard.press("Escape")
    page.get_by_role("link", name="Version 1").click()
    page.get_by_role("button", name="Restore", exact=True).click()
    publish.dblclick()
    expect(page.get_by_role("link", name="Version 4")).to_contain_text("Restored version 1")
    assert circus.get(f"flows/{saved['id']}/")["version"] == 4


def test_a_run_whose_answer_was_lost_starts_once_and_cancelling_all_spares_later_runs(page, circus):
    published = circus.publish(flow("start > nap > end", nap=wait(600)))
    page.goto(f"/runs/{circus.cancel(circus.begin(published))['id']}/")
    page.get_by_role("button", name="Run again").click()
    page.route("**/flows/*/runs/", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Start run").click()
    expect(page.get_by_role("dialog")).to_contain_text("cannot be reached")
    page.get_by_role("button", name="Start run").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert len(runs_of(circus, published)) == 2

    page.goto(f"/runs/?flow={published['id']}")
    page.get_by_role("button", name="cancel all").click()
    page.get_by_role("menuitem", name="Cancel").click()
    expect(cancel := page.get_by_role("button", name="Cancel 1 run")).to_be_visible()
    later = circus.begin(published)
    with page.expect_response("**/batches/") as reply:
        cancel.click()
    batch = reply.value.json()
    assert settled(circus, batch)["total"] == 1
    assert circus.read(later)["endedAt"] is None
    circus.cancel(later)
    circus.expect(204, "DELETE", f"batches/{batch['id']}/")


def test_accepting_a_test_takes_in_no_change_that_was_not_shown(page, circus):
    saved = circus.publish(flow("start > end"))
    path = f"flows/{saved['id']}/"
    circus.expect(201, "POST", f"{path}tests/", {"runId": circus.run(saved)["id"]})

    def draft_with(message):
        file = flow("start > end", end=stop(message=message))
        circus.expect(200, "PUT", path, file | {"revision": circus.get(path)["revision"]})

    draft_with("Meant")
    Editor(page).open(saved["id"]).button("Publish changes").click()
    expect(accept := page.get_by_role("button", name="Accept")).to_be_visible()
    draft_with("A slip")
    accept.click()
    expect(page.get_by_text("so nothing was accepted")).to_be_visible()
    expect(page.get_by_role("dialog")).to_contain_text("A slip")
    assert [test["message"] for test in circus.get(f"{path}tests/")] == ["Done"]
