"""Gmail takes and gives whole mails, so these calls compose and read them as Send mail and a mailbox do."""

import base64
from functools import partial

import msgspec

from runtime.engine.errors import StepError, TooLarge
from runtime.engine.values import Value
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.blocking import in_thread
from runtime.outgoing.fetching import fetch
from runtime.outgoing.files import Files
from runtime.outgoing.letters import compose
from runtime.outgoing.mail_addresses import one_address
from runtime.triggers.mailboxes.reading import read_mail

MAX_MAIL_BYTES = 35 * 1024 * 1024
_MAX_REPLY_BYTES = 100 * 1024 * 1024
"""Gmail receives mails of up to 70 MB, and gives them in Base64."""


class _Message(msgspec.Struct, rename="camel"):
    id: str
    raw: str
    internal_date: str
    label_ids: list[str] = []


async def upload_letter(request: Value, attempt: Attempt) -> Value:
    letter, files, size_bytes = request["letter"], [], 0
    for reference in letter["attachments"]:
        files.append(await attempt.use(Files).read(reference))
        if (size_bytes := size_bytes + len(files[-1].data) * 4 // 3) > MAX_MAIL_BYTES:
            raise TooLarge("the attachments are more than Gmail takes, which is about 25 MB; send a link instead")
    mail = await in_thread(partial(compose, letter, one_address(request["from"]), attempt.idempotency_key, files))
    if hidden := [one_address(text).addr_spec for text in letter["bcc"]]:  # Gmail has no envelope, and removes this.
        mail = b"Bcc: " + ",\r\n ".join(hidden).encode() + b"\r\n" + mail
    return {"body": (await fetch(request, {"Content-Type": "message/rfc822"}, mail, attempt)).content()}


async def fetch_mail(request: Value, attempt: Attempt) -> Value:
    reply = await fetch(request, {}, None, attempt, _MAX_REPLY_BYTES)
    try:
        message = msgspec.json.decode(reply.body, type=_Message)
    except msgspec.DecodeError as error:
        raise StepError(f"Gmail did not answer as documented ({error})", "BAD_REPLY") from None
    with attempt.off_the_clock():
        raw = await in_thread(partial(base64.urlsafe_b64decode, f"{message.raw}=="))
        mail, attachments = await in_thread(partial(read_mail, raw, int(message.internal_date) / 1000))
    kept = [await attempt.use(Files).write(*attachment) for attachment in attachments if request["attachments"]]
    return {"id": message.id, **mail, "isUnread": "UNREAD" in message.label_ids, "attachments": kept}
