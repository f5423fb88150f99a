"""The pages of a list that have been fetched, and whether they are all."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus

from runtime.engine.errors import StepError
from runtime.engine.scales import too_large
from runtime.engine.values import MAX_JSON_BYTES, Value, dump_json, shorten
from runtime.outgoing.page_counts import (
    bare_total_in,
    errors_in,
    is_sum_of,
    page_count_in,
    total_in,
)
from runtime.outgoing.reasons import reason_of

_PAST_THE_END = frozenset({400, 404, 416, 422})
_NO_SUCH_PAGE = re.compile(
    r"invalid[ _]page(?![ _]?size)|page[^.]{0,40}(out of (range|bounds)|larger than the number)", re.IGNORECASE
)


@dataclass
class FetchedPages:
    skipped_rows: int | None
    """How many the request itself passes over. None if only the service knows."""
    rows: list[Value] = field(default_factory=list)
    count: int = 0
    size_bytes: int = 0
    first_length: int = 0
    last_rows: list[Value] = field(default_factory=list)
    last_reply: Value = None

    def add(self, rows: list[Value], reply: Value) -> None:
        self.size_bytes += len(dump_json(rows))
        if self.size_bytes > MAX_JSON_BYTES:
            raise too_large()
        self.rows += rows
        self.count, self.first_length = self.count + 1, self.first_length or len(rows)
        self.last_rows, self.last_reply = rows, reply

    @property
    def missing_rows(self) -> int | None:
        """By the total in the last reply, if it has one."""
        if not self.last_reply or self.skipped_rows is None:
            return None
        total = bare_total_in(self.last_reply) if (named := total_in(self.last_reply)) is None else named
        return None if total is None else total - self.skipped_rows - len(self.rows)

    @property
    def total_is_a_sum(self) -> bool:
        total = bare_total_in(self.last_reply) if total_in(self.last_reply) is None else None
        return total is not None and (is_sum_of(total, self.rows) or is_sum_of(total, self.last_rows))

    @property
    def last_is_full(self) -> bool:
        return len(self.last_rows) >= self.first_length

    @property
    def reach_total(self) -> bool:
        """So surely that no further page is asked for. A bare “total” may count pages, or the first page alone."""
        is_sure = not self.last_is_full or total_in(self.last_reply) is not None
        return self.count > 1 and self.missing_rows == 0 and is_sure

    @property
    def missing_pages(self) -> int:
        """By the count in the last reply. After a full page, some services count an empty one."""
        if self.missing_rows is not None or self.skipped_rows != 0:
            return 0
        return (page_count_in(self.last_reply) or 0) - self.count - self.last_is_full

    def check_is_no_refusal(self, body: Value, rows_in: Callable[[Value], list[Value]]) -> None:
        """Some services refuse with status 200. That must not pass for rows, nor for the end of the list."""
        errors = errors_in(body) if self.count and not errors_in(self.last_reply["body"]) else None
        if not errors:
            return
        with suppress(StepError):
            if (rows := rows_in(body)) and rows is not errors:
                return
        raise StepError(
            f"the service answered “{shorten(reason_of(body), 200)}”", "BAD_REPLY", status=int(HTTPStatus.OK)
        )

    @property
    def are_all(self) -> bool:
        """The service's own counts say so."""
        missing = self.missing_rows
        return missing == 0 or (missing is None and page_count_in(self.last_reply) == self.count)

    def end_with(self, error: StepError) -> bool:
        """Whether this refusal only says that there is no further page. A bare 400 may also be a limit on depth."""
        if not self.count:
            return False
        status = error.details.get("status")
        if status == HTTPStatus.NOT_FOUND or (self.are_all and (status in _PAST_THE_END or self.count > 1)):
            return True
        says_so = _NO_SUCH_PAGE.search(f"{error.details.get('body', '')} {error.message}") is not None
        return (says_so and status in {*_PAST_THE_END, HTTPStatus.OK}) or (
            status in _PAST_THE_END and not self.last_is_full
        )
