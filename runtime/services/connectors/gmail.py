import re
from dataclasses import replace
from functools import partial
from http import HTTPStatus

from runtime.engine.errors import StepError
from runtime.engine.formulas.comparing import as_date
from runtime.engine.scales import checked_json, too_large
from runtime.engine.values import MAX_JSON_BYTES, Value, dump_json, shorten, wrong_value
from runtime.outgoing.credentials.services import Gmail
from runtime.outgoing.mail_addresses import addresses_in
from runtime.services.calling import Caller
from runtime.services.connectors.declaring import a_file, by_cursor, in_batches, most, named
from runtime.services.connectors.gmail_calls import fetch_mail, upload_letter
from runtime.services.operations import Calls, Connector, Input, Operation, Values
from runtime.services.requests import Ask

_ME = "/gmail/v1/users/me"
_BATCH = 1000
_MAIL = dict.fromkeys(["id", "from", "fromName", "replyTo", "subject", "date", "text", "html"], "")


def _addresses(name: str, label: str, *, required: bool = False) -> Input:
    help_text = "Put commas between several." if required else ""
    return Input(name, label, help_text, "list", required, advanced=not required, read=addresses_in)


_LETTER = (
    _addresses("to", "To", required=True),
    Input("subject", "Subject", required=True),
    Input("message", "Message", "Sent as written.", is_long=True),
    Input(
        "attachments", "Attachments", "A file, or a list of files.", "list", read=lambda files: [*map(a_file, files)]
    ),
    _addresses("cc", "Copy to"),
    _addresses("bcc", "Hidden copy to"),
    _addresses("replyTo", "Replies go to"),
)


def _write(path: str, caller: Caller, values: Values) -> Calls:
    if not values["to"]:
        raise StepError("“To” came out empty, so there is nobody to send the mail to")
    letter = {name: values.get(name, []) for name in ("to", "cc", "bcc", "replyTo", "attachments")}
    letter |= {"subject": shorten(values["subject"], 500), "blocks": [values.get("message", "")]}
    checked_json(letter)
    caller.title += f": “{shorten(values['subject'], 80)}” to {shorten(', '.join(values['to']), 80)}"
    profile = yield from caller.ask(Ask("GET", f"{_ME}/profile"))
    call = caller.call_for(Ask("POST", f"/upload{_ME}/{path}", query={"uploadType": "media"}))
    request = call.request | {"letter": letter, "from": profile["emailAddress"]}
    return {"id": (yield from caller.make(replace(call, perform=upload_letter, request=request)))["body"]["id"]}


def _phrase(text: str) -> str:
    """Gmail's search has no way to escape a quote, and looks for none."""
    return '"' + " ".join(re.sub(r'["“”„\\]', " ", text).split()) + '"'


def _find_mail(caller: Caller, values: Values) -> Calls:
    terms = [f"{name}:{_phrase(values[name])}" for name in ("from", "subject", "label") if name in values]
    terms += [_phrase(values["words"])] if "words" in values else []
    terms += ["is:unread"] if values.get("unread") else []
    terms += [f"after:{int(as_date(values['since'], caller.scope.zone).timestamp())}"] if "since" in values else []
    query = {"q": " ".join([*terms, values.get("search", "")]).strip(), "maxResults": min(values.get("most", 500), 500)}
    listed = yield from caller.rows(
        Ask("GET", f"{_ME}/messages", query=query), by_cursor("messages"), values.get("most")
    )
    mails, size_bytes = [], 0
    for found in listed:
        call = caller.call_for(Ask("GET", f"{_ME}/messages/{{id}}", found, {"format": "raw"}))
        request = call.request | {"attachments": values.get("attachments", False)}
        try:
            mails.append((yield from caller.make(replace(call, perform=fetch_mail, request=request))))
        except StepError as error:
            if error.details.get("status") != HTTPStatus.NOT_FOUND:  # Deleted since it was listed.
                raise
        else:
            if (size_bytes := size_bytes + len(dump_json(mails[-1]))) > MAX_JSON_BYTES:
                raise too_large()
    return mails


def _ids(mails: list[Value]) -> list[str]:
    ids = [mail.get("id") if isinstance(mail, dict) else mail for mail in mails]
    for mail, id_ in zip(mails, ids, strict=True):
        if not (isinstance(id_, str) and id_):
            raise wrong_value(mail, "is not a mail from “Find mail in Gmail”, or the ID of one")
    return list(dict.fromkeys(map(str, ids)))


def _label_mail(caller: Caller, values: Values) -> Calls:
    add: list[str] = []
    remove = [label for name, label in {"markRead": "UNREAD", "archive": "INBOX"}.items() if values.get(name)]
    if not (remove or "label" in values):
        raise StepError("there is nothing to do; name a label, or switch on marking as read or archiving")
    if values["mails"] and "label" in values:
        labels = {each["name"]: each["id"] for each in (yield from caller.ask(Ask("GET", f"{_ME}/labels")))["labels"]}
        if name := named(labels, values["label"]):
            add.append(labels[name])
        else:
            add.append((yield from caller.ask(Ask("POST", f"{_ME}/labels", body={"name": values["label"]})))["id"])

    def change(batch: list[str]) -> Calls:
        body = {"ids": batch, "addLabelIds": add, "removeLabelIds": remove}
        yield from caller.ask(Ask("POST", f"{_ME}/messages/batchModify", body=body, does="set"))
        return batch

    return {"changed": len((yield from in_batches(values["mails"], _BATCH, change)))}


CONNECTOR = Connector(
    Gmail,
    (
        Operation(
            key="send",
            title="Send mail with Gmail",
            summary="Send a mail from the account",
            help="Sends one mail, with any attachments. One that may have gone out is never sent again without asking.",
            synonyms=("write", "message", "attach", "notify"),
            card="Mail “{subject}” to {to}",
            inputs=_LETTER,
            course=partial(_write, "messages/send"),
            sample={"id": ""},
        ),
        Operation(
            key="draft",
            title="Draft a mail in Gmail",
            summary="Prepare a mail for a person to send",
            help="Puts a mail among the account's drafts, and sends nothing.",
            synonyms=("create", "write", "prepare", "save"),
            card="Draft “{subject}” to {to}",
            inputs=_LETTER,
            course=partial(_write, "drafts"),
            sample={"id": ""},
        ),
        Operation(
            key="find_mail",
            title="Find mail in Gmail",
            summary="Read the mails that match, newest first",
            help="Sends a list of mails, each with its sender, subject and text. They stay unread.",
            synonyms=("search", "read", "get", "list", "inbox", "unread", "attachments", "messages"),
            inputs=(
                Input("from", "From", narrows=True),
                Input("subject", "Subject has", narrows=True),
                Input("since", "Since", "A date, or a date and time."),
                Input("unread", "Only unread", type="boolean", default=False),
                Input("attachments", "Fetch the attachments", type="boolean", default=False),
                most("mails", 25),
                Input("words", "With the words", advanced=True, narrows=True),
                Input("label", "With the label", advanced=True, narrows=True),
                Input("search", "Search", "As typed in Gmail, such as has:attachment.", advanced=True, escape=_phrase),
            ),
            course=_find_mail,
            sample=[_MAIL | {"to": [], "cc": [], "isUnread": True, "attachments": []}],
        ),
        Operation(
            key="label_mail",
            title="Label mail in Gmail",
            summary="Label, archive or mark mails as read",
            help="Changes mails that were found before. A label that does not exist is made.",
            synonyms=("mark", "read", "archive", "tag", "move", "done"),
            card="Label {mails}",
            inputs=(
                Input("mails", "Mails", "One or a list, as “Find mail in Gmail” sends them.", "list", True, read=_ids),
                Input("label", "Add the label"),
                Input("markRead", "Mark as read", type="boolean", default=False),
                Input("archive", "Archive", type="boolean", default=False),
            ),
            course=_label_mail,
            sample={"changed": 0},
        ),
    ),
    synonyms=("google", "email", "e-mail"),
)
