"""Fetching a list that a service hands out in pages."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from yarl import URL

from runtime.engine.effects import Effect
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.forms import Form, Settings
from runtime.engine.redaction import MASK
from runtime.engine.scales import too_large
from runtime.engine.values import MAX_JSON_BYTES, Value, as_text, dump_json, quote, shorten
from runtime.outgoing.addresses import BELOW_CONNECTION
from runtime.outgoing.http import same_origin, with_query

_WAYS = {
    "link": "In the Link header",
    "address": "By an address in the reply",
    "number": "By its number",
    "offset": "By how many rows came before",
    "cursor": "By a cursor in the reply",
}
_USUAL_PARAMETERS = {"number": "page", "offset": "offset", "cursor": "cursor"}
_LINK = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*+)')
_RELATION = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]*))', re.IGNORECASE)
_PAGING_WORD = re.compile(r"next|cursor|page|more|offset", re.IGNORECASE)
_ABSENT = object()


class Paging(Settings):
    by: Annotated[
        Literal["link", "address", "number", "offset", "cursor"],
        Form("The next page is found", "choice", "The service's manual says how.", choices=_WAYS),
    ] = "link"
    next_field: Annotated[
        str,
        Form("Field that holds it", "plain", placeholder="links.next", show_if={"by": ["address", "cursor"]}),
    ] = ""
    parameter: Annotated[
        str,
        Form(
            "Name in the address",
            "plain",
            "If empty: page, offset or cursor.",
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

    @model_validator(mode="after")
    def _names_its_field(self) -> Self:
        if self.by in {"address", "cursor"} and not self.next_field.strip():
            raise ValueError(f"Name the reply's field that holds the next page's {self.by}.")
        return self

    def fetch(
        self,
        first: URL,
        get_page: Callable[[URL, int], Generator[Effect, Value, Value]],
        warn: Callable[[str], None],
        are_enough: Callable[[list[Value]], bool] = lambda _: False,
    ) -> Generator[Effect, Value, Value]:
        """Each page is a call of its own, so a retry or a crash repeats one page at most."""
        counts = self.by in {"number", "offset"}
        address: URL | None = self._with(first, self.first_page) if self.by == "number" else first
        rows: list[Value] = []
        reply: Value = None
        earlier, seen, size_bytes, pages = None, set(), 0, 0
        while address is not None:
            # A service that counts shows its end by an empty page, which is let in beyond the limit.
            self._check_limit(pages + 1 - counts)
            if address in seen:
                raise _no_progress()
            seen.add(address)
            try:
                reply = yield from get_page(address, pages + 1)
            except StepError as error:
                if pages and counts and error.details.get("status") == HTTPStatus.NOT_FOUND:
                    break
                error.message += f", on page {pages + 1}" if pages else ""
                raise
            if reply["body"] is None and not reply.get("url"):  # The editor's preview, which fetches nothing.
                break
            if not (found := self._rows(reply["body"])) and counts:
                break
            if found and found == earlier:
                raise _no_progress()
            self._check_limit(pages := pages + 1)
            if (size_bytes := size_bytes + len(dump_json(found))) > MAX_JSON_BYTES:
                raise too_large()
            rows += (earlier := found)
            address = None if are_enough(rows) else self._next(first, reply, pages, len(rows))
        # Some services leave the field out on the last page, so this cannot be an error.
        if pages == 1 and self.by in {"address", "cursor"} and _at(reply["body"], self.next_field) is _ABSENT:
            warn(f"Only one page was fetched, since the reply has no field “{self.next_field}”.")
        # Nor can a missing header, which a list of one page may lack.
        if (
            pages == 1
            and self.by == "link"
            and not reply["headers"].get("link")
            and (name := _paging_field(reply["body"]))
        ):
            warn(
                f"Only one page was fetched, since the reply has no Link header. Its field “{shorten(name, 60)}” "
                "suggests another choice under “The next page is found”."
            )
        return {"status": reply["status"], "headers": reply["headers"], "body": rows, "pages": pages}

    def _check_limit(self, pages: int) -> None:
        if pages > self.max_pages:
            raise TooLarge(f"the service has more than {self.max_pages:,} pages; ask for less, or raise “Most pages”")

    def _with(self, address: URL, value: Value) -> URL:
        return with_query(address, {self.parameter.strip() or _USUAL_PARAMETERS[self.by]: as_text(value)})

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

    def _next(self, first: URL, reply: Value, pages: int, rows: int) -> URL | None:
        if self.by in {"number", "offset"}:
            start = first.query.get(self.parameter.strip() or "offset", "0")
            skipped = int(start[:18]) if start.isdecimal() else 0
            return self._with(first, self.first_page + pages if self.by == "number" else skipped + rows)
        named = (
            _next_link(reply["headers"].get("link", "")) if self.by == "link" else _at(reply["body"], self.next_field)
        )
        if named is _ABSENT or named is False or named in (None, ""):
            return None
        if self.by == "cursor":
            return self._with(first, named)
        address = _joined(URL(reply["url"], encoded=True), as_text(named))
        if same_origin(address, first) or str(first.origin()) == BELOW_CONNECTION:  # Then signing checks the host.
            return _with_secrets_of(first, address)
        raise _bad_page("the next page is on another host, where this request's credentials may not go")


class KnownPaging(Paging):
    """For a service whose fields are known not to be misspelt: it may leave out an empty list or cursor."""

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
    return with_query(address, {name: key for name, key in first.query.items() if MASK in address.query.get(name, "")})


def _at(value: Value, path: str) -> Value:
    """A dot leads inside, unless a field has the dot in its name, as @odata.nextLink has."""
    if not isinstance(value, dict):
        return _ABSENT
    name, _, rest = path.strip().partition(".")
    return value[path.strip()] if path.strip() in value else _at(value.get(name), rest) if rest else _ABSENT


def _paging_field(body: Value) -> str | None:
    """A field beside the rows, or in a group beside them, that tells of pages."""
    groups = [body, *body.values()] if isinstance(body, dict) else []
    fields = (field for group in groups if isinstance(group, dict) for field in group.items())
    return next(
        (name for name, value in fields if value and not isinstance(value, list) and _PAGING_WORD.search(name)), None
    )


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
