"""From a request's body to a payload, as JSON."""

import codecs
from contextlib import suppress
from functools import lru_cache
from urllib.parse import parse_qs

from django.utils.http import parse_header_parameters

from runtime.engine.values import BadJson, Value, dump_json, tidied_json

NOT_TEXT = "The request is not text in its charset. Send UTF-8, or name it in Content-Type."

_MAX_FORM_FIELDS = 10_000
# These raise errors that nobody expects, give halves of surrogate pairs, or take time by the square of a body's size.
_NO_CHARSETS = {"idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape", "utf-7"}


class Refused(Exception):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def fields_in(encoded: str, charset: str = "utf-8") -> dict[str, Value]:
    """A field that comes several times is a list."""
    fields = parse_qs(
        encoded, keep_blank_values=True, encoding=charset, errors="strict", max_num_fields=_MAX_FORM_FIELDS
    )
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}


def payload_json_in(body: bytes, content_type: str) -> bytes:
    media_type = content_type.partition(";")[0].strip().lower()
    is_json = media_type.endswith(("/json", "+json"))
    if not body or (is_json and body.isspace()):
        return b"{}"
    if media_type.startswith("multipart/"):
        raise Refused(415, "Of the multipart types, a webhook takes only multipart/form-data.")
    charset = charset_in(content_type) if ";" in content_type else "utf-8"
    try:
        if is_json:
            return tidied_json(body if charset == "utf-8" else body.decode(charset).encode())
        text = body.decode(charset).removeprefix("\ufeff").encode().decode()  # Refuses halves of surrogate pairs.
        is_form = media_type == "application/x-www-form-urlencoded"
        # In a form, spaces and line breaks are encoded. Bare ones at its end come from the file it was sent from.
        return dump_json(fields_in(text.rstrip(" \r\n"), charset) if is_form else text)
    except BadJson as error:
        raise Refused(400, f"The request {error}.") from None
    except (LookupError, UnicodeError):
        raise Refused(400, NOT_TEXT) from None
    except ValueError:
        raise Refused(400, f"The form has more than {_MAX_FORM_FIELDS:,} fields.") from None


@lru_cache(maxsize=64)
def charset_in(content_type: str) -> str:
    """Refuses a header that cannot be read, and a codec that is no charset. An unknown name is given as it is."""
    try:
        charset = parse_header_parameters(content_type)[1].get("charset", "utf-8").lower()
        with suppress(LookupError):
            if not (codec := codecs.lookup(charset))._is_text_encoding or codec.name in _NO_CHARSETS:
                raise Refused(400, NOT_TEXT)
    except ValueError:
        raise Refused(400, NOT_TEXT) from None
    return charset
