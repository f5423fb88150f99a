"""Which table and which columns a flow means.

A version names each column as it was called when the version was published. Columns remember their former names, so
that name leads to the same column whatever has been renamed since.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from uuid import UUID

from runtime.engine.errors import StepError
from runtime.engine.values import Value, shorten
from runtime.models import Run, Version
from runtime.tables.models import Column, Table


def table_in(workspace_id: int, table_id: UUID | str, *, locked: bool = False) -> Table:
    tables = Table.objects.select_for_update(no_key=True) if locked else Table.objects.all()
    if table := tables.filter(workspace=workspace_id, pk=table_id).first():
        return table
    raise StepError(
        "its table is not in this workspace, or was deleted; choose another", "NO_SUCH_TABLE", permanent=True
    )


def folded(name: str) -> str:
    return name.strip().casefold()


@dataclass
class ColumnNames:
    """A table's columns as one version knows them, or as a draft does if there is no version."""

    table: Table
    versions: Iterable[Version] = ()
    """Holds the version. It is only read if a column was renamed, or is left empty."""

    @classmethod
    def in_run(cls, table: Table, run_id: UUID | None) -> Self:
        return cls(
            table, Version.objects.filter(pk__in=Run.objects.filter(pk=run_id).values("version")) if run_id else ()
        )

    @cached_property
    def _version(self) -> Version | None:
        return next(iter(self.versions), None)

    @property
    def published_at(self) -> float:
        return self._version.created_at.timestamp() if self._version and self._version.number else math.inf

    def name_of(self, column: Column) -> str:
        return next((name for name, until in column.former_names if until > self.published_at), column.name)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        """Of two columns that the version could know by one name, only the older existed when it was published."""
        columns = self.table.listed_columns
        former = sorted((until, name, at) for at, each in enumerate(columns) for name, until in each.former_names)
        return (
            {folded(name): columns[at] for _, name, at in former}
            | {folded(column.name): column for column in columns}
            | {folded(self.name_of(column)): column for column in reversed(columns)}
        )

    def find(self, name: str) -> Column | None:
        return self._by_name.get(folded(name))

    def require(self, name: str) -> Column:
        if column := self.find(name):
            return column
        names = shorten(", ".join(column.name for column in self.table.listed_columns), 200)
        message = f"the table “{self.table.name}” has no column “{shorten(name, 60)}”; its columns are {names}"
        raise StepError(message, "NO_SUCH_COLUMN", permanent=True)

    def fields(self) -> dict[str, Column]:
        """The fields of a found row. A flow that still reads a column by an older name gets that field as well."""
        fields: dict[str, Column] = {}
        for column in self.table.listed_columns:
            fields.setdefault(self.name_of(column), column)
        for column in self.table.listed_columns:
            for name, until in column.former_names:
                is_its_own = name not in fields and self.find(name) == column
                if is_its_own and self._was_made_before(until) and self.is_read(name):
                    fields[name] = column
        return fields

    def _was_made_before(self, moment: float) -> bool:
        return self._version is not None and self._version.flow.created_at.timestamp() < moment

    def is_read(self, field: str) -> bool:
        """Whether a formula of the version, or a setting that takes a field's name, may read a field of that name."""
        name = re.escape(field)
        reading = re.compile(rf"""\A{name}\Z|\.{name}(?!\w)|["']{name}["']""")
        nodes = self._version.file["nodes"] if self._version else []
        return any(map(reading.search, _texts_in([node.get("config") for node in nodes])))


def _texts_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(member)
