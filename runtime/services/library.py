"""The services that admins have added. What a node type does never changes: a changed operation gets a new type."""

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import msgspec
from django.db import transaction

from runtime.engine.flowfile import FlowFile
from runtime.engine.node import Node
from runtime.engine.plan import Plan
from runtime.engine.problems import Problem
from runtime.nodes import kinds
from runtime.nodes.service import AddedNode, absent_kind, added_kind
from runtime.services.models import Service, StoredOperation
from runtime.services.openapi.documents import BadDescription
from runtime.services.openapi.forms import label_for
from runtime.services.operations import Operation
from runtime.services.searching import words_for

MAX_STORED_BYTES = 64 * 1024 * 1024
_REREAD_SECONDS = 5
"""New wording reaches every process within this time."""
_ADDED_TYPE = re.compile(r"(([a-z0-9-]{1,60})\.([a-z0-9_]{1,100}))@[0-9a-f]{12}")


class _Definition(msgspec.Struct):
    service: str
    address: str
    operation: Operation


def _digest(operation: Operation) -> str:
    """Of all that decides what is sent, and none of the wording or of the order in which the description lists it."""
    inputs = [
        [given.name, given.type, given.required, given.place, given.at, given.style, given.members, [*given.choices]]
        for given in sorted(operation.inputs, key=lambda given: given.name)
    ]
    request = [operation.method, operation.server, operation.path, operation.headers, operation.send, operation.body]
    request += [operation.field_styles] if operation.field_styles else []
    return hashlib.sha256(msgspec.json.encode([request, operation.needs_connection, inputs])).hexdigest()[:12]


def as_rows(service: Service, address: str, operations: list[Operation]) -> list[StoredOperation]:
    rows, size_bytes = [], 0
    for position, operation in enumerate(operations):
        definition = msgspec.json.encode(_Definition(service.name, address, operation))
        if (size_bytes := size_bytes + len(definition)) > MAX_STORED_BYTES:
            raise BadDescription(f"Its forms would take more than {MAX_STORED_BYTES >> 20} MiB. Leave out some paths.")
        row = StoredOperation(lineage=f"{service.key}.{operation.key}", position=position, title=operation.title)
        row.type, row.summary = f"{row.lineage}@{_digest(operation)}", operation.summary
        row.words, row.definition = words_for(operation, service.name), definition.decode()
        rows.append(row)
    return rows


@transaction.atomic
def offer(service: Service, rows: list[StoredOperation]) -> None:
    """In place of those that the service had."""
    service.operations.update(service=None)
    for row in rows:
        row.service = service
    changing = ["service", "position", "title", "summary", "words", "definition"]
    StoredOperation.objects.bulk_create(
        rows, 100, update_conflicts=True, update_fields=changing, unique_fields=["type"]
    )


def find_added(node_type: str) -> type[Node] | None:
    if not (parts := _ADDED_TYPE.fullmatch(node_type)):
        return None
    with suppress(StoredOperation.DoesNotExist):
        return _stored_kind(node_type, time.monotonic() // _REREAD_SECONDS)
    if successor_of(node_type):
        advice = f"It was made with another version of the service “{parts[2]}”. Update the node, and check it."
    else:
        advice = f"It needs the service “{parts[2]}”. Ask an admin to add its OpenAPI description under that name."
    return absent_kind(node_type, label_for(parts[3]), advice)


@lru_cache(maxsize=1024)
def _stored_kind(node_type: str, _period: float) -> type[Node]:
    return _kind_from(node_type, StoredOperation.objects.values_list("definition", flat=True).get(pk=node_type))


@lru_cache(maxsize=512)
def _kind_from(node_type: str, definition: str) -> type[Node]:
    read = msgspec.json.decode(definition, type=_Definition)
    return added_kind(node_type, read.service, read.address, read.operation)


def successor_of(node_type: str) -> str | None:
    """The type that is now offered for the same operation, if that is another."""
    offered = StoredOperation.objects.filter(lineage=node_type.partition("@")[0], service__isnull=False)
    return offered.exclude(pk=node_type).values_list("pk", flat=True).first()


def outdated_nodes(plan: Plan, _workspace_id: int) -> Iterator[Problem]:
    nodes = [node for node in plan.nodes.values() if _ADDED_TYPE.fullmatch(node.kind.type)]
    offered = StoredOperation.objects.filter(lineage__in={node.kind.type.partition("@")[0] for node in nodes})
    types = dict(offered.filter(service__isnull=False).values_list("lineage", "pk"))
    for node in nodes:
        newer = types.get(node.kind.type.partition("@")[0])
        if newer and newer != node.kind.type:
            message = f"{node.name} has changed in its service's newest description. Update it, and check its settings."
            yield Problem("OPERATION_CHANGED", node.node_id, message)
        elif not newer and node.kind.group:
            message = f"{node.name} is no longer offered by “{node.kind.group}”. It goes on sending what it did."
            yield Problem("OPERATION_WITHDRAWN", node.node_id, message)


def needs_of(file: FlowFile) -> list[str]:
    """What another installation must have before it can run the flow."""
    needs = {}
    for parts in filter(None, (_ADDED_TYPE.fullmatch(node.type) for node in file.nodes)):
        kind = kinds()[parts[0]]
        about = f" of “{kind.kind.group}” ({kind.base_address})" if issubclass(kind, AddedNode) else ""
        needs[parts[2]] = f"An admin must add the OpenAPI description{about} under Services, named “{parts[2]}”."
    return list(needs.values())
