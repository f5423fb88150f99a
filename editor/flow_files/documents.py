"""Reading flow files, and the files of the flows that they call."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import NAMESPACE_OID, UUID, uuid5

from pydantic import BaseModel, ValidationError

from editor.flow_files.json_files import BadFile, read_json
from editor.flow_files.needs import FLOW, Needs, relinked, texts_of
from runtime.engine.flowfile import FlowFile, NotAGraph, read_flow
from runtime.engine.values import Value, dump_json


class _Heading(BaseModel):
    id: UUID | None = None
    needs: Needs = Needs()


@dataclass(eq=False)
class Document:
    path: Path
    file: FlowFile
    id: UUID
    """A file without an id is known by its flow's name."""
    needs: Needs
    digest: str
    calls: "dict[str, Document]" = field(default_factory=dict)

    def id_beside_original(self, workspace_id: int) -> UUID:
        """For where another workspace of the installation has the file's own."""
        return uuid5(self.id, str(workspace_id))


def digest_of(data: Value) -> str:
    """The same however a file is indented or encoded."""
    return hashlib.sha256(dump_json(data)).hexdigest()


def _document(path: Path, data: Value) -> Document:
    try:
        file = read_flow({"name": path.stem.encode(errors="replace").decode()} | data if _is_flow(data) else data)
        heading = _Heading.model_validate(data)
    except NotAGraph as error:
        raise BadFile(f"{path}: {error}") from None
    except ValidationError as error:
        detail = error.errors(include_input=False)[0]
        raise BadFile(f"{path}: At “{'.'.join(map(str, detail['loc']))}”: {detail['msg']}.") from None
    flow_id = heading.id or uuid5(NAMESPACE_OID, file.name)
    return Document(path, relinked(file, _spelt_out), flow_id, heading.needs, digest_of(data))


def _spelt_out(name: str, text: str) -> str:
    return FLOW + text.removeprefix(FLOW) if name == "flowId" and _is_json(text) else text


def _is_json(name: str) -> bool:
    return name.lower().endswith(".json")


def _is_flow(data: Value) -> bool:
    return isinstance(data, dict) and "nodes" in data


def _json_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if _is_json(path.name) and path.is_file())


def documents_in(folder: Path) -> Iterator[Document]:
    """Those that can be read."""
    for path in _json_files(folder):
        with suppress(BadFile):
            yield _document(path, read_json(path))


def read_documents(paths: Iterable[Path]) -> tuple[list[Document], list[Document]]:
    """Those named, and those with all that they call, each after its sub flows. BadFile tells of every bad one."""
    reader = _Reader()
    named = [document for path in paths for document in reader.read_named(path)]
    order = reader.follow_calls(named)
    if reader.mistakes:
        raise BadFile(*dict.fromkeys(reader.mistakes))
    refuse_twins(order, order)
    return list(dict.fromkeys(named)), order


def refuse_twins(documents: Iterable[Document], others: Iterable[Document]) -> None:
    by_id = {document.id: document for document in documents}
    for other in others:
        if (twin := by_id.get(other.id)) and twin.path.resolve() != other.path.resolve():
            raise BadFile(
                f"{other.path} and {twin.path} stand for the same flow. "
                "Give the copy a “name” of its own, and remove its “id”."
            )


class _Reader:
    def __init__(self) -> None:
        self.mistakes: list[str] = []
        self._read: dict[str, Document] = {}

    def read_named(self, path: Path) -> list[Document]:
        before, is_folder = len(self.mistakes), os.path.isdir(path)  # noqa: PTH112 (this one never raises)
        found = [self._read_one(each, is_folder) for each in (_json_files(path) if is_folder else [path])]
        if not any(found) and len(self.mistakes) == before:
            self.mistakes.append(f"There is no flow file in {path}.")
        return list(filter(None, found))

    def _read_one(self, path: Path, may_be_other: bool = False, context: str = "") -> Document | None:
        key = os.path.realpath(str(path).replace("\0", "?"))
        try:
            if key not in self._read and (_is_flow(data := read_json(path)) or not may_be_other):
                self._read[key] = _document(path, data)
        except BadFile as error:
            self.mistakes.append(f"{error}{context}")
        return self._read.get(key)

    def follow_calls(self, named: list[Document]) -> list[Document]:
        order: dict[Document, None] = {}
        stack, seen = named[::-1], set[Document]()
        while stack:
            if (document := stack.pop()) in seen:
                order.setdefault(document)
                continue
            seen.add(document)
            for text in texts_of(document.file):
                if text.startswith(FLOW) and _is_json(text):
                    path = document.path.parent / text.removeprefix(FLOW).replace("\\", "/")
                    if child := self._read_one(path, context=f" {document.path} runs it as a sub flow."):
                        document.calls[text] = child
            stack += [document, *(child for child in document.calls.values() if child not in seen)]
        return list(order)
