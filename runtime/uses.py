"""What uses a flow, a table or a connection. The app, the API and admin all ask here before they remove one.

A flow uses whatever a setting of one of its nodes names by id, so a new kind of node has nothing to declare.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Protocol
from uuid import UUID

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from runtime.api.refusals import Conflict
from runtime.engine.values import Value, load_json
from runtime.models import Flow, Run, Version
from runtime.recovery.models import AlertRule

_MOST_NAMED = 5


class Resource(Protocol):
    """A flow, a table or a connection."""

    @property
    def id(self) -> UUID: ...
    @property
    def name(self) -> str: ...
    @property
    def workspace_id(self) -> int: ...


class UsedBy(Enum):
    """Each has the words for such a use, and the advice for ending it."""

    PUBLISHED = "the published flow “{}”", "Publish each such flow without it, or delete that flow."
    ARCHIVED = "the archived flow “{}”", "Publish each such flow without it, or delete that flow."
    OPEN_RUN = "runs of “{}” that have not ended", "Wait for those runs to end, or cancel them."
    ALERTS = "the alerts of “{}”", "Choose another connection for those alerts."
    DRAFT = "the draft of “{}”", ""


@dataclass(frozen=True)
class Use:
    by: UsedBy
    name: str
    """The name of the flow or, for a workspace's alerts, of the workspace."""
    flow_id: UUID | None
    version_id: int | None = None

    def __str__(self) -> str:
        return self.by.value[0].format(self.name)


class InUse(Conflict):
    def __init__(self, name: str, action: str, uses: Collection[Use]) -> None:
        named = list(dict.fromkeys(map(str, uses)))
        more = f" and {len(named) - _MOST_NAMED} more" if len(named) > _MOST_NAMED else ""
        advice = " ".join(dict.fromkeys(use.by.value[1] for use in uses))
        super().__init__(f"“{name}” cannot be {action}: it is used by {', '.join(named[:_MOST_NAMED])}{more}. {advice}")


def uses_of(resources: Collection[Resource], *, with_drafts: bool = False) -> dict[UUID, list[Use]]:
    """The uses of each resource, in the order of their names. Uses by the given flows themselves are left out."""
    uses: dict[UUID, list[Use]] = defaultdict(list)
    for workspace_id in {resource.workspace_id for resource in resources}:
        wanted = {resource.id for resource in resources if resource.workspace_id == workspace_id}
        files = _files(workspace_id, with_drafts=with_drafts)
        found = [(use, _ids_in_file(text, wanted)) for use, text in files if use.flow_id not in wanted]
        for use, ids in sorted([*found, *_alert_rules(workspace_id)], key=lambda pair: pair[0].name):
            for resource_id in ids & wanted:
                uses[resource_id].append(use)
    return uses


def refuse_if_used(resource: Resource, action: str = "deleted") -> None:
    if uses := uses_of([resource])[resource.id]:
        raise InUse(resource.name, action, uses)


def _files(workspace_id: int, *, with_drafts: bool) -> Iterator[tuple[Use, str]]:
    """The text of every flow file that can still run. An archived flow counts, so that it can come back whole."""
    flows = Flow.objects.filter(workspace=workspace_id)
    open_runs = Run.objects.filter(flow__in=flows, ended_at=None).order_by()
    in_open_runs = set(open_runs.values_list("version", flat=True).distinct())
    versions = Version.objects.filter(Q(pk__in=flows.values("published")) | Q(pk__in=in_open_runs))
    columns = "pk", "flow", "flow__name", "flow__published", "flow__is_archived", Cast("file", TextField())
    for version_id, flow_id, name, published_id, is_archived, text in versions.values_list(*columns).iterator(100):
        is_published = version_id == published_id
        if is_published:
            yield Use(UsedBy.ARCHIVED if is_archived else UsedBy.PUBLISHED, name, flow_id, version_id), text
        if version_id in in_open_runs and (is_archived or not is_published):
            yield Use(UsedBy.OPEN_RUN, name, flow_id, version_id), text
    if with_drafts:
        for flow_id, name, text in flows.values_list("pk", "name", Cast("draft__file", TextField())).iterator(100):
            yield Use(UsedBy.DRAFT, name, flow_id), text or ""


def _alert_rules(workspace_id: int) -> Iterator[tuple[Use, set[UUID]]]:
    own = Q(workspace=workspace_id) | Q(flow__workspace=workspace_id, is_inherited=False)
    for rule in AlertRule.objects.filter(own).select_related("flow", "workspace"):
        ids = {connection_id for connection_id in (rule.mail_connection, rule.chat_connection) if connection_id}
        yield Use(UsedBy.ALERTS, str(rule.flow or rule.workspace), rule.flow_id), ids


def _ids_in_file(text: str, wanted: set[UUID]) -> set[UUID]:
    """An id can be spelt in several ways, which all have its first digits. Most files have none, and are not parsed."""
    lowered = text.lower()
    if not any(resource_id.hex[:8] in lowered for resource_id in wanted):
        return set()
    return set(_ids_in(node.get("config") for node in load_json(text)["nodes"]))


def _ids_in(values: Iterable[Value]) -> Iterator[UUID]:
    for value in values:
        if isinstance(value, dict | list):
            yield from _ids_in(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, str):
            with suppress(ValueError):
                yield UUID(value)
