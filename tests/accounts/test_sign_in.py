import re
from datetime import timedelta

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.test import Client
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from accounts.links import sign_in_path
from accounts.models import Attempt, User
from accounts.people import deactivate, ensure_person
from accounts.tokens import issue_token, user_for_token
from runtime.housekeeping.models import Standby
from tests.support.people import is_signed_in
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("ada")
NEW = "a quite different phrase"


def sign_in(client, password, email="ada@example.com", next_path="", **request):
    return client.post("/sign-in/", {"username": email, "password": password, "next": next_path}, **request)


def change_password(client, current, new=NEW):
    body = {"currentPassword": current, "newPassword": new}
    return client.post("/api/v1/me/password/", body, content_type="application/json")


def test_signing_in_leads_back_to_the_page_that_was_asked_for(client, password):
    assert client.get("/runs/").url == "/sign-in/?next=/runs/"
    assert sign_in(client, password, "ADA@example.com", "/runs/").url == "/runs/"


def test_signing_in_never_leads_to_another_site(client, password):
    assert sign_in(client, password, next_path="https://elsewhere.example/").url == "/"


@pytest.mark.parametrize("email", ["ada@example.com", "nobody@example.com"])
def test_a_refusal_does_not_tell_whether_the_person_exists(client, email):
    assert "That email and password do not match" in sign_in(client, "wrong", email).text


def test_five_wrong_passwords_shut_that_caller_out_for_a_while(client, password):
    assert [sign_in(client, "wrong").status_code for _ in range(6)] == [200] * 5 + [429]
    assert "Too many wrong passwords" in sign_in(client, password).text
    assert not is_signed_in(client)

    Attempt.objects.update(at=timezone.now() - timedelta(minutes=16))
    assert sign_in(client, password).status_code == 302


def test_a_strangers_guesses_do_not_shut_the_owner_out(client, password):
    for _ in range(60):
        sign_in(client, "wrong", REMOTE_ADDR="192.0.2.1")
    assert sign_in(client, password).status_code == 302


def test_one_caller_cannot_try_person_after_person(client):
    assert [sign_in(client, "wrong", f"{n}@example.com").status_code for n in range(31)] == [200] * 30 + [429]


def test_many_callers_cannot_share_the_guessing_at_one_person(client):
    assert [sign_in(client, "wrong", REMOTE_ADDR=f"192.0.2.{n}").status_code for n in range(51)] == [200] * 50 + [429]


@pytest.mark.parametrize(("behind_proxy", "counted"), [(False, "127.0.0.1"), (True, "192.0.2.9")])
def test_a_forwarded_address_counts_only_as_the_proxy_wrote_it(client, settings, behind_proxy, counted):
    settings.BEHIND_PROXY = behind_proxy
    sign_in(client, "wrong", headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.9"})
    assert Attempt.objects.get().address == counted


def test_admin_has_no_password_form_of_its_own(client, password):
    reply = client.post("/admin/login/", {"username": "ada@example.com", "password": password})
    assert reply.url.startswith("/sign-in/")
    assert not is_signed_in(client)


def test_someone_who_is_no_admin_is_told_so(client):
    client.force_login(ensure_person("bob@example.com", admin=False))
    reply = client.get("/admin/", follow=True)
    assert reply.status_code == 403
    assert "Administration is for admins" in reply.text


def test_following_a_link_to_sign_out_only_asks(signed_in):
    assert "Sign out?" in signed_in.get("/sign-out/").text
    assert is_signed_in(signed_in)
    signed_in.post("/sign-out/")
    assert not is_signed_in(signed_in)


def test_a_new_password_ends_every_other_session(signed_in, ada, password):
    elsewhere = Client()
    elsewhere.force_login(ada)

    assert change_password(signed_in, password).status_code == 204

    assert is_signed_in(signed_in)
    assert not is_signed_in(elsewhere)
    assert sign_in(elsewhere, NEW).status_code == 302


def test_changing_a_password_takes_the_current_one_and_is_throttled_too(signed_in, password):
    for _ in range(5):
        assert change_password(signed_in, "wrong").json()["detail"] == "That is not your current password."
    assert "Too many wrong passwords" in change_password(signed_in, password).json()["detail"]


def test_a_weak_new_password_is_refused(signed_in, password):
    assert "too common" in change_password(signed_in, password, "password123").json()["detail"]


def test_whoever_comes_in_by_a_link_may_replace_a_forgotten_password_once(client, ada):
    client.post(sign_in_path(ada))
    assert change_password(client, "").status_code == 204
    assert change_password(client, "", "yet another long phrase").status_code == 400


def reset_by_link(user):
    (browser := Client()).post(sign_in_path(user))
    assert browser.get("/api/v1/me/").json()["resetsPassword"] == user.has_usable_password()
    change_password(browser, "")


def reset_by_mail(user):
    path = f"/sign-in/reset/{urlsafe_base64_encode(b'%d' % user.pk)}/{default_token_generator.make_token(user)}/"
    (browser := Client()).post(browser.get(path).url, dict.fromkeys(["new_password1", "new_password2"], NEW))


def reset_by_an_admin(user):
    (browser := Client()).force_login(ensure_person("admin@example.com", admin=True))
    browser.post(f"/admin/accounts/user/{user.pk}/password/", dict.fromkeys(["password1", "password2"], NEW))


@pytest.mark.parametrize("reset", [reset_by_link, reset_by_mail, reset_by_an_admin])
def test_a_reset_shuts_out_whoever_had_the_account_before(signed_in, ada, reset):
    ada.refresh_from_db()
    (_, token), link = issue_token(ada, "Left behind"), sign_in_path(ada)

    reset(ada)

    assert (user_for_token(token), is_signed_in(signed_in), Client().get(link).status_code) == (None, False, 410)
    assert sign_in(Client(), NEW).status_code == 302


def test_tokens_outlive_a_first_password_and_a_change_of_a_known_one(signed_in, ada, password):
    bob = ensure_person("bob@example.com", admin=False)
    tokens = [issue_token(user, "In use")[1] for user in (ada, bob)]

    change_password(signed_in, password)
    reset_by_link(bob)

    assert [user_for_token(token).check_password(NEW) for token in tokens] == [True, True]


@pytest.mark.parametrize("reset", [reset_by_link, reset_by_mail, reset_by_an_admin])
def test_a_reset_lifts_the_lockout_that_led_to_it(client, ada, reset):
    assert [sign_in(client, "wrong").status_code for _ in range(6)][-1] == 429
    reset(ada)
    assert sign_in(client, NEW).status_code == 302


@pytest.fixture
def mail_server(settings):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "http://testserver"


def test_a_reset_link_does_not_survive_a_deactivation(client, ada, mail_server, mailoutbox):
    def mailed_link():
        mailoutbox.clear()
        client.post("/sign-in/forgotten/", {"email": ada.email})
        return re.search(r"http://\S+", until(lambda: mailoutbox)[0].body)[0]

    link = mailed_link()
    deactivate(ada, "An admin")
    User.objects.update(is_active=True)

    assert "no longer works" in client.get(link).text
    assert client.get(mailed_link()).url.endswith("/set-password/")


def test_a_switched_off_copy_mails_no_reset_link_and_says_so(client, ada, mail_server, mailoutbox):
    Standby.objects.create(backed_up_at=timezone.now())
    assert "sends no mail until it is switched on" in client.post("/sign-in/forgotten/", {"email": ada.email}).text
    assert not mailoutbox
