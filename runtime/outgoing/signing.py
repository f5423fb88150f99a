"""Sending a request with a connection's credentials."""

from dataclasses import replace
from http import HTTPStatus

from runtime.engine.errors import StepError
from runtime.engine.redaction import Redactor
from runtime.engine.values import shorten
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.bodies import no_place_for_fields
from runtime.outgoing.connections import Connection, Connections
from runtime.outgoing.credentials.web import OAuth2, Web
from runtime.outgoing.http import (
    Refused,
    Reply,
    Request,
    parse_address,
    retry_after_seconds,
    same_origin,
    send,
    with_headers,
)
from runtime.outgoing.refusals import RATE_LIMITED, Refusal


async def send_signed(request: Request, connection: Connection[Web], attempt: Attempt) -> Reply:
    own = parse_address(connection.settings.address)
    if not same_origin(request.address, own):
        message = (
            f"the connection “{connection.name}” is for {own.origin()}, and its secret may not go to "
            f"{request.address.origin()}; change the address, or choose another connection"
        )
        raise StepError(message, "ADDRESS_REFUSED", did_nothing=True, permanent=True)
    may_renew = isinstance(connection.settings, OAuth2)
    if may_renew and not connection.tokens.are_fresh:
        connection, may_renew = await attempt.use(Connections).renew(connection), False
    try:
        return await _send(request, connection, attempt)
    except StepError as error:
        if not (may_renew and error.details.get("status") == HTTPStatus.UNAUTHORIZED and error.did_nothing):
            raise
    # A service may withdraw a token before its time. It has refused the request, so even a POST can go again.
    attempt.has_sent = False
    return await _send(request, await attempt.use(Connections).renew(connection), attempt)


async def _send(request: Request, connection: Connection[Web], attempt: Attempt) -> Reply:
    access = connection.settings.access(connection)
    if access.fields and request.body is None:
        if request.method in {"GET", "HEAD"}:
            raise no_place_for_fields()
        request = replace(
            request, headers=with_headers(request.headers, {"Content-Type": "application/json"}), body=b"{}"
        )
    try:
        reply = await send(replace(request, access=access), attempt)
    except Refused as error:
        if refusal := connection.settings.refusal(error.reply):
            raise _explained(refusal, error.reply, connection, attempt) from None
        if error.reply.status == HTTPStatus.UNAUTHORIZED:
            error.message += f"; the service did not accept the connection “{connection.name}”, so check its secret"
        elif error.reply.status == HTTPStatus.FORBIDDEN:
            error.message += (
                f"; the connection “{connection.name}” may not do this, so {connection.settings.fix_for_403}"
            )
        raise
    if refusal := connection.settings.refusal(reply):
        raise _explained(refusal, reply, connection, attempt)
    return reply


def _explained(refusal: Refusal, reply: Reply, connection: Connection[Web], attempt: Attempt) -> StepError:
    service = connection.settings.kind.title
    said = shorten(" ".join(Redactor(attempt.secrets).text(refusal.said).split()).rstrip("."), 200)
    if refusal.wait_seconds is not None:
        seconds = max(refusal.wait_seconds, retry_after_seconds(reply))
        message = f"{service} takes no more requests for {f'{seconds:,} s' if seconds else 'now'}"
        return StepError(message, RATE_LIMITED, did_nothing=True, retry_after_seconds=seconds, status=reply.status)
    is_sure = not refusal.may_have_acted
    message = f"{service} said “{said}”{refusal.fix and f'; {refusal.fix}'}"
    return StepError(
        message,
        "HTTP_ERROR",
        did_nothing=is_sure,
        permanent=is_sure,
        retry_after_seconds=retry_after_seconds(reply),
        status=reply.status,
        reason=said,
    )
