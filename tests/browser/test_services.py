from pathlib import Path

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.connections import connect
from tests.support.flows import flow
from tests.support.services import Admin
from tests.support.team import new_team

SHOP = Path(__file__).parents[1] / "services/shop.yaml"


def add_description(page, data):
    page.get_by_label("OpenAPI description").set_input_files(
        {"name": "a.yaml", "mimeType": "text/yaml", "buffer": data}
    )
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("The palette now has 4")).to_be_visible()


def test_a_described_operation_is_found_connected_filled_in_and_updated(page, circus, service, axe):
    shop = service(lambda _: {"id": "order 7"})
    page.goto("/admin/services/service/add/")
    page.get_by_label("Name").fill("Tea house")
    page.get_by_label("Address").fill(shop.url)
    add_description(page, SHOP.read_bytes())

    editor = Editor(page).open(circus.save(flow("start > end"))["id"])
    editor.plus_on("from start to end").click()
    editor.pick("tea house place order")
    editor.card("Place an order").dblclick()
    editor.button("Add a connection").click()
    expect(page.get_by_label("Under the name")).to_have_value("X-Shop-Key")
    page.get_by_role("textbox", name="Key", exact=True).fill("the-key-of-the-shop")
    editor.button("Save").click()
    page.get_by_role("dialog", name="Add a connection").get_by_role("button", name="Done").click()
    editor.type_in("Quantity", "2")
    expect(editor.card("Place an order")).to_contain_text("Tea house: POST /orders")
    axe(page)
    editor.close_settings()
    before = editor.stored()
    assert circus.run(circus.publish(before, replacing=before))["output"]["body"] == {"id": "order 7"}
    assert shop.bodies[-1] == {"quantity": 2}

    page.goto("/admin/services/service/")
    page.get_by_role("link", name="Tea house").click()
    add_description(page, SHOP.read_bytes().replace(b"zip", b"postcode"))
    editor.open(before["id"])
    page.get_by_role("button", name="to check").click()
    editor.button("Update the node").click()
    expect(editor.button("Update the node")).to_be_hidden()
    editor.card("Place an order").dblclick()
    expect(page.get_by_role("textbox", name="Postcode")).to_be_visible()


def test_a_connector_is_dragged_in_and_says_where_to_get_its_secret(sign_in, circus, axe):
    page = sign_in(dark=True)
    editor = Editor(page).open(circus.save(flow("start > end"))["id"])
    page.get_by_label("Nodes to add").get_by_role("button", name="Google Sheets", exact=True).click()
    editor.drag_in("Add rows to Google Sheets", editor.point(400, 600))
    expect(editor.card("Add rows to Google Sheets")).to_be_visible()
    axe(page)
    editor.card("Add rows to Google Sheets").dblclick()
    editor.button("Add a connection").click()
    expect(page.get_by_role("list", name="Where to get it")).to_contain_text("Google Sheets API")
    expect(page.get_by_label("Redirect address")).to_be_visible()
    axe(page)


def test_an_operation_chooses_its_own_services_connection_and_never_another(sign_in, circus, service):
    shop, person = service(), new_team(circus).editor
    Admin(circus).add("Bakery", SHOP.read_bytes(), shop.url)
    connect(person.program, "slack", address=service().url, token="the-token-of-slack")
    editor = Editor(sign_in(person.email)).open(person.program.save(flow("start > end"))["id"])
    editor.plus_on("from start to end").click()
    editor.pick("bakery place order")
    editor.card("Place an order").dblclick()
    choice = editor.dialog.get_by_role("combobox", name="Connection")
    choice.click()
    expect(editor.page.get_by_role("option", name="Test slack")).to_be_visible()
    expect(choice).to_have_value("")

    connect(person.program, "api_key", address=shop.url, key="the-key-of-the-shop")
    editor.open(editor.stored()["id"]).card("Place an order").dblclick()
    expect(choice).to_have_value("Test api_key")


def test_words_that_name_a_service_find_its_node_before_those_of_circus(page, circus):
    editor = Editor(page).open(circus.save(flow("start > end"))["id"])
    for words, title in {
        "send a slack message": "Send a Slack message",
        "send mail": "Send mail",
        "slack": "Chat or push",
    }.items():
        editor.plus_on("from start to end").click()
        editor.pick(words)
        expect(editor.card(title)).to_be_visible()
        editor.button("Undo").click()
