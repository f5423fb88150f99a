"""Single sign-on. django-allauth speaks OpenID Connect; who the answer lets in is decided here."""

import logging
from typing import Any

from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from requests import RequestException

from accounts import entering, invitations
from accounts.audit import record_about
from accounts.digests import new_secret
from accounts.models import People, User

logger = logging.getLogger(__name__)

_FAILED = "It was cancelled, took too long, or could not be reached. Try again, or sign in with your password."
_UNREADABLE = (
    "The provider gave an answer that Circus cannot read. Sign in with your password, and tell an admin, "
    "who will find the details in the server’s log."
)


def begin(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _talking_to_provider(_redirect_with_nonce, request, provider_id)


def _redirect_with_nonce(request: HttpRequest, provider_id: str) -> Any:
    """allauth's own view sends no nonce, and some providers, such as Glewlwyd, refuse a request without one."""
    provider, nonce = get_adapter().get_provider(request, provider_id), new_secret()
    next_url = get_next_redirect_url(request)
    return provider.redirect(request, AuthProcess.LOGIN, next_url, data=nonce, auth_params={"nonce": nonce})


def come_back(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _talking_to_provider(views.callback, request, provider_id)


def _talking_to_provider(view: Any, request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = view(request, provider_id)
    except RequestException as error:
        logger.warning("The sign-on provider could not be reached: %s", error)
        return _refusal(request, _FAILED)
    except (LookupError, TypeError, AttributeError, ValueError):  # allauth takes the provider's JSON on trust.
        logger.exception("The sign-on provider's answer is not that of OpenID Connect. Check CIRCUS_OIDC_ISSUER")
        return _refusal(request, _UNREADABLE)
    return response


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """It always answers by itself, so allauth's own sign-up and sign-in are never reached."""

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        try:
            user = _person_for(request, sociallogin)
        except ValidationError as refusal:
            raise ImmediateHttpResponse(_refusal(request, refusal.messages[0])) from None
        next_path = sociallogin.get_redirect_url(request) or "/"
        raise ImmediateHttpResponse(entering.enter(request, user, entering.SIGN_ON, next_path))

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> None:
        sociallogin.user.name = str(data.get("name") or "")[:150]

    def on_authentication_error(self, request: HttpRequest, provider: object, **news: Any) -> None:
        said = " ".join(request.GET.get(name, "") for name in ("error", "error_description")).strip()[:300]
        logger.warning("Single sign-on failed: %r", said or news.get("exception") or news.get("error"))
        raise ImmediateHttpResponse(_refusal(request, _FAILED))


@transaction.atomic
def _person_for(request: HttpRequest, login: SocialLogin) -> User:
    """A refusal takes back whatever the first time has made or connected."""
    if (claims := login.account.extra_data.get("id_token")) and claims.get("nonce") != login.state.get("data"):
        raise ValidationError("The provider's answer belongs to another sign-in. Try again.")
    user: User = login.user if login.is_existing else _first_time(request, login)
    if request.user.is_authenticated and request.user != user:
        raise ValidationError(
            f"You are signed in here as {request.user}, but at {settings.SIGN_ON_NAME} as {user}. "
            "Sign out of one of the two, and try again."
        )
    if not user.is_active:
        raise ValidationError("Your account has been deactivated. Ask an admin.")
    return user


def _first_time(request: HttpRequest, login: SocialLogin) -> User:
    """Ties the provider's person to one of ours by their address. From then on only the provider's id counts."""
    vouched = [each.email for each in login.email_addresses if each.verified or settings.SIGN_ON_TRUSTS_EMAIL]
    if not vouched:
        raise ValidationError(f"{settings.SIGN_ON_NAME} has not confirmed your email address. Ask an admin.")
    email = People.normalize_email(vouched[0])
    user = User.objects.filter(email=email).first() or _invited(email, login.user.name)
    # An owner can invite any address and accept in its name, so an address alone does not show whose account it is.
    if user.has_usable_password() and not request.user.is_authenticated:
        raise ValidationError("Your account has a password. Sign in with it once, and connect on your account page.")
    if SocialAccount.objects.filter(user=user, provider=login.account.provider).exists():
        raise ValidationError(f"{email} is connected to someone else at {settings.SIGN_ON_NAME}. Ask an admin.")
    SocialAccount.objects.create(user=user, provider=login.account.provider, uid=login.account.uid)
    record_about(user, user, "connected single sign-on")
    return user


def _invited(email: str, name: str) -> User:
    user = User(email=email, name=name, password=make_password(None))
    accepted = [each for each in invitations.open_invitations().filter(email=email) if invitations.accept(each, user)]
    if not accepted:
        raise ValidationError(f"{email} has no account here. Ask the owner of a workspace to invite you.")
    return user


def _refusal(request: HttpRequest, advice: str) -> HttpResponse:
    context = {"title": "Single sign-on did not let you in", "advice": advice}
    return render(request, "accounts/notice.html", context, status=403)
