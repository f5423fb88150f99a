import copy
import time
from collections.abc import Generator
from datetime import datetime
from decimal import Decimal
from math import ceil
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from runtime.engine.effects import Act, Call, Delegated, Effect, Steps, Stored
from runtime.engine.errors import StepError
from runtime.engine.forms import Form, refuse_repeats
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Filled, Pairs, Templates, unless_formula
from runtime.engine.values import Value, as_text, shorten
from runtime.nodes.approval_fields import AskedField
from runtime.nodes.patching import names_with, with_fields
from runtime.outgoing.approvals import Approvals
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.connections import connection_form
from runtime.outgoing.credentials.servers import Smtp
from runtime.outgoing.mail_addresses import addresses_in, one_address

MAX_REMINDERS = 50
_MAX_SECONDS = 366 * 86_400
_UNIT_SECONDS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_ROLES = {
    "": "Nobody else",
    "owner": "Any owner",
    "editor": "Any editor or owner",
    "operator": "Any operator, editor or owner",
    "viewer": "Anyone in the workspace",
}
_SAMPLE_ANSWER = {"decision": "approved", "by": "ada@example.com", "name": "Ada", "at": "2030-01-31T09:00:00+00:00"}


def emails_in(value: Value) -> list[str]:
    listed = [text for member in (value if isinstance(value, list) else [value]) for text in addresses_in(member)]
    return list(dict.fromkeys(one_address(text).addr_spec.lower() for text in listed))


async def _mail(request: Value, attempt: Attempt) -> Value:
    """Returns why some got none. A reminder that was overtaken by the next while the server was down is left out."""
    from runtime.outgoing.smtp import send_letter

    if request["isReminder"] and time.time() >= request["until"]:
        return []
    letters = await attempt.use(Approvals).letters(request["id"], is_reminder=request["isReminder"])
    failures = []
    for number, letter in enumerate(letters):
        own = copy.copy(attempt)
        own.idempotency_key += f"-{number}"
        try:
            await send_letter(request["connection"], letter, own)
        except StepError as error:
            failures.append(error)
    if failures and len(failures) == len(letters):
        raise failures[0]
    return [failure.message for failure in failures]


class Approval(Node):
    kind = Kind(
        type="APPROVAL",
        title="Approval",
        group="Decide",
        icon="user-check",
        shape="decision",
        ports={"approved": "Approved", "rejected": "Rejected", "timed_out": "No answer in time"},
        waits=True,
        sample_result={"answer": _SAMPLE_ANSWER | {"comment": "", "fields": {}}, "isSample": True},
        summary="Ask a person to approve or reject",
        help="Puts a question in people's inboxes and waits. With a mail connection, each also gets a mail with a "
        "link, and needs no account. The first answer decides, and the data goes on with “approval”: the decision, who "
        "made it and when, their comment and their fields. To escalate, wire “No answer in time” to a second Approval. "
        "The wait takes up nothing and survives a restart, and a retry does not ask again what was answered.",
        synonyms=("approve", "sign off", "ask", "review", "human", "manager", "confirm", "permission", "escalate"),
        example=Example(
            "Let an owner decide on an expense.",
            {"question": "Pay {{ payload.amount }} to {{ payload.name }}?", "role": "owner", "answerWithin": 5},
            {"name": "Ada", "amount": 640},
        ),
    )

    question: Annotated[Filled, Form("Question", "text", placeholder="May we pay this?")]
    people: Annotated[
        list[Annotated[Value, unless_formula(emails_in)]],
        BeforeValidator(lambda people: [people] if isinstance(people, str) else people),
        Form("Ask", "people"),
    ] = []
    role: Annotated[
        Literal["", "owner", "editor", "operator", "viewer"], Form("Also ask", "choice", choices=_ROLES)
    ] = ""
    starter_may_answer: Annotated[
        bool, Form("Whoever started the run may answer too", "toggle", "Otherwise only if named above, or if alone.")
    ] = False
    details: Annotated[Pairs, Form("Show them", "pairs", "What they need to know. Files can be opened.")] = {}
    connection: Annotated[
        str, connection_form("Mail them through", Smtp, "Without this, they find it in their inbox here.")
    ] = ""
    answer_within: Annotated[Decimal, Field(gt=0, le=_MAX_SECONDS), Form("Wait at most", "number")] = Decimal(7)
    unit: Annotated[
        Literal["days", "hours", "minutes", "seconds"],
        Form("Counted in", "choice", choices={unit: unit.title() for unit in _UNIT_SECONDS}),
    ] = "days"
    remind_every: Annotated[
        Decimal | None, Field(ge=Decimal("0.001")), Form("Remind them every", "number", "In the same unit.", "Never")
    ] = None
    fields: Annotated[
        list[AskedField],
        Field(max_length=20),
        Form("Ask them to fill in", "list", "Also for a draft that they may edit. They can always add a comment."),
    ] = []

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if not (self.role or any(self.people)):
            raise ValueError("Choose whom to ask.")
        if self.answer_within * _UNIT_SECONDS[self.unit] > _MAX_SECONDS:
            raise ValueError("An approval waits at most a year. Shorten the wait.")
        if self._rounds > MAX_REMINDERS + 1:
            raise ValueError(f"That would be more than {MAX_REMINDERS} reminders. Remind them less often.")
        refuse_repeats("fields to fill in", (field.name for field in self.fields))
        return self

    @property
    def _rounds(self) -> int:
        return ceil(self.answer_within / self.remind_every) if self.remind_every else 1

    def _seconds_until(self, round_number: int) -> float:
        span = self.remind_every * round_number if self.remind_every else self.answer_within
        return float(min(span, self.answer_within) * _UNIT_SECONDS[self.unit])

    def compile(self, templates: Templates) -> Act:
        question, people = templates.text(self.question), templates.value(self.people)
        details, node_id = templates.pairs(self.details), templates.node_id
        fields = [(field.model_dump(by_alias=True), templates.value(field.value)) for field in self.fields]
        fixed = {"nodeId": node_id, "role": self.role, "canMail": bool(self.connection)}
        if self.starter_may_answer:  # Left out otherwise, since kept tests compare what is asked.
            fixed["starterMayAnswer"] = True

        def act(scope: Scope) -> Steps:
            ask = fixed | {"question": question(scope), "people": emails_in(people(scope)), "details": details(scope)}
            ask["fields"] = [field | {"value": value(scope)} for field, value in fields]
            asked = yield Stored("ask_approval", {"ask": ask, "seconds": self._seconds_until(self._rounds)})
            answer = asked["answer"] or (yield from self._wait(scope, node_id, asked))
            scope.log(node_id, _story(answer, scope))
            filled = self._sample_fields(ask) if asked.get("isSample") else answer["fields"]
            answer = answer | {"fields": {field.name: filled.get(field.name) for field in self.fields}}
            return with_fields(answer["decision"], scope.payload, {"approval": answer})

        return act

    def _sample_fields(self, ask: Value) -> dict[str, Value]:
        pairs = zip(self.fields, ask["fields"], strict=True)
        return {field.name: field.sample() if shown["value"] is None else shown["value"] for field, shown in pairs}

    def _wait(self, scope: Scope, node_id: str, asked: Value) -> Generator[Effect, Value, Value]:
        """The stored request alone says how it ended, so an answer and the deadline can never both win."""
        scope.log(node_id, f"Asked {shorten(', '.join(asked['people']), 500)}.")
        for number in range(1, self._rounds + 1):
            until = float(asked["askedAt"]) + self._seconds_until(number)
            if self.connection:
                yield from self._write(scope, node_id, asked, until, is_reminder=number > 1)
            wait = {"id": asked["id"], "isReminder": number > 1}
            if decided := (yield Delegated("await_approval", wait, "Wait for an answer", until)):
                return decided["answer"]
        return (yield Stored("close_approval", {"id": asked["id"], "decision": "timed_out"}))["answer"]

    def _write(
        self, scope: Scope, node_id: str, asked: Value, until: float, *, is_reminder: bool
    ) -> Generator[Effect, Value, None]:
        request = {"id": asked["id"], "connection": self.connection, "isReminder": is_reminder, "until": until}
        try:
            failures = yield Call(_mail, request, "Mail those who are asked", safe_to_repeat=True)
        except StepError as error:
            if not (is_reminder or asked["isInAnInbox"]):
                yield Stored("close_approval", {"id": asked["id"], "decision": "withdrawn"})
                raise
            failures = [error.message]
        for failure in failures:
            scope.log(node_id, f"A mail could not be sent: {failure}. The request stays open.", "warning")

    def describe(self, words: Words) -> str:
        who = " or ".join(filter(None, [*map(words, self.people), self.role and _ROLES[self.role].lower()]))
        unit = self.unit.removesuffix("s") if self.answer_within == 1 else self.unit
        return f"Ask {who}, and wait up to {as_text(self.answer_within)} {unit}"

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        return names_with("approval", port, incoming)


def _story(answer: Value, scope: Scope) -> str:
    if answer["decision"] == "timed_out":
        return "Nobody answered in time."
    who = answer["by"] if answer["name"] == answer["by"] else f"{answer['name']} ({answer['by']})"
    when = f"{datetime.fromisoformat(answer['at']).astimezone(scope.zone):%Y-%m-%d at %H:%M %Z}"
    comment = answer["comment"] and f" Comment: “{answer['comment']}”"
    return f"{answer['decision'].capitalize()} by {who} on {when}.{comment}"
