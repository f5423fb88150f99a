"""Where someone who builds a flow from nothing would be stuck, or would build the wrong thing."""

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.flows import flow, node, set_, start, stop
from tests.support.team import new_team

LEAD = {"email": "Ada@Example.com", "phoneNumber": "030 1"}
PINNED_START = start(webhook={}) | {"pin": {"port": "next", "payload": LEAD}}


def config_of(editor, node_id):
    return next(each["config"] for each in editor.stored()["nodes"] if each["nodeId"] == node_id)


def test_each_route_of_a_switch_can_be_built_on_in_turn(page, circus):
    cases = [{"port": name, "rules": [{"left": name, "op": "=", "right": "x"}]} for name in ("Europe", "America")]
    editor = Editor(page).open(circus.save(flow("start > route", route=node("SWITCH", cases=cases)))["id"])
    for port in ("Europe", "America", "Otherwise"):
        editor.button(f"Add a node after route ({port})").click()
        editor.pick("stop")
    expect(editor.card("Stop")).to_have_count(3)


def test_a_picked_field_goes_into_the_new_row_and_names_it(page, circus):
    file = flow("start > tidy > end", start=PINNED_START, tidy=set_(Email="{{ payload.email | lower }}"))
    editor = Editor(page).open(circus.save(file)["id"])
    editor.card("tidy").dblclick()
    editor.dialog.get_by_role("textbox", name="Fields to set: value 1").focus()
    editor.button("Add another").click()
    editor.button("Use Phone number").click()
    editor.button("Change that one instead").click()
    editor.close_settings()
    fields = {"email": "{{ payload.email | lower }}", "phoneNumber": "{{ payload.phoneNumber }}"}
    assert config_of(editor, "tidy")["fields"] == fields


def test_a_samples_fields_become_input_that_may_be_left_out(page, circus):
    end = stop(message="Call {{ payload.email }}{{ payload.phoneNumber }}.")
    editor = Editor(page).open(circus.save(flow("start > end", start=PINNED_START, end=end))["id"])
    editor.card("start").dblclick()
    editor.button("Add the sample's fields as input").click()
    editor.close_settings()
    editor.button("Run").click()
    editor.dialog.get_by_label("Phone number", exact=True).clear()
    editor.button("Start run").click()
    expect(editor.outcome).to_contain_text("Call Ada@Example.com.")


def test_a_run_by_hand_of_a_members_form_is_sent_by_whoever_ran_it(page, circus):
    begin = start(form={}, fields=[{"name": "amount", "example": "5"}])
    file = flow("start > end", start=begin, end=stop(message="From {{ payload.submittedBy }}"))
    editor = Editor(page).open(circus.save(file)["id"])
    editor.run()
    expect(editor.outcome).to_contain_text(f"From {circus.email}")


def test_the_only_connection_that_fits_is_chosen_and_a_mail_takes_several_lines(sign_in, circus, smtp):
    person = new_team(circus).editor
    connection = smtp.connection(person.program)
    editor = Editor(sign_in(person.email))
    editor.open(person.program.save(flow("start > mail > end", mail=node("SEND_MAIL")))["id"])
    editor.fill_in(editor.card("mail"), "Message", "Hello,\nAda")
    assert config_of(editor, "mail") == {"connection": connection, "message": "Hello,\nAda"}
