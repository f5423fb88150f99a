"""Writing a workspace's flows to a folder. The same flow gives the same bytes, in any installation."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.utils.text import slugify

from editor.describing import exported
from editor.flow_files.documents import Document, digest_of, documents_in
from editor.flow_files.filing import note_as_filed, was_filed
from editor.flow_files.json_files import BadFile, read_json
from editor.flow_files.needs import FLOW, SECRET_VARIABLES, relinked, texts_of, variable_name
from editor.naming import free_name
from runtime.connections.models import StoredConnection
from runtime.engine.flowfile import FlowFile, read_flow
from runtime.engine.values import Value, dump_json, load_json
from runtime.models import Flow, Version
from runtime.secrets import secret_ways
from runtime.tables.models import Table
from runtime.tables.names import ColumnNames


@dataclass(frozen=True)
class Written:
    path: Path
    has_changed: bool


class _Reference(NamedTuple):
    text: str
    name: str


def export_flows(
    workspace_id: int, chosen: Iterable[Flow], folder: Path, *, published: bool, overwrite: bool
) -> list[Written]:
    """With the flows that they call. Nothing is written until every file is known."""
    export = _Export(workspace_id, folder, published)
    for flow in chosen:
        export.path_of(flow)
    contents = {flow: export.content_of(flow) for flow in export.flows}  # It grows meanwhile.
    digests = {flow: digest_of(load_json(content)) for flow, content in contents.items()}
    if not overwrite and (edited := [flow for flow in export.flows if export.would_lose_edits(flow, digests[flow])]):
        raise BadFile(
            *(f"{export.path_of(flow)} has changes that were not imported into “{flow.name}”." for flow in edited),
            "Nothing was exported. Import them first, export to another folder, or add --overwrite.",
        )
    folder.mkdir(parents=True, exist_ok=True)
    written = [_write(export.path_of(flow), contents[flow]) for flow in sorted(contents, key=export.path_of)]
    with transaction.atomic():
        for flow in export.flows:
            note_as_filed(flow, digests[flow], None if published else flow.draft.read())
    return written


def _write(path: Path, content: bytes) -> Written:
    # A checkout on Windows has other line ends, which are no change.
    if path.exists() and path.read_bytes().replace(b"\r\n", b"\n") == content:
        return Written(path, False)
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return Written(path, True)


def _references(word: str, things: Collection[StoredConnection | Table]) -> dict[str, _Reference]:
    """By id. Where two share a name, only the id can tell them apart."""
    uses = Counter(thing.name for thing in things)
    return {
        str(thing.pk): _Reference(f"{word}:{thing.name}", thing.name)
        if uses[thing.name] == 1
        else _Reference(str(thing.pk), f"{thing.name[:80]} ({thing.pk.hex[:8]})")
        for thing in things
    }


class _Export:
    def __init__(self, workspace_id: int, folder: Path, published: bool) -> None:
        self.flows: list[Flow] = []
        self._folder, self._published = folder, published
        self._paths: dict[Flow, Path] = {}
        self._every_flow = {str(flow.pk): flow for flow in Flow.objects.filter(workspace=workspace_id)}
        self._connections = {str(each.pk): each for each in StoredConnection.objects.filter(workspace=workspace_id)}
        self._tables = {str(table.pk): table for table in Table.objects.filter(workspace=workspace_id)}
        self._references = _references("connection", self._connections.values())
        self._references |= _references("table", self._tables.values())
        there = list(documents_in(folder))
        self._stems = {document.path.stem.lower() for document in there}
        self._earlier: dict[object, Document] = {
            key: document for document in there for key in (document.id_beside_original(workspace_id), document.id)
        }

    def path_of(self, flow: Flow) -> Path:
        """A flow keeps its file when it is renamed, so that its history in git goes on."""
        if flow not in self._paths:
            self._paths[flow] = self._earlier[flow.pk].path if flow.pk in self._earlier else self._new_path(flow)
            self.flows.append(flow)
        return self._paths[flow]

    def would_lose_edits(self, flow: Flow, new_digest: str) -> bool:
        there = self._earlier.get(flow.pk)
        return there is not None and there.digest != new_digest and not was_filed(flow, there.digest)

    def _new_path(self, flow: Flow) -> Path:
        stem = free_name(slugify(flow.name, allow_unicode=True)[:50].strip("-") or "flow", "-", self._stems)
        self._stems.add(stem)
        if (path := self._folder / f"{stem}.json").exists():
            read_json(path)
            raise BadFile(f"{path} is in the way of “{flow.name}”, and is no flow file. Mend it or move it.")
        return path

    def content_of(self, flow: Flow) -> bytes:
        file = read_flow(flow.published.file) if self._published and flow.published else flow.draft.read()
        texts = texts_of(file)
        used = {text: self._references[text] for text in texts if text in self._references}
        links = {text: FLOW + self.path_of(self._every_flow[text]).name for text in texts if text in self._every_flow}
        links |= {key: reference.text for key, reference in used.items()}
        needs = {
            "connections": {
                text: {"name": name, "kind": self._connections[key].kind}
                for key, (text, name) in used.items()
                if key in self._connections
            },
            "tables": {
                text: {"name": name, "columns": _columns_of(self._tables[key])}
                for key, (text, name) in used.items()
                if key in self._tables
            },
            "secrets": _secrets_needed(file, self.path_of(flow).stem),
        }
        if self._published and flow.published:
            for key in used.keys() & self._tables.keys():
                _refuse_if_a_name_has_moved(flow.published, self._tables[key])
        body = exported(relinked(file, lambda _, text: links.get(text, text)))
        heading = {"format": body["format"], "id": self._earlier[flow.pk].id if flow.pk in self._earlier else flow.pk}
        needed = {name: part for name, part in needs.items() if part}
        return msgspec.json.format(dump_json(heading | body | ({"needs": needed} if needed else {}))) + b"\n"


def _refuse_if_a_name_has_moved(version: Version, table: Table) -> None:
    """A file's names mean today's columns, so the imported flow would use another one."""
    then, today = ColumnNames(table, [version]), ColumnNames(table)
    for column in table.listed_columns:
        name = then.name_of(column)
        if then.find(name) != today.find(name) and name in dump_json(version.file).decode():
            raise BadFile(
                f"In the table “{table.name}”, “{name}” is now another column than when “{version.flow.name}” was "
                f"published. Choose “{column.name}” in that flow and publish it, then export again."
            )


def _columns_of(table: Table) -> list[Value]:
    """Each former name stands at the one column that it means today."""
    names, columns = ColumnNames(table), []
    for column in table.listed_columns:
        former = [name for name, _ in column.former_names if name != column.name and names.find(name) == column]
        columns.append({"name": column.name, "type": column.type} | ({"formerNames": former} if former else {}))
    return columns


def _secrets_needed(file: FlowFile, stem: str) -> dict[str, Value]:
    needed: dict[str, Value] = {}
    for way in secret_ways(file):
        needed[free_name(variable_name(SECRET_VARIABLES, stem, way[0], way[-1]), "_", needed)] = way
    return needed
