from types import SimpleNamespace

import pytest
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet
from django.test import Client

from accounts.links import sign_in_path
from accounts.models import User
from accounts.people import deactivate, ensure_person
from tests.support.people import is_signed_in
from tests.support.team import app_code


def post(client, path, **body):
    return client.post(f"/api/v1/me/two-factor/{path}", body, "application/json")


@pytest.fixture
def phone(signed_in, password):
    secret = post(signed_in, "setup/", currentPassword=password).json()["secret"]
    first = app_code(secret)
    return SimpleNamespace(secret=secret, first=first, codes=post(signed_in, "", code=first).json()["recoveryCodes"])


@pytest.fixture
def sign_in(ada, password):
    def with_codes(*codes):
        client = Client()
        client.reply = client.post("/sign-in/", {"username": ada.email, "password": password, "next": "/runs/"})
        for code in codes:
            client.reply = client.post("/sign-in/code/", {"code": code})
        return client

    return with_codes


def test_it_is_on_only_after_the_password_and_a_right_code(signed_in, password, sign_in):
    assert post(signed_in, "setup/", currentPassword="wrong").status_code == 400
    post(signed_in, "setup/", currentPassword=password)
    assert "code is wrong" in post(signed_in, "", code="12345").json()["detail"]
    assert is_signed_in(sign_in())


def test_each_code_lets_in_once_and_its_secret_is_stored_encrypted(phone, sign_in):
    code = app_code(phone.secret, 1)
    tries = ["", phone.first, code, code, phone.codes[0], phone.codes[0]]
    assert [is_signed_in(sign_in(each)) for each in tries] == [False, False, True, False, True, False]
    assert sign_in(phone.codes[1]).reply.url == "/runs/"
    stored = str(list(Authenticator.objects.values()))
    assert not any(secret in stored for secret in (phone.secret, phone.codes[2]))


def test_neither_a_link_nor_admin_goes_round_the_code(phone, ada):
    client = Client()
    assert client.post(sign_in_path(ada)).url == "/sign-in/code/"
    assert (is_signed_in(client), client.get("/admin/").status_code) == (False, 302)


def test_the_right_password_buys_no_more_guesses(phone, sign_in):
    sign_in(*["1"] * 5)
    client = sign_in(phone.codes[0])
    assert (client.reply.status_code, is_signed_in(client)) == (429, False)


def test_new_recovery_codes_and_switching_off_each_take_a_code(phone, signed_in, sign_in):
    assert [post(signed_in, path, code="1").status_code for path in ("off/", "recovery-codes/")] == [400, 400]
    renewed = post(signed_in, "recovery-codes/", code=phone.codes[0]).json()["recoveryCodes"]
    assert not is_signed_in(sign_in(phone.codes[1]))
    assert post(signed_in, "off/", code=renewed[0]).status_code == 204
    assert is_signed_in(sign_in())


def test_an_admin_switches_it_off_for_a_lost_phone(phone, ada, sign_in):
    (admin := Client()).force_login(ensure_person("bob@example.com", admin=True))
    admin.post("/admin/accounts/user/", {"action": "switch_off_two_factor", "_selected_action": ada.pk})
    assert is_signed_in(sign_in())
    assert ada.memberships.get().workspace.audit_entries.filter(who="bob@example.com", about=ada.email).exists()


def test_a_lost_encryption_key_is_named_and_lets_nobody_in(phone, sign_in, signed_in, settings):
    other = Fernet.generate_key().decode()
    settings.ENCRYPTION_KEYS = lambda: [other]

    client = sign_in(phone.codes[0])

    assert ("no longer has the encryption key" in client.reply.text, is_signed_in(client)) == (True, False)
    assert signed_in.get("/api/v1/me/two-factor/").json() == {"on": True, "codesLeft": 0}
    assert "Ask an admin" in post(signed_in, "off/", code=phone.codes[0]).json()["detail"]


def test_a_sign_in_that_waits_for_its_code_does_not_survive_a_deactivation(phone, sign_in, ada):
    waiting = sign_in()
    deactivate(ada, "An admin")
    User.objects.update(is_active=True)
    waiting.post("/sign-in/code/", {"code": phone.codes[0]})
    assert not is_signed_in(waiting)
