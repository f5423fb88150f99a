"""How a node reads the workspace's tables."""

from typing import Protocol, TypedDict

from runtime.engine.values import Value

ROWS_IN_A_TURN = 2000
"""As many as one transaction changes. A longer list is saved in parts, after the commit of its run."""


class Search(TypedDict):
    table: str
    where: dict[str, Value]
    limit: int | None


class Tables(Protocol):
    async def find(self, search: Search) -> list[Value]:
        """The rows in which every column of `where` has that value, oldest first, by the names of their columns."""
