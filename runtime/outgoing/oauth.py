"""OAuth 2 on the wire (RFC 6749), with PKCE (RFC 7636)."""

import base64
import hashlib
import re
import time
from contextlib import suppress
from urllib.parse import quote_plus, urlencode

from runtime.engine.errors import StepError
from runtime.engine.values import BadJson, Value, as_text, parse_json, shorten
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import Connection, Tokens
from runtime.outgoing.credentials.web import OAuth2, basic_token
from runtime.outgoing.http import Access, Request, parse_address, send, with_query

_EARLY_SECONDS = 60
_SIGNED_OUT = ("invalid_grant", "bad_refresh_token", "invalid_refresh_token")
_FIXES = {
    **dict.fromkeys(_SIGNED_OUT, "sign in again on the Connections page"),
    "invalid_client": "check its client ID and secret, and how the secret is sent",
    "invalid_scope": "check its scopes",
}


def sign_in_address(settings: OAuth2, return_address: str, state: str, verifier: str) -> str:
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    query = {
        "response_type": "code",
        "client_id": settings.client_id,
        "redirect_uri": return_address,
        "state": state,
        "code_challenge": challenge,
        "code_challenge_method": "S256",
    }
    return str(with_query(parse_address(settings.sign_in_address), query | _scope(settings)))


async def redeem_code(
    connection: Connection[OAuth2], code: str, return_address: str, verifier: str, attempt: Attempt
) -> Tokens:
    form = {"grant_type": "authorization_code", "code": code, "redirect_uri": return_address, "code_verifier": verifier}
    return await _ask(connection, form, attempt)


async def newer_tokens(connection: Connection[OAuth2], attempt: Attempt) -> Tokens:
    if connection.settings.grant == "client":
        return await _ask(connection, {"grant_type": "client_credentials", **_scope(connection.settings)}, attempt)
    if not connection.tokens.refresh:
        message = f"the connection “{connection.name}” is not signed in; sign in on the Connections page"
        raise StepError(message, "NOT_SIGNED_IN", permanent=True, is_signed_out=not connection.tokens.are_fresh)
    return await _ask(connection, {"grant_type": "refresh_token", "refresh_token": connection.tokens.refresh}, attempt)


def _scope(settings: OAuth2) -> dict[str, str]:
    return {"scope": settings.scopes.strip()} if settings.scopes.strip() else {}


async def _ask(connection: Connection[OAuth2], form: dict[str, str], attempt: Attempt) -> Tokens:
    settings, earlier_refresh = connection.settings, form.get("refresh_token", "")
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    if settings.client_secret and settings.client_place == "header":
        token = basic_token(quote_plus(settings.client_id), quote_plus(settings.client_secret))
        headers["Authorization"] = f"Basic {token}"
        attempt.secrets.append(token)
    else:
        form = form | {"client_id": settings.client_id}
        form |= {"client_secret": settings.client_secret} if settings.client_secret else {}
    attempt.secrets += connection.secrets
    address = parse_address(settings.token_address)
    access = Access(address, connection.may_be_private)
    try:
        reply = await send(
            Request("POST", address, headers, urlencode(form).encode(), access=access, holds_secret=True), attempt
        )
    except StepError as error:
        raise _refusal(connection, _fields(error.details.get("body", "").encode()), error.message) from None
    granted = _fields(reply.body)
    if not isinstance(granted.get("access_token"), str) or not re.fullmatch(r"[ -~]+", granted["access_token"]):
        raise _refusal(connection, granted, "the reply held no access token")
    # A service that sends no new refresh token means the earlier one to go on.
    return Tokens(granted["access_token"], as_text(granted.get("refresh_token")) or earlier_refresh, _renew_at(granted))


def _fields(body: bytes) -> dict[str, Value]:
    with suppress(BadJson):
        if isinstance(fields := parse_json(body), dict):
            return fields
    return {}


def _renew_at(granted: dict[str, Value]) -> float | None:
    with suppress(ValueError, OverflowError):
        if (seconds := int(float(as_text(granted.get("expires_in"))))) > 0:
            return time.time() + max(seconds - _EARLY_SECONDS, seconds / 2)
    return None


def _refusal(connection: Connection[OAuth2], said: dict[str, Value], otherwise: str) -> StepError:
    code = as_text(said.get("error"))
    cause = shorten(as_text(said.get("error_description")) or code or otherwise, 1000)
    fix = f"; {_FIXES[code]}" if code in _FIXES else ""
    message = f"the connection “{connection.name}” got no token ({cause}){fix}"
    return StepError(message, "NOT_SIGNED_IN", permanent=bool(fix), is_signed_out=code in _SIGNED_OUT)
