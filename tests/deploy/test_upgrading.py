"""What each release stored opens in this one. `storing.py` makes that data."""

import hmac
import json
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from tests.deploy.storing import SIGNING_SECRET, STORED, TYPED_KEY, Bank, history_of
from tests.support.approvals import answer
from tests.support.client import request
from tests.support.manual import commands, follow
from tests.support.waiting import until

RELEASES = sorted(path.stem for path in STORED.glob("*.backup"))
# A restore would migrate, and switch the copy off. This leaves the database as its release did when it stopped.
PUT_BACK = """
from pathlib import Path
from django.db import connection
from runtime.housekeeping.backups.restoring import restore
restore(Path({path!r}), lambda: None, without_secrets=False)
connection.cursor().execute("DELETE FROM housekeeping_standby")
"""


def upgraded(installation, release, size):
    # With no host allowed, a call that was made before the upgrade would fail its run if it were made again.
    circus = installation(size, {"CIRCUS_ALLOW_HOSTS": ""}, with_admin=False, start=False)
    code = PUT_BACK.format(path=str(STORED / f"{release}.backup"))
    subprocess.run([circus.program, "shell", "--no-imports", "-c", code], env=circus.environment, check=True)
    if size == "postgres":
        for command in commands("docs/operations.md", "Several machines"):
            follow(command, circus)
        until(circus.is_healthy, 120)
    else:
        circus.start()
    return circus


@pytest.mark.parametrize(("release", "size"), [*((each, "memory") for each in RELEASES), (RELEASES[0], "postgres")])
def test_an_upgrade_keeps_history_and_secrets_and_waiting_runs_go_on(installation, service, release, size):
    known = json.loads((STORED / f"{release}.json").read_text())
    if time.time() < known["timersDueAt"]:
        pytest.skip("This machine's clock is behind the stored timers.")
    circus = upgraded(installation, release, size)
    circus.token = known["token"]

    assert {run_id: history_of(circus, run_id) for run_id in known["ended"]} == known["ended"]

    for asked in list(circus.every("approvals/")):  # After a year they time out, which leads to the same end.
        answer(circus, asked)
    for run_id, output in known["waiting"].items():
        run = circus.finish({"id": run_id})
        assert (run["status"], run["output"]) == ("success", output), run["message"]

    (failed,) = (run_id for run_id, run in known["ended"].items() if run["status"] == "failed_transient")
    assert circus.retry({"id": failed})["message"] == "Receipt R-1"

    bank, connection = service(Bank().answer), f"connections/{known['connection']}/"
    circus.expect(
        200, "PUT", connection, circus.get(connection) | {"settings": {"address": bank.url, "token": "new-token"}}
    )
    for run_id, left in known["failed"].items():
        bank.received.clear()
        assert circus.retry({"id": run_id})["status"] == "success"
        assert [[call.path, call.body] for call in bank.received] == left

    with circus.database() as database:
        versions = database.execute("SELECT file FROM runtime_version").fetchall()
    assert TYPED_KEY not in str([versions, circus.get(f"flows/{known['keyed']}/")])

    body = b'{"note": "after the upgrade"}'
    signed = {"X-Hub-Signature-256": f"sha256={hmac.new(SIGNING_SECRET.encode(), body, 'sha256').hexdigest()}"}
    started = request("POST", circus.url + known["webhook"], body, signed)[1]["runId"]
    assert circus.finish({"id": started})["status"] == "success"
    assert [run["id"] for run in circus.every("runs/?search=after+the+upgrade")] == [started]
    assert "Traceback" not in circus.server_log()


def test_an_earlier_release_refuses_the_data_of_a_later_one(installation):
    circus = installation("memory", with_admin=False, start=False)
    (circus.folder / "data").mkdir()
    with closing(sqlite3.connect(circus.folder / "data/circus.sqlite3")) as database:
        database.execute("CREATE TABLE django_migrations AS SELECT 1 id, 'runtime' app, '9999_next' name, NULL applied")

    assert circus.spawn("serve", "--port", str(circus.port)).wait() == 1
    assert "later release" in circus.server_log()
