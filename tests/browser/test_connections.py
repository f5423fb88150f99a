from contextlib import closing

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.flows import flow, node
from tests.support.oauth import Provider
from tests.support.smtp import Smtp


def test_a_mail_account_is_added_inside_the_step_that_needs_it(circus, page, axe):
    step = node("SEND_MAIL", to="ada@example.com", subject="Hello")
    editor = Editor(page).open(circus.save(flow("start > mail > end", mail=step) | {"name": "Greetings"})["id"])
    editor.card("mail").dblclick()
    expect(editor.button("Add a connection")).to_be_visible()
    editor.button("Add a connection").click()
    dialog = page.get_by_role("dialog", name="Add a connection")
    dialog.get_by_role("textbox", name="Name", exact=True).click()
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    editor.button("Add a connection").click()
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_text("“Server” needs to be filled in.")).to_be_visible()
    axe(page)
    dialog.get_by_role("button", name="Gmail").click()
    expect(dialog.get_by_role("textbox", name="Server")).to_have_value("smtp.gmail.com")
    with closing(Smtp()) as smtp:
        typed = {"Name": "Front desk", "Send as": "office@example.com", "Server": "127.0.0.1", "Port": str(smtp.port)}
        for label, text in (typed | {"User name": smtp.user, "Password": "mistyped-secret"}).items():
            dialog.get_by_role("textbox", name=label, exact=True).fill(text)
        dialog.get_by_text("None", exact=True).click()
        dialog.get_by_role("button", name="Save").click()
        expect(dialog.get_by_role("alert")).to_contain_text("did not accept the name and password")
        dialog.get_by_role("textbox", name="Password").fill(smtp.password)
        page.keyboard.press("Enter")
        expect(dialog.get_by_role("alert")).to_contain_text("is ready to take mail")
        dialog.get_by_role("button", name="Done").click()
        expect(page.get_by_label("Send through").first).to_have_value("Front desk")
        editor.close_settings()
        editor.run()
        expect(editor.outcome).to_contain_text("Done")
        assert smtp.mails[0]["From"] == "office@example.com"

    page.goto("/connections/")
    line = page.get_by_role("listitem").filter(has_text="Front desk")
    expect(line).to_contain_text("Used in Greetings (draft)")
    line.get_by_role("button", name="Edit Front desk").click()
    expect(page.get_by_role("textbox", name="Password")).to_be_empty()
    page.get_by_role("textbox", name="Password").press("x")
    page.keyboard.press("Backspace")
    page.get_by_role("textbox", name="Server").fill("elsewhere.example")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("so enter it again")).to_be_visible()

    stored = next(each for each in circus.get("connections/")["results"] if each["name"] == "Front desk")
    circus.expect(200, "PUT", f"connections/{stored['id']}/", stored | {"name": "Reception"})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("after you opened it")


def test_a_person_signs_in_to_a_service_in_a_new_tab(circus, sign_in, service, axe):
    page, provider = sign_in(phone=True, dark=True), Provider(service)
    page.goto("/connections/")
    page.get_by_role("button", name="Add a connection").click()
    expect(page.get_by_role("button", name="OAuth 2")).to_be_visible()
    page.get_by_role("button", name="OAuth 2").click()
    dialog = page.get_by_role("dialog")
    labels = ["Address of the service", "Sign-in address", "Token address", "Client ID", "Client secret", "Scopes"]
    for label, text in zip(["Name", *labels], ["Room bookings", *provider.settings.values()], strict=True):
        dialog.get_by_role("textbox", name=label, exact=True).fill(text)
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_role("button", name="Sign in")).to_be_visible()
    with page.expect_popup() as tab:
        dialog.get_by_role("button", name="Sign in").click()
    expect(tab.value.get_by_role("heading")).to_have_text("Signed in")
    expect(dialog.get_by_role("status")).to_contain_text("You are signed in.")
    dialog.get_by_role("button", name="Done").click()
    line = page.get_by_role("listitem").filter(has_text="Room bookings")
    line.get_by_role("button", name="Test").click()
    expect(line.get_by_role("alert")).to_contain_text("took a request with these credentials")
    axe(page)


def test_a_pasted_curl_command_fills_in_a_request_and_its_key_moves_to_a_connection(circus, page, service):
    shop = service()
    editor = Editor(page).open(circus.save(flow("start > call > end", call=node("HTTP_REQUEST")))["id"])
    editor.card("call").dblclick()
    editor.button("Paste a curl command").click()
    page.get_by_label("Command", exact=True).fill(f"curl {shop.url}/orders \\\n -u me:pasted-secret -d item=tea")
    editor.button("Fill in the step").click()
    expect(page.get_by_label("Method")).to_have_value("POST")
    page.wait_for_timeout(2500)
    editor.button("Move it to a connection").click()
    dialog = page.get_by_role("dialog", name="Add a connection: Name and password")
    expect(dialog.get_by_role("textbox", name="User name")).to_have_value("me")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Not proven")
    dialog.get_by_role("button", name="Done").click()
    expect(page.get_by_label("Sign in with").first).to_have_value(shop.url.removeprefix("http://"))
    assert editor.stored()["nodes"][1]["config"]["headers"] == {}
    editor.close_settings()
    editor.run()
    expect(editor.outcome).to_contain_text("Done")
    assert (shop.bodies[-1], shop.received[-1].headers["authorization"]) == (
        b"item=tea",
        "Basic bWU6cGFzdGVkLXNlY3JldA==",
    )
