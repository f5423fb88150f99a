"""Connections to mail servers and databases."""

from __future__ import annotations

import ipaddress
import re
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, Field, StringConstraints

from runtime.engine.errors import StepError
from runtime.engine.forms import Form
from runtime.engine.values import counted
from runtime.outgoing import guard
from runtime.outgoing.blocking import in_thread
from runtime.outgoing.credentials.declaring import ConnectionKind, Credentials, secret
from runtime.outgoing.mail_addresses import one_address

if TYPE_CHECKING:
    from runtime.outgoing.attempts import Attempt
    from runtime.outgoing.connections import Connection


def _check_host(text: str) -> str:
    """A name or an address, and so never a socket's path or a list of hosts, which database drivers would take."""
    host = text.strip().lower().rstrip(".")
    with suppress(ValueError):
        return str(ipaddress.ip_address(host.strip("[]")))
    with suppress(UnicodeError):
        if re.fullmatch(r"[\w-]+(\.[\w-]+)*", host := host.encode("idna").decode()):
            return host
    raise ValueError("Write the server's name alone, such as mail.example.com. The port has a place of its own.")


def _check_sender(text: str) -> str:
    try:
        one_address(text)
    except StepError as error:
        raise ValueError(f"{error.message}.") from None
    return text.strip()


def _check_no_control(text: str) -> str:
    if re.search(r"[\x00-\x1f]", text):
        raise ValueError("It holds a line break or another control character. Type it again.")
    return text


_Line: TypeAlias = Annotated[str, Field(max_length=1000), AfterValidator(_check_no_control)]
_Name: TypeAlias = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500), AfterValidator(_check_no_control)
]
_Host: TypeAlias = Annotated[str, Field(min_length=1, max_length=255), AfterValidator(_check_host)]
_Port: TypeAlias = Annotated[
    int | None, Field(ge=1, le=65535), Form("Port", "number", "Leave it empty for the usual one.")
]
_MailSecurity: TypeAlias = Literal["tls", "starttls", "none"]
_MAIL_SECURITY = Form("Encryption", "choice", choices={"starttls": "STARTTLS", "tls": "SSL/TLS", "none": "None"})
_APP_PASSWORD = secret("Password", "Gmail, iCloud and others want an “app password” here, not your usual one.")


def _presets(protocol: str, security: str) -> dict[str, dict[str, str]]:
    domains = {"Gmail": "gmail.com", "iCloud": "mail.me.com", "Yahoo": "mail.yahoo.com", "Fastmail": "fastmail.com"}
    return {name: {"host": f"{protocol}.{domain}", "security": security} for name, domain in domains.items()}


class Server(Credentials):
    def where(self) -> tuple[str, int]:
        """Its host and port."""
        raise NotImplementedError

    def connect(self, connection: Connection[Any], timeout_seconds: float) -> socket.socket:
        """A plain socket that has passed the guard. It blocks."""
        return guard.connect(*self.where(), may_be_private=connection.may_be_private, timeout_seconds=timeout_seconds)


class Smtp(Server):
    kind = ConnectionKind(
        "smtp",
        "Sending mail",
        "send",
        "A mail account to send from (SMTP)",
        frozenset({"sender"}),
        _presets("smtp", "starttls"),
    )

    sender: Annotated[
        _Name, AfterValidator(_check_sender), Form("Send as", "plain", placeholder="Shop <shop@example.com>")
    ]
    host: Annotated[_Host, Form("Server", "plain", "Your mail provider's help pages name it.", "smtp.example.com")]
    security: Annotated[_MailSecurity, _MAIL_SECURITY] = "starttls"
    port: _Port = None
    user: Annotated[_Line, Form("User name", "plain", "Often your mail address.")] = ""
    password: Annotated[_Line, _APP_PASSWORD] = ""

    def where(self) -> tuple[str, int]:
        return self.host, self.port or {"starttls": 587, "tls": 465, "none": 25}[self.security]

    def secrets(self) -> Iterator[str]:
        yield from (self.password, f"\0{self.user}\0{self.password}") if self.password else ()

    def describe(self) -> str:
        return f"{one_address(self.sender).addr_spec} through {self.host}"

    async def test(self, connection: Connection[Any], attempt: Attempt) -> str:
        from runtime.outgoing.smtp import signed_in

        async with signed_in(connection, attempt) as server:
            await server.mail(one_address(self.sender).addr_spec)
        return f"{self.host} is ready to take mail from {one_address(self.sender).addr_spec}. None was sent."


class Imap(Server):
    kind = ConnectionKind(
        "imap", "Mailbox", "inbox", "A mailbox whose new mail starts flows (IMAP)", presets=_presets("imap", "tls")
    )

    host: Annotated[_Host, Form("Server", "plain", "Your mail provider's help pages name it.", "imap.example.com")]
    security: Annotated[_MailSecurity, _MAIL_SECURITY] = "tls"
    port: _Port = None
    user: Annotated[_Name, Form("User name", "plain", "Often your mail address.")]
    password: Annotated[_Line, Field(min_length=1), _APP_PASSWORD]

    def where(self) -> tuple[str, int]:
        return self.host, self.port or (993 if self.security == "tls" else 143)

    def secrets(self) -> Iterator[str]:
        yield from (self.password, f"\0{self.user}\0{self.password}")

    def describe(self) -> str:
        return f"{self.user} at {self.host}"

    async def test(self, connection: Connection[Any], attempt: Attempt) -> str:
        from runtime.outgoing.imap import count_inbox

        count = await in_thread(lambda: count_inbox(connection, attempt.idle_seconds))
        return f"Signed in. The inbox holds {counted(count, 'message')}."


class Database(Server):
    kind = ConnectionKind("database", "Database", "database", "PostgreSQL, MySQL or MariaDB")

    engine: Annotated[
        Literal["postgresql", "mysql"],
        Form("Type", "choice", choices={"postgresql": "PostgreSQL", "mysql": "MySQL or MariaDB"}),
    ] = "postgresql"
    host: Annotated[_Host, Form("Server", "plain", placeholder="db.example.com")]
    port: _Port = None
    database: Annotated[_Name, Form("Database", "plain")]
    user: Annotated[_Name, Form("User name", "plain", "Flows can do whatever this user may do.")]
    password: Annotated[_Line, secret("Password")] = ""
    security: Annotated[
        Literal["verified", "unverified", "none"],
        Form(
            "Encryption",
            "choice",
            choices={"verified": "On", "unverified": "On, with any certificate", "none": "None"},
        ),
    ] = "verified"

    def where(self) -> tuple[str, int]:
        return self.host, self.port or (5432 if self.engine == "postgresql" else 3306)

    def describe(self) -> str:
        return f"{self.database} on {self.host}"

    async def test(self, connection: Connection[Any], attempt: Attempt) -> str:
        from runtime.outgoing.databases import Query, run_query

        await run_query(connection, Query(["SELECT 1"], []), attempt)
        return f"Signed in to {self.database} as {self.user}."
