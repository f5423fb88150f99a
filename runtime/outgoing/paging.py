"""Fetching a list that a service hands out in pages."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import zip_longest
from typing import Annotated, Literal, NamedTuple, Self, TypeAlias
from urllib.parse import unquote

from pydantic import Field, model_validator
from yarl import URL

from runtime.engine.effects import Effect
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.forms import Form, Settings
from runtime.engine.redaction import MASK
from runtime.engine.scales import too_large
from runtime.engine.values import MAX_JSON_BYTES, Value, as_text, counted, dump_json, quote, shorten
from runtime.outgoing.addresses import BELOW_CONNECTION
from runtime.outgoing.http import same_origin, with_query
from runtime.outgoing.page_counts import (
    bare_total_in,
    errors_in,
    has_more_in,
    is_sum_of,
    page_count_in,
    sign_of_a_second_page,
    total_in,
)
from runtime.outgoing.reasons import reason_of

_WAYS = {
    "link": "In the Link header",
    "address": "By an address in the reply",
    "number": "By its number",
    "offset": "By how many rows came before",
    "cursor": "By a cursor in the reply",
    "last_row": "By the last row's ID",
}
_USUAL_PARAMETERS = {"number": "page", "offset": "offset", "cursor": "cursor", "last_row": "starting_after"}
_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*+)')
_RELATION = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]*))', re.IGNORECASE)
_PAST_THE_END = frozenset({400, 404, 416, 422})
_NO_SUCH_PAGE = re.compile(
    r"invalid[ _]page(?![ _]?size)|page[^.]{0,40}(out of (range|bounds)|larger than the number)", re.IGNORECASE
)
_ABSENT = object()


Fetching: TypeAlias = Generator[Effect, Value, Value]


class Place(NamedTuple):
    """Where a page is."""

    address: URL
    marker: Value = None
    """The number, offset or cursor that was put into the address."""


@dataclass
class _Pages:
    """Those fetched so far."""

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


class Paging(Settings):
    by: Annotated[
        Literal["link", "address", "number", "offset", "cursor", "last_row"],
        Form("The next page is found", "choice", "The service's manual says how.", choices=_WAYS),
    ] = "link"
    next_field: Annotated[
        str,
        Form(
            "Field that holds it",
            "plain",
            "For a row's ID, if empty: id.",
            "links.next",
            show_if={"by": ["address", "cursor", "last_row"]},
        ),
    ] = ""
    parameter: Annotated[
        str,
        Form(
            "Sent under the name",
            "plain",
            "If empty: page, offset, cursor or starting_after.",
            show_if={"by": list(_USUAL_PARAMETERS)},
        ),
    ] = ""
    first_page: Annotated[int, Field(ge=0), Form("Number of the first page", "number", show_if={"by": ["number"]})] = 1
    rows_field: Annotated[
        str, Form("Field that holds the rows", "plain", "Needed only if a page has several lists.", "data.orders")
    ] = ""
    max_pages: Annotated[
        int, Field(ge=1, le=10_000), Form("Most pages", "number", "With more, the step fails rather than lose rows.")
    ] = 100
    check_total: Annotated[
        bool,
        Form(
            "Fail if the reply tells of more rows",
            "toggle",
            "Switch off if its “total” counts something else, such as money.",
            advanced=True,
        ),
    ] = True

    @model_validator(mode="after")
    def _names_its_field(self) -> Self:
        if self.by in {"address", "cursor"} and not self.next_field.strip():
            raise ValueError(f"Name the reply's field that holds the next page's {self.by}.")
        return self

    def fetch(
        self,
        first: URL,
        get_page: Callable[[URL, int], Fetching],
        warn: Callable[[str], None],
        are_enough: Callable[[list[Value]], bool] = lambda _: False,
    ) -> Fetching:
        """Each page is a call of its own, so a retry or a crash repeats one page at most."""
        return self.fetch_places(first, lambda place, page: get_page(place.address, page), warn, are_enough)

    def fetch_places(
        self,
        first: URL,
        get_page: Callable[[Place, int], Fetching],
        warn: Callable[[str], None],
        are_enough: Callable[[list[Value]], bool] = lambda _: False,
    ) -> Fetching:
        # These have no way to name the end beforehand, so the page after the last is let in beyond the limit.
        asks_past_the_end = self.by in {"number", "offset", "last_row"}
        place: Place | None = self._place(first, self.first_page) if self.by == "number" else Place(first)
        reply: Value = None
        pages, seen = _Pages(self._skipped_rows(first)), set()
        while place is not None:
            self._check_limit(pages.count + 1 - asks_past_the_end)
            if place.address in seen:
                raise _no_progress()
            seen.add(place.address)
            try:
                reply = yield from get_page(place, pages.count + 1)
                pages.check_is_no_refusal(reply["body"], self._rows)
            except StepError as error:
                if asks_past_the_end and pages.end_with(error):
                    break
                error.message += f", on page {pages.count + 1}" if pages.count else ""
                raise
            if reply["body"] is None and not reply.get("url"):  # The editor's preview, which fetches nothing.
                break
            found = self._rows(reply["body"])
            if not found and asks_past_the_end and not (self.by == "number" and has_more_in(reply["body"])):
                pages.last_reply = pages.last_reply or reply
                break
            if found and (found == pages.last_rows or found == pages.rows[: pages.first_length]):
                if pages.are_all:  # Some services give the last page, or the first, for every later one.
                    break
                raise _no_progress()
            pages.add(found, reply)
            self._check_limit(pages.count)
            place = None if are_enough(pages.rows) else self._next(first, place, pages)
        if pages.last_reply and not are_enough(pages.rows):
            self._check_whole(pages, reply, warn)
        return {"status": reply["status"], "headers": reply["headers"], "body": pages.rows, "pages": pages.count}

    def _check_whole(self, pages: _Pages, reply: Value, warn: Callable[[str], None]) -> None:
        fix = "check “The next page is found” and the settings below it"
        fetched = f"only {counted(len(pages.rows), 'row')} could be fetched"
        if self.check_total and (missing := pages.missing_rows or 0) > 0 and not pages.total_is_a_sum:
            escape = "if its total is no count of rows, switch off “Fail if the reply tells of more rows”"
            raise _bad_page(f"{fetched}, and the service tells of {missing:,} more; {fix}, or {escape}")
        if self.check_total and self.by == "number" and pages.missing_pages > 0:
            raise _bad_page(f"{fetched}, and the service tells of {page_count_in(pages.last_reply):,} pages; {fix}")
        if self.check_total and self._rows(reply["body"]) and has_more_in(reply["body"]):
            raise _bad_page(f"{fetched}, and the service says that it has more; {fix}")
        # Some services leave the header or the field out on the last page, so that alone is no mistake.
        lacks_field = self.by in {"address", "cursor"} and _at(reply["body"], self.next_field) is _ABSENT
        if pages.count == 1 and (lacks_field or (self.by == "link" and not reply["headers"].get("link"))):
            cause = f"the reply has no field “{self.next_field}”" if lacks_field else "the reply has no Link header"
            if self.check_total and (name := sign_of_a_second_page(reply)):
                raise _bad_page(f"{fetched}, since {cause}, though its “{shorten(name, 60)}” tells of more; {fix}")
            if lacks_field:
                warn(f"Only one page was fetched, since {cause}.")

    @property
    def name_sent(self) -> str:
        return self.parameter.strip() or _USUAL_PARAMETERS.get(self.by, "")

    def _skipped_rows(self, first: URL) -> int | None:
        start = first.query.get(self.name_sent, "")
        if self.by == "offset":
            return int(start[:18]) if start.isdecimal() else 0
        return 0 if (self.first_page <= 1 if self.by == "number" else not start) else None

    def _check_limit(self, pages: int) -> None:
        if pages > self.max_pages:
            raise TooLarge(f"the service has more than {self.max_pages:,} pages; ask for less, or raise “Most pages”")

    def _place(self, first: URL, marker: Value) -> Place:
        return Place(with_query(first, {self.name_sent: as_text(marker)}), marker)

    def _rows(self, body: Value) -> list[Value]:
        if self.rows_field.strip():
            found = self._listed_in(body)
            if found is None or isinstance(found, list):
                return found or []
            raise _bad_page(f"the reply is {quote(body)}, with no list at “{self.rows_field}”")
        lists = list(_lists_in(body))
        if body is None or len(lists) == 1:
            return lists[0] if lists else []
        raise _bad_page(f"the reply is {quote(body)}; fill in “Field that holds the rows”")

    def _listed_in(self, body: Value) -> Value:
        return _at(body, self.rows_field)

    def _next(self, first: URL, last: Place, pages: _Pages) -> Place | None:
        reply = pages.last_reply
        if self.by in {"number", "offset", "last_row"}:
            if pages.reach_total or self._is_last(reply["body"], self.rows_field):
                return None
            if self.by == "last_row":
                return self._place(first, self._id_of(pages.last_rows[-1]))
            offset = (pages.skipped_rows or 0) + len(pages.rows)
            return self._place(first, self.first_page + pages.count if self.by == "number" else offset)
        named = (
            _next_link(reply["headers"].get("link", "")) if self.by == "link" else _at(reply["body"], self.next_field)
        )
        if named is _ABSENT or named in (None, "", False, "0"):
            return None
        if self.by == "cursor":
            is_over = self._is_last(reply["body"], self.next_field) or (named == last.marker and not pages.last_rows)
            return None if is_over else self._place(first, named)
        address = _joined(URL(reply["url"], encoded=True), as_text(named))
        if same_origin(address, first) or str(first.origin()) == BELOW_CONNECTION:  # Then signing checks the host.
            return Place(_with_secrets_of(first, address))
        raise _bad_page("the next page is on another host, where this request's credentials may not go")

    def _is_last(self, body: Value, beside: str) -> bool:
        """Whether a field such as `has_more`, right beside the given one, says so. Another may be about other rows."""
        group = _at(body, within) if (within := beside.strip().rpartition(".")[0]) else body
        fields = group.items() if isinstance(group, dict) else ()
        return has_more_in({name: flag for name, flag in fields if isinstance(flag, bool)}) is False

    def _id_of(self, row: Value) -> Value:
        name = self.next_field.strip() or "id"
        if (found := _at(row, name)) is _ABSENT or found in (None, ""):
            raise _bad_page(f"the last row has no field “{name}”; name its ID under “Field that holds it”")
        return found


class RequestPaging(Paging):
    """For a request that is written out by hand, which may ask for a page in its data."""

    place: Annotated[
        Literal["address", "body"],
        Form(
            "Sent",
            "choice",
            "In the data, a dot in the name leads inside: variables.after.",
            choices={"address": "In the address", "body": "In the data"},
            show_if={"by": list(_USUAL_PARAMETERS)},
        ),
    ] = "address"

    @property
    def is_in_data(self) -> bool:
        return self.place == "body" and self.by in _USUAL_PARAMETERS

    def in_data(self, data: Value, marker: Value) -> Value:
        """The request's data, asking for the page at that marker."""
        return data if marker is None else _with_field(data, self.name_sent, marker)


def _with_field(data: Value, path: str, value: Value) -> Value:
    if not isinstance(data, dict | None):
        raise _bad_page(f"the next page cannot be asked for in {quote(data)}; send fields as the data")
    name, dot, rest = path.partition(".")
    fields = data or {}
    return fields | (
        {name: _with_field(fields.get(name), rest, value)} if dot and path not in fields else {path: value}
    )


class KnownPaging(Paging):
    """For a service whose fields are known not to be misspelt: it may leave out an empty list or cursor."""

    check_total: bool = False

    def _listed_in(self, body: Value) -> Value:
        return body.get(self.rows_field) if isinstance(body, dict) else _ABSENT


def _joined(base: URL, written: str) -> URL:
    with suppress(ValueError):
        address = base.join(URL(written, encoded=written.isascii() and " " not in written))
        # A service behind a proxy often does not know that it is reached over https.
        if base.scheme == "https" and address.raw_host == base.raw_host and address.port == 80:
            return address.with_port(None).with_scheme("https")
        if address.port:
            return address
    raise _bad_page("what the reply gives for the next page is not a web address")


def _with_secrets_of(first: URL, address: URL) -> URL:
    """The next page's address often repeats the first one's credentials, which are masked in the reply."""
    if MASK in f"{address.user}{address.password}":
        address = address.with_user(first.user).with_password(first.password)
    if MASK in address.path:
        parts = zip_longest(address.raw_path.split("/"), first.raw_path.split("/"))
        path = "/".join(key or "" if MASK in unquote(part) else part for part, key in parts if part is not None)
        address = address.with_path(path, encoded=True, keep_query=True)
    return with_query(address, {name: key for name, key in first.query.items() if MASK in address.query.get(name, "")})


def _at(value: Value, path: str) -> Value:
    """A dot leads inside, unless a field has the dot in its name, as @odata.nextLink has."""
    if not isinstance(value, dict):
        return _ABSENT
    name, _, rest = path.strip().partition(".")
    return value[path.strip()] if path.strip() in value else _at(value.get(name), rest) if rest else _ABSENT


def _lists_in(value: Value) -> Iterator[list[Value]]:
    """Those nearest the top."""
    level = [value]
    while level and not any(isinstance(member, list) for member in level):
        level = [inner for member in level if isinstance(member, dict) for inner in member.values()]
    yield from (member for member in level if isinstance(member, list))


def _next_link(header: str) -> str | None:
    """RFC 8288: a link may have several relations, and its address may hold commas."""
    for target, parameters in _LINK.findall(header):
        if (relation := _RELATION.search(parameters)) and "next" in (relation[1] or relation[2] or "").lower().split():
            return str(target)
    return None


def _bad_page(message: str) -> StepError:
    return StepError(message, "BAD_REPLY", permanent=True)


def _no_progress() -> StepError:
    return _bad_page("the service sent the same page twice; check how the next page is found")
