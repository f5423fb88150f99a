"""Whether the connections that a flow names can be used."""

from collections.abc import Iterator

from pydantic import BaseModel

from runtime.connections.models import StoredConnection
from runtime.connections.opening import find_connection
from runtime.engine.forms import Form
from runtime.engine.plan import Plan
from runtime.engine.problems import Problem
from runtime.outgoing.connections import WIDGET
from runtime.outgoing.credentials import KINDS
from runtime.outgoing.credentials.web import OAuth2


def _chosen(settings: BaseModel) -> Iterator[tuple[str, str, Form]]:
    """Each connection in the settings, at any depth: the outermost setting's name, the id, and how it was asked for."""
    for name, info in type(settings).model_fields.items():
        value = getattr(settings, name)
        for form in info.metadata:
            if isinstance(form, Form) and form.widget == WIDGET and value:
                yield info.alias or name, str(value), form
        if isinstance(value, BaseModel):
            yield from ((info.alias or name, inner, form) for _, inner, form in _chosen(value))


def connection_problems(plan: Plan, workspace_id: int) -> Iterator[Problem]:
    found: dict[str, StoredConnection | None] = {}
    for node in plan.nodes.values():
        for setting, connection_id, form in _chosen(node.settings) if node.settings else ():
            if connection_id not in found:
                found[connection_id] = find_connection(workspace_id, connection_id)
            if (stored := found[connection_id]) is None:
                message = f"{node.name}: Its connection is not in this workspace. Choose another, or add one."
                yield Problem("BAD_CONFIG", node.node_id, message, setting=setting)
            elif form.choices and stored.kind not in form.choices:
                message = f"{node.name}: The connection “{stored.name}” is of the wrong kind. Choose another."
                yield Problem("BAD_CONFIG", node.node_id, message, setting=setting)
            elif needs_sign_in(stored):
                message = f"{node.name}: “{stored.name}” is not signed in. Sign in on the Connections page."
                yield Problem("NOT_SIGNED_IN", node.node_id, message, setting=setting)


def signs_in_by_browser(stored: StoredConnection) -> bool:
    return issubclass(KINDS[stored.kind], OAuth2) and stored.settings.get("grant", "code") == "code"


def needs_sign_in(stored: StoredConnection) -> bool:
    return signs_in_by_browser(stored) and not stored.encrypted_tokens
