"""Single sign-on with a real provider."""

from contextlib import closing

from tests.support.glewlwyd import Glewlwyd
from tests.support.links import link_for
from tests.support.team import Visitor, invitation


def test_glewlwyd_lets_in_whoever_was_invited_and_nobody_else(installation):
    circus = installation("memory", start=False)
    with closing(Glewlwyd(f"{circus.url}/sign-in/sso/back/")) as provider:
        circus.environment |= {
            "CIRCUS_OIDC_ISSUER": provider.issuer,
            "CIRCUS_OIDC_CLIENT_ID": provider.client_id,
            "CIRCUS_OIDC_CLIENT_SECRET": provider.client_secret,
            "CIRCUS_OIDC_TRUST_EMAIL": "true",  # Glewlwyd sends no email_verified.
        }
        circus.start()
        (owner := Visitor(circus.url)).submit(link_for(circus))
        provider.add_person(email := "kim@acme.example", "Kim Öst")

        def sign_on(visitor):
            return provider.sign_in(visitor.http, email, visitor.open("/sign-in/sso/?next=/runs/").url)

        assert "has no account here" in sign_on(Visitor(circus.url)).text
        invitation(owner, 1, email)
        assert f"signed in here as {circus.email}" in sign_on(owner).text
        for _ in ("the first time", "by the provider's id"):
            assert sign_on(kim := Visitor(circus.url)).url == f"{circus.url}/runs/"
            assert (kim.signed_in_as, kim.get("me/")["name"]) == (email, "Kim Öst")
