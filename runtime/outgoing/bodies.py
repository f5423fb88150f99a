"""Forms and files as the bodies of HTTP requests, and adding fields to a body."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlencode

from runtime.engine.errors import StepError
from runtime.engine.values import BadJson, FileText, Value, as_text, dump_json, escape_controls, parse_json
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.files import Files, bytes_of, check_size, is_file

_FORM = "application/x-www-form-urlencoded"


async def encode_body(send: str, content: Value, attempt: Attempt) -> tuple[str, bytes]:
    """Its media type and its bytes. A form with a file in it goes as multipart."""
    if send == "file":
        if type(content) is str:
            return "text/plain; charset=utf-8", bytes_of(content)
        _, media_type, data = await attempt.use(Files).read(content)
        return escape_controls(media_type), data
    fields = [field for name, value in content.items() for field in in_brackets(name, value)]
    pairs = [(name, one) for name, value in fields for one in (value if isinstance(value, list) else [value])]
    if send == "form" and not any(is_file(value) for _, value in pairs):
        return _FORM, urlencode([(name, as_text(one)) for name, one in pairs]).encode()
    boundary, parts = secrets.token_hex(16), []
    for name, value in pairs:
        head = _head_of_part(boundary, name)
        if is_file(value) or (isinstance(value, FileText) and value.is_binary):
            file_name, media_type, data = await attempt.use(Files).read(value)
            head += f'; filename="{_quoted(file_name)}"\r\nContent-Type: {escape_controls(media_type)}'
        else:
            data = bytes_of(value) if type(value) is str else as_text(value).encode()
        parts += [f"{head}\r\n\r\n".encode(), data, b"\r\n"]
        check_size("The form", sum(map(len, parts)) if is_file(value) else 0)
    return f"multipart/form-data; boundary={boundary}", b"".join([*parts, f"--{boundary}--\r\n".encode()])


def in_brackets(name: str, value: Value) -> Iterator[tuple[str, Value]]:
    """`metadata[order]` for a group of fields, and `lines[0][price]` for rows. A list of plain values stays a list."""
    if _is_nested(value) and isinstance(value, dict):
        for inner, member in value.items():
            yield from in_brackets(f"{name}[{inner}]", member)
    elif isinstance(value, list) and any(map(_is_nested, value)):
        for position, member in enumerate(value):
            yield from in_brackets(f"{name}[{position}]", member)
    else:
        yield name, value


def _is_nested(value: Value) -> bool:
    return isinstance(value, dict | list) and not is_file(value)


def with_fields(body: bytes, content_type: str, fields: dict[str, str]) -> bytes:
    """A connection's key goes in last of all, so that a redirect to another host has the body without it."""
    media_type, _, boundary = content_type.partition("; boundary=")
    if media_type.startswith(_FORM):
        others = [pair for pair in body.split(b"&") if pair and pair.partition(b"=")[0].decode("latin-1") not in fields]
        return b"&".join([*others, urlencode(fields).encode()])
    if boundary:
        return (
            "".join(f"{_head_of_part(boundary, name)}\r\n\r\n{text}\r\n" for name, text in fields.items()).encode()
            + body
        )
    with suppress(BadJson):
        if isinstance(data := parse_json(body), dict):
            return dump_json(data | fields)
    raise no_place_for_fields()


def no_place_for_fields() -> StepError:
    message = "its connection puts the key among the data, so the request must send JSON fields or a form"
    return StepError(message, "BAD_CONNECTION", did_nothing=True, permanent=True)


def _head_of_part(boundary: str, name: str) -> str:
    return f'--{boundary}\r\nContent-Disposition: form-data; name="{_quoted(name)}"'


def _quoted(name: str) -> str:
    """As browsers do it."""
    return name.translate({0x22: "%22", 0x0D: "%0D", 0x0A: "%0A", 0x5C: "%5C"})
