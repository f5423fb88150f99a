"""API views that wait. The wait runs on the server's loop, so it keeps none of the views' few threads."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from channels.db import database_sync_to_async
from django.core.handlers.exception import response_for_exception
from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from runtime.engine.values import Value
from runtime.holding import held

T = TypeVar("T")


class Undecided(Response):
    """The view's change is still to be made, and may be refused."""

    when_decided: Callable[[], None] | None = None
    """Called in the thread that made it, so also if the caller has left by then."""


async def aside(work: Callable[[], T]) -> T:
    """For the parts between waits that use the database or take time. They must not wait themselves."""
    result: T = await database_sync_to_async(work, thread_sensitive=False)()
    return result


def answer_later(request: Request, work: Callable[[], Awaitable[Value]]) -> Response:
    """Answers with what `work` gives, or with what it raises, as the view would have."""
    response = Response({})

    async def until_it_is_done() -> None:
        try:
            rewrite(response, _rendered(request, Response(await work())))
        except Exception as error:  # noqa: BLE001
            rewrite(response, _refusal(request, error))

    return held(response, until_it_is_done)


def finish_later(request: Request, wait: Callable[[], Awaitable[T]], finish: Callable[[T], Response]) -> Response:
    """`finish` is the rest of the view, and is given what `wait` gives."""
    response = Undecided({})

    def decide(result: T) -> None:
        rewrite(response, _rendered(request, finish(result)))
        if response.when_decided:
            response.when_decided()

    async def until_it_is_decided() -> None:
        try:
            result = await wait()
            await aside(lambda: decide(result))
        except Exception as error:  # noqa: BLE001
            rewrite(response, _refusal(request, error))

    return held(response, until_it_is_decided)


def rewrite(response: HttpResponse, final: HttpResponse) -> None:
    """A held response has been through the middleware already, and keeps the headers that it got there."""
    response.status_code, response.content = final.status_code, final.content
    response["Content-Length"] = len(final.content)
    if "Retry-After" in final:
        response["Retry-After"] = final["Retry-After"]


def _view_of(request: Request) -> Any:
    assert request.parser_context
    return request.parser_context["view"]


def _rendered(request: Request, response: Response) -> HttpResponse:
    rendered: HttpResponse = _view_of(request).finalize_response(request, response).render()
    return rendered


def _refusal(request: Request, error: Exception) -> HttpResponse:
    try:
        return _rendered(request, _view_of(request).handle_exception(error))
    except Exception as fault:  # noqa: BLE001 (the view does not know it, so it is logged and answered with 500)
        return response_for_exception(request._request, fault)
