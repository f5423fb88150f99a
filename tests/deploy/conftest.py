import os

import pytest

from tests.support.waiting import until


@pytest.fixture(scope="module")
def fuzzed(shared_installation):
    """On PostgreSQL, which refuses more than SQLite does. `FUZZ_SIZE=memory` tries SQLite."""
    return shared_installation(os.environ.get("FUZZ_SIZE", "postgres"))


@pytest.fixture
def unharmed(fuzzed):
    """Fails the test if it leaves any `faults`, a traceback in the server's log, or a run that does not end."""

    def open_runs():
        return {run["id"] for run in fuzzed.every("runs/?status=open")}

    logged, of_other_tests = len(fuzzed.server_log()), open_runs()
    fuzzed.faults = []
    yield
    until(lambda: open_runs() <= of_other_tests, 60)
    log = fuzzed.server_log()[logged:]
    print(log)
    assert ("Traceback" in log, fuzzed.faults) == (False, [])
