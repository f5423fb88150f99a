import re
import threading

from playwright.sync_api import expect

from tests.support.flows import each, flow, get, log, node, post, set_, start, stop, sub_flow, terminate, wait, when

ORDERS = [{"order": 10450 + n, "price": "n/a" if n in (3, 7) else n} for n in range(10)]


def show(page, run):
    page.goto(f"/runs/{run['id']}/")


def headline(page):
    return page.get_by_role("heading", level=1)


def details(page):
    return page.get_by_role("region", name="Details")


def cell(page, region, text):
    return details(page).get_by_role("region", name=region, exact=True).get_by_role("cell", name=text, exact=True)


def doubling(on_error=""):
    routes = f"start > loop:each > double > loop; loop:done > end{on_error}"
    return flow(routes, loop=each(), double=set_(twice="{{ payload.price * 2 }}"))


def test_a_dropped_socket_and_a_reload_lose_and_repeat_no_line(page, circus, service):
    first, second = service().hold(), service().hold()
    page.add_init_script("""
        window.sockets = [];
        window.WebSocket = class extends WebSocket {
            constructor(url) { super(url); sockets.push(this); if (window.isCut) this.close() }
        }""")
    lines = {name: log(f"Line {name}") for name in "abc"}
    run = circus.begin(flow("start > a > one > b > two > c > end", one=get(first.url), two=get(second.url), **lines))
    shown = page.get_by_role("log").get_by_text(re.compile("^Line "))
    show(page, run)
    expect(shown).to_have_text(["Line a"])

    page.route("**/events/*", lambda route: route.abort())
    page.evaluate("window.isCut = true; sockets.at(-1).close()")
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    first.release()
    page.evaluate("window.isCut = false")
    expect(shown).to_have_text(["Line a", "Line b"])

    page.reload()
    expect(shown).to_have_text(["Line a", "Line b"])
    second.release()
    expect(headline(page)).to_have_text("Done")
    expect(shown).to_have_text(["Line a", "Line b", "Line c"])
    expect(page.get_by_text(f"{len(circus.log(run))} log lines")).to_be_visible()


def test_a_long_log_draws_only_the_lines_in_sight_and_can_be_searched(page, circus):
    file = flow("start > loop:each > say > loop; loop:done > end", loop=each(), say=log("<b>Row</b> {{ payload }}."))
    show(page, circus.run(file, list(range(5000))))
    lines = page.get_by_role("log")

    expect(lines.get_by_text("<b>Row</b> 4999.")).to_be_in_viewport()
    assert lines.locator("time").count() < 50

    page.get_by_label("Find in the log").fill(" 1234.")
    expect(lines.get_by_text("Row")).to_have_text(["<b>Row</b> 1234."])


def test_a_failed_run_opens_on_the_row_and_value_at_fault_and_offers_them_for_debugging(page, circus, axe):
    show(page, circus.run(doubling(), ORDERS))

    expect(details(page).get_by_role("heading", name="double")).to_be_visible()
    expect(details(page).get_by_role("textbox", name="Pass")).to_have_value("4")
    expect(details(page).get_by_role("alert")).to_contain_text('The value at fault: "n/a"')
    expect(cell(page, "Input", "10453")).to_be_visible()
    axe(page)

    page.get_by_role("link", name="Debug in the editor").click()
    expect(page).to_have_url(re.compile("/flows/"))
    expect(page.get_by_text("10453").first).to_be_visible()


def test_a_failure_in_a_list_marks_its_row_however_far_down(page, circus):
    rows = [{"order": n, "price": "n/a" if n == 700 else 1} for n in range(1, 1001)]
    totals = node("MAP_ROWS", items="{{ payload.rows }}", fields={"twice": "{{ item.price * 2 }}"})
    show(page, circus.run(flow("start > totals > end", totals=totals), {"rows": rows}))

    expect(details(page).get_by_role("alert")).to_contain_text("Failed at row 700")
    marked = details(page).locator("tr[aria-current]")
    expect(marked).to_contain_text("n/a")
    expect(marked).to_be_in_viewport()


def test_history_steps_through_passes_and_jumps_to_those_that_failed(page, circus):
    show(page, circus.run(doubling("; double:error > loop"), ORDERS))
    page.get_by_role("list", name="Steps that failed").get_by_role("button").first.click()
    expect(cell(page, "Input", "10453")).to_be_visible()

    page.get_by_role("button", name="Next failed pass (2)").click()
    expect(cell(page, "Input", "10457")).to_be_visible()

    page.get_by_role("button", name="Next pass").click()
    expect(cell(page, "Output", "16")).to_be_visible()
    expect(details(page).get_by_role("alert")).to_have_count(0)

    details(page).get_by_role("textbox", name="Pass").fill("1")
    expect(cell(page, "Input", "10450")).to_be_visible()


def test_an_inner_loop_is_shown_within_the_chosen_pass_of_the_outer_one(page, circus):
    routes = "start > outer:each > inner:each > double > inner; inner:done > outer; outer:done > end"
    file = flow(routes, outer=each(), inner=each(), double=set_(twice="{{ payload * 2 }}"))
    show(page, circus.run(file, [[11, 12], [21, 22]]))
    page.get_by_test_id("rf__node-outer").click()
    page.get_by_role("button", name="Next pass").click()
    expect(page.get_by_text("Showing pass 2")).to_be_visible()

    page.get_by_test_id("rf__node-inner").click()

    expect(details(page).get_by_role("textbox", name="Pass")).to_have_value("3")
    expect(cell(page, "Input", "22")).to_be_visible()


def test_a_run_shows_the_version_that_ran_and_its_large_numbers_unchanged(page, circus):
    published = circus.publish(flow("start > before > end", before=set_(next="{{ payload.id + 1 }}")))
    run = circus.run(published, {"id": 12345678901234567890123})
    circus.publish(flow("start > after > end", after=set_(other=1)), replacing=published)

    show(page, run)
    page.locator(".react-flow__node", has_text="before").click()

    expect(cell(page, "Output", "12345678901234567890124")).to_be_visible()


def test_a_retry_first_shows_the_call_that_may_have_acted(page, circus, service, axe):
    mended = threading.Event()
    shop = service(lambda _: 200 if mended.is_set() else 500)
    show(page, circus.run(flow("start > pay > end; pay:error > down", pay=post(shop.url), down=terminate("Down"))))
    expect(details(page).get_by_role("alert")).to_contain_text("500")

    page.get_by_role("button", name="Carry on").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"pay: POST {shop.url}")
    assert len(shop.received) == 1
    axe(page)
    mended.set()
    page.get_by_label("It did not: send it again").check()
    page.get_by_role("button", name="Carry on anyway").click()

    expect(headline(page)).to_have_text("Done")
    page.get_by_role("link", name="The run it retries").click()
    expect(headline(page)).to_have_text("Down")
    expect(page.get_by_role("link", name="A later try of this run succeeded")).to_be_visible()


def test_a_queued_run_says_what_it_waits_for_and_a_person_can_cancel_it(page, circus):
    capped = circus.publish(flow("start > pause > end", {"maxConcurrentRuns": 1}, pause=wait(3600)))
    first = circus.begin(capped)
    show(page, circus.begin(capped))
    expect(headline(page)).to_contain_text("Waiting for an earlier run")

    circus.cancel(first)
    expect(headline(page)).to_contain_text("“pause”")

    page.get_by_role("button", name="Cancel run").click()
    expect(headline(page)).to_contain_text(circus.email)
    expect(page.get_by_role("log")).to_contain_text("Stopped by a person")


def test_parent_and_child_link_to_each_other_on_a_phone_in_the_dark(sign_in, circus, axe):
    page = sign_in(phone=True, dark=True)
    child = circus.publish(flow("start > end", end=stop("cancelled", message="The hire withdrew")))
    show(page, circus.run(flow("start > call:cancelled > end", call=sub_flow(child))))

    page.get_by_role("link", name="The hire withdrew").tap()
    expect(headline(page)).to_have_text("The hire withdrew")
    expect(page.get_by_role("log")).to_contain_text("Cancelled by the flow")
    assert page.get_by_role("main").evaluate("main => main.scrollWidth <= innerWidth")
    axe(page)

    page.get_by_role("link", name="The run that called it").tap()
    expect(headline(page)).to_have_text("Done")


def test_a_parent_opens_on_the_child_that_failed_and_says_why(page, circus):
    no_seat = stop("failure", message="No seat for {{ payload }}")
    child = circus.publish(
        flow("start > free:yes > end; free:no > full", free=when("{{ payload }}", "!=", "Ben"), full=no_seat)
    )
    routes = "start > hires:each > call:success > hires:done > end"
    for failure_route in ("", "; call:failure > down"):
        ends = {"down": terminate("A hire is not set up")} if failure_route else {}
        file = flow(routes + failure_route, hires=each(), call=sub_flow(child), **ends)
        show(page, circus.run(file, ["Ada", "Ben", "Cy"]))
        expect(page.get_by_role("log")).to_contain_text("The sub flow failed: No seat for Ben")
        expect(details(page).get_by_role("alert")).to_contain_text("“call” failed: No seat for Ben")
        expect(cell(page, "Output", "failure")).to_be_visible()
        page.get_by_role("link", name="Open the sub flow").click()
        expect(headline(page)).to_have_text("No seat for Ben")


def test_a_run_that_took_a_route_with_no_wire_opens_on_the_pass_that_took_it(page, circus):
    check = when("{{ payload.price }}", "!=", "n/a")
    show(page, circus.run(flow("start > loop:each > check:yes > loop:done > end", loop=each(), check=check), ORDERS))
    expect(cell(page, "Input", "10453")).to_be_visible()


def test_running_again_offers_the_same_input_and_keeps_it_through_a_refusal(page, circus, axe):
    fields = [{"name": "who", "type": "text", "label": "Guest", "required": True}, {"name": "seats", "type": "number"}]
    file = flow("start > end", start=start(fields=fields), end=stop(message="{{ payload.who }}: {{ payload.seats }}"))
    show(page, circus.run(file, {"who": "Ada", "seats": 2}))
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_role("textbox", name="Guest")).to_have_value("Ada")

    page.get_by_role("textbox", name="Guest").clear()
    page.get_by_role("button", name="Start run").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("is required")
    axe(page)

    page.get_by_role("textbox", name="Guest").fill("Bob")
    page.keyboard.press("Enter")
    expect(headline(page)).to_have_text("Bob: 2")


def test_a_run_that_does_not_exist_leads_back_to_the_list(page):
    show(page, {"id": "00000000-0000-0000-0000-000000000000"})
    page.get_by_role("link", name="See all runs").click()
    expect(headline(page)).to_have_text("Runs")
