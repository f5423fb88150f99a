"""Keeps a key that is typed into a step from following a host that a formula or a connection gives."""

from collections.abc import Iterator
from itertools import chain

from runtime.connections.models import StoredConnection
from runtime.engine.flowfile import FileNode, read_flow
from runtime.engine.node import SecretPlace
from runtime.engine.plan import Plan
from runtime.engine.problems import Problem
from runtime.engine.values import Value, as_text
from runtime.models import Flow, Version
from runtime.nodes import kinds
from runtime.outgoing.address_secrets import host_of
from runtime.outgoing.addresses import takes_host_from_data


def _keys_in(node_type: str, config: Value) -> list[SecretPlace]:
    """Without what may be a record's ID, and what is bound to no host."""
    places = kinds()[node_type].secret_places(config) if node_type in kinds() and isinstance(config, dict) else ()
    return [place for place in places if place.host and not place.is_guess]


def keys_for_any_host(plan: Plan, _workspace_id: int) -> Iterator[Problem]:
    """A step with a connection reaches no host but the connection's."""
    for node in plan.nodes.values():
        if not node.settings or getattr(node.settings, "connection", None):
            continue
        if takes_host_from_data(host_of(getattr(node.settings, "url", ""))) and _keys_in(
            node.kind.type, node.settings.model_dump(by_alias=True)
        ):
            message = (
                f"{node.name} holds a key, and would send it to whichever host the data names. "
                "Type the host into the address, or keep the key in a connection."
            )
            yield Problem("BAD_CONFIG", node.node_id, message, setting="url")


def flow_with_a_key_for(connection: StoredConnection) -> Flow | None:
    """One whose draft or any version, which can be restored, has a key that goes wherever the connection leads."""
    own_id, flows = str(connection.pk), Flow.objects.filter(workspace=connection.workspace_id)

    def follows_it(node: FileNode) -> bool:
        keys = _keys_in(node.type, node.config)
        is_chosen = bool(keys) and as_text(node.config.get("connection")).lower() == own_id
        return is_chosen and any(own_id in key.host.lower() or takes_host_from_data(key.host) for key in keys)

    drafts = flows.filter(draft__file__icontains=own_id).values_list("pk", "draft__file")
    versions = Version.objects.filter(flow__in=flows, file__icontains=own_id).values_list("flow", "file")
    for flow_id, file in chain(drafts.iterator(100), versions.iterator(100)):
        if any(map(follows_it, read_flow(file).nodes)):
            return flows.get(pk=flow_id)
    return None
