from playwright.sync_api import expect

from tests.browser.test_run_page import ORDERS, details, show
from tests.support.flows import each, flow, set_, stop, wait, when


def test_a_failed_run_opens_on_the_step_that_ended_it_and_not_on_a_later_or_a_skipped_one(page, circus):
    routes = "start > loop:each > pause > check:yes > loop; loop:done > end"
    nodes = {"loop": each(parallel=5), "pause": wait(0), "check": when("{{ payload }}", "!=", 12)}
    for more, title in [("", "check"), ("; check:no > bad", "bad")]:
        stops = {"bad": stop("failure", message="Bad row")} if more else {}
        show(page, circus.run(flow(routes + more, **nodes, **stops), list(range(1, 21))))
        expect(details(page).get_by_role("heading", name=title, exact=True)).to_be_visible()
        expect(details(page).get_by_role("textbox", name="Pass")).to_have_value("12")
    page.get_by_test_id("rf__node-pause").click()
    expect(details(page).get_by_role("heading", name="pause", exact=True)).to_be_visible()
    expect(details(page).get_by_role("textbox", name="Pass")).to_have_value("12")

    routes = "start > loop:each > double > loop; double:error > loop; loop:done > total > end"
    nodes = {"double": set_(twice="{{ payload.price * 2 }}"), "total": set_(sum="{{ payload.missing }}")}
    show(page, circus.run(flow(routes, loop=each(), **nodes), ORDERS))
    expect(details(page).get_by_role("heading", name="total", exact=True)).to_be_visible()
    expect(details(page).get_by_role("alert")).to_contain_text("missing")
