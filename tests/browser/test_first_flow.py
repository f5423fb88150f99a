"""A newcomer's first hour, from the link that `circus serve` prints."""

import re

from playwright.sync_api import expect

from tests.browser.editing import Editor, centre
from tests.support.waiting import until

PASSWORD = "seven green lanterns"


def make_first_account(page, link):
    page.goto(link)
    page.get_by_label("Email").fill("ada@example.com")
    for box in page.locator("input[type=password]").all():
        box.fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def draw_as_the_quickstart_says(editor, chat_address):
    dialog = editor.dialog
    expect(editor.page.get_by_label("Flow name")).to_be_focused()
    editor.page.keyboard.type("Check an order")

    editor.card("Start").dblclick()
    dialog.get_by_role("button", name="Add one").click()
    editor.type_in("Name", "total")
    dialog.get_by_label("Type").select_option("Number")
    editor.type_in("Example", "140")
    editor.close_settings()

    editor.button("Add a node after Start").click()
    editor.pick("check")
    editor.card("If").dblclick()
    dialog.get_by_role("textbox", name="Condition 1: field").click()
    dialog.get_by_role("button", name="Total").first.click()
    dialog.get_by_label("Condition 1: comparison").select_option("is over")
    editor.type_in("Condition 1: value", "100")
    editor.close_settings()
    expect(editor.card("If")).to_contain_text("If total is over 100")

    for number, (route, message) in enumerate([("Yes", "Large order"), ("No", "Nothing to report")]):
        editor.button(f"Add a node after If ({route})").click()
        editor.pick("stop")
        editor.fill_in(editor.card("Stop").nth(number), "Message", message)

    editor.drag_in("Notify", editor.point(800, 130))
    editor.drag_wire(editor.card("If"), "yes", centre(editor.card("Notify")))
    expect(editor.card("Notify")).to_contain_text("To fix")
    editor.card("Notify").dblclick()
    editor.type_in("Webhook address", chat_address)
    editor.type_in("Text", "A large order came in")
    editor.close_settings()


def publish_with_a_webhook(editor):
    editor.card("Start").dblclick()
    editor.dialog.get_by_role("switch", name="Webhook").click()
    editor.close_settings()
    editor.button("Publish").click()
    address = editor.dialog.get_by_role("textbox", name="Webhook address")
    expect(address).to_have_value(re.compile("/hooks/"))
    return address.input_value()


def expect_run_in_history_and_admin(page):
    page.goto("/runs/")
    expect(page.get_by_role("list", name="Runs")).to_contain_text("Large order")
    page.goto("/admin/runtime/run/")
    expect(page.locator("#result_list")).to_contain_text("Large order")


def test_a_newcomer_follows_the_quickstart_and_finds_the_run_after_a_restart(installation, open_page, service):
    fresh, chat = installation(with_admin=False), service().hold()
    page = open_page(fresh.url)
    make_first_account(page, until(lambda: re.search(r"http://\S+/\S{20,}", fresh.server_log()))[0])
    page.get_by_role("button", name="New flow").click()
    editor = Editor(page).ready()
    draw_as_the_quickstart_says(editor, f"{chat.url}/hook")
    expect(editor.button("No problems")).to_be_visible()

    editor.run()
    # The chat has not answered yet, so this is seen while the run is under way.
    expect(editor.card("Notify")).to_contain_text("Running")
    expect(editor.card("If")).to_contain_text("Done")
    expect(page.get_by_role("log")).to_contain_text("chose “Yes”")
    expect(editor.outcome).not_to_contain_text("Success")
    chat.release()
    expect(editor.outcome).to_contain_text(re.compile("Success.*Large order"))
    expect(editor.card("Stop").first).to_contain_text("Success")
    expect(editor.wire("from If (Yes) to Notify").locator("text")).to_have_text(re.compile("1$"))
    assert chat.bodies == [{"text": "A large order came in"}]

    editor.button("Run").click()
    editor.type_in("Total", "40")
    editor.button("Start run").click()
    expect(editor.outcome).to_contain_text("Nothing to report")
    assert editor.stored()["name"] == "Check an order"

    assert page.request.post(publish_with_a_webhook(editor), data={"total": 250}).ok
    until(lambda: len(chat.bodies) == 2)

    expect_run_in_history_and_admin(page)
    fresh.stop()
    fresh.start()
    expect_run_in_history_and_admin(page)


def test_an_example_runs_with_no_set_up(page, axe):
    page.goto("/")
    example = page.get_by_role("button", name="Add up a list of orders")
    expect(example).to_be_visible()
    axe(page)
    example.click()
    editor = Editor(page).ready()
    editor.run()
    expect(editor.outcome).to_contain_text("3 orders come to 224.47")
    expect(editor.card("For each order").get_by_role("progressbar")).to_have_attribute("value", "3")
    expect(editor.card("Work out the total")).to_contain_text("3 times")
    axe(page)


def test_a_whole_flow_is_built_and_run_by_keyboard_alone(page):
    def tab_to(locator, keys="Tab"):
        expect(locator).to_be_visible()
        for _ in range(80):
            if locator.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press(keys)
        raise AssertionError(f"Tab never reaches {locator}")

    def add(words, title):
        page.keyboard.press("n")
        editor.pick(words)
        expect(editor.card(title)).to_be_focused()

    def fill_in_focused(card, label, text):
        page.keyboard.press("Enter")
        tab_to(editor.dialog.get_by_role("textbox", name=label, exact=True))
        page.keyboard.type(text)
        tab_to(editor.dialog.get_by_role("button", name="Done"), "Shift+Tab")
        page.keyboard.press("Enter")
        expect(card).to_be_focused()

    page.goto("/")
    tab_to(page.get_by_role("button", name="New flow"))
    page.keyboard.press("Enter")
    editor = Editor(page).ready()
    expect(page.get_by_label("Flow name")).to_be_focused()
    page.keyboard.press("Enter")
    add("write", "Log")
    fill_in_focused(editor.card("Log"), "Message", "Hello")
    add("stop", "Stop")
    fill_in_focused(editor.card("Stop"), "Message", "No mouse")
    tab_to(editor.wire("from Log to Stop"), "Shift+Tab")
    page.keyboard.press("Delete")
    tab_to(editor.button("Add a node after Log"))
    page.keyboard.press("Enter")
    editor.pick("wire to stop")
    expect(editor.wire("from Log to Stop")).to_be_attached()
    page.keyboard.press("ControlOrMeta+Enter")
    tab_to(editor.button("Start run"))
    page.keyboard.press("Enter")
    expect(editor.outcome).to_contain_text("No mouse")
