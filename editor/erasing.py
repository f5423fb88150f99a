"""Erasing a run's data from the pins of drafts."""

from functools import partial

from editor.models import Draft
from runtime.engine.values import dump_json
from runtime.files.models import Hold
from runtime.housekeeping.pins import Origin, with_pins, with_pins_erased


def erase_pins(origin: Origin, **_: object) -> None:
    """The revision rises, so an open editor takes the change up as it would a colleague's."""
    pinned = with_pins(Draft.objects.filter(flow__workspace=origin.workspace_id))
    for draft in pinned.select_for_update(of=["self"]).order_by("pk"):
        file = with_pins_erased(draft.file, partial(origin.made, flow_id=draft.flow_id, file=draft.file))
        if file != draft.file:
            _release_sample_files(draft, dump_json(file).decode())
            draft.file, draft.revision = file, draft.revision + 1
            draft.save(update_fields=["file", "revision"])


def _release_sample_files(draft: Draft, text_after: str) -> None:
    text_before = dump_json(draft.file).decode()
    for hold in Hold.objects.filter(flow=draft.flow_id):
        if str(hold.file_id) in text_before and str(hold.file_id) not in text_after:
            hold.delete()
