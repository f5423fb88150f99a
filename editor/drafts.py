"""Making and saving drafts."""

from collections.abc import Mapping

from django.db import transaction

from accounts.models import User
from editor.changes.credits import credit
from editor.changes.parts import differing_parts
from editor.merge_conflicts import Conflict, Side, explained
from editor.merging import merge
from editor.models import Draft
from runtime.engine.flowfile import FlowFile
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
    if editor:
        credit(draft.flow, differing_parts(draft.read(), sealed), editor)
    draft.file = sealed.as_data()
    draft.revision += 1
    draft.save(update_fields=["file", "revision"])
    draft.flow.name = sealed.name
    draft.flow.save(update_fields=["name", "updated_at"])
    return draft
