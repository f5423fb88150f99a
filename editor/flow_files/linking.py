"""Fitting a file's flow to a workspace: its sub flows, connections, tables and secrets."""

import time
from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from uuid import UUID

from editor.flow_files.documents import Document
from editor.flow_files.json_files import BadFile
from editor.flow_files.needs import NeededConnection, NeededTable, relinked, texts_in, texts_of
from runtime.connections.models import StoredConnection
from runtime.engine.errors import StepError
from runtime.engine.flowfile import FileNode, FlowFile
from runtime.engine.problems import Problem
from runtime.engine.redaction import MASK
from runtime.engine.setting_parts import inside
from runtime.engine.values import Value
from runtime.secrets import secret_ways
from runtime.tables.models import Table
from runtime.tables.structure import create_table

_LEFT_OUT = ("", MASK)


@dataclass(frozen=True)
class Linked:
    file: FlowFile
    lacks: list[Problem]
    """Secrets and connections that the file cannot bring, and that are not here."""


def link(
    document: Document,
    workspace_id: int,
    flow_ids: Mapping[Document, UUID],
    before: FlowFile,
    variables: Mapping[str, str],
) -> Linked:
    """`before` is the draft that it replaces, which gives what a file leaves out."""
    needs, texts = document.needs, set(texts_of(document.file))
    ids = {text: flow_ids[child] for text, child in document.calls.items()}
    ids |= {text: _table(document, workspace_id, text, table) for text, table in needs.tables.items() if text in texts}
    absent = {}
    for text, needed in needs.connections.items():
        if found := _connection(document, workspace_id, text, needed):
            ids[text] = found
        else:
            absent[text] = (
                f"It needs a connection named “{needed.name}”, of the kind {needed.kind}. "
                f"Add one on the Connections page; for `circus run`, set {needed.variable}."
            )
    file = relinked(document.file, lambda _, text: str(ids.get(text, text)))
    _keep_what_files_leave_out(file, before)
    return Linked(file, [*problems_where(file, absent), *_fill_in_secrets(file, needs.secrets, variables)])


def problems_where(file: FlowFile, messages: Mapping[str, str]) -> Iterator[Problem]:
    """One for each setting that holds one of the texts."""
    for node in file.nodes if messages else ():
        for setting, value in node.config.items() if isinstance(node.config, dict) else ():
            for text in messages.keys() & texts_in(value):
                yield _problem(node, setting, messages[text])


def _problem(node: FileNode, setting: str, message: str) -> Problem:
    return Problem("BAD_CONFIG", node.node_id, f"“{node.label or node.node_id}”: {message}", setting=setting)


def _only(document: Document, text: str, name: str, found: Mapping[UUID, str]) -> UUID | None:
    named = [pk for pk in found if str(pk) == text] or [pk for pk in found if found[pk].split() == name.split()]
    if len(named) > 1:
        raise BadFile(f"{document.path} needs “{name}”, and the workspace has {len(named)} of that name. Rename some.")
    return named[0] if named else None


def _connection(document: Document, workspace_id: int, text: str, needed: NeededConnection) -> UUID | None:
    stored = StoredConnection.objects.filter(workspace=workspace_id).values_list("pk", "name", "kind")
    return _only(document, text, needed.name, {pk: name for pk, name, kind in stored if kind == needed.kind})


def _table(document: Document, workspace_id: int, text: str, needed: NeededTable) -> UUID:
    stored = dict(Table.objects.filter(workspace=workspace_id).values_list("pk", "name"))
    try:
        return _only(document, text, needed.name, stored) or _new_table(workspace_id, needed).pk
    except StepError as error:
        raise BadFile(f"{document.path}: In the table “{needed.name}”, {error.message}.") from None


def _new_table(workspace_id: int, needed: NeededTable) -> Table:
    table = create_table(workspace_id, needed.name, [{"name": each.name, "type": each.type} for each in needed.columns])
    for column, described in zip(table.listed_columns, needed.columns, strict=True):
        column.former_names = [[name, time.time()] for name in described.former_names]
        column.save(update_fields=["former_names"])
    return table


def _holder(node: FileNode | None, path: list[str]) -> MutableMapping[str, Value] | None:
    part = node.config if node else None
    for name in path[:-1]:
        part = inside(part, name) if isinstance(part, MutableMapping) else None
    return part if isinstance(part, MutableMapping) else None


def _keep_what_files_leave_out(file: FlowFile, before: FlowFile) -> None:
    earlier = {node.node_id: node for node in before.nodes}
    nodes = {node.node_id: node for node in file.nodes if (old := earlier.get(node.node_id)) and old.type == node.type}
    for node_id, node in nodes.items():
        node.pin, node.position = node.pin or earlier[node_id].pin, node.position or earlier[node_id].position
    for node_id, *path in secret_ways(before):
        holder, old_holder = _holder(nodes.get(node_id), path), _holder(earlier[node_id], path)
        if holder and old_holder and holder.get(path[-1]) in _LEFT_OUT:
            holder[path[-1]] = old_holder[path[-1]]


def _fill_in_secrets(file: FlowFile, ways: Mapping[str, list[str]], variables: Mapping[str, str]) -> Iterator[Problem]:
    nodes = {node.node_id: node for node in file.nodes}
    for variable, (node_id, *path) in ways.items():
        if not (holder := _holder(node := nodes.get(node_id), path)) or not node or path[-1] not in holder:
            continue
        if given := variables.get(variable, "").strip():
            holder[path[-1]] = given
            if [node_id, *path] not in secret_ways(FlowFile(nodes=[node])):
                holder[path[-1]] = ""
                yield _problem(node, path[0], f"“{path[-1]}” would show {variable} to everyone. Use a connection.")
        elif holder[path[-1]] in _LEFT_OUT:
            yield _problem(node, path[0], f"Its secret “{path[-1]}” is not in the file. Set {variable}.")
