from playwright.sync_api import expect

from tests.support.flows import flow, memory, stop, wait, when


def test_the_run_list_gives_reasons_and_its_filters_survive_a_reload(sign_in, circus, axe):
    page = sign_in(phone=True)
    published = circus.publish(
        flow(
            "start > paid:yes > pause > end; paid:no > off",
            paid=when("{{ payload.paid }}", "is_true"),
            pause=wait(3600),
            off=stop("cancelled", message="Never paid"),
        )
    )
    rows = page.get_by_role("list", name="Runs").get_by_role("listitem")
    page.goto(f"/runs/?flow={published['id']}")
    expect(page.get_by_text("No runs yet")).to_be_visible()

    circus.run(published, {"order": 10452, "paid": False})
    circus.cancel(circus.begin(published, {"order": 10453, "paid": True}))
    expect(rows).to_contain_text(["Stopped by a person", "Cancelled by the flow"])
    axe(page)

    page.get_by_role("searchbox").fill("10452")
    expect(rows).to_have_count(1)
    page.reload()
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("Never paid")

    page.get_by_label("Status").select_option("Success")
    expect(page.get_by_text("No run matches")).to_be_visible()


def test_the_run_list_goes_on_past_its_first_page(page, circus):
    published = circus.publish(flow("start > end"))
    for _ in range(52):
        circus.begin(published)
    page.goto(f"/runs/?flow={published['id']}")
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_role("list", name="Runs").get_by_role("listitem")).to_have_count(52)


def test_a_flow_reads_what_a_person_adds_changes_and_forgets_in_memory(page, circus, axe):
    counter = circus.publish(
        flow(
            "start > add > end",
            add=memory("add", "shared", "tickets", value=1),
            end=stop(message="{{ payload.value }}"),
        )
    )
    dialog = page.get_by_role("dialog")
    page.goto("/memory/?search=tickets")

    page.get_by_role("button", name="Add a value").click()
    dialog.get_by_label("Name").fill("tickets")
    dialog.get_by_label("Kind of value").select_option("Number")
    dialog.get_by_label("Value", exact=True).fill("9007199254740993")
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_role("listitem")).to_contain_text("9007199254740993")
    axe(page)
    assert circus.run(counter)["message"] == "9007199254740994"

    page.get_by_role("button", name="Edit tickets").click()
    dialog.get_by_label("Value", exact=True).fill("10")
    dialog.get_by_role("button", name="Save").click()
    dialog.get_by_role("button", name="Replace it with mine").click()  # The run has changed it since the page was read.
    expect(dialog).to_have_count(0)
    assert circus.run(counter)["message"] == "11"

    page.get_by_role("button", name="Forget tickets").click()
    dialog.get_by_role("button", name="Forget").click()
    expect(page.get_by_text("No value matches")).to_be_visible()
    assert circus.run(counter)["message"] == "1"
