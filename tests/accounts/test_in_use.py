"""Nothing that is in use can be removed, through the API or through admin."""

import pytest
from django.utils import timezone

from accounts.models import User, Workspace
from accounts.people import ensure_person
from editor.drafts import create_flow
from runtime.connections.models import StoredConnection
from runtime.engine.flowfile import read_flow
from runtime.models import Flow, Run
from runtime.recovery.models import AlertRule
from runtime.uses import UsedBy, uses_of
from tests.support.flows import flow, get, log, node


@pytest.fixture
def home(ada):
    return ada.memberships.get().workspace


@pytest.fixture
def publish(home):
    def publish(name, step=None, replacing=None):
        file = read_flow(flow("start > step > end", step=step or log("Hello")) | {"name": name})
        made = replacing or create_flow(home.pk, file).flow
        made.published = made.versions.create(number=made.versions.count() + 1, file=file.as_data())
        made.save()
        return made

    return publish


@pytest.fixture
def shop(home):
    return StoredConnection.objects.create(workspace=home, name="Shop", kind="bearer", settings={})


def calling(child):
    return node("SUB_FLOW", flowId=child.pk.hex.upper())


def open_run(of):
    return Run.objects.create(workspace=of.workspace, flow=of, version=of.published, created_at=timezone.now())


def delete_in_admin(client, model, *things):
    chosen = {"action": "delete_selected", "_selected_action": [thing.pk for thing in things], "post": "yes"}
    return client.post(f"/admin/{model}/", chosen)


def test_a_called_flow_is_neither_deleted_nor_archived_until_its_callers_last_run_ends(signed_in, publish):
    child = publish("Child")
    run = open_run(parent := publish("Parent", calling(child)))
    publish("Bystander", log(f"Only mentions {child.pk}"))

    def refusals():
        replies = signed_in.delete(f"/api/v1/flows/{child.pk}/"), signed_in.post(f"/api/v1/flows/{child.pk}/archive/")
        assert [reply.status_code for reply in replies] == [409, 409]
        pages = [signed_in.post(f"/admin/runtime/flow/{child.pk}/delete/", {"post": "yes"})]
        return [reply.text for reply in (*replies, *pages, delete_in_admin(signed_in, "runtime/flow", child))]

    assert all("used by the published flow “Parent”." in text for text in refusals())
    publish("Parent", replacing=parent)
    assert all("used by runs of “Parent” that have not ended." in text for text in refusals())
    Run.objects.filter(pk=run.pk).update(ended_at=timezone.now())
    assert signed_in.post(f"/api/v1/flows/{child.pk}/archive/").status_code == 200


def test_an_archived_caller_lets_a_flow_be_archived_but_not_deleted(signed_in, publish):
    parent = publish("Parent", calling(child := publish("Child")))
    assert [signed_in.post(f"/api/v1/flows/{each.pk}/archive/").status_code for each in (parent, child)] == [200, 200]
    assert "the archived flow “Parent”" in signed_in.delete(f"/api/v1/flows/{child.pk}/").json()["detail"]


def test_flows_that_call_only_each_other_can_go_together(publish):
    first = publish("First")
    second = publish("Second", calling(first))
    publish("First", calling(second), replacing=first)
    assert (len(uses_of([first])[first.pk]), uses_of([first, second])) == (1, {})


def test_a_connection_is_kept_for_flows_and_alerts_but_not_for_drafts(signed_in, publish, home, shop):
    orders = publish("Orders", get("/orders", connection=str(shop.pk)))
    rule = AlertRule.objects.create(workspace=home, chat_connection=shop.pk)

    page = delete_in_admin(signed_in, "connections/storedconnection", shop).text
    assert "the published flow “Orders”" in page
    assert f"the alerts of “{home}”" in page

    rule.delete()
    Flow.objects.filter(pk=orders.pk).update(published=None)
    assert [use.by for use in uses_of([shop], with_drafts=True)[shop.pk]] == [UsedBy.DRAFT]
    delete_in_admin(signed_in, "connections/storedconnection", shop)
    assert not StoredConnection.objects.exists()


def test_admin_deletes_neither_the_admin_at_work_nor_a_workspaces_last_owners(signed_in, ada):
    sales = Workspace.objects.create(name="Sales")
    bob, eve = (ensure_person(f"{name}@example.com", admin=False) for name in ("bob", "eve"))
    for person in (bob, eve):
        person.memberships.create(workspace=sales, role="owner")

    assert "cannot delete yourself" in signed_in.post(f"/admin/accounts/user/{ada.pk}/delete/", {"post": "yes"}).text
    assert "“Sales” would have no owner" in delete_in_admin(signed_in, "accounts/user", bob, eve).text
    delete_in_admin(signed_in, "accounts/user", bob)
    assert "“Sales” would have no owner" in delete_in_admin(signed_in, "accounts/user", eve).text
    assert set(User.objects.all()) == {ada, eve}


def test_admin_adds_no_workspace_without_an_active_owner(signed_in, ada):
    gone = User.objects.create(email="gone@example.com", is_active=False)

    def add(person=None, role="owner"):
        form = {"name": "Sales", "memberships-TOTAL_FORMS": int(bool(person)), "memberships-INITIAL_FORMS": 0}
        form |= {"memberships-0-user": person.pk, "memberships-0-role": role} if person else {}
        return signed_in.post("/admin/accounts/workspace/add/", form)

    assert all("needs an owner" in page.text for page in (add(), add(ada, "editor"), add(gone)))
    assert add(ada).status_code == 302
