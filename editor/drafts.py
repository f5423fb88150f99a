"""Making and saving drafts."""

from collections.abc import Mapping

from django.db import transaction

from accounts.models import User
from editor.changes.credits import credit
from editor.changes.differences import kind_title
from editor.changes.parts import differing_parts
from editor.merge_conflicts import Conflict, Side, explained
from editor.merging import merge
from editor.models import Draft
from runtime.engine.flowfile import FlowFile
from runtime.engine.values import dump_json
from runtime.models import Flow
from runtime.secrets import seal


class Stale(Exception):
    """Someone has saved since the caller read the draft."""


class Conflicts(Exception):
    def __init__(self, conflicts: list[Conflict]) -> None:
        self.conflicts = conflicts


@transaction.atomic
def create_flow(workspace_id: int, file: FlowFile) -> Draft:
    flow = Flow.objects.create(workspace_id=workspace_id, name=file.name)
    return Draft.objects.create(flow=flow, file=seal(file, workspace_id).as_data())


@transaction.atomic
def save(flow: Flow, file: FlowFile, revision: int, editor: User | None = None) -> Draft:
    draft = locked(flow)
    if draft.revision != revision:
        raise Stale
    return _store(draft, seal(file, flow.workspace_id), editor)


def save_merged(flow: Flow, base: FlowFile, mine: FlowFile, keep: Mapping[str, Side], editor: User) -> Draft:
    """Apply the changes that lead from `base` to `mine` to the draft as it is now."""
    base, mine = seal(base, flow.workspace_id), seal(mine, flow.workspace_id)
    with transaction.atomic():
        draft = locked(flow)
        merged, conflicts = merge(base, mine, theirs := draft.read(), keep)
        if conflicts:
            raise Conflicts(explained(conflicts, mine, theirs, flow.workspace_id))
        return _store(draft, merged, editor)


def locked(flow: Flow) -> Draft:
    draft = Draft.objects.select_for_update().get(flow=flow)
    draft.flow = flow
    return draft


def _store(draft: Draft, sealed: FlowFile, editor: User | None) -> Draft:
    before = draft.read()
    if editor:
        credit(draft.flow, differing_parts(before, sealed), editor)
    draft.removed_labels = _removed_labels(draft.removed_labels, before, sealed)
    draft.file = sealed.as_data()
    draft.revision += 1
    draft.save(update_fields=["file", "revision", "removed_labels"])
    draft.flow.name = sealed.name
    draft.flow.save(update_fields=["name", "updated_at"])
    return draft


def _removed_labels(known: Mapping[str, str], before: FlowFile, after: FlowFile) -> dict[str, str]:
    kept = {node.node_id for node in after.nodes}
    removed = {node.node_id: node.label or kind_title(node) for node in before.nodes if node.node_id not in kept}
    if not (labels := {**known, **removed}):
        return {}
    settings = dump_json([node.config for node in after.nodes]).decode()
    return {node_id: label for node_id, label in labels.items() if node_id not in kept and node_id in settings}
