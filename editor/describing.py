"""What the API says about a flow beyond its file."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from editor.models import Draft
from editor.preview.examples import Examples
from editor.preview.misspelt_names import with_nearest_field
from editor.preview.problems import field_problems
from editor.preview.wrong_types import type_problems
from runtime.engine.flowfile import FlowFile, read_flow
from runtime.engine.values import Value, dump_json
from runtime.models import Flow, Version
from runtime.plans import start_of
from runtime.review import review
from runtime.secrets import without_secrets
from runtime.services.library import needs_of
from runtime.versions import without_pins


def reviewed(file: FlowFile, workspace_id: int, removed_labels: Mapping[str, str] | None = None) -> dict[str, Value]:
    """A file with its problems, cards and endings."""
    found = review(file, workspace_id, removed_labels)
    examples = Examples(found.plan, file)
    problems = [
        *(with_nearest_field(problem, file, found.plan, examples) for problem in found.problems),
        *field_problems(found.plan, removed_labels),
        *type_problems(found.plan, examples),
    ]
    return file.as_data() | replace(found, problems=problems).as_data()


def exported(file: FlowFile) -> dict[str, Value]:
    """A file to hand to anyone. Pinned results are often real data, so they stay behind with the secrets."""
    return without_pins(without_secrets(file)).as_data() | ({"needs": needs} if (needs := needs_of(file)) else {})


def in_full(draft: Draft) -> dict[str, Value]:
    flow, file = draft.flow, draft.read()
    changed = flow.published is None or _behaviour(file) != _behaviour(read_flow(flow.published.file))
    identity = {"id": flow.pk, "workspace": flow.workspace_id, "revision": draft.revision}
    state = {"unpublishedChanges": changed, "removedLabels": draft.removed_labels}
    return identity | reviewed(file, flow.workspace_id, draft.removed_labels) | state


def in_brief(draft: Draft) -> dict[str, Value]:
    flow = draft.flow
    return {
        "id": flow.pk,
        "workspace": flow.workspace_id,
        "name": flow.name,
        "description": draft.file["description"],
        "updatedAt": flow.updated_at,
    } | (_interface(flow, flow.published) if flow.published else {"version": None, "fields": [], "endings": []})


@lru_cache(maxsize=256)
def _interface(flow: Flow, version: Version) -> dict[str, Value]:
    """What a caller of the version needs to know. A version never changes, so this is worked out once."""
    fields = [field.model_dump() for field in start_of(version.flow_id, version.pk).fields]
    endings = review(read_flow(version.file), flow.workspace_id).endings
    return {"version": version.number, "fields": fields, "endings": endings}


def _behaviour(file: FlowFile) -> bytes:
    """All that a published run depends on, as JSON since Python holds that 1 == True."""
    nodes = [node.model_dump(exclude={"position", "pin"}) for node in file.nodes]
    return dump_json([nodes, file.model_dump(include={"edges", "settings"})])
