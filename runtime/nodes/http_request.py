from collections.abc import Callable, Generator, Iterator, Mapping
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator
from yarl import URL

from runtime.engine.effects import ERROR, NEXT, Act, Call, Effect, Steps
from runtime.engine.forms import Form
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node, SecretPlace
from runtime.engine.scales import checked_json
from runtime.engine.scope import Scope
from runtime.engine.templates import Pairs, Templates, Toggle, one_of, typed_pairs
from runtime.engine.values import Value, as_text, load_json
from runtime.outgoing.address_secrets import host_of, is_guess, secrets_in_address, secrets_in_query
from runtime.outgoing.addresses import (
    BELOW_CONNECTION,
    address_in_words,
    check_typed_address,
    compile_address,
    origin_of,
    summary_of,
)
from runtime.outgoing.connections import connection_form
from runtime.outgoing.credentials.web import Web
from runtime.outgoing.data_secrets import secrets_in_data
from runtime.outgoing.fetching import (
    READING_METHODS,
    SAFE_METHODS,
    for_page,
    perform_request,
    with_changes,
    with_its_bytes,
)
from runtime.outgoing.headers import (
    check_header_name,
    header_value,
    hidden_headers,
    holds_credential,
    is_typed_credential,
    name_from_data,
    names_a_host,
    secrets_among,
)
from runtime.outgoing.json_bodies import compile_json
from runtime.outgoing.paging import Place, RequestPaging

_METHODS = {
    "GET": "GET: fetch something",
    "POST": "POST: send or create",
    "PUT": "PUT: replace",
    "PATCH": "PATCH: change",
    "DELETE": "DELETE: remove",
    "HEAD": "HEAD: check only",
}
_BODIES = {"json": "JSON", "form": "A form", "multipart": "A form with files (multipart)", "file": "One file or text"}
_WITH_BODY: dict[str, list[Value]] = {"method": ["POST", "PUT", "PATCH", "DELETE"]}


class HttpRequest(Node):
    kind = Kind(
        type="HTTP_REQUEST",
        title="HTTP request",
        group="Send",
        icon="globe",
        calls_out=True,
        result_if_confirmed={"confirmedByAPerson": True},
        sample_result={"status": 200, "headers": {}, "body": None},
        summary="Call a web service",
        help="Sends a request and passes on the reply's status, headers and body. A status of 400 or more is an "
        "error. A POST or PATCH that may have arrived is never sent twice, unless you mark it as safe to repeat. "
        "GET and HEAD send no data. Keys and tokens typed into it are stored encrypted.",
        synonyms=(
            "api",
            "fetch",
            "download",
            "file",
            "call",
            "get",
            "post",
            "web",
            "url",
            "rest",
            "look up",
            "curl",
            "upload",
            "crm",
            "shop",
        ),
        example=Example("Look up a product.", {"url": "https://shop.example/products/{{ payload.id }}"}, {"id": 7}),
    )

    curl: Annotated[None, Form("Paste a curl command", "curl")] = None
    method: Annotated[str, one_of(_METHODS), Form("Method", "choice", choices=_METHODS)] = "GET"
    url: Annotated[str, Field(min_length=1), Form("Address", "text", placeholder="https://…")]
    connection: Annotated[
        str, connection_form("Sign in with", Web, "With a connection, the address can be a path such as /orders.")
    ] = ""
    send: Annotated[
        Literal["json", "form", "multipart", "file"], Form("Send as", "choice", choices=_BODIES, show_if=_WITH_BODY)
    ] = "json"
    body: Annotated[
        Value, Field(alias="json"), Form("Data to send", "json", show_if=_WITH_BODY | {"send": ["json"]})
    ] = None
    form: Annotated[
        Pairs, Form("Fields of the form", "pairs", show_if=_WITH_BODY | {"send": ["form", "multipart"]})
    ] = {}
    file: Annotated[
        Value,
        Form(
            "File or text",
            "value",
            "Sent as it is. For XML, add a Content-Type.",
            show_if=_WITH_BODY | {"send": ["file"]},
        ),
    ] = None
    query: Annotated[Pairs, Form("Query", "pairs", "Added to the address after a question mark.")] = {}
    headers: Annotated[Pairs, Form("Headers", "pairs", "Such as Authorization.")] = {}
    paging: Annotated[
        RequestPaging | None, Form("Fetch every page", "group", "The body becomes one list of the rows of all pages.")
    ] = None
    save_as: Annotated[
        str,
        Form(
            "Keep the reply as a file named",
            "text",
            "The body becomes a file, to attach to a mail or to download.",
            "invoice.pdf",
            advanced=True,
        ),
    ] = ""
    repeat_safe: Annotated[
        Toggle,
        Form(
            "Safe to repeat",
            "toggle",
            "Switch on if getting this request twice does no harm.",
            advanced=True,
            show_if={"method": ["POST", "PATCH"]},
        ),
    ] = False

    @field_validator("url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        return url.strip() if url.strip().startswith("/") else check_typed_address(url)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        typed = typed_pairs(self.headers)
        if self.url.startswith("/") and not self.connection:
            raise ValueError("Write a whole address, beginning with https://, or choose a connection for this path.")
        # Such a secret is bound to the typed host, and a connection's host can be changed.
        if self.url.startswith("/") and any(is_typed_credential(name, as_text(v)) for name, v in typed.items()):
            raise ValueError("A header holds a key or token. Remove it, or write the whole address.")
        if self.connection and any(map(names_a_host, typed)):
            raise ValueError("With a connection, no header may name another host. Remove that header.")
        if self.send == "file" and self.file in (None, "") and self.method not in READING_METHODS:
            raise ValueError("Choose the file or text to send.")
        if self.paging and self.paging.is_in_data and (self.method in READING_METHODS or self.send == "file"):
            raise ValueError("To ask for the next page in the data, send JSON or a form with POST.")
        if self.save_as and self.paging:
            raise ValueError("Several pages cannot be kept as one file. Use Write table after this step instead.")
        return self

    @field_validator("headers")
    @classmethod
    def _have_names(cls, headers: Pairs) -> Pairs:
        if isinstance(headers, dict):
            return {check_header_name(name): value for name, value in headers.items()}
        if list(secrets_among(headers)):  # It could not be recognised in a reply that repeats it.
            raise ValueError("A key or token cannot be written inside a formula. Give each header a row of its own.")
        return headers

    @classmethod
    def secret_places(cls, config: Mapping[str, Value]) -> Iterator[SecretPlace]:
        host = host_of(url := as_text(config.get("url"))) or f"/{as_text(config.get('connection'))}"
        yield from secrets_in_address(config, host)
        for path in secrets_in_query(config.get("query")):
            yield SecretPlace(("query", *path), host, is_guess=any(map(is_guess, path[:1])))
        former_host = origin if (origin := origin_of(url)) != host else ""
        for path, may_be_data in hidden_headers(config.get("headers")):
            yield SecretPlace(("headers", *path), host, former_host, is_guess=may_be_data)
        for setting in ("json", "form", "file"):
            yield from secrets_in_data(config, setting, host)

    def compile(self, templates: Templates) -> Act:
        method_of = templates.choice(self.method, _METHODS)
        url = f"{BELOW_CONNECTION}{self.url}" if self.url.startswith("/") else self.url
        address_of = compile_address(url, self.query, templates)
        headers_of, content = self._compile_headers(templates), self._compile_content(templates)
        repeat_safe, file_name = templates.toggle(self.repeat_safe), templates.text(self.save_as)
        extras = {"connection": self.connection} if self.connection else {}

        def act(scope: Scope) -> Steps:
            request = {
                "method": (method := method_of(scope)),
                "url": str(address := address_of(scope)),
                "headers": (headers := headers_of(scope)),
                "json": None,
                **extras,
            }
            if content and method not in READING_METHODS:
                request |= content(scope)
            if self.save_as:
                request["saveAs"] = file_name(scope)
            is_safe = method in SAFE_METHODS or repeat_safe(scope)
            # A token may be new in each try, and the request still the same.
            plain_headers = {name: text for name, text in headers.items() if not holds_credential(name, text)}
            call = Call(
                perform_request,
                request,
                summary_of(method, address),
                is_safe,
                changes=method in {"PUT", "DELETE"} if method in SAFE_METHODS else None,
                subject=request | {"headers": plain_headers},
            )
            if self.paging:
                warn = partial(scope.log, templates.node_id, level="warning")
                return (
                    NEXT,
                    (yield from self.paging.fetch_places(address, partial(_get_page, call, self.paging), warn)),
                    None,
                )
            return NEXT, with_its_bytes((yield call)), None

        return act

    def _compile_headers(self, templates: Templates) -> Callable[[Scope], dict[str, str]]:
        if isinstance(self.headers, dict):
            typed = {name: templates.text(value) for name, value in self.headers.items()}
            return lambda scope: {name: header_value(name, text(scope)) for name, text in typed.items()}
        given = templates.pairs(self.headers)
        return lambda scope: {
            name_from_data(name): header_value(name, as_text(value)) for name, value in given(scope).items()
        }

    def _compile_content(self, templates: Templates) -> Callable[[Scope], dict[str, Value]] | None:
        """What the data adds to the call's request."""
        typed = {"json": self.body, "file": self.file}.get(self.send, self.form)
        if self.method in READING_METHODS or (self.send in {"json", "file"} and typed in (None, "")):
            return None
        if self.send == "json":
            json_of = compile_json(typed, templates)
            return lambda scope: {"json": json_of(scope)}
        content_of = templates.value(typed) if self.send == "file" else templates.pairs(typed)

        def content(scope: Scope) -> dict[str, Value]:
            checked_json(value := content_of(scope))
            return {"send": self.send, "content": value}

        return content

    def describe(self, words: Words) -> str:
        verb = {"GET": "Fetch", "POST": "Send to", "PUT": "Replace", "PATCH": "Change", "DELETE": "Delete"}
        pages = ", every page" if self.paging else ""
        # This is no problem of the draft: the editor keeps the data, out of sight, when the method is changed.
        unsent = (
            f" ({self.method} sends no data)"
            if self.method in READING_METHODS and (self.body or self.form or self.file)
            else ""
        )
        return f"{verb.get(self.method, 'Call')} {address_in_words(words(self.url))}{pages}{unsent}"

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        return incoming if port == ERROR else frozenset([*self.kind.sample_result, *(["pages"] if self.paging else [])])


def _get_page(call: Call, paging: RequestPaging, place: Place, page: int) -> Generator[Effect, Value, Value]:
    if not paging.is_in_data:
        return (yield for_page(call, place.address, page))
    request = call.request
    if "content" in request:
        data = {"content": paging.in_data(request["content"], place.marker)}
    else:
        data = {"json": checked_json(paging.in_data(load_json(request["json"] or "{}"), place.marker)).decode()}
    return (yield for_page(with_changes(call, data), URL(request["url"], encoded=True), page))
