"""What is done in admin reaches the audit trail of the workspace that it concerns, and only if it was done."""

import pytest

from accounts.models import AuditEntry
from accounts.people import ensure_person
from editor.drafts import create_flow
from runtime.engine.flowfile import read_flow
from tests.support.flows import flow, wait
from tests.support.links import link_for
from tests.support.team import Visitor, new_team, trail


@pytest.fixture
def home(ada):
    return ada.memberships.get().workspace


def entries(workspace):
    return [str(entry) for entry in workspace.audit_entries.order_by("pk")]


def test_a_members_new_password_and_deletion_are_listed_and_a_refusal_is_not(signed_in, ada, home):
    bob = ensure_person("bob@example.com", admin=False)
    bob.memberships.create(workspace=home)

    for password in ("short", "a quite different phrase"):
        signed_in.post(f"/admin/accounts/user/{bob.pk}/password/", {"password1": password, "password2": password})
    signed_in.post("/admin/accounts/user/", {"action": "deactivate", "_selected_action": ada.pk})
    for person in (ada, bob):
        signed_in.post(f"/admin/accounts/user/{person.pk}/delete/", {"post": "yes"})

    assert entries(home) == [f"{ada} changed the password of {bob}", f"{ada} deleted the account of {bob}"]
    assert not [entry for entry in AuditEntry.objects.all() if entry.about == ada.email]


@pytest.mark.parametrize("names", [["One"], ["One", "Two"]])
def test_each_flow_that_is_deleted_from_a_list_is_listed_once(signed_in, ada, home, names):
    flows = [create_flow(home.pk, read_flow(flow("start > end") | {"name": name})).flow for name in names]
    chosen = {"action": "delete_selected", "_selected_action": [each.pk for each in flows]}

    signed_in.post("/admin/runtime/flow/", chosen)
    assert entries(home) == []
    signed_in.post("/admin/runtime/flow/", chosen | {"post": "yes"})
    assert entries(home) == [f"{ada} deleted the flow {name}" for name in names]


def test_a_bulk_cancel_is_listed_with_what_it_did_and_without_the_search(circus):
    team = new_team(circus)
    published = team.owner.publish(flow("start > nap > end", nap=wait("{{ payload.seconds }}")) | {"name": "Orders"})
    ended = team.owner.run(published, {"seconds": 0, "name": "Wilhelmina"})
    runs = [team.owner.begin(published, {"seconds": 3600, "name": "Wilhelmina"}) for _ in range(2)]
    admin = Visitor(circus.url)
    admin.submit(link_for(circus))

    team.owner.cancel(ended)
    for action in ("cancel", "retry"):
        admin.submit("/admin/runtime/run/?q=Wilhelmina", action=action, select_across=1, _selected_action=ended["id"])

    assert [team.owner.read(run)["status"] for run in runs] == ["cancelled"] * 2
    assert trail(team.owner, team.owner.workspace)[-2:] == [
        f"{team.owner.email} ran Orders",
        f"{circus.email} cancelled 2 runs of Orders (In Administration.)",
    ]
    assert "Wilhelmina" not in admin.open("/admin/accounts/auditentry/").text
