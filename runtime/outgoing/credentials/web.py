"""Connections to web services."""

from __future__ import annotations

import base64
from collections.abc import Collection, Iterator
from http import HTTPStatus
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, StringConstraints, model_validator
from yarl import URL

from runtime.engine.errors import StepError
from runtime.engine.forms import Form
from runtime.engine.redaction import as_password
from runtime.outgoing.credentials.declaring import ConnectionKind, Credentials, NotProven, secret
from runtime.outgoing.headers import check_header_name
from runtime.outgoing.http import Access, Refused, Reply, Request, parse_address, send
from runtime.outgoing.key_shapes import is_random

if TYPE_CHECKING:
    from runtime.outgoing.attempts import Attempt
    from runtime.outgoing.connections import Connection
    from runtime.outgoing.refusals import Refusal


def _check_address(text: str) -> str:
    try:
        address = parse_address(text) if text else URL()
    except StepError:
        raise ValueError("Write a whole web address, beginning with https:// or http://.") from None
    if address.user or address.password:
        raise ValueError("Leave the name and password out of the address, where others could read them.")
    return text.strip()


def check_base(text: str) -> str:
    if "?" in text or "#" in text:
        raise ValueError("Leave out the question mark and what follows it.")
    return text


def check_one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("It holds a line break or an invisible character. Copy it again.")
    return text


Address: TypeAlias = Annotated[
    str, Field(max_length=2000), AfterValidator(_check_address), AfterValidator(check_one_line)
]
BaseAddress: TypeAlias = Annotated[Address, Field(min_length=1), AfterValidator(check_base)]
Key: TypeAlias = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=16_000), AfterValidator(check_one_line)
]
_TestPath: TypeAlias = Annotated[
    str,
    Field(max_length=2000),
    Form("Path to test", "plain", "Something that can only be fetched with these credentials.", "/me", advanced=True),
]
_HARMLESS = frozenset({"testPath"})


def basic_token(user: str, password: str) -> str:
    return base64.b64encode(f"{user}:{password}".encode()).decode()


class Web(Credentials):
    fix_for_403: ClassVar[str] = "check its secret, and its permissions at the service"

    address: Annotated[
        BaseAddress,
        Form("Address of the service", "plain", "The secret is sent to this host only.", "https://api.example.com/v1"),
    ]

    def access(self, connection: Connection[Any]) -> Access:
        origin = parse_address(self.address)
        return Access(origin, connection.may_be_private, self.headers(connection), self.query(), self.body_fields())

    def headers(self, connection: Connection[Any]) -> dict[str, str]:
        return {}

    def query(self) -> dict[str, str]:
        return {}

    def body_fields(self) -> dict[str, str]:
        return {}

    def refusal(self, reply: Reply) -> Refusal | None:
        """What a reply of any status means, where the service is known."""
        return None

    def below(self, path: str) -> URL:
        """A path that begins with a slash, put after the service's address."""
        return URL(f"{str(parse_address(self.address)).rstrip('/')}{path}", encoded=True)

    def describe(self) -> str:
        return self.address.partition("://")[2].rstrip("/")

    async def test(self, connection: Connection[Any], attempt: Attempt) -> str:
        """It proves something only if the same request without the credentials is refused."""
        from runtime.outgoing.signing import send_signed

        path = getattr(self, "test_path", "").strip().lstrip("/")
        address = parse_address(f"{self.address.rstrip('/')}/{path}" if path else self.address)
        unsigned = Request("GET", address, {}, access=Access(address, connection.may_be_private))
        if self.body_fields():
            raise NotProven("the key goes among a request's data, and a test sends none; test the step that uses it")
        fix = "to check them, fill in “Path to test” under “More options” with something that needs them"
        try:
            reply = await send_signed(unsigned, connection, attempt)
        except StepError as error:
            if path or error.details.get("status") not in {HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED}:
                raise
            raise NotProven(
                f"{address.host} has nothing at this address to check the credentials against; {fix}"
            ) from None
        if not await _is_turned_away(unsigned, reply, attempt):
            raise NotProven(f"{address.host} does not turn away a request without the credentials; {fix}")
        return f"{address.host} took a request with these credentials (status {reply.status}), and none without."


async def _is_turned_away(unsigned: Request, signed: Reply, attempt: Attempt) -> bool:
    try:
        reply = await send(unsigned, attempt)
    except Refused as error:
        return (
            error.reply.status < HTTPStatus.INTERNAL_SERVER_ERROR and error.reply.status != HTTPStatus.TOO_MANY_REQUESTS
        )
    except StepError:
        return False
    return reply.address.path != signed.address.path  # It was sent to a page for signing in.


class ApiKey(Web):
    kind = ConnectionKind("api_key", "API key", "key-round", "A web service that gave you a key", _HARMLESS)

    key: Annotated[Key, secret("Key")]
    place: Annotated[
        Literal["header", "query", "body"],
        Form("Sent", "choice", choices={"header": "In a header", "query": "In the address", "body": "In the data"}),
    ] = "header"
    name: Annotated[
        str, AfterValidator(check_header_name), Form("Under the name", "plain", "The service's manual says which.")
    ] = "X-Api-Key"
    prefix: Annotated[
        str,
        Field(max_length=100),
        AfterValidator(check_one_line),
        Form(
            "Words before the key",
            "plain",
            "Some services want them, such as Token or Token token=.",
            advanced=True,
            show_if={"place": ["header"]},
        ),
    ] = ""
    test_path: _TestPath = ""

    def headers(self, connection: Connection[Any]) -> dict[str, str]:
        prefix = self.prefix.strip()
        gap, closing = "" if prefix.endswith(("=", '"')) else " ", '"' if prefix.endswith('"') else ""
        return {self.name: f"{prefix}{gap}{self.key}{closing}".strip()} if self.place == "header" else {}

    def body_fields(self) -> dict[str, str]:
        return {self.name: self.key} if self.place == "body" else {}

    def query(self) -> dict[str, str]:
        return {self.name: self.key} if self.place == "query" else {}


class Bearer(Web):
    kind = ConnectionKind("bearer", "Access token", "ticket", "A web service that gave you a bearer token", _HARMLESS)

    token: Annotated[Key, secret("Token")]
    test_path: _TestPath = ""

    def headers(self, connection: Connection[Any]) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token.removeprefix('Bearer ')}"}


class Basic(Web):
    kind = ConnectionKind("basic", "Name and password", "user-lock", "A web service with basic sign-in", _HARMLESS)

    user: Annotated[str, Field(max_length=500), Form("User name", "plain")] = ""
    password: Annotated[
        str, Field(max_length=2000), secret("Password", "Leave it empty if the service takes its key as the user name.")
    ] = ""
    test_path: _TestPath = ""

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if not (self.user or self.password):
            raise ValueError("Fill in the user name, the password or both.")
        return self

    def hidden_fields(self) -> Collection[str]:
        """Some services take the key as the user name, with no password or a token one such as X."""
        user_is_key = not self.password or (
            is_random(self.user) and not is_random(self.password) and "@" not in self.user
        )
        return ["password", "user"] if user_is_key else ["password"]

    def headers(self, connection: Connection[Any]) -> dict[str, str]:
        return {"Authorization": f"Basic {basic_token(self.user, self.password)}"}

    def secrets(self) -> Iterator[str]:
        yield from (as_password(getattr(self, name)) for name in self.hidden_fields())
        yield basic_token(self.user, self.password)
        if self.user and self.password:
            yield f"{self.user}:{self.password}"


class OAuth2(Web):
    kind = ConnectionKind("oauth2", "OAuth 2", "shield-check", "A web service where you register an app", _HARMLESS)
    fix_for_403 = "add the scope that this needs to the connection, and sign in again"

    grant: Annotated[
        Literal["code", "client"],
        Form("Who signs in", "choice", choices={"code": "A person, once", "client": "The app by itself"}),
    ] = "code"
    sign_in_address: Annotated[
        Address,
        Form(
            "Sign-in address", "plain", "Also called the authorization URL.", "https://…", show_if={"grant": ["code"]}
        ),
    ] = ""
    token_address: Annotated[Address, Field(min_length=1), Form("Token address", "plain", placeholder="https://…")]
    client_id: Annotated[Key, Form("Client ID", "plain")]
    client_secret: Annotated[str, Field(max_length=4000), secret("Client secret")] = ""
    scopes: Annotated[
        str, Field(max_length=4000), Form("Scopes", "plain", "What Circus may do there, with spaces between.")
    ] = ""
    client_place: Annotated[
        Literal["header", "body"],
        Form(
            "The client secret is sent",
            "choice",
            choices={"header": "In a header", "body": "In the form"},
            advanced=True,
        ),
    ] = "header"
    test_path: _TestPath = ""

    @model_validator(mode="after")
    def _suits_its_grant(self) -> Self:
        if self.grant == "code" and not self.sign_in_address:
            raise ValueError("“Sign-in address” needs to be filled in.")
        if self.grant == "client" and not self.client_secret:
            raise ValueError("“Client secret” needs to be filled in.")
        return self

    def headers(self, connection: Connection[Any]) -> dict[str, str]:
        return {"Authorization": f"Bearer {connection.tokens.access}"}

    async def test(self, connection: Connection[Any], attempt: Attempt) -> str:
        """Where the address proves nothing, a new token does."""
        from runtime.outgoing.connections import Connections

        try:
            return await super().test(connection, attempt)
        except NotProven:
            if self.grant == "code" and not connection.tokens.refresh:
                raise
        await attempt.use(Connections).renew(connection)
        return f"{parse_address(self.token_address).host} gave this connection a new token."
