import csv
import uuid
from datetime import UTC, datetime, timedelta
from functools import partial
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from tests.support.client import request
from tests.support.flows import flow, get, start, stop, terminate, wait, when
from tests.support.housekeeping import in_shell, tidy_after
from tests.support.insight import count_in, found, newest_first, wait_for_index
from tests.support.people import member_of, outsider_to
from tests.support.recovery import alerts_of
from tests.support.waiting import until


def orders(limit):
    return flow(
        "start > slow:no > large:no > end; slow:yes > pause > end; large:yes > refused",
        start=start(webhook={"respond": "at_once"}),
        slow=when("{{ payload.slow | default(false) }}", "is_true"),
        pause=wait(3600),
        large=when("{{ payload.total }}", ">", limit),
        refused=stop("failure", message="{{ payload.why | default('Too large') }}"),
    )


@pytest.fixture(scope="module")
def shop(circus):
    """Runs of two versions, of which `waiting` is open, and so outside the index."""
    published = circus.publish(orders(100))
    small = circus.run(published, {"total": 1, "order": "A-10452", "name": "Ärmel Müller"})
    large = circus.run(published, {"total": 200, "why": "=1+1"}, externalExecutionId="Ref-77x")
    circus.publish(orders(500), replacing=published)
    hooked = circus.finish({"id": request("POST", published["webhookUrl"], {"total": 900})[1]["runId"]})
    long = circus.run(published, {"total": 2, "rows": ["filler"] * 5000, "last": "needle"})
    broken = circus.run(published, {"total": "many"})
    waiting = circus.begin(published, {"slow": True, "order": "a-10452"})
    stopped = circus.cancel(circus.begin(published, {"slow": True}))
    trial = circus.finish(circus.expect(201, "POST", f"flows/{published['id']}/test/", {"input": {"total": 3}}))
    wait_for_index(circus)
    runs = {"small": small, "large": large, "hooked": hooked, "long": long, "broken": broken}
    yield SimpleNamespace(id=published["id"], waiting=waiting, stopped=stopped, trial=trial, **runs)
    circus.cancel(waiting)


def test_each_filter_gives_its_runs_newest_first(circus, shop):
    for filters, names in [
        ({}, "small large hooked long broken waiting stopped trial"),
        ({"status": "failure,open"}, "large hooked broken waiting"),
        ({"ending": "refused"}, "large hooked"),
        ({"ending": "refused", "version": 1}, "large"),
        ({"trigger": "webhook"}, "hooked"),
        ({"code": "TRANSITION_NOT_FOUND"}, "broken"),
        ({"test": "true"}, "trial"),
        ({"since": shop.large["createdAt"], "until": shop.broken["createdAt"]}, "large hooked long"),
        ({"workspace": shop.small["workspace"] + 1000}, ""),
        ({"search": "A-10452"}, "small waiting"),
        ({"search": "order 10452"}, "small waiting"),
        ({"search": "#10452, Müller"}, "small"),
        ({"search": '"order 10452"'}, ""),
        ({"search": "“too large” total"}, "hooked"),
        ({"search": "10452 large"}, ""),
        ({"search": "045", "status": "success"}, "small"),
        ({"search": "ärmel müller"}, "small"),
        ({"search": "too LARGE"}, "hooked"),
        ({"search": "ref-77"}, "large"),
        ({"search": "=1"}, "large"),
        ({"search": "needle"}, "long"),
        ({"search": '"total" OR *'}, ""),
        ({"search": "t_tal"}, ""),
    ]:
        expected = newest_first(*(getattr(shop, name) for name in names.split()))
        assert found(circus, flow=shop.id, **filters) == expected, filters


def test_a_hit_shows_which_run_it_is_and_what_matched(circus, shop):
    def shown(search):
        query = urlencode({"flow": shop.id, "status": "success,failure", "search": search})
        (hit,) = circus.get(f"runs/?{query}")["results"]
        return [[f"{each['name']}: {each['text']}" for each in hit[part]] for part in ("about", "matches")]

    assert shown("order #10452") == [["order: A-10452", "name: Ärmel Müller", "total: 1"], ["order: A-10452"]]
    assert shown("ref-77")[1] == ["reference: Ref-77x"]
    assert '"last":"needle"' in shown("needle")[1][0]


def test_work_in_bulk_and_a_large_history_give_the_same_runs(circus, shop):
    searches = [
        "A-10452",
        "needle",
        "order #10452",
        "ärmel müller",
        "too LARGE",
        "=1",
        "=1+1",
        '"total":2',
        '" OR *',
        "t_tal",
        "%",
        "\\",
    ]
    queries = [{"flow": shop.id, "search": search} for search in searches] + [{"flow": shop.id, "version": "1"}]
    code = f"""
from runtime.insight import finding, trigrams
from runtime.insight.filtering import runs_matching
def every():
    return [[str(run.pk) for run in runs_matching(query, [{shop.small["workspace"]}])] for query in {queries}]
result = [every()]
finding._FEW_ENTRIES = finding._COMMON_IS_ONE_IN = 0
trigrams.merge_trigrams()
result.append(every())
finding._FEW_RUNS = 1
result.append(every())"""
    assert in_shell(circus, code) == str([[found(circus, **query) for query in queries]] * 3)


def test_a_filter_that_makes_no_sense_is_refused(circus):
    for query in ("status=sucess", "since=yesterday", "version=1.5", "flow=7", "search=%00", f"version={10**30}"):
        circus.expect(400, "GET", f"runs/?{query}")
        circus.expect(400, "GET", f"runs/export/?{query}")
    circus.expect(400, "GET", "runs/?until=0001-01-01T00:00:00%2B14:00")


def test_every_number_of_the_overview_is_that_of_its_runs(circus, shop):
    since = datetime.now(UTC) - timedelta(hours=3)
    overview = circus.get(f"flows/{shop.id}/overview/?{urlencode({'since': since, 'spanHours': 2, 'spans': 3})}")

    def count(**filters):
        return len(found(circus, flow=shop.id, test="false", **filters))

    assert [overview["total"][name] for name in ("runs", "open", "failures")] == [7, 1, 3]
    for span in overview["spans"]:
        assert span["runs"] == count(since=span["since"], until=span["until"])
    for ending in overview["endings"]:
        place = {"ending": ending["nodeId"]} if ending["nodeId"] else {"atNode": "false"}
        assert ending["runs"] == count(status=ending["status"], code=ending["code"] or "none", **place)
    messages = {ending["nodeId"]: (ending["runs"], ending["message"]) for ending in overview["endings"]}
    assert (messages["refused"], messages["end"]) == ((2, "Too large"), (2, "Done"))
    choices = circus.get(f"flows/{shop.id}/run-filters/")
    assert choices["versions"] == [2, 1]
    assert {"end", "large", "refused"} <= {ending["nodeId"] for ending in choices["endings"]}


def test_the_overviews_days_are_those_of_the_time_zone(circus):
    published = circus.publish(flow("start > end"))
    moments = ["2026-03-07 18:29", "2026-03-07 18:31", "2026-03-09 03:59", "2026-03-09 04:01"]
    run_ids = [circus.run(published)["id"] for _ in moments]
    in_shell(
        circus,
        f"""
from runtime.models import Run, RunInput
for run_id, moment in zip({run_ids}, {moments}):
    Run.objects.filter(pk=run_id).update(created_at=moment + "Z", ended_at=moment + "Z")
    RunInput.objects.filter(run=run_id).update(json="1")  # This has it indexed again.""",
    )

    def days(zone, midnight):
        query = urlencode({"since": f"2026-03-07T00:00{midnight}", "spans": 3, "timeZone": zone})
        spans = circus.get(f"flows/{published['id']}/overview/?{query}")["spans"]
        return [(span["until"][8:16], span["runs"]) for span in spans]

    wait_for_index(circus)
    assert days("Asia/Calcutta", "+05:30") == [("07T18:30", 1), ("08T18:30", 1), ("09T18:30", 2)]
    assert days("Asia/Kathmandu", "+05:45") == [("07T18:15", 0), ("08T18:15", 2), ("09T18:15", 2)]
    assert days("America/New_York", "-05:00") == [("08T05:00", 2), ("09T04:00", 1), ("10T04:00", 1)]
    circus.expect(400, "GET", f"flows/{published['id']}/overview/?since=2026-03-07T00:00Z&timeZone=Mars/Base")


def test_a_run_and_its_tries_count_as_one(circus, service):
    mended = set()
    stock = service(lambda received: 200 if received.path in mended else 503)
    nodes = {"stock": get(stock.url + "/{{ payload }}"), "down": terminate()}
    settings = {"autoRetry": {"attempts": 2, "waitSeconds": 0}}
    published = circus.publish(flow("start > stock > end; stock:error > down", settings, **nodes))
    listed = partial(found, circus, flow=published["id"])
    since = circus.run(published, "first")["createdAt"]
    circus.run(published, "second")

    def counts_after(failed_tries):
        until(lambda: len(listed(status="failed_transient")) == failed_tries)
        until(lambda: not count_in(circus, "recovery_failure WHERE alert_id IS NULL"))
        total = circus.get(f"flows/{published['id']}/overview/?since={since}")["total"]
        (alert,) = alerts_of(circus, published)
        batch = circus.expect(200, "POST", "batches/size/", {"action": "retry", "filter": {"flow": published["id"]}})
        return {
            "runs": {total["runs"], len(listed(tries="latest")), len(listed(tries="latest", trigger="api"))},
            "undone": {total["failures"], len(listed(handled="false")), batch["count"]},
            "alerted": {alert["count"], len(list(circus.every(f"runs/?{alert['runsQuery']}")))},
        }

    assert counts_after(4) == {"runs": {2}, "undone": {2}, "alerted": {2}}
    wait_for_index(circus)
    first, second = ({"id": listed(search=name)[0]} for name in ("first", "second"))
    circus.retry(second)
    assert counts_after(6) == {"runs": {2}, "undone": {2}, "alerted": {2}}

    mended.add("/first")
    assert circus.retry(first)["status"] == "success"

    assert counts_after(6) == {"runs": {2}, "undone": {1}, "alerted": {2}}
    wait_for_index(circus)
    assert counts_after(6) == {"runs": {2}, "undone": {1}, "alerted": {2}}
    assert listed(tries="latest", trigger="webhook") == []
    circus.expect(204, "PUT", f"runs/{second['id']}/handled/")
    assert listed(handled="false") == []


def test_an_export_has_the_runs_of_the_view_and_no_formula(circus, shop):
    text = circus.get(f"runs/export/?flow={shop.id}&ending=refused")
    rows = list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))
    assert [(row["Run"], row["Message"], row["Version"], row["Cost"]) for row in rows] == [
        (shop.hooked["id"], "Too large", "2", "0"),
        (shop.large["id"], "'=1+1", "1", "0"),
    ]
    outsider = outsider_to(circus)
    assert len(outsider.get(f"runs/export/?flow={shop.id}").splitlines()) == 1
    assert found(outsider, search="10452") == found(outsider, workspace=shop.small["workspace"]) == []


def test_operators_comment_and_mark_a_failure_as_handled(circus, shop):
    viewer, operator, editor = (member_of(circus, role) for role in ("viewer", "operator", "editor"))
    path = f"runs/{shop.large['id']}"
    viewer.expect(403, "PUT", f"{path}/handled/")
    operator.expect(409, "PUT", f"runs/{shop.small['id']}/handled/")
    operator.expect(204, "PUT", f"{path}/handled/")
    assert viewer.read(shop.large)["handled"]["by"] == operator.email
    assert found(viewer, flow=shop.id, handled="true") == newest_first(shop.large)
    assert found(viewer, flow=shop.id, handled="false") == newest_first(shop.hooked, shop.broken)
    operator.expect(204, "DELETE", f"{path}/handled/")
    assert viewer.read(shop.large)["handled"] is None

    viewer.expect(403, "POST", f"{path}/comments/", {"text": "Mine"})
    operator.expect(400, "POST", f"{path}/comments/", {"text": " "})
    first, second = (operator.expect(201, "POST", f"{path}/comments/", {"text": text}) for text in ("Asked", "Paid"))
    assert viewer.get(f"{path}/comments/") == [first, second]
    editor.expect(403, "DELETE", f"{path}/comments/{first['id']}/")
    operator.expect(204, "DELETE", f"{path}/comments/{first['id']}/")
    circus.expect(204, "DELETE", f"{path}/comments/{second['id']}/")
    assert viewer.get(f"{path}/comments/") == []


def test_erased_and_expired_runs_leave_the_index(circus):
    published, marks = circus.publish(flow("start > end")), [uuid.uuid4().hex for _ in range(2)]
    erased, expired = (circus.run(published, {"customer": mark}) for mark in marks)
    circus.expect(201, "POST", f"runs/{expired['id']}/comments/", {"text": "Seen"})
    overview = f"flows/{published['id']}/overview/?since={erased['createdAt']}"
    wait_for_index(circus)
    circus.expect(200, "POST", f"runs/{erased['id']}/erasure/")
    assert [found(circus, search=mark) for mark in marks] == [[], [expired["id"]]]
    assert circus.get(overview)["total"]["runs"] == 2

    circus.expect(200, "PUT", f"flows/{published['id']}/retention/", {"dataDays": 1, "runDays": 1})
    tidy_after(circus, 2)
    assert (found(circus, flow=published["id"]), circus.get(overview)["total"]["runs"]) == ([], 0)
    assert [count_in(circus, f"insight_entry WHERE words LIKE '%{mark}%'") for mark in marks] == [0, 0]
    circus.expect(204, "DELETE", f"flows/{published['id']}/")


def test_the_timeline_shows_how_long_each_call_and_wait_took(circus, service):
    file = flow(
        "start > pause > call:error > end",
        pause=wait(0.2),
        call=get(service(lambda _: 404).url),
    )
    run = circus.run(file)
    lanes = circus.get(f"runs/{run['id']}/timeline/")
    assert [(lane["nodeId"], [bar["state"] for bar in lane["bars"]]) for lane in lanes] == [
        ("start", ["done"]),
        ("pause", ["done"]),
        ("call", ["failed"]),
        ("end", ["done"]),
    ]
    assert (lanes[0]["seconds"], lanes[1]["seconds"] >= 0.19) == (None, True)
    assert lanes[1]["bars"][0]["until"] <= lanes[2]["bars"][0]["until"]
