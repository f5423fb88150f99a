from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Annotated

from pydantic import ValidationInfo, field_validator

from runtime.engine.effects import NEXT, Act
from runtime.engine.forms import Form, refuse_repeats
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node, SecretPlace
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import Value
from runtime.nodes.start.fields import InputField, fitted
from runtime.nodes.start.form import FormPage
from runtime.nodes.start.mailbox import SAMPLE_MAIL, Mailbox
from runtime.nodes.start.schedule import Schedule
from runtime.nodes.start.tool import Tool
from runtime.nodes.start.webhook import Webhook


class Start(Node):
    kind = Kind(
        type="START",
        title="Start",
        group="Start and end",
        icon="play",
        shape="start",
        on_failure="fails_run",
        summary="Where every run begins",
        help="Sends the run's input on. List the fields that the flow expects: the Run dialog and the form ask for "
        "them, later steps offer them, and a run whose input does not fit is refused. Once published, the flow can "
        "also start on a schedule, from a form, when another program calls its webhook, or for each new mail.",
        synonyms=(
            "begin",
            "trigger",
            "input",
            "when",
            "webhook",
            "schedule",
            "cron",
            "timer",
            "form",
            "mailbox",
            "mcp",
        ),
        example=Example(
            "Ask for an order's total.",
            {"fields": [{"name": "total", "type": "number", "required": True}]},
            {"total": 120},
        ),
    )

    fields: Annotated[list[InputField], Form("Input fields", "list", "What a run of this flow is given.")] = []
    schedule: Annotated[Schedule | None, Form("Schedule", "schedule", "Runs the published flow at set times.")] = None
    form: Annotated[FormPage | None, Form("Form", "form", "A page on which people fill in the input fields.")] = None
    webhook: Annotated[
        Webhook | None,
        Form("Webhook", "webhook", "Gives the published flow an address that other programs can post to."),
    ] = None
    mailbox: Annotated[
        Mailbox | None, Form("Mailbox", "mailbox", "Runs the published flow once for each new mail.")
    ] = None
    tool: Annotated[
        Tool | None, Form("Tool for AI assistants", "tool", "Offers the published flow to assistants that speak MCP.")
    ] = None

    @field_validator("fields")
    @classmethod
    def _have_their_own_names(cls, fields: list[InputField]) -> list[InputField]:
        refuse_repeats("fields", (field.name for field in fields))
        return fields

    @field_validator("schedule", "form", "mailbox")
    @classmethod
    def _can_give_what_is_required(cls, way: Value, info: ValidationInfo) -> Value:
        for field in info.data.get("fields", ()) if way else ():
            if field.required and (field.type == "object" or not isinstance(way, FormPage)):
                raise ValueError(f"It cannot fill in the required field “{field.title}”. Make that field optional.")
        return way

    @classmethod
    def secret_places(cls, config: Mapping[str, Value]) -> Iterator[SecretPlace]:
        match config:
            case {"webhook": {"signature": {"secret": str(secret)}}} if secret:
                yield SecretPlace(("webhook", "signature", "secret"))

    def compile(self, templates: Templates) -> Act:
        def own_up_to_missed_ticks(scope: Scope) -> tuple[str, Value, None]:
            match scope.payload:
                case {"scheduledAt": _, "missed": int(missed)} if missed > 0:
                    times = "a scheduled time that was" if missed == 1 else f"{missed:,} scheduled times that were"
                    scope.log(templates.node_id, f"This run makes up for {times} missed.", "warning")
            return NEXT, scope.payload, None

        return own_up_to_missed_ticks if self.schedule else lambda scope: (NEXT, scope.payload, None)

    def describe(self, words: Words) -> str:
        zone = self.own_zone() and f" ({self.own_zone()})"
        ways = {
            self.schedule.describe() + zone if self.schedule else "": self.schedule,
            "when the form is sent": self.form,
            "when the webhook is called": self.webhook,
            "when mail arrives": self.mailbox,
            "when an assistant calls it": self.tool,
        }
        when = ", or ".join(said for said, way in ways.items() if way) or "when it is run"
        names = ", ".join(field.title for field in self.fields)
        return when[0].upper() + when[1:] + (names and f", with {names}")

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        return frozenset(self.sample_input()) if self.fields and not self.webhook else None

    def own_zone(self) -> str:
        return self.schedule.time_zone if self.schedule else ""

    def sample_input(self) -> dict[str, Value]:
        mail = SAMPLE_MAIL if self.mailbox else {}
        brought = self._brought() | ({"scheduledAt": "2030-01-31T08:00:00+00:00"} if self.schedule else {})
        brought |= {"submittedBy": SAMPLE_MAIL["from"]} if "submittedBy" in brought else {}
        return mail | {field.name: field.sample() for field in self.fields} | brought

    @property
    def reads_input(self) -> bool:
        """Whether `accept` can refuse or change anything."""
        return bool(self.fields or self.schedule or self.form)

    def accept(self, given: Value) -> Value:
        """The input as the run gets it. Raises BadInput."""
        if self.fields:
            given = fitted(self.fields, given)
        return self._brought() | given if (self.schedule or self.form) and isinstance(given, dict) else given

    def accept_from_outside(self, given: Value) -> Value:
        """Like `accept`, for a caller who is no member and so cannot say that a member sent the form."""
        accepted = self.accept(given)
        names_its_sender = "submittedBy" in self._brought() and isinstance(accepted, dict)
        return accepted | {"submittedBy": None} if names_its_sender else accepted

    def signed(self, accepted: Value, email: str) -> Value:
        """The input as if this member had sent the form, unless it names a sender already."""
        is_unsigned = "submittedBy" in self._brought() and isinstance(accepted, dict) and not accepted["submittedBy"]
        return accepted | {"submittedBy": email} if is_unsigned else accepted

    def _brought(self) -> dict[str, Value]:
        """Stand-ins for what a schedule and a members' form add to the input, so that a run begun by hand works too."""
        brought: dict[str, Value] = {"submittedBy": None} if self.form and self.form.access == "members" else {}
        if self.schedule:
            brought |= {"scheduledAt": datetime.now(UTC).isoformat(timespec="seconds"), "missed": 0}
        return brought
