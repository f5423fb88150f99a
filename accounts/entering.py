"""The one door. However a person has shown who they are, their second factor is asked for here."""

import time

from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts import two_factor
from accounts.audit import record
from accounts.models import User
from accounts.passwords import allow_reset

PASSWORD, LINK, SIGN_ON, INVITATION = "a password", "a link", "single sign-on", "an invitation"
CODE_SECONDS = 10 * 60
_WAITING = "waiting_for_code"


def enter(request: HttpRequest, user: User, way: str, next_path: str = "/") -> HttpResponse:
    if not two_factor.is_on(user):
        return _let_in(request, user, way, next_path)
    request.session.cycle_key()
    request.session[_WAITING] = {
        "user": user.pk,
        "password": _stamp(user),
        "until": time.time() + CODE_SECONDS,
        "way": way,
        "next": next_path,
    }
    return redirect("sign-in-code")


def waiting_for_code(request: HttpRequest) -> User | None:
    if (waiting := request.session.get(_WAITING)) is None or waiting["until"] < time.time():
        return None
    user = User.objects.filter(pk=waiting["user"], is_active=True).first()
    return user if user and _stamp(user) == waiting["password"] else None


def _stamp(user: User) -> str:
    return user.get_session_auth_hash() + user.deactivation_mark


def enter_with_code(request: HttpRequest, user: User, code: str) -> HttpResponse:
    two_factor.check_code(request, user, code)
    waiting = request.session.pop(_WAITING)
    return _let_in(request, user, waiting["way"], waiting["next"])


def _let_in(request: HttpRequest, user: User, way: str, next_path: str) -> HttpResponse:
    request.session.clear_expired()  # Django never does so by itself.
    login(request, user)
    if way == LINK:
        allow_reset(request)
    record(user, None, "signed in", details=f"With {way}")
    return redirect(next_path)
