"""A flow's form, as a browser without scripts sends it."""

import html
import re
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit

BOUNDARY = "----circus-test"
MULTIPART = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}


def multipart(pairs):
    """A value is text, or a file's name and bytes."""
    body = b""
    for name, value in pairs.items() if isinstance(pairs, dict) else pairs:
        named, data = (f'; filename="{value[0]}"', value[1]) if isinstance(value, tuple) else ("", value)
        body += f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"{named}\r\n\r\n'.encode()
        body += (data.encode() if isinstance(data, str) else data) + b"\r\n"
    return body + f"--{BOUNDARY}--\r\n".encode()


@dataclass
class Page:
    url: str
    status: int
    markup: str
    cookie: str

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.markup.partition("<body>")[2])).split())

    def send(self, answers):
        copy = re.search(r'name="(circus-copy)" value="([^"]*)"', self.markup).groups()
        return visit(self.url, self.cookie, multipart([copy, *answers.items()]))

    def again(self):
        return visit(self.url, self.cookie)


def visit(url, cookie="", body=None):
    """Follows redirects, and keeps a session that it is given on the way."""
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc, timeout=120)
    try:
        connection.request("POST" if body else "GET", address.path, body, {"Cookie": cookie, **MULTIPART})
        reply = connection.getresponse()
        markup = reply.read().decode()
    finally:
        connection.close()
    cookie = "; ".join([cookie, *(each.partition(";")[0] for each in reply.headers.get_all("Set-Cookie", ()))])
    if location := reply.getheader("Location"):
        return visit(urljoin(url, location), cookie)
    return Page(url, reply.status, markup, cookie)


def session_of(circus, email=None):
    sessions, email = vars(circus).setdefault("form_sessions", {}), email or circus.email
    if email not in sessions:
        page = visit(circus.command("link", email))
        token = re.search(r'name="(csrfmiddlewaretoken)" value="([^"]*)"', page.markup).groups()
        sessions[email] = visit(page.url, page.cookie, multipart([token])).cookie
    return sessions[email]


def form_url(circus, flow):
    return circus.get(f"flows/{flow['id']}/ways/")["formUrl"]


def runs_of(circus, flow):
    """In full, oldest first."""
    return [circus.read(run) for run in circus.every(f"runs/?flow={flow['id']}")][::-1]
