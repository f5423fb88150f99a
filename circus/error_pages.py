"""Errors outside any view: JSON for programs under /api/, a plain page for people."""

import sys

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from circus.outages import is_database_away, is_disk_full
from runtime.store.crowding import RETRY_AFTER_SECONDS


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        advice = "Open the address that Circus printed when it started, or set CIRCUS_PUBLIC_URL to this one."
        return _error(request, 400, "Circus does not answer under this name", advice)
    return _error(request, 400, "This request could not be read", "It may be too large or damaged. Try again.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 403, "You are not allowed to do this", str(exception) or "Ask an admin for access.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "Go back, reload the page and try again. Circus needs cookies, and behind a proxy CIRCUS_PUBLIC_URL."
    return _error(request, 403, "This form is out of date", advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error(request, 404, "There is nothing at this address", "Check it for a typing mistake.")


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if is_disk_full(error):
        response = _error(request, 503, "The server’s disk is full", "Ask an admin to free some space, then try again.")
    elif is_database_away(error):
        response = _error(request, 503, "The database cannot be used just now", "Try again shortly.")
    else:
        return _error(request, 500, "Something went wrong in Circus", "Try again. The server’s log has the details.")
    response["Retry-After"] = RETRY_AFTER_SECONDS
    return response


def _error(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": f"{title}. {advice}"}, status=status)
    return render(request, "error.html", {"title": title, "advice": advice}, status=status)
