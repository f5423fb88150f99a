from datetime import UTC, datetime, timedelta
from itertools import islice
from unittest.mock import patch

import pytest

from accounts.models import Workspace
from runtime.engine.flowfile import read_flow
from runtime.engine.values import load_json
from runtime.models import Flow
from runtime.nodes.start.schedule import Schedule, ticks_after
from runtime.triggers.models import Notice, Timetable
from runtime.triggers.schedules import start_due_runs
from runtime.versions import publish
from tests.support.flows import flow, start, stop
from tests.support.forms import runs_of
from tests.support.people import member_of, outsider_to
from tests.support.timetables import wind_back
from tests.support.waiting import until

DAY_SECONDS = 86_400


def unix(text):
    return datetime.fromisoformat(text).timestamp()


def scheduled(settings=None, /, **schedule):
    return flow("start > end", settings, start=start(schedule=schedule))


def half_a_day_away():
    return scheduled(every="day", at=f"{datetime.now(UTC) + timedelta(hours=12):%H:%M}")


@pytest.fixture
def publish_at(db):
    made = Flow.objects.create(workspace=Workspace.objects.create(name="Shop"), name="Scheduled")

    def published(moment, file):
        with patch("time.time", return_value=unix(moment)):
            publish(made, read_flow(file), None)
        return made

    return published


def inputs_of(made):
    return [load_json(text) for text in made.runs.order_by("id").values_list("given__json", flat=True)]


@pytest.mark.parametrize(
    ("schedule", "words", "times"),
    [
        ({"every": "minutes", "minutes": 15}, "every 15 minutes", ["02-01 10:15", "02-01 10:30"]),
        ({"every": "hours", "hours": "6", "minute": 5}, "every 6 hours at 5 past", ["02-01 12:05", "02-01 18:05"]),
        ({"every": "day", "at": "9:30"}, "every day at 09:30", ["02-02 09:30", "02-03 09:30"]),
        ({"every": "weekdays"}, "Monday to Friday at 08:00", ["02-04 08:00", "02-05 08:00"]),
        ({"every": "week", "days": ["sun", "wed"]}, "every Wednesday, Sunday at 08:00", ["02-03 08:00", "02-06 08:00"]),
        (
            {"every": "month", "dayOfMonth": "last"},
            "on the last day of each month at 08:00",
            ["02-28 08:00", "03-31 08:00"],
        ),
        ({"cron": "@monthly"}, "at 00:00 on the first day of every month", ["03-01 00:00", "04-01 00:00"]),
        ({"cron": "0 9 2 * mon"}, None, ["02-02 09:00", "02-04 09:00"]),
    ],
)
def test_a_schedule_runs_when_its_words_say(schedule, words, times):
    read = Schedule.model_validate(schedule)
    ticks = islice(ticks_after(read.line, "Europe/Berlin", unix("2030-02-01T10:00+01:00")), 2)
    assert [f"{tick:%m-%d %H:%M}" for tick in ticks] == times
    assert words is None or read.describe() == words


@pytest.mark.parametrize(
    ("eve", "expected"),
    [
        ("2030-03-30", ["2030-03-31T03:00:00+02:00", "2030-04-01T02:30:00+02:00"]),
        ("2030-10-26", ["2030-10-27T02:30:00+02:00", "2030-10-28T02:30:00+01:00"]),
    ],
)
def test_a_daily_half_past_two_runs_once_on_the_day_of_a_clock_change(publish_at, eve, expected):
    made = publish_at(f"{eve}T12:00Z", scheduled({"timeZone": "Europe/Berlin"}, every="day", at="02:30"))
    for step in range(2 * 96):
        start_due_runs(unix(f"{eve}T12:00Z") + step * 900)
    assert inputs_of(made) == [{"scheduledAt": time, "missed": 0} for time in expected]


def test_a_declared_field_named_like_a_schedules_own_does_not_stop_it(publish_at):
    file = flow("start > end", start=start(schedule={"every": "day"}, fields=[{"name": "missed", "type": "list"}]))
    made = publish_at("2030-01-01T00:00Z", file)
    start_due_runs(unix("2030-01-01T08:00Z"))
    assert inputs_of(made) == [{"scheduledAt": "2030-01-01T08:00:00+00:00", "missed": 0}]


def test_publishing_in_the_repeated_hour_does_not_repeat_the_days_run(publish_at):
    publish_at("2030-10-27T02:10+01:00", scheduled(every="day", at="02:30", timeZone="Europe/Berlin"))
    assert Timetable.objects.get().next_at == unix("2030-10-28T02:30+01:00")


def test_a_frequent_schedule_keeps_its_pace_through_the_repeated_hour(publish_at):
    made = publish_at("2030-10-26T23:59Z", scheduled(every="minutes", minutes=30, timeZone="Europe/Berlin"))
    for step in range(5):
        start_due_runs(unix("2030-10-27T00:00Z") + step * 1800)
    times = [given["scheduledAt"][11:] for given in inputs_of(made)]
    assert times == ["02:00:00+02:00", "02:30:00+02:00", "02:00:00+01:00", "02:30:00+01:00", "03:00:00+01:00"]


@pytest.mark.parametrize(
    ("back_at", "missed", "named"),
    [
        ("2030-05-01T10:05Z", 4, "1 May 09:15, 09:30, 09:45, 10:00"),
        ("2030-05-02T09:05Z", 96, "from 1 May 09:15 to 2 May 09:00"),
    ],
)
def test_after_downtime_one_run_makes_up_for_the_missed_times_and_they_are_named(publish_at, back_at, missed, named):
    made = publish_at("2030-05-01T09:01Z", scheduled(every="minutes", minutes=15))
    start_due_runs(unix(back_at))
    start_due_runs(unix(back_at) + 1)
    assert inputs_of(made) == [{"scheduledAt": f"{back_at[:13]}:00:00+00:00", "missed": missed}]
    assert named in Notice.objects.get().message


def test_publishing_again_keeps_a_due_time_and_publishing_without_a_schedule_ends_it(publish_at):
    publish_at("2030-05-01T07:00Z", scheduled(every="day"))
    made = publish_at("2030-05-01T08:00:01Z", scheduled(every="day"))
    start_due_runs(unix("2030-05-01T08:00:02Z"))
    publish_at("2030-05-01T09:00Z", flow("start > end"))
    start_due_runs(unix("2030-05-03T09:00Z"))
    assert inputs_of(made) == [{"scheduledAt": "2030-05-01T08:00:00+00:00", "missed": 0}]


def test_a_worker_that_is_overtaken_between_reading_and_firing_starts_nothing(publish_at):
    made, now = publish_at("2030-05-01T07:00Z", scheduled(every="day")), unix("2030-05-01T08:00Z")
    with patch("runtime.triggers.schedules.check_room") as between:
        between.side_effect = lambda: between.call_count == 1 and start_due_runs(now)
        start_due_runs(now)
    assert (between.call_count, len(inputs_of(made))) == (2, 1)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_each_time_fires_once_however_many_workers_run(with_three_workers, database):
    circus = with_three_workers(database)
    flows = [circus.publish(half_a_day_away()) for _ in range(30)]
    for round_ in (1, 2):
        wind_back(circus, flows, 3 * DAY_SECONDS)
        until(lambda expected=30 * round_: len(list(circus.every("notices/"))) >= expected)
    runs = [run for run in circus.every("runs/") if run["trigger"] == "schedule"]
    assert sorted(run["flowId"] for run in runs) == sorted(each["id"] for each in flows * 2)


def test_missed_times_show_in_the_run_and_to_the_workspace_until_dismissed(circus):
    published = circus.publish(half_a_day_away())
    wind_back(circus, [published], 3 * DAY_SECONDS)
    path = f"notices/?flow={published['id']}&dismissed=false"
    (notice,) = until(lambda: member_of(circus, "viewer").get(path)["results"])
    (run,) = runs_of(circus, published)
    assert (circus.finish(run)["status"], run["trigger"], notice["runId"]) == ("success", "schedule", run["id"])
    assert "makes up for 3 scheduled times" in circus.log(run)[0]["message"]
    assert outsider_to(circus).get(path)["results"] == []
    member_of(circus, "viewer").expect(403, "POST", f"notices/{notice['id']}/dismiss/")
    circus.expect(200, "POST", f"notices/{notice['id']}/dismiss/")
    assert circus.get(path)["results"] == []


@pytest.mark.parametrize(("settings", "offset"), [({}, "+09:00"), ({"timeZone": "Asia/Kolkata"}, "+05:30")])
def test_formulas_keep_the_schedules_clock_unless_the_flow_has_its_own(circus, settings, offset):
    yearly = start(schedule={"cron": "0 0 29 2 *", "timeZone": "Asia/Tokyo"})
    run = circus.run(flow("start > end", settings, start=yearly, end=stop(output="{{ now() }}")), {})
    assert run["output"].endswith(offset)


def test_the_next_five_times_begin_with_the_one_that_is_published(circus):
    schedule = {"cron": "0 8 29 2 *"}
    shown = circus.expect(200, "POST", "schedule-times/", {"schedule": schedule, "flowTimeZone": "Asia/Kolkata"})
    assert [time[4:] for time in shown["times"]] == ["-02-29T08:00:00+05:30"] * 5
    published = circus.publish(scheduled({"timeZone": "Asia/Kolkata"}, **schedule))
    assert circus.get(f"flows/{published['id']}/ways/")["schedule"]["nextAt"] == shown["times"][0]
    assert circus.run(published)["input"]["missed"] == 0


@pytest.mark.parametrize(
    ("schedule", "advice"),
    [
        ({"cron": "61 * * * *"}, "The minute in this cron line"),
        ({"cron": "* * * * * *"}, "five parts"),
        ({"cron": "0 0 31 2 *"}, "day of month"),
        ({"every": "week", "days": []}, "at least one day"),
        ({"every": "minutes", "minutes": 7}, "write a cron line"),
        ({"at": "25:00"}, "time of day"),
        ({"timeZone": "Berlin"}, "no such time zone"),
    ],
)
def test_a_schedule_that_cannot_be_kept_says_why(circus, schedule, advice):
    assert advice in circus.expect(400, "POST", "schedule-times/", {"schedule": schedule})["detail"]
    assert advice in circus.save(scheduled(**schedule))["problems"][0]["message"]


def test_a_schedule_beside_a_required_field_is_a_problem(circus):
    file = flow("start > end", start=start(schedule={}, fields=[{"name": "total", "required": True}]))
    assert "cannot fill in the required field “total”" in circus.save(file)["problems"][0]["message"]
