import json
import re
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.editing import Editor, centre
from tests.support.flows import each, flow, log, node, notify, set_, start, stop, when

LINE = flow("start > first > second > end", first=set_(n=1), second=log("{{ nodes.first.n }}"))


@pytest.fixture
def editing(page, circus):
    return lambda file: Editor(page).open(circus.save(file)["id"])


def routes(file):
    """The wires, by the label or else the type of their nodes."""
    names = {each["nodeId"]: each.get("label", each["type"]) for each in file["nodes"]}
    return {
        f"{names[w['source']]}:{w['sourcePort']} > {names[w['target']]}".replace(":next", "") for w in file["edges"]
    }


def assert_no_card_covers_another(editor):
    boxes = editor.cards.evaluate_all("cards => cards.map(card => card.getBoundingClientRect().toJSON())")
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_a_node_joins_a_wire_by_its_plus_or_by_being_dropped_on_it(editing):
    editor = editing(flow("start > end"))
    editor.plus_on("from start to end").click()
    editor.pick("pause")
    editor.drag_in("Log", centre(editor.plus_on("from start to Wait")))
    editor.drag_in("Mapper", editor.point(200, 700))
    editor.drag(centre(editor.card("Mapper")), centre(editor.plus_on("from start to Log")))
    expect(editor.wires).to_have_count(4)
    assert routes(editor.stored()) == {"start > MAPPER", "MAPPER > LOG", "LOG > WAIT", "WAIT > end"}


def test_a_plus_can_be_pressed_where_another_wire_runs_close_by(editing):
    file = flow("start > near > end; start > far > end", near=log("a"), far=log("b"))
    places = {"start": [0, 0], "far": [300, 30], "near": [620, 0], "end": [920, 0]}
    editor = editing(file | {"nodes": [entry | {"position": places[entry["nodeId"]]} for entry in file["nodes"]]})
    editor.page.mouse.click(*centre(editor.plus_on("from near to end")))
    editor.pick("pause")
    assert routes(editor.stored()) == {"start > near", "near > WAIT", "WAIT > end", "start > far", "far > end"}


def test_a_wire_dropped_on_empty_space_asks_what_comes_next(editing, axe):
    editor = editing(flow("start"))
    editor.drag_wire(editor.card("start"), "next", editor.point(600, 500))
    expect(editor.dialog).to_contain_text("What comes after “start”?")
    axe(editor.page)
    editor.pick("only if")
    assert routes(editor.stored()) == {"start > IF"}


def test_a_new_loop_has_its_way_back_a_visible_body_and_return_as_its_ending(editing):
    editor = editing(flow("start"))
    editor.button("Add a node after start").click()
    editor.pick("repeat")
    editor.wires.locator("[data-empty] [data-action=insert]").click()
    editor.pick("if")
    expect(editor.page.get_by_text("Repeats", exact=True)).to_be_visible()
    editor.button("Add a node after If (No)").click()
    editor.pick("stop")
    assert routes(editor.stored()) == {"start > REPEAT", "REPEAT:each > IF", "IF:yes > REPEAT", "IF:no > RETURN"}
    body, inner = editor.page.locator(".react-flow__node-body").bounding_box(), editor.card("If").bounding_box()
    assert body["x"] < inner["x"] < inner["x"] + inner["width"] < body["x"] + body["width"]
    assert_no_card_covers_another(editor)


def test_undo_and_redo_go_through_every_kind_of_change(editing):
    editor = editing(LINE)
    page = editor.page
    editor.button("Tidy up").click()
    changes = [
        lambda: editor.drag(centre(editor.card("first")), editor.point(500, 700)),
        lambda: (editor.card("second").click(), page.keyboard.press("Delete")),
        lambda: editor.drag_wire(editor.card("first"), "next", centre(editor.card("end"))),
        lambda: editor.button("Add a note").click(),
        lambda: editor.button("Tidy up").click(),
    ]

    def drawn():
        stored = editor.stored()
        return [stored[part] for part in ("nodes", "edges", "notes")]

    states = [drawn()]
    for change in changes:
        change()
        states.append(drawn())
        assert states[-1] != states[-2]
    for keys, expected in [("ControlOrMeta+Z", states[-2::-1]), ("ControlOrMeta+Shift+Z", states[1:])]:
        for state in expected:
            page.keyboard.press(keys)
            assert drawn() == state


def test_nodes_selected_with_a_box_are_pasted_into_another_flow_with_their_formulas_following(editing):
    editor = editing(LINE)
    page = editor.page
    (left, y), (right, _) = centre(editor.card("first")), centre(editor.card("second"))
    page.keyboard.down("Shift")
    editor.drag((left, y - 120), (right, y + 120))
    page.keyboard.up("Shift")
    expect(page.get_by_text("2 selected")).to_be_visible()
    page.keyboard.press("ControlOrMeta+C")

    editor = editing(flow("start"))
    page.keyboard.press("ControlOrMeta+V")
    expect(editor.cards).to_have_count(3)
    page.keyboard.press("ControlOrMeta+D")
    expect(editor.cards).to_have_count(5)
    _, *copies = editor.stored()["nodes"]
    for first, second in (copies[:2], copies[2:]):
        assert second["config"]["message"] == f"{{{{ nodes.{first['nodeId']}.n }}}}"
    assert_no_card_covers_another(editor)


def test_pasted_json_is_added_digit_for_digit_and_anything_else_is_explained(editing):
    editor = editing(flow("start > end"))
    page, digits = editor.page, "123456789012345678901234567890.000000000000000000001"
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for text, answer in [
        ("Dear all", "There are no nodes to paste"),
        ('{"nodes": "here"}', "This is not a flow file"),
        ('{"type": "MAPPER", "label": "<b>Pasted</b>", "config": {"fields": {"n": ' + digits + "}}}", "<b>Pasted</b>"),
    ]:
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        page.keyboard.press("ControlOrMeta+V")
        expect(page.get_by_text(answer)).to_be_visible()
    assert len(editor.stored()["nodes"]) == 3
    assert digits in page.request.get(f"/api/v1/flows/{editor.flow_id}/").text()


def test_problems_block_a_run_and_are_fixed_with_one_click(editing, axe):
    file = flow("start > loop:each > check:yes > note", loop=each(), check=when(1, "=", 1), note=log("Hi"))
    editor = editing(file)
    editor.button("Run").click()
    problems = editor.page.get_by_role("list", name="Problems").get_by_role("listitem")
    expect(editor.card("note")).to_contain_text("To fix")
    axe(editor.page)
    for left in (3, 2, 1):
        expect(problems).to_have_count(left)
        problems.first.get_by_role("button", name="Go on to the next pass").or_(
            problems.first.get_by_role("button", name="End this route with a Stop")
        ).click()
    expect(editor.button("No problems")).to_be_visible()
    assert routes(editor.stored()) >= {"note > loop", "check:no > loop", "loop:done > STOP"}
    editor.page.get_by_role("tab", name="Endings").click()
    expect(editor.page.get_by_role("list", name="Endings you drew")).to_contain_text("Success")


def test_a_failed_run_selects_its_node_shows_the_value_and_survives_a_reload(sign_in, circus, axe):
    rows = {"name": "rows", "type": "list", "example": [{"price": 2}, {"price": "lots"}]}
    file = flow(
        "start > loop:each > double > loop; loop:done > end",
        start=start(fields=[rows]),
        loop=each("{{ payload.rows }}"),
        double=set_(twice="{{ payload.price * 2 }}"),
    )
    editor = Editor(sign_in(dark=True)).open(circus.save(file)["id"])
    editor.run()
    for look in (lambda: None, editor.page.reload):
        look()
        expect(editor.card("double")).to_contain_class("selected")
        expect(editor.page.get_by_role("region", name="Step")).to_contain_text("lots")
    axe(editor.page)


def test_a_large_flow_without_positions_is_laid_out_and_any_node_can_be_found(editing):
    steps = {f"step{number}": log(f"Line {number}") for number in range(300)}
    editor = editing(flow(f"start > {' > '.join(steps)} > end", **steps))
    expect(editor.card("start")).to_be_in_viewport()
    expect(editor.page.get_by_role("img", name="Map of the flow")).to_be_visible()
    assert editor.cards.count() < 20
    editor.button("Show the whole flow").click()
    expect(editor.cards.nth(50)).to_be_attached()
    editor.page.keyboard.press("ControlOrMeta+F")
    editor.pick("line 157")
    expect(editor.card("step157")).to_be_in_viewport()
    expect(editor.card("step157")).to_be_focused()
    expect(editor.wire("from step157 to step158")).to_be_attached()


def test_a_selection_becomes_a_sub_flow_and_the_flow_does_the_same(editing):
    editor = editing(
        flow(
            "start > one > two > end",
            one=set_(n=20),
            two=set_(n="{{ payload.n + 1 }}"),
            end=stop(message="Got {{ payload.n }}"),
        )
    )
    editor.card("one").click()
    editor.card("two").click(modifiers=["Shift"])
    editor.button("Turn into a sub flow").click()
    editor.type_in("Name of the new flow", "Count")
    editor.button("Make the sub flow").click()
    expect(editor.card("Sub Flow")).to_contain_text("Count")
    assert_no_card_covers_another(editor)
    editor.run()
    expect(editor.outcome).to_contain_text("Got 21")


def test_publishing_shows_the_webhook_address_and_later_changes_wait(editing, circus):
    editor = editing(flow("start > end", start=start(webhook={"respond": "when_done"}), end=stop(output="Hello")))
    editor.button("Publish").click()
    address = editor.dialog.get_by_role("textbox", name="Webhook address").input_value()
    editor.button("Done").click()
    editor.card("end").click()
    editor.page.keyboard.press("Delete")
    expect(editor.button("Publish changes")).to_be_visible()
    assert circus.expect(200, "POST", address, {}) == "Hello"

    editor.page.get_by_role("link", name="Flows", exact=True).click()
    editor.page.get_by_role("button", name="More for").first.click()
    editor.page.get_by_role("menuitem", name="Run version 1").click()
    editor.button("Start run").click()
    expect(editor.card("end")).to_contain_text("Success")


def test_a_flow_is_exported_without_its_secret_imported_and_deleted(editing, tmp_path):
    editor = editing(flow("start > alert", alert=notify("https://chat.example/secret")) | {"name": "Travels"})
    page = editor.page
    editor.button("More").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Export").click()
    file = json.loads(Path(download.value.path()).read_text())
    assert file["nodes"][1]["config"] == {"url": ""}

    page.goto("/")
    for content in ("Not JSON", json.dumps(file | {"name": "Travelled"})):
        (tmp_path / "flow.json").write_text(content)
        with page.expect_file_chooser() as chooser:
            editor.button("Import").click()
        chooser.value.set_files(tmp_path / "flow.json")
        expect(
            page.get_by_text("is not a flow file") if content == "Not JSON" else editor.card("alert")
        ).to_be_visible()

    page.go_back()
    editor.button("More for Travelled").click()
    page.get_by_role("menuitem", name="Delete").click()
    editor.button("Delete flow").click()
    expect(page.get_by_role("link", name="Travelled Changed")).to_be_hidden()
    expect(page.get_by_role("link", name="Travels Changed")).to_be_visible()


def test_a_flow_full_of_mistakes_still_opens_with_every_wire_drawn(editing):
    file = flow(
        "start > constructor:nowhere > __proto__ > end > start",
        start=start(fields=[None, 3]),
        constructor=node("NO_SUCH_TYPE"),
        __proto__={"type": "LOG", "config": "words"},
    )
    editor = editing(file | {"settings": [], "notes": [{"noteId": "placeless"}]})
    expect(editor.cards).to_have_count(4)
    expect(editor.wires).to_have_count(4)
    editor.card("end").get_by_role("button", name="To fix").click()
    editor.button("Remove the wire").click()
    assert "end > start" not in routes(editor.stored())


def test_a_run_starts_from_the_pinned_sample_and_its_loop_shows_how_far_it_is(editing, service):
    chat = service().hold()
    pinned = start() | {"pin": {"port": "next", "payload": {"names": ["Ada", "Bo"]}}}
    loop = each("{{ payload.names }}")
    editor = editing(flow("start > loop:each > tell; loop:done > end", start=pinned, loop=loop, tell=notify(chat.url)))
    editor.run()
    expect(editor.outcome).to_contain_text("loop: 0 of 2")
    chat.release()
    expect(editor.outcome).to_contain_text("Success")
    assert chat.bodies == [{"text": "Ada"}, {"text": "Bo"}]


def test_tab_reaches_nodes_of_a_large_flow_that_are_out_of_view(editing):
    names = [f"log{number}" for number in range(90)]
    editor = editing(flow(" > ".join(["start", *names]), **dict.fromkeys(names, log("Hi"))))
    editor.cards.first.focus()
    expect(editor.card("log20")).not_to_be_attached()
    for _ in range(21):
        editor.page.keyboard.press("Tab")
    expect(editor.card("log20")).to_be_focused()
    expect(editor.card("log20")).to_be_in_viewport()


def test_a_request_that_was_refused_or_never_answered_is_not_ended_as_a_success(editing, circus):
    editor = editing(flow("start > ask:approved > end", ask=node("APPROVAL", question="Pay?", people=[circus.email])))
    editor.button("2 to check").click()
    for left in (2, 1):
        expect(editor.button("End this route with a Stop")).to_have_count(left)
        editor.button("End this route with a Stop").first.click()
    expect(editor.card("Stop")).to_contain_text([re.compile("cancelled.*Rejected"), re.compile("failure.*No answer")])
