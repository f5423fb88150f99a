from django.db.models.signals import post_delete, post_save

from runtime.extending import chore, on_start, provides
from runtime.files.access import WorkspaceFiles
from runtime.files.holding import hold_input, hold_remembered, let_go, sweep
from runtime.files.models import Hold
from runtime.models import MemoryEntry
from runtime.outgoing.files import Files
from runtime.store.starting import NewRun
from runtime.store.transactions import Outbox

provides(Files)(WorkspaceFiles)
chore(seconds=900)(sweep)
post_delete.connect(let_go, Hold)
post_save.connect(hold_remembered, MemoryEntry)


@on_start
def hold_files_in_input(_: Outbox, run: NewRun) -> None:
    # Every run comes by here, and looking for a single byte is by far the quickest way to say no.
    if b"$" in run.input_json:
        hold_input(run)
