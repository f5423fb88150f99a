from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Workspace
from runtime.engine.errors import TooLarge
from runtime.files.holding import SAMPLES_A_FLOW, hold_as_sample, sweep
from runtime.files.models import File, Part
from runtime.files.store import save_file, save_parts
from runtime.models import Flow, MemoryEntry
from runtime.outgoing.files import MAX_FILE_BYTES


@pytest.fixture
def workspace(db):
    return Workspace.objects.create(name="Shop")


def test_an_upload_that_no_run_took_goes_after_its_day(workspace):
    for name in ("old", "new"):
        save_file(workspace.pk, None, name, "", b"data")
    File.objects.filter(name="old").update(kept_until=timezone.now() - timedelta(seconds=1))
    sweep()
    assert [part.file.name for part in Part.objects.all()] == ["new"]


def test_a_flow_keeps_only_its_latest_samples(workspace):
    flow = Flow.objects.create(workspace=workspace, name="Prices")
    for number in range(SAMPLES_A_FLOW + 1):
        hold_as_sample(flow, save_parts(workspace.pk, str(number), "", 0, []))
    sweep()
    assert {int(file.name) for file in File.objects.all()} == set(range(1, SAMPLES_A_FLOW + 1))


def test_a_file_stays_for_as_long_as_it_is_remembered(workspace):
    old, new = (save_parts(workspace.pk, name, "", 0, []).reference() for name in ("old", "new"))
    entry = MemoryEntry.objects.create(workspace=workspace, scope="shared", key="prices", value={"lists": [old, new]})
    File.objects.update(kept_until=None)
    sweep()
    assert File.objects.count() == 2
    entry.value = new
    entry.save()
    assert [file.name for file in File.objects.all()] == ["new"]
    entry.delete()
    assert not File.objects.exists()


def test_nothing_is_stored_of_a_file_past_the_limit(workspace):
    with pytest.raises(TooLarge, match="200 MiB"):
        save_parts(workspace.pk, "film.mov", "", MAX_FILE_BYTES + 1, [b"data"])
    assert not File.objects.exists()
