"""Who may open a websocket: a program with a token, or a signed-in browser on one of our own pages."""

from functools import partial
from typing import Any

from channels.auth import AuthMiddlewareStack

from accounts.addresses import is_own_origin
from accounts.digests import digest_of
from accounts.standing import admission_of
from accounts.tokens import user_for_token
from circus.open_sockets import OpenSockets
from circus.static_files import Application
from runtime.bare import Receive, Send
from runtime.store.threads import read


def guarded(router: Any) -> Application:
    open_sockets = OpenSockets()

    async def refuse(receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "websocket.close"})

    async def signed_in(scope: Any, receive: Receive, send: Send) -> None:
        path = scope["path"].lstrip("/")
        if scope["user"] and scope["user"].is_authenticated and any(route.resolve(path) for route in router.routes):
            key = scope.get("token_digest") or scope["session"].session_key
            admission = await read(partial(admission_of, scope["user"], key))
            await open_sockets.serve(admission, router, scope, receive, send)
        else:
            await refuse(receive, send)

    by_session: Any = AuthMiddlewareStack(signed_in)

    async def guard(scope: Any, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        scheme, _, token = headers.get("authorization", "").partition(" ")
        # Browsers always send their page's origin, so a request without one was not made by another site.
        if "origin" in headers and not is_own_origin(headers["origin"], headers.get("host", "")):
            await refuse(receive, send)
        elif scheme.lower() == "bearer":
            user = await read(partial(user_for_token, token.strip()))
            await signed_in({**scope, "user": user, "token_digest": digest_of(token.strip())}, receive, send)
        else:
            await by_session(scope, receive, send)

    return guard
