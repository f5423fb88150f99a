"""The connection that could hold a key which is typed into a step."""

import base64
import copy
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, unquote_plus

from pydantic import ValidationError

from runtime.engine.address_parts import PASSWORD, PATH_PART, USER, parts_of, without_part
from runtime.engine.flowfile import FileNode, FlowFile
from runtime.engine.node import SecretPlace
from runtime.engine.redaction import MASK
from runtime.engine.templates import has_formula
from runtime.engine.values import Value
from runtime.nodes.http_request import HttpRequest
from runtime.outgoing.address_secrets import host_of
from runtime.outgoing.credentials.web import ApiKey, Basic, Bearer, Web
from runtime.secrets import revealer

_SCHEME_AND_KEY = re.compile(r'([A-Za-z][A-Za-z-]{0,20} (?:[a-z_]{1,20}=(?=[^=])"?)?)([^\s"]+)"?')
_NUMBER = re.compile(r"\{\{ (\d+) \}\}")


@dataclass(frozen=True)
class Offer:
    credentials: Web
    config: dict[str, Value]
    """The step's settings without that key."""


def offer_for(config: dict[str, Value], workspace_id: int) -> Offer | None:
    """The connection leads to the step's own host, the only one to which a hidden key may go."""
    if config.get("connection") or not isinstance(url := config.get("url"), str):
        return None
    origin = re.sub("//.*@", "//", host_of(url))
    secrets = {place.path: secret for place, secret in _revealed(config, workspace_id)}
    for path in secrets if not has_formula(host_of(url)) else ():
        with suppress(ValidationError, ValueError):
            if found := _credentials(config, path, secrets):
                kind, settings = found
                return Offer(kind.model_validate(settings | {"address": origin}), _without(config, path))
    return None


def _revealed(config: dict[str, Value], workspace_id: int) -> Iterator[tuple[SecretPlace, str]]:
    node = FileNode.model_validate({"nodeId": "step", "type": HttpRequest.kind.type, "config": config})
    reveal = revealer(FlowFile(nodes=[node]), workspace_id)
    places = [place for place in HttpRequest.secret_places(config) if not (place.is_guess and place.is_data)]
    for place in sorted(places, key=lambda place: place.is_guess):
        typed = place.text_in(config)
        secret = _NUMBER.sub(r"\1", (reveal(typed, place.host) or "") if MASK in typed else typed)
        if secret and not has_formula(secret):
            yield place, secret


def _credentials(
    config: dict[str, Value], path: tuple[str, ...], secrets: dict[tuple[str, ...], str]
) -> tuple[type[Web], dict[str, Value]] | None:
    secret = secrets[path]
    match path:
        case ("url", name) if name in {USER, PASSWORD}:
            url = config["url"]
            typed = {part: secrets.get(("url", part), url[where]) for part, where in parts_of(url).items()}
            return Basic, {"user": unquote(typed[USER]), "password": unquote(typed.get(PASSWORD, ""))}
        case ("url", name) if not name.startswith(PATH_PART):
            return ApiKey, {"key": unquote_plus(secret), "place": "query", "name": name}
        case ("query", name):
            return ApiKey, {"key": secret, "place": "query", "name": name}
        case ("json" | "form" as setting, name) if isinstance(config[setting], dict):
            return ApiKey, {"key": secret, "place": "body", "name": name}
        case ("headers", name):
            return _from_header(name, secret)
    return None


def _from_header(name: str, value: str) -> tuple[type[Web], dict[str, Value]]:
    found = _SCHEME_AND_KEY.fullmatch(value.strip()) if name.lower() == "authorization" else None
    prefix, key = (found[1].strip(), found[2]) if found else ("", value)
    if prefix.lower() == "bearer":
        return Bearer, {"token": key}
    if prefix.lower() == "basic":
        with suppress(ValueError):
            user, password = base64.b64decode(key, validate=True).decode().split(":", 1)
            return Basic, {"user": user, "password": password}
    return ApiKey, {"key": key, "name": name, "prefix": prefix}


def _without(config: dict[str, Value], path: tuple[str, ...]) -> dict[str, Value]:
    config, (setting, name) = copy.deepcopy(config), path
    if setting == "url":
        config["url"] = without_part(config["url"], name)
    else:
        del config[setting][name]
    return config
