import pytest
from django.test import Client
from django.utils import timezone

from accounts.audit import record
from accounts.links import sign_in_path
from accounts.models import AuditEntry, Invitation, User
from accounts.people import deactivate, ensure_person
from accounts.tokens import issue_token

JSON = "application/json"


@pytest.fixture
def home(ada):
    return ada.memberships.get().workspace


@pytest.fixture
def bob(home):
    """An editor, signed in with `browser`."""
    user = ensure_person("bob@example.com", admin=False)
    user.memberships.create(workspace=home, role="editor")
    user.browser = Client()
    user.browser.force_login(user)
    return user


@pytest.fixture
def invite(signed_in, home):
    def link_for(email, workspace=home.pk):
        body = {"email": email, "role": "operator"}
        return signed_in.post(f"/api/v1/workspaces/{workspace}/invitations/", body, JSON).json()["link"]

    return link_for


def roles(client):
    return {each["name"]: each["role"] for each in client.get("/api/v1/me/").json()["workspaces"]}


def test_an_invitation_makes_one_account_under_the_invited_address(invite, home, password):
    link, newcomer = invite("Cy@Example.com"), Client()
    assert newcomer.get(link).status_code == newcomer.post(link, {"password": "short"}).status_code == 200

    newcomer.post(link, {"email": "boss@example.com", "password": password})

    assert roles(newcomer) == {home.name: "operator"}
    assert newcomer.get("/api/v1/me/").json()["email"] == "cy@example.com"
    assert Client().post(link, {"password": password}).status_code == 410


def test_an_invitation_adds_to_an_account_and_is_no_way_into_it(invite, signed_in, bob, password):
    sales = signed_in.post("/api/v1/workspaces/", {"name": "Sales"}, JSON).json()["id"]
    link = invite(bob.email, sales)
    for other in (Client(), signed_in):
        assert other.post(link, {"password": password}).url.startswith("/sign-in/")
    bob.browser.get(link)
    assert "Sales" not in roles(bob.browser)

    bob.browser.post(link)

    assert roles(bob.browser)["Sales"] == "operator"


def test_an_invitation_dies_when_replaced_withdrawn_or_old_and_with_its_makers_role(invite, signed_in, ada, home):
    replaced, kept, withdrawn, old = (invite(f"{name}@example.com") for name in "aabc")
    signed_in.delete(f"/api/v1/workspaces/{home.pk}/invitations/{Invitation.objects.get(email='b@example.com').pk}/")
    Invitation.objects.filter(email="c@example.com").update(expires_at=timezone.now())
    assert [Client().get(link).status_code for link in (replaced, withdrawn, old, kept)] == [410, 410, 410, 200]

    ada.memberships.update(role="editor")
    assert Client().get(kept).status_code == 410


def test_a_token_invites_nobody(ada, home):
    program = Client(headers={"Authorization": f"Bearer {issue_token(ada, 'Shop')[1]}"})
    body = {"email": "cy@example.com", "role": "owner"}
    assert program.post(f"/api/v1/workspaces/{home.pk}/invitations/", body, JSON).status_code == 403


def test_anyone_may_leave_but_the_last_owner(signed_in, ada, bob, home):
    own, bobs = (f"/api/v1/workspaces/{home.pk}/members/{each.pk}/" for each in (ada, bob))
    for refused in (signed_in.delete(own), signed_in.put(own, {"role": "editor"}, JSON)):
        assert "needs an owner" in refused.json()["detail"]
    assert bob.browser.put(bobs, {"role": "owner"}, JSON).status_code == 403

    signed_in.put(bobs, {"role": "owner"}, JSON)
    signed_in.put(own, {"role": "viewer"}, JSON)
    signed_in.delete(own)

    assert (roles(signed_in), roles(bob.browser)) == ({}, {home.name: "owner"})


def test_making_someone_active_again_revives_no_session_token_or_link(signed_in, ada, bob):
    program, link = Client(headers={"Authorization": f"Bearer {issue_token(bob, 'Shop')[1]}"}), sign_in_path(bob)

    signed_in.post("/admin/accounts/user/", {"action": "deactivate", "_selected_action": [ada.pk, bob.pk]})

    assert list(User.objects.filter(is_active=False)) == [bob]
    User.objects.update(is_active=True)
    assert [each.get("/api/v1/me/").status_code for each in (bob.browser, program, signed_in)] == [401, 401, 200]
    assert Client().get(link).status_code == 410


def test_an_invitation_does_not_come_back_with_its_maker_or_its_guest(invite, signed_in, ada, bob, home):
    sales = signed_in.post("/api/v1/workspaces/", {"name": "Sales"}, JSON).json()["id"]
    for_bob = invite(bob.email, sales)

    def give_bob(role):
        signed_in.put(f"/api/v1/workspaces/{home.pk}/members/{bob.pk}/", {"role": role}, JSON)

    def by_bob():
        give_bob("owner")
        body = {"email": "friend@example.com", "role": "owner"}
        return bob.browser.post(f"/api/v1/workspaces/{home.pk}/invitations/", body, JSON).json()["link"]

    link = by_bob()
    give_bob("editor")
    give_bob("owner")
    assert Client().get(link).status_code == 410

    link = by_bob()
    deactivate(bob, "An admin")
    User.objects.update(is_active=True)
    assert [Client().get(each).status_code for each in (link, for_bob)] == [410, 410]


def test_unticking_active_in_admin_is_a_deactivation_too(signed_in, ada, bob, home):
    issue_token(bob, "Shop")
    lists = ("memberships", "tokens", "socialaccount_set")
    untouched = {f"{name}-{count}_FORMS": 0 for name in lists for count in ("TOTAL", "INITIAL")}
    signed_in.post(f"/admin/accounts/user/{bob.pk}/change/", {"email": bob.email, **untouched})
    assert not bob.tokens.exists()
    assert f"{ada} deactivated {bob}" in map(str, home.audit_entries.all())


def test_admin_records_a_role_and_leaves_no_workspace_without_an_owner(signed_in, ada, bob, home):
    def save(*given):
        form = {"name": home.name, "memberships-TOTAL_FORMS": 2, "memberships-INITIAL_FORMS": 2}
        for row, (member, role) in enumerate(zip(home.memberships.order_by("pk"), given, strict=True)):
            fields = {"id": member.pk, "user": member.user_id, "role": role}
            form |= {f"memberships-{row}-{name}": value for name, value in fields.items()}
        return signed_in.post(f"/admin/accounts/workspace/{home.pk}/change/", form)

    assert "needs an owner" in save("viewer", "editor").text
    assert save("viewer", "owner").status_code == 302
    assert f"{ada} gave the role owner to {bob}" in map(str, home.audit_entries.all())


def test_admins_read_the_audit_trail_and_cannot_change_it(signed_in, invite, django_assert_max_num_queries):
    for number in range(10):
        invite(f"guest{number}@example.com")
    entry = f"/admin/accounts/auditentry/{AuditEntry.objects.first().pk}"
    with django_assert_max_num_queries(9):
        page = signed_in.get("/admin/accounts/auditentry/?q=invited").text
    assert "guest7@example.com" in page
    assert [signed_in.post(f"{entry}/{verb}/").status_code for verb in ("change", "delete")] == [403, 403]


@pytest.mark.parametrize(
    ("words", "count"), [("ÄRGER edited", 1), ('"A"  or', 1), ("rg", 1), ("old", 0), ("ärger NOT", 0), ("100%\0", 0)]
)
def test_a_search_finds_any_part_of_an_entry_as_it_now_reads(signed_in, ada, home, words, count):
    for name in ("Old name", 'Ärger "A" or B'):
        record(ada, home.pk, "edited", name, repeats=True)
    assert len(signed_in.get(f"/api/v1/workspaces/{home.pk}/audit/", {"search": words}).json()["results"]) == count
