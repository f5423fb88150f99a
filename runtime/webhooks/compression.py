"""Unpacking a body that was sent with a Content-Encoding."""

import gzip
import zlib
from collections.abc import Mapping
from io import BytesIO

from runtime.engine.values import MAX_JSON_BYTES
from runtime.webhooks.bodies import Refused


def compression_in(headers: Mapping[str, str]) -> str:
    """Empty for none. Some senders write a charset into this header, which is no reason to refuse them."""
    name = headers.get("content-encoding", "").strip().lower().removeprefix("x-")
    return name if any(known in name for known in ("gzip", "deflate", "br", "zstd", "compress")) else ""


def unpacked(body: bytes, compression: str) -> bytes:
    """Stops at the limit, since a few kilobytes can unpack to gigabytes."""
    try:
        if compression == "gzip":
            data, is_whole = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_JSON_BYTES + 1), True
        elif compression == "deflate":
            stream = zlib.decompressobj()
            data, is_whole = stream.decompress(body, MAX_JSON_BYTES + 1), stream.eof and not stream.unused_data
        else:
            raise Refused(415, "A webhook unpacks only gzip and deflate. Use one of them, or no Content-Encoding.")
    except (OSError, EOFError, zlib.error):
        data, is_whole = b"", False
    if len(data) > MAX_JSON_BYTES:
        raise Refused(413, f"Unpacked, the request is larger than {MAX_JSON_BYTES >> 20} MiB. Send less at a time.")
    if not is_whole:
        raise Refused(400, f"The request is cut short, or is not packed with {compression} as Content-Encoding says.")
    return data
