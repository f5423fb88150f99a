"""The names under which Circus answers, and what follows from being reached over HTTPS."""

import os
from urllib.parse import urlsplit

from circus.settings.environment import env

PUBLIC_URL: str = env.str("CIRCUS_PUBLIC_URL", "").rstrip("/")

_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path or _public.query):
    raise SystemExit("CIRCUS_PUBLIC_URL must be an address without a path, such as https://flows.example.com")

_LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _allowed_hosts(listening_on: str) -> list[str]:
    """On loopback only loopback's names are answered, so that no web page can reach Circus by rebinding its own."""
    name = bracketed(listening_on)
    if _public.hostname:
        return [*_LOOPBACK, name, bracketed(_public.hostname)]
    return [*_LOOPBACK] if name in _LOOPBACK else ["*"]


def listen_on(host: str) -> None:
    """Adapt this process, and those that it starts, to an address given on the command line."""
    os.environ["CIRCUS_HOST"] = host
    ALLOWED_HOSTS[:] = _allowed_hosts(host)


ALLOWED_HOSTS = _allowed_hosts(env.str("CIRCUS_HOST", "127.0.0.1"))
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

# Circus speaks plain HTTP, so an https address means that a proxy stands in front of it.
BEHIND_PROXY = _public.scheme == "https"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BEHIND_PROXY
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_PROXY else None
SECURE_HSTS_SECONDS = 30 * 24 * 3600 if BEHIND_PROXY else 0
SECURE_SSL_REDIRECT = BEHIND_PROXY
SECURE_SSL_HOST = _public.netloc or None
# Programs beside the server call these on its own port. A redirect would come too late to protect their token.
SECURE_REDIRECT_EXEMPT = ["^api/v1/", "^metrics$"]
# HSTS for subdomains and for browsers' preload lists binds other sites than this one, so it is their owner's to set.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
