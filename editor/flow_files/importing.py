"""Bringing flow files into a workspace. A file that came before updates the flow that it made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from editor import drafts
from editor.flow_files.documents import Document
from editor.flow_files.filing import is_kept_elsewhere, note_as_filed
from editor.flow_files.json_files import BadFile
from editor.flow_files.linking import link
from editor.models import Draft
from editor.preview.problems import field_problems
from runtime import versions
from runtime.engine.flowfile import FlowFile
from runtime.engine.problems import Problem
from runtime.engine.values import dump_json
from runtime.models import Flow, Version
from runtime.review import review
from runtime.secrets import seal


@dataclass(frozen=True)
class Imported:
    document: Document
    flow: Flow
    file: FlowFile
    lacks: list[Problem]
    change: Literal["created", "updated", "unchanged"]

    def problems(self, excused: list[Problem]) -> list[Problem]:
        """Without those in the settings that the `excused` point at."""
        found, places = review(self.file, self.flow.workspace_id), {(each.node_id, each.setting) for each in excused}
        every = [*found.problems, *field_problems(found.plan)]
        return [problem for problem in every if (problem.node_id, problem.setting) not in places]

    def all_problems(self) -> list[Problem]:
        return [*self.lacks, *self.problems(self.lacks)]

    def publish(self) -> Version | None:
        """None if this is what is published already. Raises HasProblems."""
        if self.flow.published and dump_json(self.flow.published.file) == _as_json(versions.without_pins(self.file)):
            return None
        if self.lacks:
            raise versions.HasProblems(self.lacks)
        return versions.publish(self.flow, self.file, None, f"Imported from {self.document.path.name}"[:500])


def import_documents(
    documents: list[Document], workspace_id: int, variables: Mapping[str, str], *, overwrite: bool = False
) -> list[Imported]:
    """Call it in a transaction. Every flow is there before any is filled, since they may call one another."""
    flows = {document: _flow_for(document, workspace_id) for document in documents}
    flow_ids = {document: flow.pk for document, (flow, _) in flows.items()}
    imported = []
    for document, (flow, is_new) in flows.items():
        draft = drafts.locked(flow)
        linked = link(document, workspace_id, flow_ids, before := draft.read(), variables)
        file = seal(linked.file, workspace_id)
        if has_changed := _as_json(file) != _as_json(before):
            if not (is_new or overwrite or is_kept_elsewhere(flow, before)):
                raise BadFile(
                    f"{document.path} would replace changes to “{flow.name}” that are neither published nor exported. "
                    "Export them first, or add --overwrite."
                )
            drafts.save(flow, file, draft.revision)
        note_as_filed(flow, document.digest, file)
        change: Literal["updated", "unchanged"] = "updated" if has_changed else "unchanged"
        imported.append(Imported(document, flow, file, linked.lacks, "created" if is_new else change))
    return imported


def _as_json(file: FlowFile) -> bytes:
    return dump_json(file.as_data())


def _flow_for(document: Document, workspace_id: int) -> tuple[Flow, bool]:
    ids = [document.id, document.id_beside_original(workspace_id)]
    found = Flow.objects.in_bulk(ids)
    if own := next((found[pk] for pk in ids if pk in found and found[pk].workspace_id == workspace_id), None):
        return own, False
    if not (free := [pk for pk in ids if pk not in found]):
        raise BadFile(f"{document.path}: Other workspaces have flows with its “id”. Remove that line.")
    flow = Flow.objects.create(pk=free[0], workspace_id=workspace_id, name=document.file.name)
    Draft.objects.create(flow=flow, file=FlowFile(nodes=[]).as_data())
    return flow, True
