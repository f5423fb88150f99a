"""A real SMTP server on loopback that keeps the mail it gets."""

import email
import email.policy
import logging

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.connections import connect
from tests.support.servers import free_port

# At every sign-in, aiosmtpd warns of its own use of a deprecated name.
logging.getLogger("mail.log").setLevel(logging.ERROR)


class Smtp:
    """`mails` are EmailMessages, each with its envelope's `recipients`. Set `refuse[address]` to a reply line."""

    user, password = "circus", "correct horse/battery+staple"

    def __init__(self, **options):
        self.port, self.mails, self.refuse = free_port(), [], {}
        options = {"authenticator": self._authenticate, "auth_require_tls": False, **options}
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="test", ready_timeout=60, **options)
        self._controller.start()

    def _authenticate(self, server, session, envelope, mechanism, given):
        if (given.login.decode(), given.password.decode()) == (self.user, self.password):
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 Not {given.password.decode()}")

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return self.refuse.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients = envelope.rcpt_tos
        self.mails.append(mail)
        return "250 OK"

    @property
    def settings(self):
        server = {"host": "127.0.0.1", "port": self.port, "security": "none"}
        return server | {"sender": "Circus <circus@example.com>", "user": self.user, "password": self.password}

    def connection(self, circus, **changes):
        """The id of a new connection to this server."""
        return connect(circus, "smtp", **self.settings | changes)

    def close(self):
        self._controller.stop()


def text_of(mail, kind="plain"):
    return mail.get_body(kind).get_content().replace("\r\n", "\n")
