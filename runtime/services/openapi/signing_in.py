"""The connection that a description's security schemes call for."""

import re
from contextlib import suppress

from yarl import URL

from runtime.engine.values import Value
from runtime.services.openapi.schemas import Schemas, fields_of, members_of, text_of

KEY_NAME = re.compile(r"(x[-_])?(api[-_]?key|(access|auth|api)[-_]?token)|authorization", re.IGNORECASE)
"""Many descriptions declare their key as a plain parameter."""

_MAX_SCOPE_CHARACTERS = 2000
_SIMPLEST_FIRST = {"basic": 1, "oauth2": 2}
_OFFLINE = "offline_access"
_OFFLINE_SCOPES = (_OFFLINE, "offline.access", "offline", "refresh_token")
_HOSTS_WITH_OFFLINE_SCOPE = frozenset({"login.microsoftonline.com", "auth.atlassian.com"})
_OFFLINE_QUERIES = {"accounts.google.com": {"access_type": "offline", "prompt": "consent"}}


def key_preset(name: str, place: str) -> dict[str, Value]:
    return {"kind": "api_key", "settings": {"name": name, "place": place}}


class Presets:
    """The `kind` and `settings` of connections. One connection serves all of a service's nodes, so it asks for the
    scopes of all operations."""

    def __init__(self, document: dict[str, Value], schemas: Schemas, address: str, securities: list[Value]) -> None:
        """`securities` has each operation's list of ways to sign in."""
        self._schemes = fields_of(fields_of(document.get("components")).get("securitySchemes"))
        self._schemas, self._address = schemas, address
        self._scopes: dict[str, dict[str, None]] = {}
        for ways in sorted(map(self._ways, securities), key=len):
            for name in dict(ways):
                granted = self._scopes.setdefault(name, {})
                alternatives = [scopes for other, scopes in ways if other == name]
                if not any(granted.keys() >= set(scopes) for scopes in alternatives):
                    granted |= dict.fromkeys(alternatives[0])

    def _ways(self, security: Value) -> list[tuple[str, list[str]]]:
        """The names of schemes, each with the scopes that it needs."""
        ways = [
            (name, [text_of(scope)[:200] for scope in members_of(scopes)[:50]])
            for requirement in sorted(map(fields_of, members_of(security)[:20]), key=len)
            for name, scopes in list(requirement.items())[:5]
        ]
        self._schemas.spend(sum(1 + len(scopes) // 4 for _, scopes in ways))
        return ways

    def for_operation(self, security: Value) -> dict[str, Value]:
        """For the simplest way of signing in that a connection can take. Empty if there is none."""
        presets = filter(None, (self._preset(name, scopes) for name, scopes in self._ways(security)))
        return min(presets, key=lambda preset: _SIMPLEST_FIRST.get(preset["kind"], 0), default={})

    def _preset(self, name: str, own_scopes: list[str]) -> dict[str, Value]:
        scheme = self._schemas.followed(self._schemes.get(name))
        kind, flows = scheme.get("type"), fields_of(scheme.get("flows"))
        if kind == "apiKey" and scheme.get("in") == "cookie":
            return key_preset("Cookie", "header")
        if kind == "apiKey":
            return key_preset(text_of(scheme.get("name"))[:200], "query" if scheme.get("in") == "query" else "header")
        if kind == "http" and text_of(scheme.get("scheme")).lower() == "basic":
            return {"kind": "basic", "settings": {}}
        for flow, grant in {"authorizationCode": "code", "clientCredentials": "client"}.items():
            if kind == "oauth2" and (about := fields_of(flows.get(flow))):
                every = self._scopes[name]
                fits = len(every) < _MAX_SCOPE_CHARACTERS and len(" ".join(every)) <= _MAX_SCOPE_CHARACTERS
                return {"kind": "oauth2", "settings": self._oauth(grant, about, [*every] if fits else own_scopes)}
        return {"kind": "bearer", "settings": {}} if kind in ("http", "oauth2", "openIdConnect") else {}

    def _oauth(self, grant: str, flow: dict[str, Value], scopes: list[str]) -> dict[str, Value]:
        settings = {"grant": grant, "tokenAddress": str(self._beside(flow.get("tokenUrl")))}
        if grant == "code":
            # Unless it asks for offline access, a sign-in gets no refresh token, and ends within the hour.
            address = self._beside(flow.get("authorizationUrl"))
            if query := _OFFLINE_QUERIES.get(address.raw_host or ""):
                address = address.update_query(query)
            else:
                scopes = [*scopes, *_offline_scope(fields_of(flow.get("scopes")), address)]
            settings["signInAddress"] = str(address)
        return settings | {"scopes": " ".join(dict.fromkeys(scopes))[:4000]}

    def _beside(self, link: Value) -> URL:
        with suppress(ValueError):
            return URL(f"{self._address}/").join(URL(text_of(link)[:2000]))
        return URL()


def _offline_scope(declared: dict[str, Value], sign_in_address: URL) -> list[str]:
    """Only where the service is known to have one, since others refuse a sign-in for a scope that they lack."""
    if listed := [scope for scope in _OFFLINE_SCOPES if scope in declared]:
        return listed[:1]
    return [_OFFLINE] if "openid" in declared or sign_in_address.raw_host in _HOSTS_WITH_OFFLINE_SCOPE else []
