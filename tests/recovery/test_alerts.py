from types import SimpleNamespace

import pytest

from tests.support.connections import connect, connect_chat
from tests.support.flows import flow, get, set_, start, stop, sub_flow, terminate, when
from tests.support.housekeeping import in_shell
from tests.support.recovery import alerts_of, look_later
from tests.support.waiting import until

SHAKY = flow("start > check:yes > end; check:no > down", check=when("{{ payload }}", "=", "ok"), down=terminate("Down"))


@pytest.fixture
def chat(circus, service):
    """Publishes flows whose alerts go to a channel of their own."""
    channel = service(lambda _: chat.statuses.pop(0) if chat.statuses else 200)
    connection = connect_chat(circus, channel)

    def watch(file, **rule):
        published = circus.publish(file | {"name": "Orders"})
        rule |= {"inherited": False, "chatConnection": connection}
        circus.expect(200, "PUT", f"flows/{published['id']}/alert-rule/", rule)
        return published

    def hears(count):
        until(lambda: len(channel.received) >= count)
        return [body["text"] for body in channel.bodies]

    chat = SimpleNamespace(watch=watch, hears=hears, statuses=[])
    return chat


def test_a_shaky_flow_is_quiet_after_its_first_relapse_until_it_has_been_calm(circus, chat):
    published = chat.watch(SHAKY)
    for count, given in enumerate(["bad", "ok", "bad"], 1):
        circus.run(published, given)
        chat.hears(count)
    for given in ["ok", "bad", "ok"]:
        circus.run(published, given)
    until(lambda: alerts_of(circus, published)[0]["count"] == 2)
    assert [alert["endedAt"] is None for alert in alerts_of(circus, published)] == [True, False]

    look_later(circus, minutes=61)

    titles = ["is failing", "works again", "is failing again", "works again"]
    assert [title in text for title, text in zip(titles, chat.hears(4), strict=True)] == [True] * 4


def test_an_alert_is_mailed_once_and_ends_only_when_the_failing_step_works_again(shared_installation, service, smtp):
    circus, is_up = shared_installation("postgres"), False
    stock = service(lambda _: 200 if is_up else 503)
    routes = "start > needs:yes > stock > end; needs:no > end"
    nodes = {"needs": when("{{ payload }}", "!=", "gift"), "stock": get(stock.url)}
    handling = {"minor": when("{{ input }}", "=", "sample"), "note": set_(a=1), "down": terminate("Down")}
    on_error = "stock:error > minor:no > note > down; minor:yes > end"
    direct, child = (circus.publish(flow(routes, **nodes)) for _ in range(2))
    handled = circus.publish(flow(f"{routes}; {on_error}", **nodes, **handling))
    flows = [
        direct,
        handled,
        circus.publish(flow("start > sub:success > end", sub=sub_flow(child))),
    ]
    rule = {"inherited": False, "mailConnection": smtp.connection(circus), "mailTo": ["team@example.com"]}
    for published in flows:
        circus.expect(200, "PUT", f"flows/{published['id']}/alert-rule/", rule)
        circus.run(published, "order")
    until(lambda: len(smtp.mails) == 3)

    spared = [circus.run(published, "gift") for published in flows] + [circus.run(handled, "sample")]
    look_later(circus, seconds=1)

    assert {run["status"] for run in spared} == {"success"}
    assert [alert["endedAt"] for published in flows for alert in alerts_of(circus, published)] == [None] * 3

    is_up = True
    for published in flows:
        circus.run(published, "order")

    until(lambda: len(smtp.mails) == 6)
    assert [mail["Subject"].rpartition("” ")[2] for mail in smtp.mails] == ["is failing"] * 3 + ["works again"] * 3


def test_only_a_failure_that_is_left_to_people_raises_an_alert(circus, service):
    stock = service(lambda _: 200 if stock.received[1:] else 503)
    settings = {"autoRetry": {"attempts": 2, "waitSeconds": 0}}
    mends_itself = circus.publish(flow("start > a > end; a:error > t", settings, a=get(stock.url), t=terminate()))
    child, planned = (circus.publish(flow("start > end", end=stop("failure", message="No"))) for _ in range(2))
    circus.expect(200, "PUT", f"flows/{planned['id']}/alert-rule/", {"failures": "unplanned"})
    copes, plain = circus.publish(flow("start > sub:failure > end", sub=sub_flow(child))), circus.publish(SHAKY)
    circus.finish(circus.expect(201, "POST", f"flows/{child['id']}/test/", {}))
    for published in (mends_itself, planned, copes, plain):
        circus.run(published, "bad")

    (alert,) = until(lambda: alerts_of(circus, plain))

    assert [alerts_of(circus, quiet) for quiet in (mends_itself, planned, copes, child)] == [[]] * 4
    assert (alert["message"], alert["deliveries"]) == ("Down", [])
    assert circus.expect(200, "POST", f"alerts/{alert['id']}/close/")["closedBy"] == circus.email


def test_a_message_that_may_not_have_arrived_is_sent_again_until_it_is_refused_and_calls_nobody(circus, chat):
    chat.statuses = [500, 404]
    published = chat.watch(flow("start > end", end=terminate("{{ payload }}")))
    run = circus.run(published, "Wake @channel")
    until(lambda: any(each["error"] for alert in alerts_of(circus, published) for each in alert["deliveries"]))

    look_later(circus, sends=True, hours=1)

    until(lambda: alerts_of(circus, published)[0]["deliveries"][0]["state"] == "failed")
    assert ["Wake @\u200bchannel" in text for text in chat.hears(2)] == [True, True]
    circus.expect(200, "POST", f"runs/{run['id']}/erasure/")
    assert "Wake" not in str(alerts_of(circus, published))


def test_a_message_whose_worker_was_lost_is_sent_by_another(circus, chat):
    published = chat.watch(flow("start > end"))
    in_shell(
        circus,
        f"""
from django.utils import timezone
from runtime.recovery.models import Alert
times = dict.fromkeys(["began_at", "last_at", "ended_at"], timezone.now())
alert = Alert.objects.create(flow_id="{published["id"]}", kind="missed", cause="Two were missed", **times)
alert.deliveries.create(channel="chat", is_all_clear=False, state="sending", attempts=1, due_at=alert.began_at)""",
    )

    until(lambda: alerts_of(circus, published)[0]["deliveries"][0]["state"] == "sent")
    assert ["Two were missed" in text for text in chat.hears(1)] == [True]


def test_a_flow_that_falls_silent_or_misses_its_schedule_says_so_once(circus, chat):
    quiet = chat.watch(flow("start > end"), expectEveryMinutes=60)
    timed = chat.watch(flow("start > end", start=start(schedule={"every": "cron", "cron": "0 3 1 1 *"})))
    in_shell(
        circus,
        f"""
from datetime import timedelta
from django.utils import timezone
from runtime.recovery.alerts.silences import notice_silences
from runtime.recovery.models import AlertRule
from runtime.triggers.models import Timetable
Timetable.objects.filter(flow="{timed["id"]}").update(next_at=timezone.now().timestamp() - 400 * 86400)
AlertRule.objects.filter(flow="{quiet["id"]}").update(quiet_since=timezone.now() - timedelta(hours=2))
for _ in range(2):
    notice_silences(timezone.now())""",
    )
    chat.hears(2)
    assert [alert["message"] for alert in alerts_of(circus, quiet)] == ["No run has started for over 1 hour."]
    assert [alert["kind"] for alert in alerts_of(circus, timed)] == ["missed"]

    circus.run(quiet)
    look_later(circus, minutes=1)

    assert ["is running again" in text for text in chat.hears(3)] == [False, False, True]


def test_a_mailbox_raises_an_alert_only_when_its_trouble_lasts(circus, chat):
    published = chat.watch(flow("start > end"))
    counts = in_shell(
        circus,
        f"""
from datetime import timedelta
from runtime.recovery.alerts.silences import notice_silences
from runtime.recovery.models import Alert
from runtime.triggers.models import Notice
notice, result = Notice.objects.create(flow_id="{published["id"]}", kind="mailbox_trouble", message="No answer"), []
for minutes in (9, 11, 12):
    notice_silences(notice.at + timedelta(minutes=minutes))
    result.append(Alert.objects.filter(flow=notice.flow).count())
notice.delete()
notice_silences(notice.at + timedelta(minutes=13))""",
    )
    trouble, all_clear = chat.hears(2)
    assert (counts, "No answer" in trouble, "can read its mailbox again" in all_clear) == ("[0, 1, 1]", True, True)


def test_alerts_go_only_through_a_fitting_connection_of_the_workspace(circus):
    path = f"flows/{circus.publish(SHAKY)['id']}/alert-rule/"
    other = connect(circus, "bearer", address="https://crm.example", token="a-token-of-the-crm")
    for rule in ({"chatConnection": other}, {"mailTo": ["nobody"]}, {"expectEveryMinutes": 0}):
        circus.expect(400, "PUT", path, {"inherited": False, **rule})
    assert circus.get(path)["summary"] == "Alerts show only in Circus. One is raised when the flow fails."
