from contextlib import closing
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.forms import runs_of
from tests.support.gallery import from_template
from tests.support.smtp import Smtp, text_of
from tests.support.tables import add_rows, rows_of
from tests.support.timetables import wind_back
from tests.support.waiting import until

# A zone in which it is about noon, so that tomorrow stays the same day throughout.
ZONE = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"


def booking(name, in_days=1, **cells):
    day = datetime.now(ZoneInfo(ZONE)).date() + timedelta(in_days)
    return {"Booking": name, "Name": name, "Email": f"{name}@example.com", "Date": str(day), "Time": "10:00"} | cells


def test_after_an_hours_downtime_each_gets_one_reminder_and_the_missed_times_can_be_seen(installation):
    circus = installation("memory")
    with closing(Smtp()) as smtp:
        flow = from_template(circus, "reminders", {"mail": smtp.connection(circus), "zone": ZONE})
        table, smtp.refuse["cy@example.com"] = flow["tables"]["appointments"], "450 Mailbox busy"
        others = [booking("done", Reminded=True), booking("today", 0), booking("later", 2)]
        add_rows(circus, table, [booking("ada"), booking("cy"), booking("bo"), *others])
        circus.stop()
        wind_back(circus, [flow], 3600 + 900)
        circus.start()

        (notice,) = until(lambda: circus.get(f"notices/?flow={flow['id']}")["results"])
        catch_up = circus.finish({"id": notice["runId"]})
        assert catch_up["input"]["missed"] >= 4
        assert f"{catch_up['input']['missed']} scheduled times were missed" in notice["message"]
        assert [run["id"] for run in runs_of(circus, flow) if run["input"]["missed"]] == [catch_up["id"]]
        assert (catch_up["status"], catch_up["message"][:17]) == ("failure", "Not reminded: cy ")

        smtp.refuse.clear()
        overlapping = [circus.begin(flow) for _ in range(3)]
        assert [circus.finish(run)["message"] for run in overlapping][1:] == ["Reminders sent: 0"] * 2
        assert sorted(mail["To"] for mail in smtp.mails) == ["ada@example.com", "bo@example.com", "cy@example.com"]
        assert [row["Name"] for row in rows_of(circus, table) if not row["Reminded"]] == ["today", "later"]


def test_a_date_with_a_time_is_reminded_and_a_shared_booking_number_is_reported(circus, smtp):
    flow = from_template(circus, "reminders", {"mail": smtp.connection(circus), "zone": ZONE})
    timed = booking("ada", Time="", Date=f"{booking('')['Date']}T14:30")
    sharing = [booking("bo", Booking="7"), booking("cy", 5, Booking="7")]
    add_rows(circus, flow["tables"]["appointments"], [timed, *sharing, booking("di", Date="")])
    assert circus.run(flow)["message"].startswith("Not reminded: bo (the row needs a booking number of its own)")
    (mail,) = smtp.mails
    assert " at 14:30." in text_of(mail)
