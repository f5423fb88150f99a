"""The bodies of HTTP requests other than JSON."""

import secrets
from urllib.parse import urlencode

from runtime.engine.values import FileText, Value, as_text, escape_controls
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.files import Files, bytes_of, check_size, is_file


async def encode_body(send: str, content: Value, attempt: Attempt) -> tuple[str, bytes]:
    """Its media type and its bytes. A form with a file in it goes as multipart."""
    if send == "file":
        if type(content) is str:
            return "text/plain; charset=utf-8", bytes_of(content)
        _, media_type, data = await attempt.use(Files).read(content)
        return escape_controls(media_type), data
    pairs = [(name, one) for name, value in content.items() for one in (value if isinstance(value, list) else [value])]
    if send == "form" and not any(is_file(value) for _, value in pairs):
        return "application/x-www-form-urlencoded", urlencode([(name, as_text(one)) for name, one in pairs]).encode()
    boundary, parts = secrets.token_hex(16), []
    for name, value in pairs:
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{_quoted(name)}"'
        if is_file(value) or (isinstance(value, FileText) and value.is_binary):
            file_name, media_type, data = await attempt.use(Files).read(value)
            head += f'; filename="{_quoted(file_name)}"\r\nContent-Type: {escape_controls(media_type)}'
        else:
            data = bytes_of(value) if type(value) is str else as_text(value).encode()
        parts += [f"{head}\r\n\r\n".encode(), data, b"\r\n"]
        check_size("The form", sum(map(len, parts)) if is_file(value) else 0)
    return f"multipart/form-data; boundary={boundary}", b"".join([*parts, f"--{boundary}--\r\n".encode()])


def _quoted(name: str) -> str:
    """As browsers do it."""
    return name.translate({0x22: "%22", 0x0D: "%0D", 0x0A: "%0A", 0x5C: "%5C"})
