import pytest
from django.test import Client
from django.utils import timezone

from accounts.links import first_account_path, sign_in_path
from accounts.models import Link, User

pytestmark = pytest.mark.django_db


def test_the_first_account_is_an_admin_with_a_workspace_and_is_signed_in(client, password):
    path = first_account_path()
    assert "Create account" in client.get(path).text

    client.post(path, {"name": "Ada", "email": "Ada@Example.com", "password": password})

    me = client.get("/api/v1/me/").json()
    assert (me["email"], me["admin"]) == ("ada@example.com", True)
    assert [(each["name"], each["role"]) for each in me["workspaces"]] == [("Ada’s workspace", "owner")]


def test_no_link_makes_a_second_first_account(password):
    first, second = first_account_path(), first_account_path()
    Client().post(first, {"email": "ada@example.com", "password": password})

    for path in (first, second):
        assert Client().post(path, {"email": "eve@example.com", "password": password}).status_code == 410
    assert User.objects.count() == 1
    assert first_account_path() is None


def test_without_the_link_a_visitor_is_told_where_to_find_it(client, password):
    first_account_path()
    assert "Look in the terminal" in client.get("/", follow=True).text
    assert client.post("/welcome/mistyped/", {"email": "eve@example.com", "password": password}).status_code == 410
    assert not User.objects.exists()


def test_a_weak_password_is_explained_and_does_not_use_up_the_link(client):
    path = first_account_path()
    reply = client.post(path, {"email": "ada@example.com", "password": "short"})
    assert "at least 10 characters" in reply.text
    assert 'value="ada@example.com"' in reply.text
    assert client.get(path).status_code == 200


@pytest.mark.usefixtures("on_each_database")
def test_of_people_who_submit_at_once_only_one_gets_the_first_account(command_line):
    issue = "from circus.database import *; from accounts.links import *; migrate()\n"
    paths = command_line.run(*command_line.python(issue + "for _ in range(4): print(first_account_path())")).split()
    claim = "from accounts.links import *; print(make_first_account({!r}, User(email='{}@example.com')))"

    replies = command_line.at_once(command_line.python(claim.format(p.split("/")[2], n)) for n, p in enumerate(paths))

    assert sorted(replies) == ["False", "False", "False", "True"]


def test_a_sign_in_link_works_once_and_a_preview_does_not_spend_it(client, ada):
    path = sign_in_path(ada)
    assert ada.email in client.get(path).text
    assert client.get("/api/v1/me/").status_code == 401
    assert Client(enforce_csrf_checks=True).post(path).status_code == 403
    client.post(path)
    assert client.get("/api/v1/me/").json()["email"] == ada.email
    assert [Client().get(path).status_code, Client().post(path).status_code] == [410, 410]


def test_a_sign_in_link_expires(client, ada):
    path = sign_in_path(ada)
    Link.objects.update(expires_at=timezone.now())
    assert client.get(path).status_code == 410


def test_a_deactivated_persons_link_stops_working(client, ada):
    path = sign_in_path(ada)
    User.objects.update(is_active=False)
    assert client.get(path).status_code == 410


def test_the_first_accounts_link_signs_nobody_in(client):
    assert client.get(first_account_path().replace("/welcome/", "/sign-in/link/")).status_code == 410
