"""The call behind HTTP request and the operations of services."""

import base64
from dataclasses import replace
from functools import partial

from yarl import URL

from runtime.engine.effects import Call
from runtime.engine.errors import TooLarge
from runtime.engine.redaction import Redactor
from runtime.engine.values import MAX_JSON_BYTES, FileText, Value
from runtime.outgoing.addresses import BELOW_CONNECTION
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.bodies import encode_body
from runtime.outgoing.connections import Connections
from runtime.outgoing.credentials.web import Web
from runtime.outgoing.files import MAX_FILE_BYTES, Files
from runtime.outgoing.headers import is_credential
from runtime.outgoing.http import Reply, Request, parse_address, send, with_headers
from runtime.outgoing.signing import send_signed

SAFE_METHODS = frozenset({"GET", "HEAD", "PUT", "DELETE"})
READING_METHODS = frozenset({"GET", "HEAD"})
MAX_DOCUMENT_BYTES = 10 * 1024 * 1024


async def fetch(
    request: Value, headers: dict[str, str], body: bytes | None, attempt: Attempt, max_reply_bytes: int = MAX_JSON_BYTES
) -> Reply:
    """Takes `method`, `url`, and perhaps a `connection`."""
    url = request["url"]
    request_to = partial(Request, request["method"], headers=headers, body=body, max_reply_bytes=max_reply_bytes)
    if not request.get("connection"):
        return await send(request_to(parse_address(url, encoded=True)), attempt)
    connection = await attempt.use(Connections).open(request["connection"], Web)
    if url.startswith(f"{BELOW_CONNECTION}/"):
        address = connection.settings.below(url.removeprefix(BELOW_CONNECTION))
    else:
        address = parse_address(url, encoded=True)
    return await send_signed(request_to(address), connection, attempt)


async def fetch_document(request: Value, accept: str, attempt: Attempt) -> Reply:
    """A page or a feed, to be parsed."""
    reply = await fetch(request | {"method": "GET"}, {"Accept": accept}, None, attempt)
    if len(reply.body) > MAX_DOCUMENT_BYTES:
        raise TooLarge(f"what is at this address is larger than {MAX_DOCUMENT_BYTES >> 20} MiB, too much to read")
    return reply


async def perform_request(request: Value, attempt: Attempt) -> Value:
    defaults, body = {"Idempotency-Key": attempt.idempotency_key}, None
    if request["json"] is not None:
        defaults["Content-Type"], body = "application/json", request["json"].encode()
    elif "send" in request:
        defaults["Content-Type"], body = await encode_body(request["send"], request["content"], attempt)
    headers = with_headers(defaults, request["headers"])
    if defaults.get("Content-Type", "").startswith("multipart/"):  # A typed one would lack the boundary.
        headers = with_headers(headers, {"Content-Type": defaults["Content-Type"]})
    reply = await fetch(request, headers, body, attempt, MAX_FILE_BYTES if "saveAs" in request else MAX_JSON_BYTES)
    if "saveAs" in request:
        data = Redactor(attempt.secrets).data(reply.body)
        file = await attempt.use(Files).write(request["saveAs"], reply.media_type, data)
        return {"status": reply.status, "headers": reply.headers, "body": file}
    read = partial(reply.content, has_acted=request["method"] not in READING_METHODS)
    content = await attempt.compute(len(reply.body), read)
    result = {"status": reply.status, "headers": reply.headers, "body": content}
    if isinstance(content, FileText):
        # Masked before it becomes base64, which a mask would spoil.
        typed = [value for name, value in request["headers"].items() if is_credential(name)]
        result["bytes"] = base64.b64encode(Redactor([*attempt.secrets, *typed]).data(content.data)).decode()
    if "page" in request:
        result["url"] = str(reply.address)
    return result


def with_changes(call: Call, changes: dict[str, Value]) -> Call:
    return replace(call, request=call.request | changes, subject=call.subject and call.subject | changes)


def for_page(call: Call, address: URL, page: int) -> Call:
    return replace(with_changes(call, {"url": str(address), "page": page}), summary=f"{call.summary}, page {page}")


def with_its_bytes(reply: Value) -> Value:
    """The result of `perform_request` as a payload."""
    if "bytes" not in reply:
        return reply
    file = FileText(reply["body"], base64.b64decode(reply["bytes"]))
    return {"status": reply["status"], "headers": reply["headers"], "body": file}
