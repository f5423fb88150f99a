from playwright.sync_api import expect

from tests.browser.test_panel import Panel
from tests.support.flows import flow, get, set_


def test_names_and_values_are_taken_from_the_data_and_a_saved_formula_stays(circus, page):
    call = get("https://shop.example/", query="{{ payload.extras }}")
    panel = Panel(page).at(circus.save(flow("start > order > it", order=set_(extras={"n": 4}), it=call)), "it")
    expect(panel.box("Query")).to_be_visible()
    panel.settings.get_by_role("button", name="Take them from the data").click()
    panel.box("Headers").click()
    panel.chip("Extras").click()
    config = panel.saved_node()["config"]
    assert config["query"] == config["headers"] == "{{ payload.extras }}"
