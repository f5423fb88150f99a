"""The address of a list's next page, as a reply gives it."""

import re
from contextlib import suppress
from itertools import zip_longest
from urllib.parse import unquote

from yarl import URL

from runtime.engine.errors import StepError
from runtime.engine.redaction import MASK
from runtime.outgoing.http import with_query

_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*+)')
_RELATION = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]*))', re.IGNORECASE)


def joined(base: URL, written: str) -> URL:
    with suppress(ValueError):
        address = base.join(URL(written, encoded=written.isascii() and " " not in written))
        # A service behind a proxy often does not know that it is reached over https.
        if base.scheme == "https" and address.raw_host == base.raw_host and address.port == 80:
            return address.with_port(None).with_scheme("https")
        if address.port:
            return address
    raise bad_page("what the reply gives for the next page is not a web address")


def with_secrets_of(first: URL, address: URL) -> URL:
    """The next page's address often repeats the first one's credentials, which are masked in the reply."""
    if MASK in f"{address.user}{address.password}":
        address = address.with_user(first.user).with_password(first.password)
    if MASK in address.path:
        parts = zip_longest(address.raw_path.split("/"), first.raw_path.split("/"))
        path = "/".join(key or "" if MASK in unquote(part) else part for part, key in parts if part is not None)
        address = address.with_path(path, encoded=True, keep_query=True)
    return with_query(address, {name: key for name, key in first.query.items() if MASK in address.query.get(name, "")})


def next_link(header: str) -> str | None:
    """RFC 8288: a link may have several relations, and its address may hold commas."""
    for target, parameters in _LINK.findall(header):
        if (relation := _RELATION.search(parameters)) and "next" in (relation[1] or relation[2] or "").lower().split():
            return str(target)
    return None


def bad_page(message: str) -> StepError:
    return StepError(message, "BAD_REPLY", permanent=True)
