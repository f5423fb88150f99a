"""The columns that would give a backup's reader a way in. The file has them under the encryption key."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from cryptography.fernet import InvalidToken, MultiFernet
from django.contrib.auth.hashers import make_password

from runtime.models.flows import new_webhook_key
from runtime.secrets import encrypt

# By table and column, what takes a value's place when the key is lost.
REPLACEMENTS: dict[tuple[str, str], Callable[[], str]] = {
    ("accounts_user", "password"): partial(make_password, None),
    ("runtime_flow", "webhook_key"): new_webhook_key,
    ("triggers_formlink", "key"): new_webhook_key,
}


def encrypted_rows(rows: Iterable[tuple[Any, ...]], positions: list[int]) -> Iterator[list[Any]]:
    for row in rows:
        yield [encrypt(value) if position in positions else value for position, value in enumerate(row)]


def decrypted_rows(rows: Iterable[list[Any]], about: dict[str, Any], cipher: MultiFernet) -> Iterator[list[Any]]:
    """`about` is the frame that comes before a table's rows."""
    for row in rows:
        for position in about.get("encrypted", ()):
            try:
                row[position] = cipher.decrypt(row[position]).decode()
            except InvalidToken:
                row[position] = REPLACEMENTS[about["table"], about["columns"][position]]()
        yield row
