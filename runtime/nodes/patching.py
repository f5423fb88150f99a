"""Sending a payload on with some fields added."""

from runtime.engine.effects import ERROR, Send
from runtime.engine.values import Value


def with_fields(port: str, payload: Value, fields: dict[str, Value]) -> Send:
    """A payload that has no fields of its own, such as a list, gives way to the new ones."""
    return (port, payload | fields, fields) if isinstance(payload, dict) else (port, fields, None)


def names_with(name: str, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
    """What `Node.provides` gives for a node that adds that field."""
    return incoming if incoming is None or port == ERROR else incoming | {name}
