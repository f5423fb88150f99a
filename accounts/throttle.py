"""Limits on guessing passwords and codes. They are kept in the database, so they hold across processes and restarts."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone

from accounts.models import Attempt, People, User

WINDOW_MINUTES = 15
# The limit for a person alone is the widest, so that a stranger cannot easily lock them out.
LIMITS = {("email", "address"): 5, ("address",): 30, ("email",): 50}


def password_attempt(request: HttpRequest, email: str) -> AbstractContextManager[None]:
    return _attempt(request, People.normalize_email(email), "wrong passwords")


def code_attempt(request: HttpRequest, user: User) -> AbstractContextManager[None]:
    """Counted apart from passwords, or a right password would buy more guesses."""
    return _attempt(request, f"code {user.pk}", "wrong codes")


def count_reset_mail(request: HttpRequest, email: str) -> None:
    _count(request, f"reset {People.normalize_email(email)}"[:254], "requests")


def lift_lockout(user: User) -> None:
    """Guesses at an earlier password say nothing about a new one. Wrong codes still count."""
    Attempt.objects.filter(email=user.email).delete()


@contextmanager
def _attempt(request: HttpRequest, target: str, of_what: str) -> Iterator[None]:
    """Wraps a check that raises for a wrong guess. The try is counted first, so parallel ones gain nothing."""
    who = _count(request, target, of_what)
    yield
    Attempt.objects.filter(**who).delete()


def _count(request: HttpRequest, target: str, of_what: str) -> dict[str, str]:
    who = {"email": target, "address": address_of(request)}
    Attempt.objects.filter(at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
    attempt = Attempt.objects.create(**who)
    if any(Attempt.objects.filter(**{key: who[key] for key in keys}).count() > most for keys, most in LIMITS.items()):
        attempt.delete()
        raise ValidationError(f"Too many {of_what}. Try again in {WINDOW_MINUTES} minutes.", code="throttled")
    return who


def address_of(request: HttpRequest) -> str:
    """Only the last forwarded address is the proxy's own word; the caller can write the others."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    return (forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", ""))[:64]
