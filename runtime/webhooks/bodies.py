"""From a request's body to a payload, as JSON."""

from email.message import Message
from urllib.parse import parse_qs

from runtime.engine.values import BadJson, Value, dump_json, tidied_json

NOT_TEXT = "The request is not text in its charset. Send UTF-8, or name it in Content-Type."

_MAX_FORM_FIELDS = 10_000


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
    if not body or body.isspace():
        return b"{}"
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type.startswith("multipart/"):
        raise Refused(415, "Of the multipart types, a webhook takes only multipart/form-data.")
    charset = charset_in(content_type) if ";" in content_type else "utf-8"
    try:
        if media_type.endswith(("/json", "+json")):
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


def charset_in(content_type: str) -> str:
    header = Message()
    header["Content-Type"] = content_type
    return header.get_content_charset("utf-8")
