"""The files that a call can reach."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from django.db import connection

from runtime.engine.errors import StepError
from runtime.engine.values import FileText, Value
from runtime.files.holding import hold_for_run
from runtime.files.store import find_file, load_data, save_file
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.files import Content, bytes_of, is_file, not_a_file
from runtime.store.threads import UNAVAILABLE

T = TypeVar("T")


class WorkspaceFiles:
    def __init__(self, attempt: Attempt) -> None:
        self._site = attempt.site

    async def read(self, value: Value) -> Content:
        if isinstance(value, FileText):
            return Content("file", "application/octet-stream", value.data)
        if isinstance(value, str):
            return Content("text.txt", "text/plain", bytes_of(value))
        if not is_file(value):
            raise not_a_file(value)
        return await _aside(lambda: self._load(value))

    async def write(self, name: str, media_type: str, data: bytes) -> dict[str, Value]:
        return await _aside(lambda: save_file(self._site.workspace_id, self._site.run_id, name, media_type, data))

    def _load(self, reference: dict[str, Value]) -> Content:
        file = find_file(self._site.workspace_id, reference)
        if self._site.run_id and not file.holds.filter(run=self._site.run_id).exists():
            hold_for_run(self._site.run_id, [file.id])
        return Content(file.name, file.media_type, load_data(file))


async def _aside(work: Callable[[], T]) -> T:
    """Not in the store's own threads, where a large file would hold up every run's commits."""

    def connected() -> T:
        try:
            return work()
        except UNAVAILABLE:
            raise StepError("the database that holds the files cannot be reached; try again", "NOT_STORED") from None
        finally:
            connection.close()

    return await asyncio.to_thread(connected)
