"""New starters: a shared sub flow for each hire and system, and a welcome at 09:00 on the first day."""

from collections import Counter
from datetime import UTC, date, datetime, time
from itertools import product
from zoneinfo import ZoneInfo

from tests.support.gallery import from_template
from tests.support.tables import add_rows
from tests.support.waiting import until

ZONE = "Europe/Berlin"
ADA = {"name": "Ada", "email": "ada@example.com", "startDate": "2020-03-02"}
BEN = {"name": "Ben", "email": "ben@example.com", "startDate": "2020-03-09"}


def new_starters(circus, accounts, smtp):
    answers = {"accounts": f"{accounts.url}/accounts", "mail": smtp.connection(circus), "zone": ZONE}
    return from_template(circus, "new-starters", answers)


def pairs(accounts):
    return Counter((body["name"], body["system"]) for body in accounts.bodies)


def test_each_pair_runs_once_and_a_welcome_waits_for_nine_on_the_first_day_without_holding_up_others(
    circus, service, smtp
):
    accounts, first_day = service(), date(datetime.now(UTC).year + 1, 7, 1)
    flow = new_starters(circus, accounts, smtp)
    add_rows(circus, flow["tables"]["systems"], [{"System": "Wiki"}])
    run = circus.begin(flow, {"hires": [BEN | {"startDate": first_day.isoformat()}, ADA]})
    waiting = until(lambda: smtp.mails and len(accounts.bodies) >= 8 and (now := circus.read(run))["wakesAt"] and now)
    assert pairs(accounts) == Counter(product(["Ada", "Ben"], ["Mail", "Chat", "Payroll", "Wiki"]))
    assert datetime.fromisoformat(waiting["wakesAt"]) == datetime.combine(first_day, time(9), ZoneInfo(ZONE))
    assert [(mail.recipients, mail["Subject"]) for mail in smtp.mails] == [([ADA["email"]], "Welcome, Ada")]
    circus.cancel(run)


def test_a_failed_child_is_seen_from_its_parent_and_a_retry_does_only_that_pair(circus, service, smtp):
    broken = {("Ben", "Chat")}
    accounts = service(lambda got: 503 if (got.body["name"], got.body["system"]) in broken else {})
    run = circus.run(new_starters(circus, accounts, smtp), {"hires": [ADA, BEN]})
    assert (run["status"], run["message"][:35]) == ("failed_transient", "Accounts or welcomes that failed: 1")

    steps = circus.get(f"runs/{run['id']}/steps/?nodeId=setUp")["results"]
    (failed,) = circus.get(f"runs/{run['id']}/steps/?failed=true")["results"]
    child = circus.get(f"runs/{failed['childRunId']}/")
    assert (len(steps), child["parentId"]) == (6, run["id"])
    assert (
        child["message"]
        == "No account in Chat for Ben: “Ask for the account” failed: 127.0.0.1 answered 503 Service Unavailable"
    )
    assert [entry["message"] for entry in circus.log(run) if entry["nodeId"] == "noteFailure"] == [child["message"]]

    broken.clear()
    assert circus.retry(run)["message"] == "New starters set up and welcomed: 2"
    assert pairs(accounts) == Counter([*product(["Ada", "Ben"], ["Mail", "Chat", "Payroll"]), ("Ben", "Chat")])
    assert sorted(mail["Subject"] for mail in smtp.mails) == ["Welcome, Ada", "Welcome, Ben"]
