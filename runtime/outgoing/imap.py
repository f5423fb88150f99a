"""Signing in to a mailbox. Everything here blocks."""

import imaplib
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from runtime.charsets import decode
from runtime.engine.errors import StepError
from runtime.engine.redaction import Redactor
from runtime.engine.values import shorten
from runtime.outgoing import guard
from runtime.outgoing.connections import Connection
from runtime.outgoing.credentials.servers import Imap

# The codes in brackets are those of RFC 5530. Gmail gives only words for too many connections.
_PASSING_REFUSAL = re.compile(r"\[(?:UNAVAILABLE|INUSE|LIMIT|SERVERBUG)]|too many|temporar|try again", re.IGNORECASE)
_WRONG_PASSWORD = re.compile(r"\[AUTHENTICATIONFAILED]", re.IGNORECASE)


class _Mailbox(imaplib.IMAP4):
    def __init__(self, host: str, connected: socket.socket) -> None:
        self._connected = connected
        super().__init__(host)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._connected


@contextmanager
def signed_in(connection: Connection[Imap], timeout_seconds: float) -> Iterator[imaplib.IMAP4]:
    """What goes wrong with the server, also inside the block, becomes a StepError that holds no secret."""
    settings, redactor = connection.settings, Redactor(connection.secrets)
    connected = settings.connect(connection, timeout_seconds)
    try:
        if settings.security == "tls":
            connected = guard.tls_context().wrap_socket(connected, server_hostname=settings.host)
        mailbox = _Mailbox(settings.host, connected)
        try:
            if settings.security == "starttls":
                mailbox.starttls(guard.tls_context())
            _log_in(mailbox, connection)
            yield mailbox
            with suppress(imaplib.IMAP4.error, OSError):
                mailbox.logout()
        finally:
            with suppress(OSError):
                mailbox.shutdown()
    except ssl.SSLError:
        raise guard.not_secure(settings.host) from None
    except OSError:
        message = f"{settings.host} did not answer, or broke off; check the port and “Encryption”"
        raise StepError(message, "CONNECTION_LOST") from None
    except imaplib.IMAP4.error as error:
        raise StepError(redactor.text(f"{settings.host} said: {words_of(error)}"), "MAILBOX_ERROR") from None
    finally:
        connected.close()


def _log_in(mailbox: imaplib.IMAP4, connection: Connection[Imap]) -> None:
    settings = connection.settings
    try:
        if "AUTH=PLAIN" in mailbox.capabilities or not (settings.user + settings.password).isascii():
            mailbox.authenticate("PLAIN", lambda _: f"\0{settings.user}\0{settings.password}".encode())
        else:
            # imaplib quotes the password only.
            mailbox.login('"{}"'.format(settings.user.replace("\\", "\\\\").replace('"', '\\"')), settings.password)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error as error:
        raise _refusal(Redactor(connection.secrets).text(words_of(error)), connection) from None


def _refusal(said: str, connection: Connection[Imap]) -> StepError:
    """Servers also refuse a right password: when they are busy, or IMAP is switched off for the account."""
    host, said = connection.settings.host, shorten(said, 300)
    if _PASSING_REFUSAL.search(said):
        return StepError(f"{host} cannot let Circus in just now ({said})", "MAILBOX_ERROR")
    what = "did not accept the name and password" if _WRONG_PASSWORD.search(said) else "did not let Circus in"
    return StepError(
        f"{host} {what} ({said}); check the connection “{connection.name}”", "NOT_SIGNED_IN", permanent=True
    )


def words_of(answer: object) -> str:
    """What a server said, from one of imaplib's errors or answers, which hold text or bytes."""
    if isinstance(answer, Exception | list):
        return " ".join(map(words_of, answer.args if isinstance(answer, Exception) else answer))
    return " ".join((decode(answer).text if isinstance(answer, bytes) else str(answer or "")).split())


def count_inbox(connection: Connection[Imap], timeout_seconds: float) -> int:
    with signed_in(connection, timeout_seconds) as mailbox:
        status, counts = mailbox.select(readonly=True)
        if status != "OK":
            raise imaplib.IMAP4.error(f"{words_of(counts)} (when the inbox was opened)")
        return int(counts[0] or 0)
