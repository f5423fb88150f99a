"""Fetching a list that a service hands out in pages."""

from collections.abc import Callable, Generator, Iterator
from typing import Annotated, Literal, NamedTuple, Self, TypeAlias

from pydantic import Field, model_validator
from yarl import URL

from runtime.engine.effects import Effect
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.forms import Form, Settings
from runtime.engine.values import Value, as_text, counted, quote, shorten
from runtime.outgoing.addresses import BELOW_CONNECTION
from runtime.outgoing.fetched_pages import FetchedPages
from runtime.outgoing.http import same_origin, with_query
from runtime.outgoing.page_counts import (
    has_more_in,
    page_count_in,
    sign_of_a_second_page,
)
from runtime.outgoing.page_links import bad_page, joined, next_link, with_secrets_of

_WAYS = {
    "link": "In the Link header",
    "address": "By an address in the reply",
    "number": "By its number",
    "offset": "By how many rows came before",
    "cursor": "By a cursor in the reply",
    "last_row": "By the last row's ID",
}
_USUAL_PARAMETERS = {"number": "page", "offset": "offset", "cursor": "cursor", "last_row": "starting_after"}
_ABSENT = object()


Fetching: TypeAlias = Generator[Effect, Value, Value]


class Place(NamedTuple):
    """Where a page is."""

    address: URL
    marker: Value = None
    """The number, offset or cursor that was put into the address."""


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
        pages, seen = FetchedPages(self._skipped_rows(first)), set()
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

    def _check_whole(self, pages: FetchedPages, reply: Value, warn: Callable[[str], None]) -> None:
        fix = "check “The next page is found” and the settings below it"
        fetched = f"only {counted(len(pages.rows), 'row')} could be fetched"
        if self.check_total and (missing := pages.missing_rows or 0) > 0 and not pages.total_is_a_sum:
            escape = "if its total is no count of rows, switch off “Fail if the reply tells of more rows”"
            raise bad_page(f"{fetched}, and the service tells of {missing:,} more; {fix}, or {escape}")
        if self.check_total and self.by == "number" and pages.missing_pages > 0:
            raise bad_page(f"{fetched}, and the service tells of {page_count_in(pages.last_reply):,} pages; {fix}")
        if self.check_total and self._rows(reply["body"]) and has_more_in(reply["body"]):
            raise bad_page(f"{fetched}, and the service says that it has more; {fix}")
        # Some services leave the header or the field out on the last page, so that alone is no mistake.
        lacks_field = self.by in {"address", "cursor"} and _at(reply["body"], self.next_field) is _ABSENT
        if pages.count == 1 and (lacks_field or (self.by == "link" and not reply["headers"].get("link"))):
            cause = f"the reply has no field “{self.next_field}”" if lacks_field else "the reply has no Link header"
            if self.check_total and (name := sign_of_a_second_page(reply)):
                raise bad_page(f"{fetched}, since {cause}, though its “{shorten(name, 60)}” tells of more; {fix}")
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
            raise bad_page(f"the reply is {quote(body)}, with no list at “{self.rows_field}”")
        lists = list(_lists_in(body))
        if body is None or len(lists) == 1:
            return lists[0] if lists else []
        raise bad_page(f"the reply is {quote(body)}; fill in “Field that holds the rows”")

    def _listed_in(self, body: Value) -> Value:
        return _at(body, self.rows_field)

    def _next(self, first: URL, last: Place, pages: FetchedPages) -> Place | None:
        reply = pages.last_reply
        if self.by in {"number", "offset", "last_row"}:
            if pages.reach_total or self._is_last(reply["body"], self.rows_field):
                return None
            if self.by == "last_row":
                return self._place(first, self._id_of(pages.last_rows[-1]))
            offset = (pages.skipped_rows or 0) + len(pages.rows)
            return self._place(first, self.first_page + pages.count if self.by == "number" else offset)
        named = (
            next_link(reply["headers"].get("link", "")) if self.by == "link" else _at(reply["body"], self.next_field)
        )
        if named is _ABSENT or named in (None, "", False, "0"):
            return None
        if self.by == "cursor":
            is_over = self._is_last(reply["body"], self.next_field) or (named == last.marker and not pages.last_rows)
            return None if is_over else self._place(first, named)
        address = joined(URL(reply["url"], encoded=True), as_text(named))
        if same_origin(address, first) or str(first.origin()) == BELOW_CONNECTION:  # Then signing checks the host.
            return Place(with_secrets_of(first, address))
        raise bad_page("the next page is on another host, where this request's credentials may not go")

    def _is_last(self, body: Value, beside: str) -> bool:
        """Whether a field such as `has_more`, right beside the given one, says so. Another may be about other rows."""
        group = _at(body, within) if (within := beside.strip().rpartition(".")[0]) else body
        fields = group.items() if isinstance(group, dict) else ()
        return has_more_in({name: flag for name, flag in fields if isinstance(flag, bool)}) is False

    def _id_of(self, row: Value) -> Value:
        name = self.next_field.strip() or "id"
        if (found := _at(row, name)) is _ABSENT or found in (None, ""):
            raise bad_page(f"the last row has no field “{name}”; name its ID under “Field that holds it”")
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
        raise bad_page(f"the next page cannot be asked for in {quote(data)}; send fields as the data")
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


def _no_progress() -> StepError:
    return bad_page("the service sent the same page twice; check how the next page is found")
