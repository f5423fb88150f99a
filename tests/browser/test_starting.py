from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.client import request
from tests.support.flows import flow, start, stop, wait
from tests.support.forms import form_url, runs_of
from tests.support.timetables import wind_back
from tests.support.waiting import until

FIELDS = [
    {"name": "name", "label": "Your name", "required": True},
    {"name": "amount", "type": "number", "required": True, "help": "With VAT."},
    {"name": "day", "type": "date"},
    {"name": "kind", "type": "choice", "required": True, "choices": ["Travel", "Meals"]},
    {"name": "office", "type": "choice", "choices": ["Berlin", "Lyon"]},
    {"name": "notes", "type": "long_text"},
    {"name": "receipt", "type": "file", "required": True},
    {"name": "urgent", "type": "boolean"},
]


def settings_of_start(page, saved):
    editor = Editor(page).open(saved["id"])
    editor.card("start").dblclick()
    return editor


def switch_on(editor, name):
    editor.dialog.get_by_role("switch", name=name).press("Space")


def test_a_schedule_is_chosen_in_words_and_its_missed_times_show(page, circus, axe):
    saved = circus.save(flow("start > end", {"timeZone": "Europe/Berlin"}))
    editor = settings_of_start(page, saved)
    switch_on(editor, "Schedule")
    editor.dialog.get_by_label("Run", exact=True).select_option(label="On some days of the week")
    editor.dialog.get_by_label("At", exact=True).fill("02:30")
    times = editor.dialog.get_by_role("list", name="The next five times").get_by_role("listitem")
    expect(times.filter(has_text="Mon").filter(has_text="02:30")).to_have_count(5)
    axe(page)
    editor.close_settings()
    editor.button("Publish").click()
    expect(editor.dialog).to_contain_text("It runs next on Mon")
    wind_back(circus, [saved], 15 * 86_400)
    until(lambda: runs_of(circus, saved))
    page.reload()
    notices = page.get_by_role("region", name="Runs that did not start")
    expect(notices).to_contain_text("missed")
    notices.get_by_role("button", name="Dismiss").click()
    expect(notices).to_be_hidden()


def test_a_new_flow_keeps_its_authors_time(sign_in, circus):
    page = sign_in(timezone_id="Australia/Sydney")
    page.goto("/")
    page.get_by_role("button", name="New flow").first.click()
    page.wait_for_url("**/flows/*/")
    assert circus.get(page.url.removeprefix(f"{circus.url}/"))["settings"] == {"timeZone": "Australia/Sydney"}


def test_a_call_to_a_draft_becomes_starts_sample_and_its_address_can_be_replaced(page, circus, axe):
    editor = settings_of_start(page, circus.save(flow("start > end")))
    switch_on(editor, "Webhook")
    editor.button("Listen for a sample").click()
    address = editor.dialog.get_by_label("Webhook address")
    url = address.input_value()
    axe(page)
    request("POST", url, {"order": 12345678901234567890})
    expect(editor.dialog.get_by_text("12345678901234567890")).to_be_visible()
    assert editor.stored()["nodes"][0]["pin"]["payload"] == {"order": 12345678901234567890}
    editor.close_settings()
    editor.button("Publish").click()
    expect(address).to_have_value(url)
    editor.close_settings()
    editor.card("start").dblclick()
    editor.button("Get a new address").click()
    editor.button("Replace the address").click()
    expect(address).not_to_have_value(url)
    assert request("POST", address.input_value(), {})[0] == 202


def test_a_form_on_a_phone_keeps_its_file_through_a_mistake_and_shows_a_late_result(open_page, circus, axe):
    nodes = {"start": start(fields=FIELDS, form={"access": "anyone", "title": "Claim"}), "pause": wait(3)}
    published = circus.publish(flow("start > pause > end", **nodes, end=stop(message="Paid {{ input.amount }}")))
    url = form_url(circus, published)
    by_day, page = open_page(circus.url), open_page(circus.url, phone=True, dark=True)
    for each in (by_day, page):
        each.goto(url)
    axe(by_day)
    page.get_by_label("Your name").fill("Ada")
    page.get_by_label("Amount").fill("1,250")
    page.get_by_label("Meals").check()
    page.get_by_label("Receipt").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"paid"})
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_label("Amount")).to_be_focused()
    expect(page.get_by_text("could be read in two ways")).to_be_visible()
    axe(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_label("Amount").fill("12,50")
    page.get_by_role("button", name="Send").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Paid 12.5")
    axe(page)
    assert [run["input"]["receipt"]["name"] for run in runs_of(circus, published)] == ["a.txt"]


def test_going_back_to_a_sent_form_and_sending_it_again_is_one_run(open_page, circus, axe):
    published = circus.publish(flow("start > end", start=start(fields=[{"name": "Tea"}], form={"access": "anyone"})))
    page = open_page(circus.url)

    def send():
        page.get_by_label("Tea").fill("Assam")
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_role("heading", name="Done")).to_be_visible()
        return page.url

    page.goto(form_url(circus, published))
    first = send()
    page.go_back()
    expect(page.get_by_text("will not count twice")).to_be_visible()
    axe(page)
    assert send() == first
    page.go_back()
    page.get_by_role("link", name="start a new one").click()
    expect(page.get_by_text("will not count twice")).to_be_hidden()
    assert send() != first
    assert len(runs_of(circus, published)) == 2
