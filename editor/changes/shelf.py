"""The files that a flow has had, and putting one of them back."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404

from accounts.models import User
from editor import drafts
from editor.changes.parts import Edition, differing_parts
from runtime import versions
from runtime.api.refusals import Conflict
from runtime.engine.flowfile import read_flow
from runtime.models import Flow, Version

DRAFT = "draft"
_ASIDE = "aside-"
_MOST_DIGITS = 9
_MOST_COMPARED = 20


def shelved(flow: Flow) -> QuerySet[Version]:
    """A version without a number is a draft: with a note one that was set aside, and without, a test run's."""
    return flow.versions.filter(Q(number__isnull=False) | ~Q(note=""))


def key_of(version: Version) -> str:
    return str(version.number or f"{_ASIDE}{version.pk}")


def edition(flow: Flow, key: str) -> Edition:
    if key == DRAFT:
        return Edition(key, flow.draft.read(), versions.next_number(flow))
    digits = key.removeprefix(_ASIDE)
    if not (digits.isascii() and digits.isdigit() and len(digits) <= _MOST_DIGITS):
        raise Http404
    which = Q(number=int(digits)) if digits == key else Q(pk=int(digits), number=None)
    if (version := shelved(flow).filter(which).first()) is None:
        raise Http404
    number = version.number or flow.versions.filter(pk__lt=version.pk, number__isnull=False).count() + 1
    return Edition(key_of(version), read_flow(version.file), number)


def edition_before(flow: Flow, later: Edition) -> Edition:
    """The first has nothing before it, and is compared with itself."""
    return edition(flow, str(later.number - 1)) if later.number > 1 else later


def rollback_key(flow: Flow, published: Edition) -> str | None:
    """The version before the published one. If that repeats an older one, what came between was rolled back."""
    recent = flow.versions.filter(number__lt=published.number).order_by("-number")[:_MOST_COMPARED]
    same = [each.number for each in recent if not differing_parts(read_flow(each.file), published.file)]
    first = min(filter(None, same), default=published.number)
    return str(first - 1) if first > 1 else None


@transaction.atomic
def restore(flow: Flow, chosen: Edition, editor: User, *, publish: bool, replacing: int | None = None) -> None:
    """The flow keeps its name and its pins. Work that only the draft held is set aside, so that it can come back."""
    draft = drafts.locked(flow)
    flow.refresh_from_db(fields=["published"])
    if publish and replacing is not None and flow.published and flow.published.number != replacing:
        raise Conflict(
            f"Version {flow.published.number} was published after you opened this, so nothing was restored. "
            "Look at what it changed first."
        )
    current = draft.read()
    name = f"version {chosen.key}" if chosen.key.isdigit() else "an earlier draft"
    safe = [chosen.file, *([read_flow(flow.published.file)] if flow.published else [])]
    if all(differing_parts(file, current) or file.notes != current.notes for file in safe):
        aside = versions.without_pins(current).as_data()
        flow.versions.create(number=None, file=aside, author=editor, note=f"Set aside when {name} was restored")
    pins = {node.node_id: node.pin for node in current.nodes}
    nodes = [node.model_copy(update={"pin": pins.get(node.node_id)}) for node in chosen.file.nodes]
    restored = chosen.file.model_copy(update={"name": current.name, "description": current.description, "nodes": nodes})
    drafts.save(flow, restored, draft.revision, editor)
    if publish:
        versions.publish(flow, restored, editor, f"Restored {name}")
