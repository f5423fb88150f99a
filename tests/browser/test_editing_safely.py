"""What is typed, pasted or clicked in the editor and its dialogs is what gets used, once."""

import shlex

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.flows import flow, log, node, set_, start, stop
from tests.support.gallery import config_of
from tests.support.waiting import until


def paste(page, text):
    page.evaluate(
        """text => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
            document.activeElement.dispatchEvent(event);
        }""",
        text,
    )


def test_the_run_dialog_sends_the_rows_that_were_pasted_and_nothing_that_is_invalid(page, circus):
    fields = [
        {"name": "rows", "type": "list", "example": [{"id": n, "amount": 100} for n in range(30)]},
        {"name": "rate", "type": "number"},
    ]
    saved = circus.save(flow("start > end", start=start(fields=fields)))
    editor = Editor(page).open(saved["id"])
    editor.button("Run").click()

    page.get_by_label("amount, row 1", exact=True).click()
    paste(page, "7\n8")
    expect(editor.dialog.get_by_role("status")).to_contain_text("28 older rows")
    page.get_by_label("id, row 1", exact=True).click()
    paste(page, "".join(f"{n}\t5\n" for n in range(10)))
    expect(editor.dialog.get_by_text("10 rows", exact=True)).to_be_visible()

    editor.button("Edit as JSON").click()
    typed = editor.dialog.get_by_role("textbox", name="Rows")
    whole = typed.input_value()
    for rows, rate, refusal in [(whole[:-1], "", "not JSON yet"), ("7", "", "must be a list"), (whole, "2x", "number")]:
        typed.fill(rows)
        editor.dialog.get_by_label("Rate").fill(rate)
        editor.button("Start run").click()
        expect(editor.dialog.get_by_role("alert").last).to_contain_text(refusal)
    editor.dialog.get_by_label("Rate").fill(".5")
    editor.button("Start run").dblclick()
    expect(editor.outcome).to_contain_text("Done")
    [run] = circus.get(f"runs/?flow={saved['id']}")["results"]
    assert circus.read(run)["input"] == {"rows": [{"id": n, "amount": 5} for n in range(10)], "rate": 0.5}


def test_memory_refuses_what_is_no_number_and_asks_before_it_replaces_a_newer_value(page, circus):
    entry = circus.expect(201, "POST", "memory/", {"scope": "shared", "key": "refusing", "value": 1})
    page.goto("/memory/")
    page.get_by_role("button", name="Edit refusing").click()
    dialog = page.get_by_role("dialog")
    value, save = dialog.get_by_role("textbox", name="Value"), dialog.get_by_role("button", name="Save")
    value.fill("12 apples")
    save.click()
    expect(dialog.get_by_role("alert").last).to_contain_text("is not a number")
    value.fill("012.")
    circus.expect(200, "PATCH", f"memory/{entry['id']}/", {"value": 2})
    save.click()
    dialog.get_by_role("button", name="Replace it with mine").click()
    expect(dialog).to_be_hidden()
    assert [each["value"] for each in circus.every("memory/") if each["id"] == entry["id"]] == [12]


def test_typing_is_one_step_to_undo_and_the_panel_brings_back_a_removed_row(page, circus):
    fields = [{"name": "first"}, {"name": "second"}]
    file = flow("start > note > query > end", start=start(fields=fields), note=log("Hello"), query=node("SQL"))
    editor = Editor(page).open(circus.save(file)["id"])

    editor.fill_in(editor.card("note"), "Message", "A message of very many letters")
    editor.button("Undo").click()
    assert config_of(editor.stored(), "note")["message"] == "Hello"

    editor.card("start").dblclick()
    editor.button("Remove").last.click()
    expect(page.get_by_role("group", name="Input fields, row 2")).to_be_hidden()
    page.keyboard.press("ControlOrMeta+Z")
    expect(page.get_by_role("group", name="Input fields, row 2")).to_be_visible()
    editor.close_settings()

    editor.fill_in(editor.card("query"), "SQL", "SELECT total\nFROM orders")
    stored = editor.stored()
    assert config_of(stored, "start")["fields"] == fields
    assert "SELECT total\nFROM orders" in config_of(stored, "query").values()


def test_a_whole_flow_that_is_pasted_into_a_new_one_works(page, circus):
    ending = stop(message="{{ payload.who }} {{ nodes.start.who }}")
    original = flow("start > end", {"timeZone": "Asia/Tokyo"}, start=start(fields=[{"name": "who"}]), end=ending)
    editor = Editor(page).open(circus.save(original)["id"])
    page.keyboard.press("ControlOrMeta+A")
    expect(page.get_by_text("2 selected")).to_be_visible()
    page.keyboard.press("ControlOrMeta+C")

    editor.open(circus.save({"nodes": [{"nodeId": "begin", "type": "START", "position": [0, 0]}]})["id"])
    page.keyboard.press("ControlOrMeta+V")
    expect(editor.card("end")).to_be_visible()
    copy = editor.stored()
    assert (copy["problems"], copy["settings"]) == ([], original["settings"])
    assert config_of(copy, "begin") == {"fields": [{"name": "who"}]}
    circus.expect(200, "POST", f"flows/{copy['id']}/publish/")
    assert circus.run(copy, {"who": "Ada"})["message"] == "Ada Ada"


def test_hand_offs_panel_has_three_calls_that_work_as_shown(page, circus, service, axe):
    workflow = service()
    saved = circus.publish(flow("start > away > end", away=node("HAND_OFF", url=workflow.url)))
    editor = Editor(page).open(saved["id"])
    editor.card("away").dblclick()
    samples = {}
    for title in ("Log", "Complete", "Terminate"):
        page.get_by_role("tab", name=title).click()
        samples[title] = page.get_by_role("tabpanel", name=title).locator("pre").inner_text()
    axe(page)

    for count, (last, status) in enumerate({"Complete": "success", "Terminate": "failed_transient"}.items()):
        run = circus.begin(saved)
        posted = until(lambda count=count: workflow.bodies[count:])[0]
        for title in ("Log", last):
            command = samples[title].replace("$ID", posted["workflow_execution_id"]).replace("$TOKEN", circus.token)
            _, url, *options = shlex.split(command.replace("\\\n", ""))
            headers = dict(header.split(": ") for header in options[1:4:2])
            assert page.request.post(url, headers=headers, data=options[-1]).ok
        assert circus.finish(run)["status"] == status


def test_a_samples_fields_become_input_and_slips_in_formulas_are_pointed_out(page, circus):
    sample = {"customer": {"name": "Ada"}, "note": None, "paid": True, "id": 2**70, "quantity": 2, "who": "Ada"}
    begin = start(webhook={}) | {"pin": {"payload": sample}}
    end = stop(message="{{ nodes.first.quantity }}", output="{{ input }}")
    editor = Editor(page).open(
        circus.save(flow("start > first > sum > end", start=begin, first=set_(), sum=set_(), end=end))["id"]
    )
    editor.card("start").dblclick()
    editor.button("Add the sample's fields as input").click()
    editor.close_settings()

    editor.card("sum").dblclick()
    editor.type_in("Fields to set: value 1", "=quantiy * id")
    expect(editor.dialog).to_contain_text("The nearest is “quantity”.")
    editor.dialog.get_by_role("tab", name="Settings").click()
    editor.button("Use “quantity”").click()
    expect(editor.dialog).to_contain_text(str(2**71))
    editor.type_in("Fields to set: value 1", "=who + quantity")
    editor.close_settings()
    expect(editor.card("sum").get_by_role("button", name="Check")).to_be_visible()
    editor.fill_in(editor.card("sum"), "Fields to set: value 1", "1")

    stored = editor.stored()
    circus.expect(200, "POST", f"flows/{stored['id']}/publish/")
    assert circus.run(stored, {"note": 5})["output"] == dict.fromkeys(sample) | {"customer": {"name": None}, "note": 5}

    editor.card("first").click()
    page.keyboard.press("Delete")
    editor.stored()
    editor.card("end").dblclick()
    expect(editor.dialog.get_by_role("textbox", name="Message")).to_contain_text("first (deleted) › quantity")
