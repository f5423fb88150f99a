"""From a body that holds files to a payload in which they are references."""

from collections.abc import Mapping
from email.message import Message
from io import BytesIO
from mimetypes import guess_extension

from django.core.exceptions import SuspiciousOperation
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from django.utils.http import parse_header_parameters

from runtime.charsets import decode
from runtime.engine.errors import StepError
from runtime.engine.values import Value
from runtime.files.store import save_file
from runtime.triggers.uploads import save_upload
from runtime.webhooks.bodies import NOT_TEXT, Refused, charset_in, media_type_in

_UNREADABLE = "\ufffd"


def file_payload(body: bytes, headers: Mapping[str, str], workspace_id: int) -> dict[str, Value]:
    """For a body that is one file."""
    media_type, described = media_type_in(headers.get("content-type", "")), Message()
    described["Content-Disposition"] = headers.get("content-disposition", "")
    name = described.get_filename() or f"file{guess_extension(media_type) or ''}"
    return {"file": save_file(workspace_id, None, name, media_type, body)}


def multipart_payload(body: bytes, content_type: str, workspace_id: int) -> dict[str, Value]:
    """A field that comes several times is a list."""
    parts = _parts(body, content_type)
    try:
        saved = {
            name: [part if isinstance(part, str) else save_upload(workspace_id, part) for part in group]
            for name, group in parts.items()
        }
    except StepError as error:
        raise Refused(413, f"The call was refused: {error.message}.") from None
    return {name: values[0] if len(values) == 1 else values for name, values in saved.items()}


def _parts(body: bytes, content_type: str) -> "dict[str, list[str | UploadedFile[bytes]]]":
    charset = decode(b"", charset_in(content_type)).encoding
    boundary = parse_header_parameters(content_type)[1].get("boundary", "")
    # Django's parser takes a body that was cut short, and bytes that are not text, without a word.
    if not boundary or f"--{boundary}--".encode() not in body:
        raise Refused(400, "The multipart body is cut short, or Content-Type does not name its boundary.")
    meta = {"CONTENT_TYPE": f'multipart/form-data; boundary="{boundary}"', "CONTENT_LENGTH": len(body)}
    try:
        fields, files = MultiPartParser(meta, BytesIO(body), [TemporaryFileUploadHandler()], charset).parse()
    except MultiPartParserError:
        raise Refused(400, "The multipart body is damaged.") from None
    except SuspiciousOperation:
        raise Refused(
            413, "A multipart body holds at most 100 files, and 1,000 other fields of 32 MiB in all."
        ) from None
    except (LookupError, UnicodeError):
        raise Refused(400, NOT_TEXT) from None
    if body.count(b"\r\n") < 3:
        raise Refused(400, "The lines of a multipart body must end with CR LF.")
    parts: dict[str, list[str | UploadedFile[bytes]]] = {}
    for name, texts in fields.lists():
        if any(_UNREADABLE in text and text.encode() not in body for text in (name, *texts)):
            raise Refused(400, NOT_TEXT)
        parts[name] = [*texts]
    for name, uploads in files.lists():
        parts.setdefault(name, []).extend(uploads)
    return parts
