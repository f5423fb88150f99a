"""Secrets typed into a flow. Files hold masks; the secrets are stored encrypted, and only a plan sees them."""

import hashlib
import hmac
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings

from runtime.engine.errors import StepError
from runtime.engine.flowfile import FileNode, FlowFile
from runtime.engine.node import SecretPlace
from runtime.engine.planning import Reveal
from runtime.engine.redaction import MASK
from runtime.engine.values import Value
from runtime.models import Secret
from runtime.nodes import kinds
from runtime.outgoing.http import parse_address

REREAD_SECONDS = 1
"""A rotation's new key is in use in every process within this time."""


def _cipher() -> MultiFernet:
    return _cipher_in(time.monotonic() // REREAD_SECONDS)


@lru_cache(maxsize=1)
def _cipher_in(_period: float) -> MultiFernet:
    return MultiFernet(map(Fernet, settings.ENCRYPTION_KEYS()))


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(encrypted: str) -> str | None:
    """None if it was encrypted under another key."""
    for _ in range(2):
        with suppress(InvalidToken):
            return _cipher().decrypt(encrypted).decode()
        _cipher_in.cache_clear()  # Another process may have been quicker to take up a new key.
    return None


def _digest(host: str) -> str:
    return hashlib.sha256(host.encode()).hexdigest()


def _nodes_and_places(file: FlowFile) -> Iterator[tuple[FileNode, SecretPlace]]:
    for node in file.nodes:
        if node.type in kinds() and isinstance(node.config, dict):
            yield from ((node, place) for place in kinds()[node.type].secret_places(node.config))


def _places(file: FlowFile) -> list[tuple[dict[str, Value], SecretPlace]]:
    return [(node.config, place) for node, place in _nodes_and_places(file)]


def secret_ways(file: FlowFile) -> Iterator[list[str]]:
    """For each secret, its node's id and the way to it in the settings."""
    return ([node.node_id, *place.path] for node, place in _nodes_and_places(file))


def secret_texts(file: FlowFile) -> dict[tuple[str, ...], str]:
    """What stands at the end of each of those ways: a secret or a mask."""
    return {(node.node_id, *place.path): place.text_in(node.config) for node, place in _nodes_and_places(file)}


def ways_in_clear(file: FlowFile) -> Iterator[tuple[str, ...]]:
    return (way for way, text in secret_texts(file).items() if MASK not in text)


def seal(file: FlowFile, workspace_id: int) -> FlowFile:
    """The file with a mask for every secret. The same secret gets the same mask, so saving again changes nothing."""
    if all(MASK in place.text_in(config) for config, place in _places(file)):
        return file
    file = file.model_copy(deep=True)
    for config, place in _places(file):
        secret = place.text_in(config)
        if MASK in secret and place.former_host:
            secret = revealer(file, workspace_id)(secret, place.former_host) or secret
        if MASK not in secret:
            place.holder(config)[place.path[-1]] = mask = _mask_for(secret, place.host, workspace_id)
            stored = {"host_digest": _digest(place.host), "encrypted": encrypt(secret)}
            Secret.objects.get_or_create(workspace_id=workspace_id, mask=mask, defaults=stored)
    return file


def without_secrets(file: FlowFile) -> FlowFile:
    """The file as it may leave the workspace: each secret's place is empty, or holds a mask that stands for nothing."""
    file = file.model_copy(deep=True)
    for config, place in _places(file):
        place.holder(config)[place.path[-1]] = place.when_exported
    return file


def _mask_for(secret: str, host: str, workspace_id: int) -> str:
    tag = hmac.new(settings.ENCRYPTION_KEY.encode(), f"{workspace_id}\n{host}\n{secret}".encode(), "sha256").hexdigest()
    with suppress(StepError):
        address = parse_address(secret)
        return f"{address.scheme}://{str(address.host_subcomponent)[:255]}/{MASK}{tag[:12]}"
    return f"{MASK}{tag[:12]}"


def revealer(file: FlowFile, workspace_id: int) -> Reveal:
    masks = {place.text_in(config).replace("\0", "") for config, place in _places(file)}
    stored = Secret.objects.filter(workspace=workspace_id, mask__in=masks)
    return partial(_reveal, {(secret.mask, secret.host_digest): secret.encrypted for secret in stored})


def _reveal(stored: dict[tuple[str, str], str], mask: str, host: str) -> str | None:
    encrypted = stored.get((mask, _digest(host)))
    return encrypted and decrypt(encrypted)
