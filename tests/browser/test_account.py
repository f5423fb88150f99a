import re

from playwright.sync_api import expect

from tests.support.client import Client
from tests.support.flows import flow, log, post, stop, terminate, wait
from tests.support.waiting import until


def test_someone_let_in_by_a_link_sets_a_password_and_signs_in_with_it(sign_in, circus, axe):
    circus.command("token", "newcomer@example.com")
    page = sign_in("newcomer@example.com", phone=True, dark=True)
    page.goto("/account/")
    expect(page.get_by_text("You are in no workspace yet")).to_be_visible()
    page.get_by_label("New password").fill("seven green lanterns")
    page.get_by_role("button", name="Set password").click()
    expect(page.get_by_label("Current password")).to_be_visible()

    page.get_by_role("link", name="Sign out").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto("/runs/")
    axe(page)
    page.get_by_label("Email").fill("newcomer@example.com")
    page.get_by_label("Password").fill("seven green lanterns")
    page.keyboard.press("Enter")

    expect(page.get_by_text("No runs yet")).to_be_visible()


def test_a_token_made_on_the_account_page_works_until_it_is_revoked(page, circus, axe):
    page.goto("/account/")
    page.get_by_role("button", name="New token").click()
    page.get_by_label("What is it for?").fill("Web shop")
    page.get_by_role("button", name="Make token").click()
    # As on plain HTTP under any other name than this machine's own.
    page.evaluate("window.hidden = navigator.clipboard; delete Navigator.prototype.clipboard")
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Copy").click()
    program = Client(circus.url, page.evaluate("hidden.readText()"))
    page.get_by_role("button", name="Done").click()
    assert program.get("me/")["email"] == circus.email
    axe(page)

    page.get_by_role("button", name="Revoke Web shop").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()

    expect(page.get_by_text("Web shop")).to_have_count(0)
    program.expect(401, "GET", "me/")


def test_the_api_can_be_browsed_and_tried_under_the_content_policy(page, circus, axe):
    page.goto("/api/")
    page.get_by_role("heading", name=re.compile("^runs")).click()
    expect(page.get_by_text("/api/v1/runs/{id}/cancel/")).to_be_visible()
    axe(page)

    page.get_by_role("heading", name=re.compile(r"^me\b")).click()
    page.locator(".opblock-get", has_text="/api/v1/me/").get_by_role("button").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.get_by_text(circus.email)).to_be_visible()


def act_on_all(page, action):
    page.locator("#action-toggle").check()
    page.get_by_label("Action:").select_option(label=action)
    page.get_by_role("button", name="Go").click()


def test_admin_shows_a_runs_log_and_cancels_it(page, circus, axe):
    run = circus.begin(flow("start > say > pause > end", say=log("<i>Hello</i>"), pause=wait(3600)))
    until(lambda: circus.read(run)["status"] == "waiting")
    page.goto(f"/admin/runtime/run/?flow__id__exact={run['flowId']}")
    act_on_all(page, "Cancel the selected runs")
    expect(page.locator("#result_list")).to_contain_text("Stopped by a person")

    page.locator("#result_list tbody a").click()

    expect(page.get_by_role("cell", name="<i>Hello</i>")).to_be_visible()
    expect(page.get_by_role("button", name="Save")).to_have_count(0)
    axe(page)


def test_admin_retries_in_bulk_but_not_what_may_happen_twice(page, circus, service):
    shop = service(lambda received: int(received.path[1:]))
    pay = post(shop.url + "/{{ payload }}")
    published = circus.publish(flow("start > pay > end; pay:error > down", pay=pay, down=terminate()))
    sure, unsure = circus.run(published, 503), circus.run(published, 500)

    page.goto(f"/admin/runtime/run/?flow__id__exact={published['id']}")
    act_on_all(page, "Retry the selected runs")

    expect(page.get_by_text("Left out: 1")).to_be_visible()
    assert [len(circus.read(run)["retries"]) for run in (sure, unsure)] == [1, 0]


def test_admin_cannot_change_a_version_but_can_delete_its_flow(page, circus):
    run = circus.run(flow("start > end", end=stop(message="As published")))
    flow_page = f"/admin/runtime/flow/{run['flowId']}/change/"
    page.goto(flow_page)
    page.get_by_role("link", name="Version 1").click()
    expect(page.get_by_text("As published")).to_be_visible()
    expect(page.locator("#content").locator("input[type=submit], .deletelink")).to_have_count(0)

    page.goto(flow_page)
    page.get_by_role("link", name="Delete").click()
    page.get_by_role("button", name="Yes, I’m sure").click()

    expect(page.get_by_text("was deleted successfully")).to_be_visible()
    circus.expect(404, "GET", f"runs/{run['id']}/")
