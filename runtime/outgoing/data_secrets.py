"""Which of the values that are typed into a request's data are credentials."""

import re
from collections.abc import Iterator, Mapping, MutableMapping
from itertools import islice

from runtime.engine.node import SecretPlace
from runtime.engine.redaction import MASK
from runtime.engine.setting_parts import AddressParts, TextParts, inside
from runtime.engine.templates import has_formula
from runtime.engine.values import Value, as_text
from runtime.outgoing.address_secrets import MAX_SECRETS, is_guess, is_typed_key, secret_parts_of
from runtime.outgoing.key_shapes import is_random

_STORED_MASK = re.compile(f"{MASK}[0-9a-f]{{12}}")
_ONLY_A_MASK = re.compile(f"{MASK}(?:[0-9a-f]{{12}})?")
_SHORTEST_TOKEN = 16


def secrets_in_data(config: Mapping[str, Value], setting: str, host: str, name: str = "") -> Iterator[SecretPlace]:
    """Those at any depth of a setting, or inside its texts. `name` is the one under which the setting is sent."""
    for path, may_be_data in _secrets_under(dict(config), setting, name):
        yield SecretPlace(path, host, is_guess=may_be_data, is_data=True)


def _secrets_under(holder: MutableMapping[str, Value], key: str, name: str) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The path to each, and whether it is a guess."""
    value, parts = holder.get(key), inside(holder, key)
    if isinstance(value, dict | list):
        for inner in parts:
            found = _secrets_under(parts, inner, inner if isinstance(value, dict) else name)
            yield from (((key, *path), guess) for path, guess in found)
    elif _is_secret(name, value):
        yield (key,), is_guess(name)
    elif isinstance(parts, TextParts):
        in_text = _secret_parts(parts)
        if len(_STORED_MASK.findall(parts.text)) > sum(len(_STORED_MASK.findall(parts[part])) for part in in_text):
            yield (key,), True  # A mask that was moved is asked for again, and never sent.
        else:
            yield from (((key, part), guess) for part, guess in in_text.items())


def _secret_parts(parts: TextParts) -> dict[str, bool]:
    if isinstance(parts, AddressParts):
        return secret_parts_of(parts.text)
    named = ((part, part.partition("#")[0]) for part in parts if not has_formula(parts[part]))
    return dict(islice(((part, is_guess(name)) for part, name in named if _is_secret(name, parts[part])), MAX_SECRETS))


def _is_secret(name: str, value: Value) -> bool:
    """Data may hold the signs of a mask for reasons of its own, as in “Card •••• 4242”."""
    if MASK in (text := as_text(value)):
        return not is_guess(name) or _ONLY_A_MASK.fullmatch(text) is not None
    if (
        name == "token" and text.isalpha() and len(text) < _SHORTEST_TOKEN
    ):  # Such as a coin's name, or a word of a text.
        return False
    return is_typed_key(name, value) or (text.startswith("Bearer ") and is_random(text.removeprefix("Bearer ")))
