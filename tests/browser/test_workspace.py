import pytest
from playwright.sync_api import expect

from tests.support.flows import flow, set_, wait
from tests.support.links import sign_in_on_screen
from tests.support.tables import make_table
from tests.support.team import app_code, new_team


@pytest.fixture(scope="module")
def team(circus):
    return new_team(circus)


@pytest.fixture
def page_of(open_page, circus):
    def signed_in(person, path, **options):
        page = open_page(circus.url, **options)
        page.context.add_cookies(
            [{"name": name, "value": value, "url": circus.url} for name, value in person.http.cookies.items()]
        )
        page.goto(path)
        return page

    return signed_in


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_owner_makes_a_workspace_invites_someone_and_switches_back(team, page_of, open_page, circus, axe):
    team.outsider.save(flow("start > end") | {"name": "Old business"})
    page = page_of(team.outsider, "/workspace/")
    press(page, "New workspace")
    page.get_by_label("Name").fill("Sales")
    press(page, "Make workspace")
    expect(page.get_by_role("heading", name="Sales")).to_be_visible()
    press(page, "Invite someone")
    page.get_by_label("Their email").fill(email := f"new.{team.outsider.email}")
    page.get_by_label("Editor").check()
    press(page, "Make the link")
    link = page.get_by_label("Invitation link").input_value()
    axe(page)

    guest = open_page(circus.url, phone=True, dark=True)
    guest.goto(link)
    axe(guest)
    guest.get_by_label("Password").fill("seven green lanterns")
    press(guest, "Create account and join")
    press(guest, "New flow")
    guest.wait_for_url("**/flows/*/")

    page.reload()
    page.get_by_label(f"Role of {email}").select_option("viewer")
    expect(page.get_by_text("is now viewer")).to_be_visible()
    axe(page)
    page.get_by_role("tab", name="Audit trail").click()
    expect(page.get_by_role("list", name="Audit trail")).to_contain_text(f"{email} made the flow Untitled flow")
    axe(page)
    page.get_by_role("link", name="Flows", exact=True).click()
    flows = page.get_by_role("list", name="Flows").get_by_role("listitem")
    expect(flows).to_contain_text(["Untitled flow"])
    press(page, "Switch workspace, now Sales")
    page.get_by_role("menuitem", name="Theirs").click()
    expect(flows).to_have_count(1)
    expect(flows).to_contain_text(["Old business"])


def test_a_viewer_is_offered_nothing_they_cannot_do_and_is_told_when_removed(team, page_of):
    run = team.editor.begin(flow("start > pause > end", pause=wait(3600)) | {"name": "Slow job"})
    make_table(team.editor, {"A": "text"}, name="Prices")
    team.editor.expect(201, "POST", "memory/", {"key": "counter", "scope": "shared", "value": 1})
    page = page_of(team.viewer, "/")
    for path, shown, hidden in [
        ("/", "Slow job", "New flow"),
        ("/tables/", "Prices", "New table"),
        ("/memory/", "counter", "Edit counter"),
        ("/connections/", "Nothing is connected", "Add a connection"),
        ("/workspace/", team.editor.email, "Invite someone"),
        (f"/runs/{run['id']}/", "Waiting", "Cancel run"),
    ]:
        with page.expect_response("**/api/v1/me/"):
            page.goto(path)
        expect(page.get_by_role("main").get_by_text(shown).locator("visible=true").first).to_be_visible()
        expect(page.get_by_role("button", name=hidden)).to_have_count(0)

    team.owner.expect(204, "DELETE", f"workspaces/{team.owner.workspace}/members/{team.viewer.id}/")

    expect(page.get_by_text("This page is no longer live")).to_be_visible()
    expect(page.get_by_text("Reconnecting")).to_have_count(0)


def test_settings_can_be_read_by_someone_who_cannot_change_them(team, page_of):
    saved = team.editor.program.save(flow("start > it > end", it=set_(total=1)))
    name = page_of(team.operator, f"/flows/{saved['id']}/?node=it").get_by_role("textbox", name="Fields to set: name 1")
    expect(name).to_be_disabled()
    expect(name).to_have_css("opacity", "1")
    expect(name).to_have_css("color", "rgb(33, 29, 41)")


def test_two_factor_is_set_up_on_the_account_page_and_then_asked_for(team, page_of, open_page, circus, axe):
    page = page_of(team.operator, "/account/")
    press(page, "Set up two-factor")
    press(page, "Continue")
    secret = page.get_by_role("dialog").get_by_role("code").inner_text()
    axe(page)
    page.get_by_label("The code that the app shows").fill(app_code(secret))
    press(page, "Switch on")
    codes = page.get_by_label("Your recovery codes").input_value().split()
    press(page, "Done")
    expect(page.get_by_text("You have 10 recovery codes left")).to_be_visible()

    phone = open_page(circus.url, phone=True)
    sign_in_on_screen(phone, circus, team.operator.email)
    axe(phone)
    phone.get_by_label("Code").fill(codes[0])
    press(phone, "Sign in")
    expect(phone.get_by_role("heading", name="Flows")).to_be_visible()
