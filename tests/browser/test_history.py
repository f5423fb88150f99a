import csv
import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.flows import flow, stop, wait, when
from tests.support.people import member_of


@pytest.fixture(scope="module")
def shop(circus):
    file = flow(
        "start > large:no > pack > end; large:yes > refused",
        large=when("{{ payload.total }}", ">", 100),
        pack=wait(0.05),
        refused=stop("failure", message="Order {{ payload.order }} is too large"),
    )
    published = circus.publish(file | {"name": "Shop orders"})
    runs = [circus.run(published, {"order": f"K-{total}", "total": total}) for total in (1, 2, 3, 400, 500)]
    return SimpleNamespace(flow=published, id=published["id"], runs=runs)


def rows(page):
    return page.get_by_role("list", name="Runs").get_by_role("link")


def test_an_order_number_finds_its_run_in_a_view_that_can_be_shared_and_exported(page, circus, shop, axe):
    page.goto("/runs/")
    page.get_by_label("Flow", exact=True).select_option(shop.id)
    page.get_by_label("Time", exact=True).select_option(label="Last hour")
    page.get_by_label("Ending", exact=True).select_option(label="At refused")
    expect(rows(page)).to_have_count(2)
    page.get_by_role("searchbox").fill("invoice #k-400")
    page.get_by_role("link", name="Search for “#k-400” alone").click()
    expect(rows(page)).to_have_text([re.compile("Order K-400 is too largeorder: K-400 · total: 400")])
    expect(rows(page).locator("mark")).to_have_text("K-400")

    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("#k-400")
    expect(rows(page)).to_have_count(1)
    axe(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    exported = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["Run"] for row in exported] == [shop.runs[3]["id"]]

    page.get_by_role("searchbox").fill("a newcomer")
    expect(page.get_by_text("No run matches")).to_be_visible()
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(rows(page).nth(4)).to_be_visible()

    rows(page).first.hover()
    aimed_at = rows(page).first.get_attribute("href")
    circus.run(flow("start > end", end=stop(message="A newcomer to the list")))
    expect(page.get_by_role("list", name="Runs")).to_have_attribute("data-behind", re.compile("has changed"))
    assert rows(page).first.get_attribute("href") == aimed_at
    page.mouse.move(0, 0)
    expect(rows(page).filter(has_text="A newcomer to the list")).to_be_visible()


def test_each_number_of_the_overview_opens_its_runs(sign_in, shop, axe):
    page = sign_in(timezone_id="Asia/Kolkata")
    numbers = [
        (page.get_by_role("list", name="Endings").get_by_role("link", name="Latest: Done"), 3),
        (page.get_by_role("link", name="2 runs ended here: Failure"), 2),
        (page.get_by_role("region", name="Failures").get_by_role("link", name="2", exact=True), 2),
        (page.get_by_role("region", name="Runs", exact=True).get_by_role("link", name="5", exact=True), 5),
    ]
    page.goto(f"/flows/{shop.id}/overview/")
    for number, runs in numbers:
        number.click()
        expect(rows(page)).to_have_count(runs)
        page.go_back()
    page.get_by_text("30 days").click()
    expect(page.get_by_role("region", name="Runs", exact=True).locator("span:empty, a:has(i)")).to_have_count(30)
    bar = page.get_by_role("region", name="Runs", exact=True).get_by_role("link").last
    runs = int(bar.get_attribute("aria-label").split()[-1])
    assert bar.get_attribute("href").count("T18%3A30%3A00") == 2
    axe(page)
    bar.click()
    expect(rows(page)).to_have_count(runs)


def test_a_failure_is_discussed_and_handled_and_a_viewer_only_reads(page, sign_in, circus, shop, axe):
    address = f"/runs/{shop.runs[4]['id']}/"
    page.goto(address)
    page.get_by_role("tab", name="Comments").click()
    page.get_by_label("Your comment").fill("Rang <b>the customer</b>")
    page.get_by_role("tab", name="Timeline").click()
    expect(page.get_by_role("list", name="Timeline").get_by_role("button")).to_have_text(["start", "large", "refused"])
    axe(page)
    page.get_by_role("tab", name="Comments").click()
    page.get_by_role("button", name="Add comment").evaluate("button => { button.click(); button.click(); }")
    page.get_by_role("button", name="Mark as handled").dblclick(delay=150)
    expect(page.get_by_role("button", name="Mark as not handled")).to_be_visible()

    viewer = sign_in(member_of(circus, "viewer").email, phone=True, dark=True)
    viewer.goto(address)
    viewer.get_by_role("tab", name="Comments (1)").click()
    expect(viewer.get_by_role("article")).to_contain_text("Rang <b>the customer</b>")
    expect(viewer.get_by_text(f"Handled by {circus.email}")).to_be_visible()
    expect(viewer.get_by_role("button", name=re.compile("handled|comment|Run again|Erase"))).to_have_count(0)
    axe(viewer)
    viewer.goto(f"/runs/?flow={shop.id}&handled=false")
    expect(rows(viewer)).to_have_text([re.compile("K-400")])
