import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

from tests.browser.conftest import browser, open_page  # noqa: F401
from tests.support.client import request
from tests.support.flows import flow, post, start
from tests.support.links import sign_in_on_screen
from tests.support.team import new_team


def job(number, address):
    return flow("start > send > end", start=start(webhook={}), send=post(address)) | {"name": f"Job {number}"}


def deliver(circus, live):
    """Calls the flow's webhook, and gives its run."""
    status, reply = request("POST", circus.url + "/" + live["webhookUrl"].split("/", 3)[3], {})
    assert status == 202, reply
    return {"id": reply["runId"]}


def test_a_colleague_is_shut_out_their_edit_undone_and_a_backup_restored(installation, service, open_page):  # noqa: F811
    def page_of(circus, person):
        page = open_page(circus.url)
        sign_in_on_screen(page, circus, person.email)
        return page

    circus, shop = installation("memory", with_admin=False), service()
    team = new_team(circus)
    leaver, boss = team.editor, team.owner
    circus.token = circus.command("token", "--admin", boss.email)
    flows = [leaver.publish(job(number, f"{shop.url}/{number}")) for number in range(6)]
    edited = leaver.publish(job(0, f"{shop.url}/wrong"), replacing=flows[0])
    desk, page = page_of(circus, leaver), page_of(circus, boss)
    with desk.expect_websocket():
        desk.goto(f"/flows/{edited['id']}/")

    page.goto("/admin/accounts/user/")
    page.get_by_role("row", name=leaver.email).get_by_role("checkbox").check()
    page.get_by_label("Action:").select_option("deactivate")
    with leaver.socket(f"/ws/flows/{flows[1]['id']}/") as socket:
        page.get_by_role("button", name="Go").click()
        expect(page.get_by_text("is signed out everywhere")).to_be_visible()
        assert (leaver.call("GET", "flows/")[0], leaver.program.call("GET", "flows/")[0]) == (401, 401)
        with pytest.raises(ConnectionClosed):
            list(iter(lambda: socket.recv(10), None))
    expect(desk.get_by_text("You have been signed out")).to_be_visible()
    desk.close()

    page.goto(f"/flows/{edited['id']}/versions/")
    page.get_by_role("link", name="Version 1").click()
    page.get_by_role("button", name="Restore", exact=True).click()
    page.get_by_role("button", name="Restore and publish").click()
    expect(page.get_by_text("published it as version 3")).to_be_visible()
    assert [circus.finish(deliver(circus, each))["status"] for each in flows] == ["success"] * 6
    assert [each.path for each in shop.received] == [f"/{number}" for number in range(6)]

    page.get_by_role("link", name="Workspace").click()
    page.get_by_role("tab", name="Audit trail").click()
    for line in (
        f"{leaver.email} published Job 0Version 2",
        f"{boss.email} deactivated {leaver.email}",
        f"{boss.email} restored an earlier version of Job 0",
    ):
        expect(page.get_by_role("list", name="Audit trail")).to_contain_text(line)

    circus.command("backup", str(backup := circus.folder / "monday.backup"))
    page.goto("/admin/accounts/auditentry/")
    expect(page.get_by_role("row", name="made the backup monday.backup")).to_be_visible()
    page.close()
    circus.kill()
    copy = installation("memory", with_admin=False, start=False)
    copy.command("restore", str(backup), "--key", str(circus.folder / "data/encryption.key"))
    copy.token = circus.token
    copy.start()
    shop.received.clear()
    waiting = deliver(copy, edited)
    page = page_of(copy, boss)
    expect(page.get_by_text("This is a restored copy")).to_be_visible()
    assert (copy.get(f"runs/{waiting['id']}/?wait=1")["status"], shop.received) == ("queued", [])

    page.get_by_role("link", name="Switch it on").click()
    page.get_by_role("button", name="Switch on").click()

    assert (copy.finish(waiting)["status"], [each.path for each in shop.received]) == ("success", ["/0"])
    leaver.program.url = copy.url
    leaver.program.expect(401, "GET", "flows/")
    page.goto("/admin/accounts/auditentry/")
    for action in ("deactivated", "restored the backup", "switched on the restored copy"):
        expect(page.get_by_role("cell", name=action)).to_be_visible()
