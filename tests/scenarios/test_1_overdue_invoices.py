from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from aiohttp import web

from tests.support.gallery import config_of, from_template
from tests.support.smtp import text_of


@pytest.fixture
def remind(circus, service, smtp):
    def run(*invoices):
        """Each invoice is a customer, a number, how many days late it is, and an amount."""

        def export(_):
            today = datetime.now(ZoneInfo("Europe/Berlin"))
            lines = [
                f"{customer};{customer}@customers.example;{number};{today - timedelta(days):%d.%m.%Y};{amount}"
                for customer, number, days, amount in invoices
            ]
            text = "\r\n".join(["Customer;Email;Invoice;Due;Amount", *lines, ""])
            return web.Response(body=text.encode("utf-8-sig"), content_type="text/csv")

        answers = {"source": service(export).url, "mail": smtp.connection(circus)}
        return circus.run(from_template(circus, "overdue-invoices", answers))

    return run


def test_each_customer_gets_one_table_of_what_is_over_fourteen_days_late(remind, smtp):
    run = remind(
        ("00417", "R-1", 15, "19,99"),
        ("20001", "R-2", 40, "1.200"),
        ("00417", "R-3", 30, "0,10"),
        ("00417", "R-4", 14, "500,00"),
        ("30002", "R-5", -3, "7,00"),
        ("00417", "R-6", 90, "0,20"),
    )
    assert (run["status"], run["message"]) == ("success", "Customers reminded: 2.")
    assert run["output"] == [{"customer": "00417", "total": 20.29}, {"customer": "20001", "total": 1200}]
    assert [mail.recipients for mail in smtp.mails] == [["00417@customers.example"], ["20001@customers.example"]]
    mail = smtp.mails[0]
    assert mail["Subject"] == "Overdue invoices of customer 00417"
    assert "20,29" in text_of(mail)
    table = text_of(mail, "html").partition("<table")[2]
    assert [number for number in ("R-1", "R-2", "R-3", "R-4", "R-6") if number in table] == ["R-1", "R-3", "R-6"]


def test_with_nothing_overdue_no_mail_goes_out_and_the_run_says_so(remind, smtp):
    run = remind(("00417", "R-1", 14, "19,99"))
    assert (run["status"], run["message"]) == ("success", "No invoice is more than 14 days late, so no mail was sent.")
    assert smtp.mails == []


def test_one_refused_address_does_not_keep_the_others_from_their_mail(remind, smtp):
    smtp.refuse["00417@customers.example"] = "550 No such mailbox"
    run = remind(("00417", "R-1", 20, "1,00"), ("20001", "R-2", 20, "2,00"))
    assert run["status"] == "failure"
    assert run["message"].startswith("Not reminded: 00417.")
    assert [mail.recipients for mail in smtp.mails] == [["20001@customers.example"]]


def test_namesakes_credit_notes_and_bad_rows_get_nobody_a_wrong_reminder(circus, service, smtp):
    lines = [
        "Customer,Email,Invoice,Due,Amount",
        'Lee,lee@one.example,R-1,01/31/2020,"$1,250"',
        "Lee,lee@two.example,R-2,02/01/2020,$9.50",
        "Lee,LEE@one.example,R-3,02/01/2020,$0.25",
        "Ola,ola@example.com,C-4,02/01/2020,-$40.00",
        "Pat,pat@example.com,R-5,,$5.00",
        "Raj,raj@example.com,R-6,02/01/2020,€5.00",
    ]
    export = service(lambda _: web.Response(text="\n".join(lines), content_type="text/csv"))
    answers = {"source": export.url, "mail": smtp.connection(circus), "currency": "USD", "language": "en"}
    run = circus.run(from_template(circus, "overdue-invoices", answers))
    assert run["message"] == "Not reminded: Pat (row 6), Raj (row 7). The due date is missing"
    assert [mail.recipients for mail in smtp.mails] == [["lee@one.example"], ["lee@two.example"]]
    assert ["$1,250.25" in text_of(mail) for mail in smtp.mails] == [True, False]


def test_it_is_due_on_weekdays_at_eight_in_berlin(circus, smtp):
    made = from_template(circus, "overdue-invoices", {"source": "http://127.0.0.1/", "mail": smtp.connection(circus)})
    draft = circus.get(f"flows/{made['id']}/")
    assert draft["settings"]["timeZone"] == "Europe/Berlin"
    assert config_of(draft, "start")["schedule"] == {"every": "weekdays", "at": "08:00"}
