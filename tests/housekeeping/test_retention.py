import json
import os
from types import SimpleNamespace

import pytest

from tests.support.client import request
from tests.support.files import fetch, upload
from tests.support.flows import flow, get, log, post, start, stop, sub_flow, terminate, wait
from tests.support.housekeeping import in_shell, tidy_after
from tests.support.people import member_of, outsider_to
from tests.support.recovery import settled
from tests.support.service import Service
from tests.support.waiting import until

PRIVATE = {"name": "Ada Private"}


def keep(circus, published, data_days=None, run_days=None, **more):
    body = {"dataDays": data_days, "runDays": run_days, **more}
    circus.expect(200, "PUT", f"flows/{published['id']}/retention/", body)
    return published


def is_erased(circus, run):
    return bool(circus.get(f"runs/{run['id']}/erasure/")["erased"])


def children_of(circus, run):
    return circus.get(f"runs/?parent={run['id']}")["results"]


def caller_that_fails_after(circus, child):
    return circus.publish(flow("start > call:success > down", call=sub_flow(child), down=terminate("Down")))


@pytest.fixture(scope="module")
def aged(either):
    """Runs under all kinds of retention, ten days later."""
    circus, shop = either, Service()

    def under(file, *days, **more):
        return keep(circus, circus.publish(file), *days, **more)

    plain, failing = flow("start > say > end", say=log("{{ payload }}")), flow("start > down", down=terminate("Down"))
    paying = flow("start > pay > end", pay=post(shop.url))
    runs = SimpleNamespace(shop=shop, unlimited=circus.run(plain), young=circus.run(under(plain, 11, 30)))
    endings_only = under(plain, 0)
    runs.file = upload(circus, endings_only, "cv.txt", b"Ada")
    runs.erased = circus.run(endings_only, PRIVATE | {"cv": runs.file})
    runs.deleted = circus.run(under(plain, None, 9))
    runs.retryable = circus.run(under(failing, 0, 1))
    runs.handled = circus.run(under(failing, 0, 1))
    circus.call("PUT", f"runs/{runs.handled['id']}/handled/")
    runs.unspared = circus.run(under(failing, 0, sparesRetryable=False))
    runs.open = circus.begin(
        under(flow("start > call:success > pause > end", call=sub_flow(under(plain, 0, 1)), pause=wait(3600)), 0, 1),
        PRIVATE,
    )
    until(lambda: "pause" in (circus.read(runs.open)["waitingFor"] or ""))
    runs.caller = circus.run(caller_that_fails_after(circus, under(paying, 0, 1)))
    runs.bereft = circus.run(caller_that_fails_after(circus, under(paying, 0, 1, sparesRetryable=False)))
    tidy_after(circus, days=10)
    yield runs
    circus.cancel(runs.open)
    shop.close()


def test_nothing_goes_by_default_or_before_its_time(either, aged):
    assert [either.read(run) for run in (aged.unlimited, aged.young)] == [aged.unlimited, aged.young]
    assert "for ever" in either.get(f"flows/{aged.unlimited['flowId']}/retention/")["summary"]


def test_an_old_run_is_deleted(either, aged):
    for run in (aged.deleted, aged.handled):
        either.expect(404, "GET", f"runs/{run['id']}/")


def test_a_flow_can_keep_endings_only(either, aged):
    run, (note, last) = either.read(aged.erased), either.log(aged.erased)

    assert (run["status"], run["message"], run["input"], run["output"]) == ("success", "Done", None, None)
    assert "data was erased" in note["message"]
    assert (last["type"], last["message"]) == ("ending", "Done")
    assert either.get(f"runs/{run['id']}/steps/")["count"] == 0
    assert fetch(either, aged.file).status == 404
    assert either.get(f"runs/?flow={run['flowId']}&search=Private")["results"] == []


def test_an_open_run_and_its_ended_sub_flow_are_untouched(either, aged):
    (child,) = children_of(either, aged.open)

    assert [either.read(run)["input"] for run in (aged.open, child)] == [PRIVATE, PRIVATE]


def test_a_run_that_failed_for_now_is_spared_unless_an_owner_says_otherwise(either, aged):
    assert either.retry(aged.retryable)["retryOf"] == aged.retryable["id"]
    assert "erased" in either.expect(409, "POST", f"runs/{aged.unspared['id']}/retry/")["detail"]


def test_a_retry_never_repeats_a_sub_flows_call_whether_its_record_was_spared_or_not(either, aged):
    spared, bereft = either.retry(aged.caller), either.retry(aged.bereft)

    assert spared["message"] == bereft["message"] == "Down"
    assert children_of(either, bereft) == []
    assert len(aged.shop.received) == 2


def test_erasing_takes_the_retries_and_sub_flows_and_no_repeat_of_the_webhook_calls_again(either, service):
    shop = service()
    child = either.publish(flow("start > pay > look > end", pay=post(shop.url), look=get(service().url)))
    nodes = {
        "start": start(webhook={"respond": "when_done"}),
        "call": sub_flow(child),
        "down": terminate("{{ input.name }} must wait"),
    }
    hook = either.publish(flow("start > call:success > down", **nodes))["webhookUrl"]
    first = {"id": request("POST", hook, PRIVATE, {"Idempotency-Key": "one"})[1]["runId"]}
    second = either.retry(first)

    assert either.email in either.expect(200, "POST", f"runs/{first['id']}/erasure/")["erased"]

    runs = [first, second, *children_of(either, first), *children_of(either, second)]
    assert [is_erased(either, run) for run in runs] == [True] * 4
    assert "Private" not in json.dumps([(either.read(run), either.log(run)) for run in runs])
    assert either.get(f"runs/?flow={second['flowId']}&search=Private")["results"] == []
    assert request("POST", hook, PRIVATE, {"Idempotency-Key": "one"})[1]["runId"] == second["id"]
    either.expect(409, "POST", f"runs/{second['id']}/retry/")
    assert len(shop.received) == 1


def test_no_table_keeps_anything_of_an_erased_run(either, service):
    pay = post(service(lambda _: 500).url + "/{{ input }}", json="{{ input }}")
    run = either.run(flow("start > pay > end; pay:error > t", pay=pay, t=terminate("{{ input }}")), "forgetmenot")
    settled(either, either.expect(201, "POST", "batches/", {"action": "retry", "runIds": [run["id"]]}))
    until(lambda: either.get(f"alerts/?flow={run['flowId']}")["results"])
    tables_that_hold_it = """
from django.db import connection
rows = lambda table: connection.cursor().execute(f'SELECT * FROM "{table}"').fetchall()
result = [table for table in connection.introspection.table_names() if "forgetmenot" in repr(rows(table))]"""
    assert "recovery_batchitem" in in_shell(either, tables_that_hold_it)

    either.expect(200, "POST", f"runs/{run['id']}/erasure/")

    assert in_shell(either, tables_that_hold_it) == "[]"


def test_what_an_open_run_needs_cannot_be_erased(either, aged):
    for run in (aged.open, *children_of(either, aged.open)):
        assert "has not ended" in either.expect(409, "POST", f"runs/{run['id']}/erasure/")["detail"]


def test_the_sqlite_file_shrinks(circus):
    def size_bytes():
        return sum(file.stat().st_size for file in (circus.folder / "data").glob("circus.sqlite3*"))

    published = keep(circus, circus.publish(flow("start > end", end=stop(output=""))), 1)
    circus.run(published, {"file": upload(circus, published, "noise", os.urandom(8_000_000))})
    before_bytes = size_bytes()

    tidy_after(circus, days=2)

    assert size_bytes() < before_bytes - 7_000_000


def test_a_flow_follows_its_workspace_unless_it_has_its_own(circus):
    owner = outsider_to(circus)
    run = owner.run(flow("start > end"))
    own = owner.run(keep(owner, owner.publish(flow("start > end"))))
    path = f"workspaces/{owner.get('me/')['workspaces'][0]['id']}/retention/"

    applied = owner.expect(200, "PUT", path, {"dataDays": 1, "runDays": None})
    tidy_after(circus, days=2)

    assert [each["id"] for each in applied["exceptions"]] == [own["flowId"]]
    assert [is_erased(owner, each) for each in (run, own)] == [True, False]
    owner.expect(204, "DELETE", f"flows/{own['flowId']}/retention/")
    assert owner.get(f"flows/{own['flowId']}/retention/") == applied | {"inherited": True, "exceptions": []}
    owner.expect(200, "PUT", path, {"dataDays": None, "runDays": None})


@pytest.mark.parametrize(
    ("days", "words"), [((-1, None), "from 0"), ((None, 0), "from 1"), ((1.5, 9), "whole"), ((9, 8), "longer")]
)
def test_senseless_periods_are_refused(circus, days, words):
    path = f"flows/{circus.save(flow('start > end'))['id']}/retention/"

    assert words in circus.expect(400, "PUT", path, dict(zip(["dataDays", "runDays"], days, strict=True)))["detail"]
    assert circus.get(path)["inherited"]


def test_retention_takes_an_owner_and_erasing_an_editor(circus):
    run = circus.run(flow("start > end"))

    member_of(circus, "editor").expect(403, "PUT", f"flows/{run['flowId']}/retention/", {"dataDays": 0, "runDays": 1})
    member_of(circus, "operator").expect(403, "POST", f"runs/{run['id']}/erasure/")
    member_of(circus, "editor").expect(200, "POST", f"runs/{run['id']}/erasure/")
