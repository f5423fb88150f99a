"""Backups and restores, with the commands that the manual gives for them."""

import json
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from cryptography.fernet import Fernet

from runtime.housekeeping import private_files
from runtime.housekeeping.backups.frames import reading
from tests.support.connections import connect, try_out
from tests.support.files import download, upload
from tests.support.flows import flow, get, memory, notify, post, start, terminate, wait
from tests.support.housekeeping import attempt, in_shell
from tests.support.installation import Installation
from tests.support.manual import commands, follow
from tests.support.service import Service
from tests.support.timetables import wind_back
from tests.support.waiting import until

PAGE = "docs/operations.md"
EXACT = b'{"big":123456789012345678901234567890,"fine":0.10000000000000000001,"nul":"a\\u0000b"}'
EVERY_ROW = """
import hashlib, json
from django.apps import apps
def plain(row): return repr([bytes(value) if isinstance(value, memoryview) else value for value in row]).encode()
apart = {"runtime_worker", "housekeeping_standby", "django_session", "accounts_auditentry"}
result = json.dumps({
    model._meta.label: sorted(hashlib.md5(plain(row)).hexdigest() for row in model._base_manager.values_list())
    for model in apps.get_models(include_auto_created=True)
    if model._meta.managed and model._meta.db_table not in apart
})
"""


def addresses_of(circus, published):
    """The secret parts of the addresses of its webhook and its form."""
    ways = circus.get(f"flows/{published['id']}/ways/") | circus.get(f"flows/{published['id']}/")
    return [ways[name].strip("/").rpartition("/")[2] for name in ("webhookUrl", "formUrl")]


@pytest.fixture(scope="module")
def original():
    """A stopped installation on SQLite, with a backup that was made while it took runs."""
    with closing(Installation("memory")) as made, closing(Service()) as made.shop:
        made.connection = connect(made, "bearer", address=made.shop.url, token="the-shop-token")
        call = get(made.shop.url, connection=made.connection)
        made.caller = made.publish(flow("start > call > tell", call=call, tell=notify(f"{made.shop.url}/hidden")))
        made.public = made.publish(flow("start > end", start=start(webhook={}, form={})))
        made.addresses = addresses_of(made, made.public)
        made.timed = made.publish(flow("start > end", start=start(schedule={})))
        made.counter = made.publish(flow("start > add > end", add=memory("add", "persist", value=1)))
        made.file = upload(made, made.counter, "a.bin", bytes(range(256)) * 9000)
        made.run(made.counter, {"file": made.file})
        made.exact = made.finish(made.expect(201, "POST", f"flows/{made.counter['id']}/runs/", b'{"input":%s}' % EXACT))
        made.open_run = made.begin(flow("start > pause > pay > end", pause=wait(3600), pay=post(made.shop.url)))
        made.failed = made.run(flow("start > end", end=terminate("Down")), "a needle")
        made.expect(201, "POST", "batches/", {"action": "retry", "runIds": [made.failed["id"]]})
        made.expect(200, "PUT", "workspaces/1/alert-rule/", {})
        until(lambda: made.get("alerts/")["results"])
        backing_up = commands(PAGE, "Backing up")[0]
        made.key = made.folder / "data/encryption.key"
        made.backup = made.folder / backing_up.split()[-1]
        with ThreadPoolExecutor() as pool:
            saving = pool.submit(follow, backing_up, made)
            while not saving.done():
                assert made.run(made.counter)["status"] == "success"
        made.said = saving.result()
        made.kill()
        yield made


def empty_beside_the_backup(installation, original, size="memory", **options):
    copy = installation(size, with_admin=False, start=False, **options)
    shutil.copy(original.backup, copy.folder)
    shutil.copy(original.key, copy.folder)
    copy.token = original.token
    return copy


def test_a_backup_is_private_gives_its_reader_no_way_in_and_replaces_no_file(original):
    before = original.backup.read_bytes()

    assert stat.S_IMODE(original.backup.stat().st_mode) == 0o600
    assert f"Keep a copy of {original.key}" in original.said
    with original.backup.open("rb") as file:
        content = repr(list(reading(file)))
    keys = [path.read_text() for path in original.key.parent.glob("*.key")]
    password_hash = in_shell(original, "from accounts.models import User; result = User.objects.get().password")
    assert (len(keys), "a needle" in content) == (2, True)
    assert not [text for text in (*keys, *original.addresses, password_hash, "the-shop-token") if text in content]
    assert "exists already" in attempt(original, "backup", original.backup).stderr
    assert original.backup.read_bytes() == before


def test_a_copy_on_postgresql_takes_a_new_key_and_sends_nothing_until_it_is_switched_on(installation, original):
    old, new = new_key(), new_key()
    copy = empty_beside_the_backup(installation, original, "postgres", environment={"CIRCUS_ENCRYPTION_KEY": old})
    assert "switched off" in attempt(copy, "restore", original.backup, "--key", original.key).stdout
    follow(commands(PAGE, "Changing the encryption key")[-1], copy, CIRCUS_ENCRYPTION_KEY=f"{new},{old}")
    copy.environment["CIRCUS_ENCRYPTION_KEY"] = new
    wind_back(copy, [original.timed], 14 * 24 * 3600)
    original.shop.received.clear()
    copy.start()

    queued = copy.begin(original.caller)
    assert "restored copy" in try_out(copy, original.connection)["message"]
    assert copy.get(f"runs/{queued['id']}/?wait=1.5")["status"] == "queued"
    assert copy.get(f"runs/?flow={original.timed['id']}")["results"] == []
    assert original.shop.received == []
    assert download(copy, original.file) == bytes(range(256)) * 9000
    assert copy.read(original.exact) == original.exact

    assert copy.command("switch-on", "--cancel-open-runs") == "Switched on."

    assert copy.read(original.open_run)["code"] == "USER_CANCELLED"
    assert copy.run(original.caller)["status"] == "success"
    called, told = original.shop.received
    assert (called.headers["authorization"], told.path) == ("Bearer the-shop-token", "/hidden")
    until(lambda: copy.get(f"runs/?flow={original.timed['id']}")["results"])
    assert copy.publish(flow("start > end"))["version"] == 1
    assert original.failed["id"] in [run["id"] for run in copy.every("runs/?search=needle")]


def test_a_backup_is_of_one_moment_and_its_open_runs_go_on(installation, original):
    copy = empty_beside_the_backup(installation, original)
    for command in commands(PAGE, "Restoring")[:-1]:
        follow(command, copy)
    assert "data of its own" in attempt(copy, "restore", original.backup).stderr

    until(lambda: not copy.get(f"runs/?flow={original.counter['id']}&status=open")["results"])
    runs = list(copy.every(f"runs/?flow={original.counter['id']}"))

    assert {run["status"] for run in runs} == {"success"}
    assert copy.run(original.counter)["output"]["value"] == len(runs) + 1
    assert copy.read(original.open_run)["status"] == "waiting"
    assert addresses_of(copy, original.public) == original.addresses
    for name in ("encryption.key", "secret.key"):
        assert (copy.folder / "circus-restored" / name).read_text() == (original.key.parent / name).read_text()


def test_every_row_survives_the_way_to_postgresql_and_back(installation, original, postgres):
    there = installation("memory", with_admin=False, start=False, environment={"DATABASE_URL": postgres.new_database()})
    back = installation("memory", with_admin=False, start=False)
    backing_up, restoring, switching_on = commands(PAGE, "From SQLite to PostgreSQL")
    for source, target in ((original, there), (there, back)):
        follow(backing_up.replace("FILE", file := str(target.folder / "moved")), source)
        shutil.copy(original.key, target.folder)
        follow(f"{restoring.replace('FILE', file)} --key encryption.key", target)

    rows = json.loads(in_shell(original, EVERY_ROW))
    assert json.loads(in_shell(back, EVERY_ROW)) == rows
    assert follow(switching_on, there) == "Switched on.\n"
    assert all(rows[label] for label in ("runtime.JournalChunk", "files.Part", "runtime.Secret", "recovery.Alert"))


def test_a_damaged_backup_or_one_without_its_key_restores_nothing_unless_told_to(installation, original):
    copy = installation("memory", with_admin=False, start=False)
    cut, whole, key = copy.folder / "cut", copy.folder / "whole", original.key
    assert "can read every secret" in original.command("backup", str(whole), "--with-keys")
    cut.write_bytes(whole.read_bytes()[:-20])

    assert "damaged or cut short" in attempt(copy, "restore", cut).stderr
    assert "holds no encryption key" in attempt(copy, "restore", original.backup).stderr
    assert "holds no key" in attempt(copy, "restore", original.backup, "--key", cut).stderr
    assert "Restored" in attempt(copy, "restore", whole).stdout
    assert (copy.folder / "data/encryption.key").read_text() == key.read_text()

    lost = installation("memory", with_admin=False, start=False)
    assert "Restored" in follow(f"{commands(PAGE, 'Backing up')[-1]} {original.backup}", lost)
    with lost.database() as database:
        renewed = {address for (address,) in database.execute("SELECT webhook_key FROM runtime_flow")}
    assert {len(address) for address in renewed - set(original.addresses)} == {32}
    assert "The database went from" in follow(*commands(PAGE, "Retention"), lost)


@pytest.mark.parametrize("is_on_a_share", [False, True])
def test_a_writer_that_is_killed_leaves_nothing_behind_for_long(tmp_path, is_on_a_share):
    program = f"""
import os, pathlib, runpy
private_file = runpy.run_path({private_files.__file__!r})["private_file"]
if {is_on_a_share}: del os.O_TMPFILE
with private_file(pathlib.Path("killed.backup")) as file:
    file.write(bytes(100_000))
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False).returncode == -9
    assert len(list(tmp_path.iterdir())) == is_on_a_share

    with private_files.private_file(tmp_path / "next.backup") as file:
        file.write(b"Whole")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("next.backup", b"Whole")]


def test_a_backup_made_without_the_servers_key_does_not_pretend_to_have_it(original, tmp_path):
    elsewhere = {"CIRCUS_DATA_DIR": str(tmp_path), "DATABASE_URL": f"sqlite:///{original.folder}/data/circus.sqlite3"}

    assert "does not hold the encryption key" in attempt(original, "backup", tmp_path / "made", **elsewhere).stdout


def new_key():
    return Fernet.generate_key().decode()
