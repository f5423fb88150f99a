"""Where a described service is. Many descriptions list a sandbox first, where calls succeed and nothing happens."""

import re
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from runtime.engine.errors import StepError
from runtime.engine.values import Value, shorten
from runtime.outgoing.addresses import PATH_VALUE
from runtime.outgoing.http import parse_address
from runtime.services.openapi.schemas import fields_of, members_of, text_of

_MAX_SERVERS = 20
_MAX_VARIABLES = 10
_FOR_TESTS = re.compile(
    r"sandbox|staging|localhost|(?<![a-z])(?:test(?:ing)?|dev(?:elopment)?|demo|mock|uat|qa|stage|pre-?prod)(?![a-z])",
    re.IGNORECASE,
)
_LIVE = re.compile(r"\W*(?:the )?(?:production|prod|live)\b", re.IGNORECASE)


class _Server(NamedTuple):
    address: str
    is_for_tests: bool


def _servers(holder: dict[str, Value]) -> list[_Server]:
    servers = []
    for server in map(fields_of, members_of(holder.get("servers"))[:_MAX_SERVERS]):
        about = text_of(server.get("description"))[:60]
        for address in _addresses(server):
            is_for_tests = not _LIVE.match(about) and bool(_FOR_TESTS.search(f"{address} {about}"))
            servers.append(_Server(address, is_for_tests))
    return servers


def _addresses(server: dict[str, Value]) -> list[str]:
    """With each choice of its variables, the defaults first."""
    url, variables = text_of(server.get("url"))[:2000].strip(), fields_of(server.get("variables"))
    url = f"https:{url}" if url.startswith("//") else url
    choices = {}
    for name in PATH_VALUE.findall(url)[:_MAX_VARIABLES]:
        variable = fields_of(variables.get(name))
        options = [variable.get("default"), *members_of(variable.get("enum"))[:_MAX_SERVERS]]
        choices[name] = dict.fromkeys(text_of(option)[:200] or f"{{{name}}}" for option in options)
    chosen = (dict(zip(choices, each, strict=True)) for each in islice(product(*choices.values()), _MAX_SERVERS))
    return [_filled_in(url, values) for values in chosen]


def _filled_in(url: str, values: dict[str, str]) -> str:
    return PATH_VALUE.sub(lambda name: values.get(name[1], name[0]), url).rstrip("/")


def server_of(holder: dict[str, Value]) -> str:
    """The address of the first server that is not for tests, or else of the first. It may be only a path."""
    return min(_servers(holder), key=lambda server: server.is_for_tests, default=_Server("", False)).address


def server_note(document: dict[str, Value]) -> str:
    """For the admin, if the choice of a server may be the wrong one."""
    chosen, servers = server_of(document), _servers(document)
    others = ", ".join(dict.fromkeys(server.address for server in servers if server.address != chosen))
    if all(server.is_for_tests for server in servers):
        return f"{shorten(chosen, 100)} looks like a server for tests. If so, fill in the real one's address."
    return others and f"It uses {shorten(chosen, 100)}. For another, fill in its address: {shorten(others, 300)}."


def is_whole(address: str) -> bool:
    with suppress(StepError):
        return not (re.search(r"[{}?#\s]", address) or parse_address(address).user)
    return False
