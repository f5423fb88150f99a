"""Links that work once: to make the first account, and to sign in without a password."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.digests import digest_of, new_secret
from accounts.models import Link, User
from accounts.people import make_admin

# Spelt out rather than reversed, so that printing a link does not import every view.
FIRST_ACCOUNT_PATH = "welcome/"
SIGN_IN_PATH = "sign-in/link/"

FIRST_ACCOUNT_LIFETIME = timedelta(days=7)
SIGN_IN_LIFETIME = timedelta(hours=1)


def first_account_path() -> str | None:
    """A new link to make the first account with, for as long as nobody exists."""
    return None if User.objects.exists() else f"/{FIRST_ACCOUNT_PATH}{_issue(None, FIRST_ACCOUNT_LIFETIME)}/"


def opens_first_account(secret: str) -> bool:
    return _live(secret).filter(user=None).exists() and not User.objects.exists()


@transaction.atomic
def make_first_account(secret: str, user: User) -> bool:
    """Every such link is locked first, so that of two people who submit at once, by any links, only one gets in."""
    links = Link.objects.filter(user=None)
    list(links.select_for_update().order_by("pk"))
    if not opens_first_account(secret):
        return False
    links.delete()
    make_admin(user)
    return True


def sign_in_path(user: User) -> str:
    return f"/{SIGN_IN_PATH}{_issue(user, SIGN_IN_LIFETIME)}/"


def holder_of(secret: str) -> User | None:
    """The person whom a sign-in link would let in."""
    return User.objects.filter(links__in=_live(secret), is_active=True).first()


def spend(secret: str) -> bool:
    """Whoever deletes the row has used the link."""
    return bool(_live(secret).delete()[0])


def _issue(user: User | None, lifetime: timedelta) -> str:
    secret, now = new_secret(), timezone.now()
    Link.objects.filter(expires_at__lte=now).delete()
    Link.objects.create(user=user, digest=digest_of(secret), expires_at=now + lifetime)
    return secret


def _live(secret: str) -> QuerySet[Link]:
    return Link.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now())
