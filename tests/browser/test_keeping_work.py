import pytest
from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.flows import flow, log, notify, when
from tests.support.gallery import config_of
from tests.support.links import sign_in_on_screen, sign_in_profile
from tests.support.waiting import until

FILE = flow("start > note > end; note > alert", note=log("Hello"), alert=notify("https://chat.example/old"))


@pytest.fixture
def flow_id(circus):
    return circus.save(FILE)["id"]


def rename(editor, name):
    editor.page.get_by_label("Flow name").fill(name)


def test_going_back_or_closing_the_tab_at_once_loses_nothing(page, circus, flow_id):
    page.goto("/")
    page.locator(f"a[href='/flows/{flow_id}/']").click()
    rename(Editor(page).ready(), "Before Back")
    page.go_back()
    expect(page.get_by_role("link", name="Before Back Changed")).to_be_visible()

    rename(Editor(page).open(flow_id), "Before closing")
    page.close(run_before_unload=True)
    reopened = Editor(page.context.new_page())
    until(lambda: reopened.page.wait_for_timeout(20) or page.is_closed())
    assert reopened.open(flow_id).stored()["name"] == "Before closing"


def test_changes_made_while_out_of_reach_outlive_the_tab_but_a_typed_secret_is_never_stored(page, flow_id):
    editor = Editor(page).open(flow_id)
    before = editor.stored()
    editor.card("alert").dblclick()
    editor.button("Replace").click()
    # Chromium's offline mode would end with the tab, and let its parting save through.
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()) }")
    page.keyboard.type("https://chat.example/typed-secret")
    editor.close_settings()
    rename(editor, "Offline")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    with page.expect_event("close"):
        warning.value.accept()

    kept = str(page.context.storage_state()["origins"])
    assert ("Offline" in kept, "typed-secret" in kept) == (True, False)
    editor = Editor(page.context.new_page()).open(flow_id)
    expect(editor.page.get_by_text("Type that again")).to_be_visible()
    after = editor.stored()
    assert (after["name"], config_of(after, "alert")) == ("Offline", config_of(before, "alert"))
    assert "Offline" not in str(page.context.storage_state()["origins"])


def test_a_secret_typed_while_out_of_reach_is_saved_after_going_back(page, circus, service, flow_id):
    chat = service()
    page.goto("/")
    page.locator(f"a[href='/flows/{flow_id}/']").click()
    editor = Editor(page).ready()
    editor.card("alert").dblclick()
    editor.button("Replace").click()
    page.route(
        f"**/flows/{flow_id}/", lambda route: route.abort() if route.request.method == "PUT" else route.fallback()
    )
    page.keyboard.type(f"{chat.url}/typed")
    page.go_back()
    expect(page.get_by_text("are not saved yet")).to_be_visible()

    page.go_forward()
    expect(page.get_by_text("cannot be reached")).to_be_visible()
    page.go_back()
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.unroute_all()
    circus.expect(200, "POST", f"flows/{flow_id}/publish/")
    circus.run({"id": flow_id})
    assert [received.path for received in chat.received] == ["/typed"]


def test_a_node_opens_for_the_first_time_while_out_of_reach(page, flow_id):
    editor = Editor(page).open(flow_id)
    page.context.set_offline(True)
    editor.card("start").dblclick()
    expect(editor.dialog.get_by_role("switch", name="Webhook")).to_be_attached()
    editor.close_settings()
    editor.fill_in(editor.card("note"), "Message", "Typed offline")
    page.context.set_offline(False)
    assert config_of(editor.stored(), "note")["message"] == "Typed offline"


def test_work_is_saved_after_a_restart_and_after_signing_in_again(installation, open_page):
    own = installation("memory")
    page = open_page(own.url)
    sign_in_profile(page.context, own)
    editor = Editor(page).open(own.save(FILE)["id"])
    own.kill()
    rename(editor, "While it was down")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    own.start()
    assert editor.stored()["name"] == "While it was down"

    page.context.clear_cookies()
    rename(editor, "While signed out")
    expect(page.get_by_role("alert").get_by_role("link", name="Sign in")).to_be_visible()
    sign_in_on_screen(page.context.new_page(), own)
    assert editor.stored()["name"] == "While signed out"


def test_two_editors_see_each_other_merge_their_changes_and_settle_a_conflict(sign_in, circus, flow_id, axe):
    ours, theirs = (Editor(sign_in()).open(flow_id) for _ in range(2))
    company = ours.page.get_by_role("img", name=f"Also here: {circus.email}")
    expect(company).to_be_visible()
    ours.card("note").dblclick()
    ours.type_in("Message", "live")
    expect(theirs.card("note")).to_contain_text("live")
    theirs.fill_in(theirs.card("note"), "Message", "Seen live")
    expect(ours.dialog.get_by_role("textbox", name="Message", exact=True)).to_have_text("Seen live")
    ours.page.keyboard.type(" under the cursor")
    ours.close_settings()
    expect(theirs.card("note")).to_contain_text("Seen live under the cursor")
    ours.fill_in(ours.card("end"), "Message", "Agreed")
    expect(theirs.card("end")).to_contain_text("Agreed")

    ours.page.route("**/api/v1/flows/**", lambda route: route.abort())
    ours.fill_in(ours.card("end"), "Message", "Our ending")
    rename(ours, "Our name")
    theirs.fill_in(theirs.card("end"), "Message", "Their ending")
    theirs.fill_in(theirs.card("note"), "Message", "Their note")
    theirs.stored()
    ours.page.unroute_all()

    sides = ours.dialog.get_by_role("radiogroup", name="end › Message").get_by_role("radio")
    expect(sides).to_contain_text(["Our ending", "Their ending"])
    axe(ours.page)
    sides.first.click()
    ours.button("Keep these").click()
    merged = ours.stored()
    kept = merged["name"], config_of(merged, "end")["message"], config_of(merged, "note")["message"]
    assert kept == ("Our name", "Our ending", "Their note")
    expect(theirs.card("end")).to_contain_text("Our ending")
    theirs.page.close()
    expect(company).to_be_hidden()


def test_undo_takes_back_my_changes_and_leaves_those_that_a_colleague_made_since(sign_in, flow_id):
    ours, theirs = (Editor(sign_in()).open(flow_id) for _ in range(2))
    before = ours.stored()
    ours.drag_in("Wait", ours.point(300, 600))
    expect(theirs.card("Wait")).to_be_visible()
    theirs.fill_in(theirs.card("note"), "Message", "Their note")
    expect(ours.card("note")).to_contain_text("Their note")

    ours.button("Undo").click()
    expect(theirs.card("Wait")).to_be_hidden()
    after = ours.stored()
    assert (config_of(after, "note")["message"], after["edges"]) == ("Their note", before["edges"])
    theirs.fill_in(theirs.card("end"), "Message", "Their ending")
    expect(ours.card("end")).to_contain_text("Their ending")
    ours.button("Redo").click()
    expect(theirs.card("Wait")).to_be_visible()
    assert config_of(ours.stored(), "end")["message"] == "Their ending"


def test_typing_goes_on_undisturbed_while_a_merge_is_under_way(page, circus, flow_id):
    editor, held = Editor(page).open(flow_id), []
    stored = circus.get(f"flows/{flow_id}/")
    config_of(stored, "note")["message"] = "From a program"

    def save_just_before(route):
        circus.expect(200, "PUT", f"flows/{flow_id}/", stored)
        route.continue_()

    def hold(route):
        held.append(route)

    page.route(f"**/flows/{flow_id}/", save_just_before, times=1)
    page.route("**/merge/", hold, times=1)
    rename(editor, "Half")
    until(lambda: page.wait_for_timeout(20) or held)
    page.keyboard.type(" and whole")
    held[0].continue_()
    merged = editor.stored()
    assert (merged["name"], config_of(merged, "note")["message"]) == ("Half and whole", "From a program")


def test_a_row_whose_save_was_never_answered_is_not_doubled_and_undo_draws_no_second_branch(page, circus):
    saved = circus.save(flow("start > check:yes > end", check=when("{{ payload.a }}", "=", 1)))
    editor, path = Editor(page).open(saved["id"]), f"flows/{saved['id']}/"
    editor.card("check").dblclick()

    def lose_the_answer(route):
        route.fetch()
        page.route(f"**/{path}**", lambda later: later.abort())
        route.abort()

    page.route(f"**/api/v1/{path}", lose_the_answer, times=1)
    editor.button("Add a condition").click()
    expect(editor.dialog.get_by_role("textbox", name="Condition 2: value")).to_be_visible()
    until(lambda: page.wait_for_timeout(20) or circus.get(path)["revision"] > 1)
    editor.type_in("Condition 2: value", "2")
    editor.close_settings()
    page.unroute_all()
    assert [rule.get("right") for rule in config_of(editor.stored(), "check")["rules"]] == [1, 2]

    editor.plus_on("from start to check").click()
    editor.pick("Mapper")
    theirs = editor.stored()
    theirs["nodes"].append({"nodeId": "theirs", "label": "theirs", **log("Hello")})
    wire = next(each for each in theirs["edges"] if each["source"] == "start")
    theirs["edges"].append({"source": "theirs", "target": wire["target"]})
    wire["target"] = "theirs"
    circus.expect(200, "PUT", path, theirs)
    rename(editor, "Merged")
    expect(editor.card("theirs")).to_be_visible()
    editor.button("Undo").click()
    expect(editor.button("Undo")).to_be_disabled()
    assert [each["target"] for each in editor.stored()["edges"] if each["source"] == "start"] == ["theirs"]


def test_work_on_a_flow_that_was_deleted_meanwhile_can_be_saved_as_a_new_one(page, circus, flow_id):
    editor = Editor(page).open(flow_id)
    circus.expect(204, "DELETE", f"flows/{flow_id}/")
    rename(editor, "Rescued")
    editor.button("Save as a new flow").click()
    expect(page.get_by_label("Flow name")).to_have_value("Rescued (copy)")
    assert editor.stored()["problems"] == []
