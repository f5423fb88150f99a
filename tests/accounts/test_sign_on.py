"""An installation with an OpenID Connect provider and a mail server."""

import re
from contextlib import closing
from urllib.parse import quote
from uuid import uuid4

import pytest

from tests.support.client import Client
from tests.support.housekeeping import attempt
from tests.support.installation import Installation
from tests.support.sign_on import Provider
from tests.support.smtp import Smtp, text_of
from tests.support.team import Visitor, app_code, invitation
from tests.support.waiting import until


@pytest.fixture(scope="module")
def acme():
    with closing(Provider()) as provider, closing(Smtp()) as smtp, closing(Installation("memory", start=False)) as made:
        made.environment |= provider.environment | {
            "CIRCUS_PUBLIC_URL": made.url,
            "CIRCUS_MAIL_URL": f"smtp://{smtp.user}:{quote(smtp.password, safe='')}@127.0.0.1:{smtp.port}",
            "CIRCUS_MAIL_FROM": "circus@example.com",
        }
        made.start()
        made.provider, made.smtp, made.owner = provider, smtp, Visitor(made.url)
        made.owner.submit(made.command("link", made.email))
        yield made


@pytest.fixture
def email():
    return f"{uuid4().hex[:8]}@acme.example"


def sign_on(acme, email, visitor=None, then="/", **claims):
    acme.provider.person = email and {"sub": email, "email": email, "email_verified": True, "name": "Kim", **claims}
    visitor = visitor or Visitor(acme.url)
    visitor.page = visitor.open(f"/sign-in/sso/?next={then}")
    return visitor


def join_with_password(acme, email, password):
    visitor = Visitor(acme.url)
    visitor.submit(invitation(acme.owner, 1, email)["link"], password=password)
    return visitor


def test_someone_invited_comes_in_by_the_provider_and_stays_the_same_under_a_new_address(acme, email):
    assert "Sign in with Acme ID" in Visitor(acme.url).open("/").text
    assert "has no account here" in sign_on(acme, email).page.text
    invitation(acme.owner, 1, email, "operator")

    kim = sign_on(acme, email.upper(), then="/runs/", sub=email)

    me = kim.get("me/")
    assert (kim.page.url, me["name"], me["workspaces"][0]["role"]) == (f"{acme.url}/runs/", "Kim", "operator")
    assert sign_on(acme, "married@acme.example", sub=email).signed_in_as == email
    assert "connected to someone else" in sign_on(acme, email, sub="a namesake").page.text
    assert sign_on(acme, email, then=f"{acme.provider.url}/elsewhere").page.url == f"{acme.url}/"


def test_nobody_comes_in_on_an_answer_that_proves_nothing(acme, email):
    invitation(acme.owner, 1, email)
    refused = [sign_on(acme, email, email_verified=False), sign_on(acme, None)]
    for claims in ({"aud": "another app"}, {"exp": 1}, {"iss": "another provider"}, {"nonce": "of another sign-in"}):
        acme.provider.token_claims = claims
        refused.append(sign_on(acme, email))
    acme.provider.token_claims = {}
    refused.append(unasked := Visitor(acme.url))
    unasked.page = unasked.open("/sign-in/sso/back/?code=1&state=1")

    assert [(each.page.status_code, each.signed_in_as) for each in refused] == [(403, None)] * 7
    assert sign_on(acme, email).signed_in_as == email


def test_an_account_with_a_password_is_connected_only_from_inside(acme, email, password):
    inside = join_with_password(acme, email, password)
    assert "Your account has a password" in sign_on(acme, email).page.text

    assert sign_on(acme, email, inside).get("me/")["signOn"] == {"name": "Acme ID", "connected": True}
    assert sign_on(acme, email).signed_in_as == email


def test_connecting_never_switches_to_another_persons_account(acme, email, password):
    inside, other = join_with_password(acme, email, password), f"other-{email}"
    invitation(acme.owner, 1, other)
    for _ in ("while only invited", "once they have an account"):
        assert f"signed in here as {email}, but at Acme ID as {other}" in sign_on(acme, other, inside).page.text
        assert (inside.signed_in_as, sign_on(acme, other).signed_in_as) == (email, other)


@pytest.mark.parametrize("discovery", [{}, [], {"authorization_endpoint": 7}])
def test_a_provider_that_does_not_describe_itself_gives_a_plain_refusal(acme, email, discovery, monkeypatch):
    monkeypatch.setattr(acme.provider, "discovery", discovery)
    page = sign_on(acme, email).page
    assert (page.status_code, "an answer that Circus cannot read" in page.text) == (403, True)


def test_the_provider_gets_nobody_past_a_second_factor_or_a_deactivation(acme, email):
    invitation(acme.owner, 1, email)
    kim = sign_on(acme, email)
    secret = kim.expect(200, "POST", "me/two-factor/setup/", {})["secret"]
    codes = kim.expect(200, "POST", "me/two-factor/", {"code": app_code(secret)})["recoveryCodes"]

    again = sign_on(acme, email)
    assert again.signed_in_as is None
    again.submit(again.page.url, code=codes[0])
    assert again.signed_in_as == email

    number = next(each["id"] for each in acme.get("workspaces/1/members/") if each["email"] == email)
    acme.owner.submit("/admin/accounts/user/", action="deactivate", _selected_action=number)
    assert "has been deactivated" in sign_on(acme, email).page.text


def test_a_mailed_link_sets_a_new_password_once_and_ends_the_old_sessions_and_tokens(acme, email, password):
    old, new = join_with_password(acme, email, password), Visitor(acme.url)
    program = Client(acme.url, old.expect(201, "POST", "tokens/", {"name": "Kept"})["token"])
    pages = [new.submit("/sign-in/forgotten/", email=each).text for each in ("nobody@acme.example", email)]
    assert all("a link is on its way" in page for page in pages)
    [mail] = until(lambda: acme.smtp.mails)
    link = re.search(rf"{acme.url}\S+", text_of(mail))[0]

    form = new.open(link).url
    assert "too common" in new.submit(form, new_password1="password123", new_password2="password123").text
    new.submit(form, new_password1="eight blue kettles", new_password2="eight blue kettles")

    assert (mail.recipients, old.signed_in_as, new.signed_in_as) == ([email], None, None)
    assert program.call("GET", "me/")[0] == 401
    assert "no longer works" in Visitor(acme.url).open(link).text
    new.submit("/sign-in/", username=email, password="eight blue kettles")
    assert new.signed_in_as == email


def test_a_provider_without_tls_is_refused_at_the_start(acme):
    assert "must be an https address" in attempt(acme, "link", acme.email, CIRCUS_OIDC_ISSUER="http://id.test").stderr
