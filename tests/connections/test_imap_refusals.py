import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.connections import connect, try_out

PASSWORD = "tea-for-two-8841"


@pytest.mark.parametrize(
    ("refusal", "told"),
    [
        ("[UNAVAILABLE] Backend is down", "cannot let Circus in just now ([UNAVAILABLE] Backend is down)"),
        ("[ALERT] IMAP is off for this account", "did not let Circus in ([ALERT] IMAP is off for this account)"),
        (f"[AUTHENTICATIONFAILED] Not {PASSWORD}", "the name and password ([AUTHENTICATIONFAILED] Not ••••)"),
    ],
)
def test_a_refusal_is_told_in_the_servers_own_words(circus, refusal, told):
    def refuse():
        with server.accept()[0] as line, line.makefile("rwb", 0) as stream:
            stream.write(b"* OK ready\r\n")
            for command in stream:
                tag, verb, *_ = command.split()
                is_login = verb == b"LOGIN"
                stream.write(
                    b"%s NO %s\r\n" % (tag, refusal.encode())
                    if is_login
                    else b"* CAPABILITY IMAP4rev1\r\n%s OK Done\r\n" % tag
                )

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        server.settimeout(60)
        pool.submit(refuse)
        settings = {"host": "127.0.0.1", "port": server.getsockname()[1], "security": "none"}
        assert told in try_out(circus, connect(circus, "imap", **settings, user="desk", password=PASSWORD))["message"]
