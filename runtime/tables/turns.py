"""Changes to one table happen in turn, each in a transaction that is short enough to hold up no run."""

import time
from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

from runtime.store.transactions import Outbox, transact
from runtime.tables.models import Table

T = TypeVar("T")


class Overtaken(Exception):
    """Someone else, or a flow, got there first."""


def in_turn(table_id: UUID, change: Callable[[Table, Outbox], T], *, even_if_deleted: bool = False) -> T:
    """Makes the change in a transaction that holds the table's lock, and gives it the table as it then is."""

    def locked(outbox: Outbox) -> T:
        tables = Table.with_deleted if even_if_deleted else Table.objects
        if (table := tables.select_for_update(no_key=True).filter(pk=table_id).first()) is None:
            raise Overtaken("Someone has deleted this table meanwhile.")
        return change(table, outbox)

    return transact(locked)


def in_turns(table_id: UUID, change_some: Callable[[Table, Outbox], bool], *, even_if_deleted: bool = False) -> None:
    """Repeats a change for as long as it returns True, with pauses in which other writers get the database."""
    began = time.monotonic()
    while in_turn(table_id, change_some, even_if_deleted=even_if_deleted):
        time.sleep(min((time.monotonic() - began) / 2, 0.1))
        began = time.monotonic()
