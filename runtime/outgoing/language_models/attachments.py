"""The files that go to a model beside a prompt: pictures and PDFs as they are, and text files as their text."""

import mimetypes
from dataclasses import dataclass
from functools import partial

from runtime.charsets import decode, is_text_type
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.values import Value, as_text, shorten
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.blocking import in_thread
from runtime.outgoing.files import FILE_KEY, Files

MAX_ATTACHED_BYTES = 20 * 1024 * 1024
PDF = "application/pdf"

_PICTURES = frozenset({"image/jpeg", "image/png", "image/gif", "image/webp"})


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    content: str | bytes


def readable_type(reference: dict[str, Value]) -> str | None:
    """The file's media type, if models read that type. Senders mislabel files, so the name's ending counts too."""
    for media_type in (mimetypes.guess_type(as_text(reference.get("name")))[0] or "", as_text(reference.get("type"))):
        if media_type in {*_PICTURES, PDF} or is_text_type(media_type):
            return media_type
    return None


async def load_attachments(messages: list[dict[str, Value]], attempt: Attempt) -> dict[str, Attachment]:
    """The messages' files, by their ids."""
    attachments, size_bytes = {}, 0
    references = {reference[FILE_KEY]: reference for message in messages for reference in message.get("files", ())}
    for file_id, reference in references.items():
        name, stored_type, data = await attempt.use(Files).read(reference)
        if (media_type := readable_type({"name": name, "type": stored_type})) is None:
            raise StepError(
                f"a model cannot read the file “{shorten(name, 60)}”; it reads pictures, PDFs and text files, so "
                "leave this file out of the prompt, or put Read table before this step for a spreadsheet",
                permanent=True,
            )
        if (size_bytes := size_bytes + len(data)) > MAX_ATTACHED_BYTES:
            raise TooLarge(f"the files for the model are larger than {MAX_ATTACHED_BYTES >> 20} MiB; give it fewer")
        is_text = media_type not in {*_PICTURES, PDF}
        attachments[file_id] = Attachment(
            name, media_type, (await in_thread(partial(decode, data))).text if is_text else data
        )
    return attachments
