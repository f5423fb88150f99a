"""Changing and resetting a password."""

import time

from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from accounts.audit import record_about
from accounts.models import User
from accounts.throttle import lift_lockout, password_attempt

RESET_SECONDS = 30 * 60
_RESET_UNTIL = "may_reset_password_until"


def allow_reset(request: HttpRequest) -> None:
    """Whoever came in by a link may have forgotten their password, and for a while is not asked for it."""
    request.session[_RESET_UNTIL] = time.time() + RESET_SECONDS


def needs_current_password(request: HttpRequest, user: User) -> bool:
    return user.has_usable_password() and time.time() > request.session.get(_RESET_UNTIL, 0)


def is_resetting(request: HttpRequest, user: User) -> bool:
    """A new password would replace one that the person is not asked for."""
    return user.has_usable_password() and not needs_current_password(request, user)


def shut_out_earlier_holder(user: User) -> None:
    """An owner can invite any address and accept in its name, so a reset may be the first time that an account is in
    the right hands. Call this once the password is saved, which ends the sessions that could make more tokens.
    """
    user.tokens.all().delete()
    user.links.all().delete()


def confirm_password(request: HttpRequest, user: User, current: str) -> None:
    if needs_current_password(request, user):
        with password_attempt(request, user.email):
            if not user.check_password(current):
                raise ValidationError("That is not your current password.")


def change_password(request: HttpRequest, user: User, current: str, new: str) -> None:
    """Signs the person out everywhere but here."""
    confirm_password(request, user, current)
    validate_password(new, user)
    is_reset = is_resetting(request, user)
    user.set_password(new)
    user.save(update_fields=["password"])
    if is_reset:
        shut_out_earlier_holder(user)
    lift_lockout(user)
    request.session.pop(_RESET_UNTIL, None)
    update_session_auth_hash(request, user)
    record_about(user, user, "reset their password by a link" if is_reset else "changed their password")
