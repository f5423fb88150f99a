"""The settings panel, handled as someone who has never programmed would."""

import re

import pytest
from aiohttp import web
from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.flows import each, flow, get, node, notify, post, set_, start, stop, sub_flow
from tests.support.waiting import until

ORDER = {"name": "Ada", "quantity": 3, "price": 19.99, "paid": True, "rows": [{"id": "a", "n": 4}, {"id": "b", "n": 5}]}


class Panel(Editor):
    def __init__(self, page):
        super().__init__(page)
        self.keys = page.keyboard
        self.comes_in = page.get_by_role("region", name="Comes in")
        self.settings = page.get_by_role("region", name="Settings")
        self.goes_out = page.get_by_role("region", name="Goes out")

    def at(self, saved, node_id):
        self.node_id = node_id
        self.page.goto(f"/flows/{saved['id']}/?node={node_id}")
        expect(self.goes_out.get_by_text("Loading")).to_have_count(0)
        expect(self.goes_out.get_by_role("status").or_(self.goes_out.get_by_text("No result yet"))).to_be_visible()
        return self

    def box(self, label):
        return self.settings.get_by_role("textbox", name=label, exact=True)

    def chip(self, words):
        return self.button(f"Use {words}")

    def complete(self, typed, choice):
        self.keys.type(typed)
        expect(self.page.get_by_role("listbox").get_by_role("option", selected=True)).to_contain_text(choice)
        self.keys.press("Enter")

    def saved_node(self):
        self.close_settings()
        return next(entry for entry in self.stored()["nodes"] if entry["nodeId"] == self.node_id)


@pytest.fixture
def panel(page):
    return Panel(page)


@pytest.fixture
def after_an_order(circus, panel):
    """Opens a node that an order comes into."""
    return lambda entry: panel.at(circus.save(flow("start > order > it", order=set_(**ORDER), it=entry)), "it")


def test_orders_are_totalled_reported_and_counted_without_typing_a_brace(circus, panel, service):
    chat, page, keys = service(), panel.page, panel.keys
    panel.open(circus.save({"name": "Orders", "nodes": [{"nodeId": "start", "type": "START"}]})["id"])
    page.evaluate(
        "addEventListener('keydown', ({key}) => /[{}]/.test(key) && console.error('A brace was typed'), true)"
    )

    def add(plus, words, title):
        plus.click()
        panel.pick(words)
        panel.card(title).dblclick()

    panel.card("Start").dblclick()
    panel.button("Add one").click()
    keys.type("orders")
    panel.settings.get_by_label("Type").select_option("List")
    panel.box("Name of column 1").click()
    for number, column in enumerate([("quantity", "2", "3", "10"), ("price", "5", "49.99", "20")]):
        if number:
            panel.button("Add column").click()
        keys.type("\n".join(column))
    panel.close_settings()

    add(panel.button("Add a node after Start"), "for each", "For Each")
    expect(panel.goes_out).to_contain_text("3 passes")
    expect(panel.box("List")).to_have_text("Orders")
    panel.close_settings()

    add(panel.plus_on("from For Each (Each item) to For Each"), "work out", "Mapper")
    panel.box("Fields to set: name 1").fill("total")
    panel.chip("Quantity").click()
    panel.button("Times").click()
    panel.chip("Price").drag_to(panel.box("Fields to set: value 1"))
    expect(panel.box("Fields to set: value 1")).to_have_text(re.compile(r"Quantity × Price"))
    expect(panel.goes_out.get_by_role("row", name="total")).to_contain_text("10")
    panel.close_settings()

    add(panel.plus_on("from Mapper to For Each"), "if", "If")
    panel.chip("Price").click()
    panel.chip("Total").click()
    panel.settings.get_by_label("Condition 1: comparison").select_option("is over")
    panel.type_in("Condition 1: value", "100")
    expect(panel.settings).to_contain_text("10 is over 100? No")
    panel.close_settings()

    panel.button("Add a node after If (No)").click()
    panel.pick("continue")
    panel.drag_wire(panel.card("If"), "yes", panel.point(500, 60))
    panel.pick("notify")
    panel.card("Notify").dblclick()
    panel.type_in("Webhook address", chat.url)
    panel.close_settings()

    add(panel.button("Add a node after For Each (Done)"), "complete", "Complete")
    panel.chip("Results").click()
    panel.button("Function").click()
    keys.type("count\n")
    keys.press("End")
    keys.type(" large orders")
    expect(panel.goes_out).to_contain_text("“2 large orders”")
    panel.close_settings()

    panel.run()
    expect(panel.outcome).to_contain_text("2 large orders")
    assert [re.search(r'"total":([\d.]+)', body["text"])[1] for body in chat.bodies] == ["149.97", "200"]


def test_a_file_that_was_fetched_in_a_test_is_read_by_the_next_node_with_nothing_to_set(circus, panel, service):
    export = service(lambda _: web.Response(text="Customer;Amount\n00417;19,99\n", content_type="text/csv"))
    panel.at(circus.save(flow("start > call", call=get(export.url))), "call")
    panel.button("Test this step").click()
    panel.button("Send it").click()
    expect(panel.goes_out).to_contain_text("Tested just now")
    panel.close_settings()
    panel.button("Add a node after call").click()
    panel.pick("csv")
    panel.card("Read table").dblclick()
    expect(panel.goes_out.get_by_role("row", name="00417")).to_contain_text("19.99")


def test_sentences_and_sums_are_written_by_keyboard_alone(after_an_order, axe):
    panel = after_an_order(node("MAPPER"))
    keys = panel.keys

    def next_row(name):
        for _ in range(2):
            keys.press("Tab")
        keys.press("Enter")
        keys.type(name)
        keys.press("Tab")

    until(lambda: keys.press("Tab") or panel.box("Fields to set: name 1").evaluate("box => box.matches(':focus')"))
    keys.type("bill")
    keys.press("Tab")
    panel.complete("Hello @na", "Name")
    panel.complete(", ada@example.com owes @qua", "Quantity")
    panel.complete(" * pri", "Price")
    keys.type(" - thanks")
    expect(panel.settings).to_contain_text("Hello Ada, ada@example.com owes 59.97 - thanks")

    next_row("half")
    keys.type("=quantity * price / 2 ")
    panel.complete("round", "Round")
    expect(panel.goes_out.get_by_role("row", name="half")).to_contain_text("29.99")

    next_row("sum")
    panel.complete("rows", "Rows")
    keys.press("Shift+Home")
    panel.complete("=row", "Rows")
    panel.complete(" sum", "Sum")
    panel.complete("n", "n")
    expect(panel.goes_out.get_by_role("row", name="sum")).to_contain_text("9")

    next_row("typed")
    keys.type("{{ payload.rows[1].n + 12345678901234567890 }}@")
    keys.press("Backspace")
    keys.type(" @")
    expect(panel.page.get_by_role("listbox")).to_be_visible()
    axe(panel.page)
    keys.press("Escape")
    keys.press("Backspace")
    keys.press("Backspace")
    expect(panel.goes_out.get_by_role("row", name="typed")).to_contain_text("12345678901234567895")
    expect(panel.settings).not_to_contain_text(re.compile(r"[{}]|payload"))
    assert panel.saved_node()["config"]["fields"] == {
        "bill": "Hello {{ payload.name }}, ada@example.com owes {{ payload.quantity * payload.price }} - thanks",
        "half": "{{ (payload.quantity * payload.price / 2) | round(2) }}",
        "sum": "{{ payload.rows | sum('n') }}",
        "typed": "{{ payload.rows[1].n + 12345678901234567890 }}",
    }


def test_deleting_never_leaves_half_a_formula(after_an_order):
    panel = after_an_order(stop(message="Pay {{ payload.price * 2 }}"))
    panel.box("Message").click()
    panel.keys.press("End")
    for _ in range(8):
        panel.keys.press("Backspace")
        expect(panel.box("Message")).not_to_contain_text(re.compile(r"[{}]"))
    assert panel.saved_node()["config"]["message"].startswith("Pay")


def test_a_misspelt_field_is_flagged_at_its_setting(circus, panel):
    saved = circus.save(flow("start > end", start=start(fields=[{"name": "total"}]), end=stop()))
    panel.at(saved, "end").box("Message").click()
    panel.complete("@totel", "A field named “totel”")
    expect(panel.settings).to_contain_text("which no earlier node provides. The nearest is “total”")


def test_a_condition_offers_the_comparisons_that_suit_its_field(after_an_order):
    panel = after_an_order(node("IF"))
    panel.box("Condition 1: field").click()
    panel.page.get_by_role("option", name="Rows 2 items").click()
    offered = panel.settings.get_by_label("Condition 1: comparison").locator("> option")
    expect(offered).to_have_text(["contains", "does not contain", "is empty", "is not empty"])


def test_a_formula_in_place_of_a_switch_is_shown_and_clearing_it_brings_the_switch_back(after_an_order):
    panel = after_an_order(node("MAPPER", keep="{{ 1 > 2 }}"))
    panel.box("Keep the other fields").click()
    panel.keys.press("Control+a")
    panel.keys.press("Delete")
    expect(panel.settings.get_by_role("switch", name="Keep the other fields")).to_be_checked()


def test_a_name_typed_where_a_field_is_asked_for_means_that_field(circus, panel):
    panel.at(circus.save(flow("start > it", it=node("IF"))), "it").type_in("Condition 1: field", "total")
    assert panel.saved_node()["config"]["rules"][0]["left"] == "{{ payload.total }}"


def test_a_renamed_case_keeps_its_wires_and_a_removed_one_takes_them_along(circus, panel):
    cases = [{"port": name, "rules": [{"left": 1, "op": "=", "right": 1}]} for name in ("A", "AB")]
    saved = circus.save(flow("start > by:A > end; by:AB > other", by=node("SWITCH", cases=cases), other=stop()))
    first = panel.at(saved, "by").box("Route name").first
    first.click()
    panel.keys.type("B")
    expect(panel.settings).to_contain_text("Another route has this name")
    panel.keys.type("C")
    panel.button("Remove").last.click()
    panel.close_settings()
    assert [(wire["sourcePort"], wire["target"]) for wire in panel.stored()["edges"]] == [
        ("next", "by"),
        ("ABC", "end"),
    ]


def test_digits_that_are_text_stay_text_when_a_row_goes_or_a_column_is_renamed(circus, panel):
    rows = {"name": "rows", "type": "list", "example": [{"zip": "10115"}, {"zip": "80331"}]}
    panel.at(circus.save(flow("start > end", start=start(fields=[rows]))), "start")
    panel.button("Remove row 1").click()
    panel.box("Name of column 1").fill("code")

    assert panel.saved_node()["config"]["fields"][0]["example"] == [{"code": "80331"}]


def test_a_secret_is_saved_whole_even_on_escape_and_comes_back_masked(circus, after_an_order, service):
    chat, panel = service(), after_an_order(notify(""))
    panel.type_in("Webhook address", f"{chat.url}/hidden-path")
    panel.keys.press("Escape")
    assert "hidden-path" not in str(panel.stored())
    panel.card("it").dblclick()
    expect(panel.box("Webhook address")).to_have_value(re.compile("••••"))
    panel.button("Test this step").click()
    panel.button("Send it").click()
    expect(panel.goes_out).to_contain_text("Sent.")
    assert [received.path for received in chat.received] == ["/hidden-path"]


def test_a_key_typed_into_an_address_is_masked_and_the_rest_can_be_edited(after_an_order, service):
    shop, panel = service(), after_an_order(get(""))
    panel.box("Address").click()
    panel.keys.type(f"{shop.url}/x?api_key=hidden-")
    until(lambda: "••••" in str(panel.stored()))
    panel.keys.type("key&size=2")
    panel.box("Address").blur()
    expect(panel.box("Address")).to_have_text(re.compile(r"/x\?api_key=••••\w+&size=2$"))
    panel.box("Address").click()
    panel.keys.press("Control+End")
    panel.keys.type("5")
    assert "hidden" not in str(panel.stored())
    panel.button("Test this step").click()
    panel.button("Send it").click()
    until(lambda: shop.received)
    assert [received.path for received in shop.received] == ["/x?api_key=hidden-key&size=25"]


def test_a_test_asks_before_it_sends_and_its_pinned_result_feeds_the_next_node(circus, panel, service, axe):
    shop = service(lambda _: {"price": 7})
    panel.at(circus.save(flow("start > call > end", call=post(shop.url))), "call")
    panel.button("Test this step").click()
    expect(panel.page.get_by_text("This test really sends something")).to_be_visible()
    axe(panel.page)
    panel.button("Cancel").click()
    panel.button("Test this step").click()
    panel.button("Send it").click()
    expect(panel.goes_out).to_contain_text("Tested just now")
    panel.button("Pin this result").click()
    expect(panel.goes_out).to_contain_text("published runs never do")
    panel.button("Next node").click()
    expect(
        panel.comes_in.get_by_role("listitem").filter(has=panel.page.get_by_label("Use Body › Price"))
    ).to_contain_text("7")
    assert len(shop.received) == 1


def test_a_sub_flow_shows_the_childs_inputs_and_endings(circus, after_an_order):
    inputs = [{"name": "who", "label": "Person", "required": True}]
    child = circus.publish(flow("start > end", start=start(fields=inputs), end=stop("failure", message="No account")))
    panel = after_an_order(sub_flow(child))
    expect(panel.settings).to_contain_text("No account")
    panel.settings.get_by_label("Fill in its inputs one by one").check()
    panel.chip("Name").click()
    expect(panel.box("Person")).to_have_text("Name")
    assert panel.saved_node()["config"]["input"] == {"who": "{{ payload.name }}"}


def test_a_link_from_history_opens_on_that_steps_data(circus, panel):
    saved = circus.publish(
        flow("start > loop:each > it > loop:done > end", loop=each(), it=set_(b="{{ payload.a * 2 }}"))
    )
    run = circus.run(saved, [{"a": 1}, {"a": 21}, {"a": "x"}])
    step = circus.get(f"runs/{run['id']}/steps/?nodeId=it")["results"][1]["step"]
    panel.page.goto(f"/flows/{saved['id']}/?run={run['id']}&step={step}&node=it")
    expect(panel.goes_out.get_by_role("row", name="b 42")).to_be_visible()
    panel.button("Next message").click()
    expect(panel.goes_out).to_contain_text("“x”")


def test_a_long_table_draws_only_what_is_in_sight_and_scrolls_to_its_end(circus, panel):
    saved = circus.publish(flow("start > end"))
    circus.run(saved, [{"id": 10**20 + n} for n in range(30_000)])
    panel.at(saved, "end").comes_in.get_by_text("Table", exact=True).click()
    panel.comes_in.get_by_role("button", name="Show everything").click()
    expect(panel.comes_in).to_contain_text("30,000 items")
    panel.comes_in.get_by_role("region", name="Incoming data").press("End")
    expect(panel.comes_in.get_by_role("cell", name=str(10**20 + 29_999))).to_be_in_viewport()
    assert panel.comes_in.get_by_role("row").count() < 60


@pytest.mark.parametrize("dark", [False, True])
def test_every_kind_of_input_passes_axe(circus, sign_in, axe, dark):
    fields = [{"name": "rows", "type": "list", "example": ORDER["rows"]}, {"name": "paid", "type": "boolean"}]
    cases = [{"port": "A", "rules": [{"left": "{{ payload.status }}", "op": ">", "right": "{{ payload.no }}"}]}]
    file = flow(
        "start > call > by",
        start=start(fields=fields),
        call=get("https://shop.example/{{ payload.rows[0].n * 2 | round }}", method="POST", json={"a": "{{ input }}"}),
        by=node("SWITCH", cases=cases),
    )
    panel = Panel(sign_in(dark=dark)).at(circus.save(file), "start")
    for summary in ("Send to shop.example", "A if status"):
        axe(panel.page)
        panel.button("Next node").click()
        expect(panel.dialog).to_contain_text(summary)
        expect(panel.chip("All incoming data")).to_be_visible()
    axe(panel.page)
    panel.button("Function").click()
    axe(panel.page)
