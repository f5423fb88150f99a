from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from runtime.engine.effects import NEXT, Act, Call, Steps
from runtime.engine.errors import StepError, TooLarge
from runtime.engine.forms import Form
from runtime.engine.formulas.comparing import paid_text
from runtime.engine.formulas.fields import Formula
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scales import checked_json
from runtime.engine.scope import Scope
from runtime.engine.templates import Filled, Templates, unless_formula
from runtime.engine.values import Value, as_list, as_text, is_empty, shorten
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import ConnectionId, connection_form
from runtime.outgoing.credentials.servers import Smtp
from runtime.outgoing.files import is_file, not_a_file
from runtime.outgoing.mail_addresses import addresses_in

_MAX_CELLS = 20_000
_ADDRESSES = unless_formula(addresses_in)


class SendMail(Node):
    kind = Kind(
        type="SEND_MAIL",
        title="Send mail",
        group="Send",
        icon="mail",
        calls_out=True,
        passes_on=True,
        idle_seconds=60,
        summary="Send an e-mail, with tables and attachments",
        help="Sends one mail and passes the data on. If the server refuses one address, the mail goes to nobody. "
        "It is not safe to repeat: a mail that may have gone out is never sent again without asking a person.",
        synonyms=("email", "e-mail", "smtp", "gmail", "outlook", "write", "letter", "attach", "report"),
        example=Example(
            "Confirm an order.",
            {
                "connection": "CONNECTION-ID",
                "to": "{{ payload.email }}",
                "subject": "Your order {{ payload.id }}",
                "message": "Thank you. You ordered:",
                "table": "{{ payload.lines }}",
            },
            {"id": 7, "email": "ada@example.com", "lines": [{"Product": "Tea", "Quantity": 2}]},
        ),
    )

    connection: Annotated[ConnectionId, connection_form("Send through", Smtp)]
    to: Annotated[Filled, _ADDRESSES, Form("To", "value", "Put commas between several.", "ada@example.com")]
    subject: Annotated[str, Field(min_length=1), Form("Subject", "text")]
    message: Annotated[
        str, Form("Message", "text", "Sent as written. A list of rows in it becomes a table.", expects="long_text")
    ] = ""
    table: Annotated[Value, Form("Table", "value", "A list of rows, shown below the message.", expects="list")] = None
    attachments: Annotated[Value, Form("Attachments", "value", "A file, or a list of files.", "Pick a file")] = None
    cc: Annotated[Value, _ADDRESSES, Form("Copy to", "value", advanced=True)] = None
    bcc: Annotated[Value, _ADDRESSES, Form("Hidden copy to", "value", advanced=True)] = None
    reply_to: Annotated[Value, _ADDRESSES, Form("Replies go to", "value", advanced=True)] = None

    def compile(self, templates: Templates) -> Act:
        typed = {"to": self.to, "cc": self.cc, "bcc": self.bcc, "replyTo": self.reply_to}
        addresses = {name: templates.value(setting) for name, setting in typed.items()}
        subject, pieces = templates.text(self.subject), templates.pieces(self.message)
        table, attachments = templates.value(self.table), templates.value(self.attachments)

        def act(scope: Scope) -> Steps:
            letter: dict[str, Value] = {name: addresses_in(listed(scope)) for name, listed in addresses.items()}
            if not letter["to"]:
                raise StepError("“To” came out empty, so there is nobody to send the mail to")
            rows = table(scope)
            blocks = [*_blocks(pieces, scope), *([] if is_empty(rows) else [_table(rows)])]
            letter |= {
                "subject": shorten(subject(scope), 500),
                "blocks": [block for block in blocks if block],
                "attachments": list(_files(attachments(scope))),
            }
            checked_json(letter)
            summary = shorten(f"Mail “{shorten(letter['subject'], 80)}” to {', '.join(letter['to'])}", 200)
            yield Call(_perform, {"connection": self.connection, "letter": letter}, summary, safe_to_repeat=False)
            return NEXT, scope.payload, None

        return act

    def describe(self, words: Words) -> str:
        to = ", ".join(map(as_text, self.to)) if isinstance(self.to, list) else as_text(self.to)
        return f"Mail “{words(self.subject)}” to {words(to)}"


def _blocks(pieces: list[str | Formula], scope: Scope) -> Iterator[Value]:
    text = ""
    for piece in pieces:
        value = piece if isinstance(piece, str) else piece(scope)
        if isinstance(value, list) and all(isinstance(row, dict) for row in value):
            yield from (text.strip("\n"), _table(value) if value else "")
            text = ""
        else:
            text += paid_text(scope, value)
    yield text.strip("\n")


def _table(value: Value) -> Value:
    if isinstance(value, dict) and not any(isinstance(field, list) for field in value.values()):
        value = [value]
    rows = [row if isinstance(row, dict) else {"": row} for row in as_list(value)]
    if len(rows) * len({name for row in rows for name in row}) > _MAX_CELLS:
        raise TooLarge(
            f"the table has more than {_MAX_CELLS:,} cells; make a file of it with Write table and attach that"
        )
    return {"rows": rows} if any(rows) else ""


def _files(value: Value) -> Iterator[Value]:
    if isinstance(value, list):
        for member in value:
            yield from _files(member)
    elif is_file(value):
        yield value
    elif not is_empty(value):
        raise not_a_file(value)


async def _perform(request: Value, attempt: Attempt) -> None:
    from runtime.outgoing.smtp import send_letter

    await send_letter(request["connection"], request["letter"], attempt)
