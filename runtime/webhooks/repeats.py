"""Telling that a call repeats an earlier one."""

from collections.abc import Mapping

from runtime.engine.values import Value, as_text
from runtime.nodes.start.webhook import Deduplicate
from runtime.webhooks.signatures import standard_header


def senders_key(headers: Mapping[str, str]) -> str | None:
    """The key by which the sender itself marks a call as a repeat.

    `webhook-id` counts only beside the signature of Standard Webhooks. Alone, it may name the subscription.
    """
    if standard_header(headers, "signature") and (message_id := standard_header(headers, "id")):
        return f"standard\n{message_id}"
    return headers.get("idempotency-key")


def event_key(rule: Deduplicate, headers: Mapping[str, str], payload: Value) -> str | None:
    """None if the call lacks the field or header: such calls are not repeats of one another."""
    name = rule.name.strip()
    found = as_text(headers.get(name.lower()) if rule.by == "header" else _field(payload, name)).strip()
    # No header can hold a line break, so no Idempotency-Key can be mistaken for this.
    return f"{rule.by}\n{name}\n{found}" if found else None


def _field(value: Value, path: str) -> Value:
    if isinstance(value, list):
        value = {str(index): member for index, member in enumerate(value[:100])}
    if not isinstance(value, dict):
        return None
    first, dot, rest = path.partition(".")
    return _field(value.get(first), rest) if dot and path not in value else value.get(path)
