"""Awkward HTTP requests, byte by byte, since client libraries refuse to send many of them."""

import copy
import random
import socket
from collections import Counter
from contextlib import contextmanager, suppress
from http.client import HTTPResponse
from urllib.parse import quote

from runtime.engine.values import dump_json
from tests.deploy.awkward import TEXTS, TIMES, VALUES, places_in

_NOT_TEXT = [b"\xff\xfe", b"\xe9", b"\xed\xa0\x80", b"\x85", b"%ff", b"%ed%a0%80", b"%00", b"+2AA-", b"\\ud800"]
_BYTES = [*(text.encode() for text in TEXTS), *_NOT_TEXT]
_CHARSETS = b"utf-8 UTF-16 utf-7 latin-1 idna punycode unicode_escape base64 rot13 undefined x".split()


class Chance(random.Random):
    """Makes requests that are mostly usual. One with many faults is refused for the first, and tries no other.

    Hypothesis would spend most of so few requests on near copies of each other.
    """

    is_gentle = True

    def seldom(self, awkward, usual, one_in=6):
        return usual if self.is_gentle or self.randrange(one_in) else awkward()

    def text(self):
        return self.choice(_BYTES)

    def line(self):
        return self.text().translate(None, b"\0\n")

    def in_an_address(self):
        return quote(self.text(), "%").encode()

    def parameter(self):
        charset = self.seldom(self.line, self.choice(_CHARSETS))
        name = self.choice([b"charset", b"name", b"filename", b"boundary"])
        encoded = b"%s*=%s''%s" % (name, charset, self.in_an_address())
        return b"; " + self.choice([b"charset=" + charset, encoded, self.seldom(self.line, b"charset=" + charset, 2)])

    def media_type(self, usual):
        return usual + self.seldom(self.parameter, b"", 4)

    def headers(self, *names):
        return self.seldom(lambda: {self.choice(names): self.line() for _ in range(2)}, {}, 3)

    def query(self, *names):
        pairs = [(self.seldom(self.in_an_address, self.choice(names)), self.in_an_address()) for _ in range(2)]
        return self.seldom(lambda: b"&".join(map(b"=".join, pairs)), b"", 3)

    def torn(self, data):
        at, lost = self.randint(0, len(data)), self.choice([0, 1, 5, len(data)])
        return self.seldom(lambda: data[:at] + self.text() + data[at + lost :], data)

    def json_like(self, usual):
        whole = [copy.deepcopy(usual)]
        for _ in range(0 if self.is_gentle else self.choice([0, 1, 1, 1, 2])):
            holder, key = self.choice(list(places_in(whole)))
            holder[key] = self.seldom(lambda: "DEEP", copy.deepcopy(self.choice(VALUES)), 8)
            if isinstance(holder, dict) and not self.randrange(8):
                holder[self.choice(TEXTS)] = holder.pop(key)
        levels = self.choice([97, 99, 101, 300, 990, 20_000])
        return self.torn(dump_json(whole[0]).replace(b'"DEEP"', b"[" * levels + b"]" * levels))

    def form_like(self, usual):
        """A media type and a body. `usual` has bytes by name, or for a file its name and bytes."""
        if not self.is_gentle and not self.randrange(3):
            texts = {name: value for name, value in usual.items() if isinstance(value, bytes)}
            pairs = [b"%s=%s" % (name, self.seldom(self.in_an_address, text, 8)) for name, text in texts.items()]
            return self.media_type(b"application/x-www-form-urlencoded"), self.torn(b"&".join(pairs))
        body = b"".join(self._part(*pair) for pair in usual.items()) + b"--edge--\r\n"
        return self.media_type(b"multipart/form-data; boundary=edge"), self.torn(body)

    def _part(self, name, value):
        head = b'Content-Disposition: form-data; name="%s"' % self.seldom(self.line, name, 20)
        if isinstance(value, tuple):
            head += b'; filename="%s"%s' % (self.seldom(self.text, value[0]), self.seldom(self.parameter, b""))
            head += b"\r\nContent-Type: " + self.seldom(self.line, self.media_type(b"text/csv"))
            value = value[1]
        head += self.seldom(lambda: b"\r\nContent-Transfer-Encoding: base64", b"", 30)
        return b"--edge\r\n%s\r\n\r\n%s\r\n" % (head, self.seldom(self.text, value, 8))


def outcomes_of(count, exchange):
    """Counts what `exchange(chance)` gives. The first request is gentle, to show that they can get through."""
    chance, outcomes = Chance(1), Counter()
    for _ in range(count * TIMES):
        outcomes[exchange(chance)] += 1
        chance.is_gentle = False
    print(outcomes)
    return outcomes


@contextmanager
def sent(circus, method, target, headers, body=b""):
    """Gives the reply and its connection. That goes to the installation's own port, whatever the request says."""
    headers = {b"Host": b"127.0.0.1:%d" % circus.port, b"Content-Length": b"%d" % len(body)} | headers
    head = b"".join(b"%s: %s\r\n" % pair for pair in headers.items())
    request = b"%s %s HTTP/1.1\r\n%s\r\n%s" % (method, target, head, body)
    with socket.create_connection(("127.0.0.1", circus.port), 60) as connection, HTTPResponse(connection) as reply:
        with suppress(ConnectionError):
            connection.sendall(request)
        reply.begin()
        if reply.status >= 500:
            print(request[:1500])
            circus.faults.append(reply.status)
        yield reply, connection


def post(circus, target, headers, body):
    with sent(circus, b"POST", target, headers, body) as (reply, _):
        return reply.status
