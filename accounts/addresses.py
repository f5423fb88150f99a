from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port, validate_host


def whole_address(request: HttpRequest, path: str) -> str:
    """A link to give to someone else, who may not reach Circus under the name that the caller used."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def is_own_origin(origin: str, host: str) -> bool:
    """Whether a request's Origin header names one of Circus's own pages, given its Host header."""
    if origin == settings.PUBLIC_URL:
        return True
    try:
        return urlsplit(origin).netloc == host and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    except ValueError:
        return False
