"""The listening socket, and the address that people are told."""

import errno
import socket

from django.conf import settings
from django.core.management import CommandError, CommandParser

from circus.settings.hosts import bracketed, listen_on

BACKLOG = 2048


def add_address_arguments(parser: CommandParser) -> None:
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--host", default="127.0.0.1", help="The address to listen on. By default only this machine.")


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=BACKLOG
        )
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise SystemExit(
                f"Port {port} is in use. Stop what uses it, or choose another with --port or PORT=."
            ) from None
        raise CommandError(f"Circus cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Inherited by each connection.
    listen_on(host)
    (settings.DATA_DIR / "address").write_text(address_of(listener))
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)  # noqa: S104
    return str(settings.PUBLIC_URL or f"http://{bracketed(host)}:{port}")
