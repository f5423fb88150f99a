"""Which addresses a flow may reach. It is the resolved address that is judged, at the moment of connecting."""

import ipaddress
import socket
import ssl
from contextlib import suppress
from functools import cache

from runtime.engine.errors import StepError

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_IPV4_COMPATIBLE = ipaddress.IPv6Network("::/96")


def _refusal(message: str) -> StepError:
    return StepError(message, "ADDRESS_REFUSED", did_nothing=True, permanent=True)


def judge(host: str, resolved: str, *, may_be_private: bool) -> None:
    try:
        address = ipaddress.ip_address(resolved)
    except ValueError:
        raise _refusal(f"“{host}” is not a usual way to write an address; write it as four numbers with dots") from None
    if isinstance(address, ipaddress.IPv6Address) and not address.is_loopback:
        ends_in_ipv4 = address in _NAT64 or address in _IPV4_COMPATIBLE
        inner = ipaddress.IPv4Address(address.packed[-4:]) if ends_in_ipv4 else None
        address = address.ipv4_mapped or address.sixtofour or inner or address
    if address.is_link_local or address.is_multicast:
        raise _refusal(f"{host} has a link-local or multicast address, which flows may never reach")
    if not may_be_private and (not address.is_global or getattr(address, "is_site_local", False)):
        raise _refusal(
            f"{host} is on a private network; an admin can allow it under Account › Administration › Allowed hosts, "
            "or with CIRCUS_ALLOW_HOSTS"
        )


def judge_if_numeric(host: str, *, may_be_private: bool) -> None:
    """aiohttp connects to whatever looks like a number without asking its resolver."""
    if ":" in host or host.replace(".", "").isdigit():
        judge(host, host.rstrip("."), may_be_private=may_be_private)


def not_found(host: str) -> StepError:
    return StepError(f"no server named {host} was found; check the address", "NO_CONNECTION", did_nothing=True)


def resolve(host: str, *, may_be_private: bool) -> list[str]:
    """The host's addresses, each judged. Connect to these, since the name could give others next time. It blocks."""
    try:
        found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        raise not_found(host) from None
    for address in found:
        judge(host, address, may_be_private=may_be_private)
    return found


def connect(host: str, port: int, *, may_be_private: bool, timeout_seconds: float) -> socket.socket:
    """For protocols other than HTTP. It blocks."""
    for address in resolve(host, may_be_private=may_be_private):
        with suppress(OSError):
            return socket.create_connection((address, port), timeout_seconds)
    raise not_accepted(host, port)


def not_accepted(host: str, port: int) -> StepError:
    message = f"{host} did not accept a connection on port {port}; check the server's name and port"
    return StepError(message, "NO_CONNECTION", did_nothing=True)


@cache
def tls_context(*, verified: bool = True) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if not verified:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def not_secure(host: str) -> StepError:
    message = f"no secure connection to {host} could be made; check its certificate, the port and “Encryption”"
    return StepError(message, "NO_CONNECTION", did_nothing=True)
