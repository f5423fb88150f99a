"""The settings of a webhook."""

import base64
import binascii
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from runtime.engine.forms import Form, Settings
from runtime.outgoing.headers import check_header_name

_SENDERS = {
    "github": "GitHub",
    "shopify": "Shopify",
    "slack": "Slack",
    "stripe": "Stripe",
    "standard": "A service that follows Standard Webhooks, or uses Svix",
    "other": "Another service",
}
_OTHER = {"sender": ["other"]}


class Signature(Settings):
    sender: Annotated[
        Literal["github", "shopify", "slack", "stripe", "standard", "other"],
        Form("Sent by", "choice", choices=_SENDERS),
    ] = "other"
    header: Annotated[str, Form("Header", "plain", "Holds the HMAC of the body, in hex or Base64.", show_if=_OTHER)] = (
        "X-Signature"
    )
    algorithm: Annotated[
        Literal["sha256", "sha512", "sha1"],
        Form("Hash", "choice", choices={"sha256": "SHA-256", "sha512": "SHA-512", "sha1": "SHA-1"}, show_if=_OTHER),
    ] = "sha256"
    secret: Annotated[str, Field(min_length=1), Form("Signing secret", "secret", "The same one that the sender has.")]

    @model_validator(mode="after")
    def _can_be_checked(self) -> Self:
        check_header_name(self.header)
        try:
            is_usable = bool(self.key)
        except (binascii.Error, ValueError):
            is_usable = False
        if not is_usable:
            raise ValueError("This is not a Standard Webhooks secret. Copy all of it: it begins with whsec_.")
        return self

    @property
    def key(self) -> bytes:
        if self.sender == "standard":
            return base64.b64decode(self.secret.removeprefix("whsec_") + "==")
        return self.secret.encode()


class Deduplicate(Settings):
    by: Annotated[
        Literal["field", "header"], Form("Tell them by", "choice", choices={"field": "A field", "header": "A header"})
    ] = "field"
    name: Annotated[
        str,
        Field(min_length=1, max_length=200),
        Form("Its name", "plain", "For a field inside another, write a dot between: order.id.", "id"),
    ]


class Webhook(Settings):
    respond: Annotated[
        Literal["at_once", "when_done"],
        Form(
            "Answer the caller",
            "choice",
            choices={"at_once": "At once", "when_done": "When the run has ended, with its result"},
        ),
    ] = "at_once"
    signature: Annotated[
        Signature | None, Form("Check a signature", "group", "Refuses calls that the sender has not signed.")
    ] = None
    deduplicate: Annotated[
        Deduplicate | None, Form("Ignore repeats", "group", "An event that is sent again starts no second run.")
    ] = None
