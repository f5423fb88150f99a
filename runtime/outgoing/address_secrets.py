"""Which of the values that are typed into an address or a query are credentials."""

import re
from collections.abc import Iterator, Mapping

from runtime.engine.address_parts import PASSWORD, PATH_PART, USER, parts_of
from runtime.engine.node import SecretPlace
from runtime.engine.redaction import MASK
from runtime.engine.templates import has_formula
from runtime.engine.values import Value, as_text
from runtime.outgoing.addresses import origin_of
from runtime.outgoing.headers import holds_typed_text
from runtime.outgoing.key_shapes import is_key_in_field, is_key_in_path, is_surely_key_in_path, plain_name

MAX_SECRETS = 50
"""In one address. Each that is replaced has the address read again."""

# Narrower than for headers, since `sort_key` and `page_token` are everyday parameters. Matched without punctuation.
_CREDENTIAL = re.compile(
    r"(secret|secretid|password|passwd|passphrase|passwort|kennwort|wachtwoord|motdepasse|senha|apikey|accesskey)$"
    r"|^(token|pwd|jwt|authorization|tokenauth)$"
    r"|(auth|app|application|client|consumer|developer|license|master|private|secret|subscription)key$"
    r"|(access|api|app|auth|bearer|bot|private|refresh|secret|security|session|user|^id|^ws)token$"
)
_BY_ITS_VALUE = frozenset({"key", "appid", "auth", "sig", "signature", "xamzsignature", "xgoogsignature"})
_MAY_BE_A_PASSWORD = frozenset({"pass", "pw"})
_SHORTEST_PASSWORD = 6
_LIKE_A_KEY = re.compile(r"(?=[\w%+=-]{20,}+$)(?=\D*+\d).*?(?!\d{12})[A-Za-z0-9]{12}")
_TYPED_IN_A_FORMULA = re.compile(r"""(?<![\w-])([\w-]{1,200}+)["']?\s*+:\s*+["']([^"']*+)""")


def is_guess(name: str) -> bool:
    """It was hidden for its looks, so it may be a record's own key, which a reply must keep."""
    return not _CREDENTIAL.search(plain_name(name))


def is_typed_key(name: str, value: Value) -> bool:
    """Whether a parameter of a query, or a field of the data, holds a credential, or its mask."""
    text = "" if isinstance(value, bool | list | dict) else as_text(value)
    word = plain_name(name)
    if MASK in text or (word in _BY_ITS_VALUE and _LIKE_A_KEY.match(text)) or is_key_in_field(name, text):
        return True
    if word in _MAY_BE_A_PASSWORD:
        return len(text) >= _SHORTEST_PASSWORD and " " not in text and holds_typed_text(text)
    return bool(_CREDENTIAL.search(word)) and text.lower() not in {"true", "false"} and holds_typed_text(text)


def secrets_in_query(query: Value) -> Iterator[tuple[str, ...]]:
    """The paths to the credentials in a setting of names and values."""
    if isinstance(query, str) and (MASK in query or any(is_typed_key(*p) for p in _TYPED_IN_A_FORMULA.findall(query))):
        yield ()
    for name, value in query.items() if isinstance(query, dict) else ():
        if isinstance(value, list):
            yield from ((name, str(at)) for at, member in enumerate(value) if is_typed_key(name, member))
        elif is_typed_key(name, value):
            yield (name,)


def _is_secret(address: str, name: str, part: slice) -> bool:
    text = address[part]
    if name.startswith(PATH_PART):
        return MASK in text or is_key_in_path(_before(address, part), text)
    if name in {USER, PASSWORD}:  # A formula here has a say in the host, so it must stay part of what is bound.
        return not has_formula(text) and (bool(text) if name == PASSWORD else is_typed_key("key", text))
    return is_typed_key(name, text)


def _before(address: str, segment: slice) -> str:
    """Without a password, so that it is the same whether the address holds that or its mask."""
    return address[: segment.start - 1].rpartition("@")[2][-500:]


def _secrets_in(address: str) -> dict[str, slice]:
    """From the last to the first, so that replacing one leaves those still to come where they are."""
    found = [(name, part) for name, part in parts_of(address).items() if _is_secret(address, name, part)]
    return dict(reversed(found[:MAX_SECRETS]))


def host_of(address: str) -> str:
    """What a secret is bound to. It is the same whether the address holds its password or a mask."""
    for part in _secrets_in(address).values():
        address = address[: part.start] + address[part.stop :]
    return origin_of(address)


def secret_parts_of(address: str) -> dict[str, bool]:
    """Their names, each with whether it is a guess."""
    return {
        name: not is_surely_key_in_path(_before(address, part)) if name.startswith(PATH_PART) else is_guess(name)
        for name, part in _secrets_in(address).items()
    }


def secrets_in_address(config: Mapping[str, Value], host: str = "") -> Iterator[SecretPlace]:
    """Those in the setting `url`."""
    if isinstance(address := config.get("url"), str):
        host = host or host_of(address)
        for name, may_be_data in secret_parts_of(address).items():
            yield SecretPlace(("url", name), host, is_guess=may_be_data, is_data=name.startswith(PATH_PART))
