"""Where someone who builds a flow from nothing would be stuck, or would build the wrong thing."""

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.flows import each, flow, get, log, node, set_, start, stop, sub_flow, wait
from tests.support.team import new_team

LEAD = {"email": "Ada@Example.com", "phoneNumber": "030 1"}
PINNED_START = start(webhook={}) | {"pin": {"port": "next", "payload": LEAD}}


def config_of(editor, node_id):
    return next(entry["config"] for entry in editor.stored()["nodes"] if entry["nodeId"] == node_id)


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


def test_an_inner_loop_offers_the_field_of_the_outer_pass_before_that_of_the_first_item(page, circus):
    given = {"hires": [{"name": "Ada"}, {"name": "Ben"}], "systems": ["Mail"]}
    nodes = {"hires": each("{{ payload.hires }}"), "systems": each("{{ input.systems }}"), "it": log("x")}
    pinned = start() | {"pin": {"port": "next", "payload": given}}
    file = flow("start > hires:each > systems:each > it > systems:done > hires:done > end", start=pinned, **nodes)
    editor = Editor(page).open(circus.save(file)["id"])
    editor.card("it").dblclick()
    expect(editor.button("Use All incoming data")).to_be_visible()
    editor.type_in("Message", "@name")
    expect(page.get_by_role("listbox").get_by_role("option", name="First item")).to_be_visible()
    page.keyboard.press("Enter")
    editor.close_settings()
    assert config_of(editor, "it") == {"message": "{{ nodes.hires.name }}"}


def test_a_problem_that_was_mended_in_another_tab_is_gone_on_coming_back(page, circus):
    child = circus.save(flow("start > end"))
    editor = Editor(page).open(circus.save(flow("start > call:success > end", call=sub_flow(child)))["id"])
    expect(editor.button("3 to check")).to_be_visible()
    editor.stored()
    circus.expect(200, "POST", f"flows/{child['id']}/publish/")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(editor.button("2 to check")).to_be_visible()


def test_a_run_in_the_editor_says_what_it_has_come_to_wait_for(page, circus, service):
    slow = service().hold()
    editor = Editor(page).open(
        circus.save(flow("start > ask > pause > end", ask=get(slow.url), pause=wait(3600)))["id"]
    )
    editor.run()
    expect(editor.outcome).to_contain_text("Under way")
    slow.release()
    expect(editor.outcome).to_contain_text("Waiting for the end of “pause”")
    editor.button("Cancel run").click()
