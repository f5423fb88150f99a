"""A person's sign-in at an OAuth 2 service, which begins and ends in their browser."""

import secrets
from collections.abc import Awaitable, Callable
from functools import partial

from django.contrib.auth.decorators import login_required
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from accounts.addresses import whole_address
from accounts.rights import Right, require
from runtime.api.later import aside, rewrite
from runtime.connections.calling import call
from runtime.connections.models import StoredConnection
from runtime.connections.opening import encrypt_tokens, open_connection
from runtime.engine.errors import StepError
from runtime.engine.values import shorten
from runtime.holding import held
from runtime.outgoing import oauth
from runtime.outgoing.credentials.web import OAuth2
from runtime.sentences import as_sentence
from runtime.store.threads import patiently, write

RETURN_PATH = "connections/signed-in/"
_PENDING = "connection_sign_in"


def return_address(request: HttpRequest) -> str:
    return whole_address(request, f"/{RETURN_PATH}")


def begin(request: HttpRequest, stored: StoredConnection) -> str:
    """The address to open. Only this session can finish the sign-in, and only for the settings as they are now."""
    connection = open_connection(stored.workspace_id, str(stored.pk), OAuth2)
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(48)
    pending = {"id": connection.id, "state": state, "verifier": verifier, "for": connection.settings.destination()}
    request.session[_PENDING] = pending
    return oauth.sign_in_address(connection.settings, return_address(request), state, verifier)


@never_cache
@login_required
def signed_in(request: HttpRequest) -> HttpResponse:
    try:
        redeem = _redeemer(request)
    except StepError as error:
        return _page(request, problem=as_sentence(error.message))
    response = HttpResponse()

    async def until_it_is_redeemed() -> None:
        try:
            told = {"name": await redeem()}
        except StepError as error:
            told = {"problem": as_sentence(error.message)}
        rewrite(response, await aside(lambda: _page(request, **told)))

    return held(response, until_it_is_redeemed)


def _page(request: HttpRequest, **told: str) -> HttpResponse:
    return render(request, "connections/signed_in.html", told, status=400 if "problem" in told else 200)


def _redeemer(request: HttpRequest) -> Callable[[], Awaitable[str]]:
    """What trades the service's code for tokens, stores them, and gives the connection's name."""
    pending = request.session.get(_PENDING)
    if not pending or not secrets.compare_digest(pending["state"].encode(), request.GET.get("state", "").encode()):
        raise StepError("this sign-in was not begun here, or is over; press “Sign in” on the connection again")
    del request.session[_PENDING]
    stored = get_object_or_404(StoredConnection, pk=pending["id"])
    require(request.user, stored.workspace_id, Right.EDIT)
    if not (code := request.GET.get("code")):
        said = request.GET.get("error_description") or request.GET.get("error") or "it gave no reason"
        raise StepError(f"the service did not let Circus in ({shorten(said, 200)})")
    connection = open_connection(stored.workspace_id, pending["id"], OAuth2)
    changed = StepError("the connection was changed meanwhile; press “Sign in” on it again")
    if connection.settings.destination() != pending["for"]:
        raise changed
    trade = partial(oauth.redeem_code, connection, code, return_address(request), pending["verifier"])
    unchanged = StoredConnection.objects.filter(pk=stored.pk, revision=connection.revision)

    async def redeem() -> str:
        tokens = encrypt_tokens(await call(stored.workspace_id, trade))
        renewal = {"encrypted_tokens": tokens, "revision": F("revision") + 1, "renewing_until": 0}
        if not await patiently(write, lambda _: unchanged.update(**renewal)):
            raise changed
        return stored.name

    return redeem
