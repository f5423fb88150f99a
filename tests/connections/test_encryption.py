"""TLS for mail and databases, in an installation that trusts the tests' own authority."""

import shutil
import ssl
from contextlib import ExitStack, closing
from email.policy import SMTP
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
import trustme

from tests.support.connections import connect, postgres_settings, try_out
from tests.support.dovecot import Dovecot
from tests.support.flows import flow, node, start
from tests.support.forms import runs_of
from tests.support.installation import Installation
from tests.support.mariadb import MariaDb
from tests.support.servers import Postgres
from tests.support.smtp import Smtp
from tests.support.waiting import until


@pytest.fixture(scope="module")
def trusting(tmp_path_factory):
    """Its certificate is for localhost, so 127.0.0.1 is the same server under a wrong name."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    certificate, context = authority.issue_cert("localhost"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    with ExitStack() as stack:
        dovecot = stack.enter_context(closing(Dovecot()))
        (folder / "trusted.pem").write_bytes(authority.cert_pem.bytes() + Path(dovecot.ca_file).read_bytes())
        environment = {"SSL_CERT_FILE": str(folder / "trusted.pem"), "PGPASSWORD": "of Circus's own database"}
        circus = stack.enter_context(closing(Installation("memory", environment=environment)))

        def test(kind, **settings):
            return try_out(circus, connect(circus, kind, **settings))

        yield SimpleNamespace(circus=circus, test=test, context=context, pem=folder / "server.pem", dovecot=dovecot)


@pytest.mark.parametrize(("security", "option"), [("starttls", "tls_context"), ("tls", "ssl_context")])
def test_mail_is_sent_only_to_the_server_that_the_certificate_names(trusting, security, option):
    with closing(Smtp(**{option: trusting.context})) as smtp:
        settings = smtp.settings | {"security": security}
        assert trusting.test("smtp", **settings | {"host": "localhost"})["works"]
        assert "no secure connection" in trusting.test("smtp", **settings)["message"].lower()


@pytest.mark.parametrize("security", ["none", "starttls", "tls"])
def test_a_mailbox_is_signed_in_to(trusting, security):
    server = trusting.dovecot
    port = server.tls_port if security == "tls" else server.port
    settings = {"host": "127.0.0.1", "port": port, "security": security, "user": server.user}
    assert (
        trusting.test("imap", **settings, password=server.password)["message"]
        == "Signed in. The inbox holds 0 messages."
    )


@pytest.mark.parametrize(("security", "option"), [("starttls", "tls_context"), ("tls", "ssl_context")])
def test_a_mail_sent_over_tls_is_read_over_tls_as_it_was_written(trusting, security, option):
    circus, dovecot = trusting.circus, trusting.dovecot
    server = {
        "host": "localhost",
        "security": security,
        "port": dovecot.tls_port if security == "tls" else dovecot.port,
    }
    account = connect(circus, "imap", **server, user=security, password=dovecot.password)
    watching = circus.publish(flow("start > end", start=start(mailbox={"connection": account, "everySeconds": 1})))
    subject, sender = "Größe und Maße für die Bestellung № 4711 " * 3 + "😀", "Müller, Zoë"
    with closing(Smtp(**{option: trusting.context}, require_starttls=security == "starttls")) as smtp:
        connection = smtp.connection(
            circus, host="localhost", security=security, sender=f'"{sender}" <zoe@example.com>'
        )
        write = node("WRITE_TABLE", items="{{ payload }}", format="csv", name="März 2030")
        letter = {
            "to": "desk@example.com",
            "subject": subject,
            "message": "A\n.\nÖ",
            "attachments": "{{ payload.file }}",
        }
        send = node("SEND_MAIL", connection=connection, **letter)
        circus.run(flow("start > write > send > end", write=write, send=send), [{"a": "é"}])
    dovecot.deliver(smtp.mails[0].as_bytes(policy=SMTP.clone(refold_source="none")), security)
    mail = until(lambda: runs_of(circus, watching))[0]["input"]
    assert (mail["fromName"], mail["subject"], mail["text"]) == (sender, subject, "A\n.\nÖ")
    assert [file["name"] for file in mail["attachments"]] == ["März 2030.csv"]


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_mailbox_whose_certificate_is_not_trusted_is_not_signed_in_to(circus, trusting, security):
    server = trusting.dovecot
    settings = {
        "host": "127.0.0.1",
        "port": server.tls_port if security == "tls" else server.port,
        "security": security,
    }
    account = connect(circus, "imap", **settings, user=server.user, password=server.password)
    assert "no secure connection" in try_out(circus, account)["message"].lower()


def test_mysql_checks_the_certificate_unless_told_not_to(trusting):
    with closing(MariaDb(f"--ssl-cert={trusting.pem}", f"--ssl-key={trusting.pem}")) as maria:
        assert trusting.test("database", **maria.settings | {"host": "localhost", "security": "verified"})["works"]
        assert "secure connection" in trusting.test("database", **maria.settings | {"security": "verified"})["message"]
        assert trusting.test("database", **maria.settings | {"security": "unverified"})["works"]


def test_postgresql_checks_the_certificate_and_never_gets_circuss_own_password(trusting):
    with closing(Postgres()) as postgres:
        url = postgres.new_database()
        with psycopg.connect(url, autocommit=True) as database:
            data = Path(database.execute("SHOW data_directory").fetchone()[0])
            database.execute("CREATE USER guarded PASSWORD 'of Circus''s own database'")
        postgres.stop()
        for name in ("server.crt", "server.key"):
            (data / name).write_bytes(trusting.pem.read_bytes())
            (data / name).chmod(0o600)
            shutil.chown(data / name, data.owner())
        (data / "postgresql.auto.conf").write_text("ssl = on")
        (data / "pg_hba.conf").write_text("hostssl all guarded 127.0.0.1/32 scram-sha-256")
        postgres.start()
        settings = postgres_settings(url) | {"user": "guarded", "security": "verified", "host": "localhost"}
        assert "no password supplied" in trusting.test("database", **settings)["message"]
        settings["password"] = "of Circus's own database"
        assert trusting.test("database", **settings)["works"]
        assert "secure connection" in trusting.test("database", **settings | {"host": "127.0.0.1"})["message"]
        assert trusting.test("database", **settings | {"host": "127.0.0.1", "security": "unverified"})["works"]
