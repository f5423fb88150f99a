from contextlib import closing
from datetime import datetime
from io import BytesIO

import openpyxl
import psycopg
from aiohttp import web
from yarl import URL

from tests.support.connections import connect, postgres_settings
from tests.support.gallery import from_template
from tests.support.smtp import Smtp, text_of
from tests.support.waiting import until

# In Berlin the clocks went forward on Sunday 31 March 2030, so that week ran from 23:00 to 22:00 in UTC.
ORDERS = [
    ("2030-03-24T22:59:59Z", "North", 1000),
    ("2030-03-24T23:00:00Z", "North", 19.99),
    ("2030-03-26T09:00:00Z", "South", 50),
    ("2030-03-27T09:00:00Z", " north", "0,10"),
    ("2030-03-28T09:00:00Z", "Islands", 7),
    ("2030-03-31T21:59:59Z", "North", 0.2),
    ("2030-03-31T22:00:00Z", "South", 1000),
]


def two_orders_a_page(received):
    address = URL(received.path)
    start, end = (datetime.fromisoformat(address.query[name]) for name in ("from", "before"))
    found = [
        {"region": where, "amount": sum_} for at, where, sum_ in ORDERS if start <= datetime.fromisoformat(at) < end
    ]
    page = int(address.query.get("page", 1))
    link = {"Link": f'<{address.update_query(page=page + 1)}>; rel="next"'} if found[2 * page :] else {}
    return web.json_response({"orders": found[2 * page - 2 : 2 * page]}, headers=link)


def test_the_report_counts_every_page_and_region_of_a_week_with_a_clock_change(circus, service, postgres):
    shop, database_url = service(two_orders_a_page), postgres.new_database()
    with closing(Smtp()) as smtp, psycopg.connect(database_url) as database:
        database.execute("CREATE TABLE targets (region text, target numeric(8, 2))")
        database.execute("INSERT INTO targets VALUES ('North', 20), ('South', 60.50), ('West', 10)")
        database.commit()
        answers = {
            "shop": connect(circus, "api_key", address=shop.url, key="the-key-of-the-shop"),
            "database": connect(circus, "database", **postgres_settings(database_url)),
            "mail": smtp.connection(circus),
            "to": "boss@example.com",
            "zone": "Europe/Berlin",
        }
        flow = from_template(circus, "monday-report", answers)

        # Each side is held up until the other has been asked, which only parallel branches get past.
        database.execute("LOCK TABLE targets")
        shop.hold()
        run = circus.begin(flow, {"scheduledAt": "2030-04-01T07:00:00+02:00"})
        until(lambda: shop.received and database.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
        database.rollback()
        shop.release()

        assert circus.finish(run)["message"] == "The report for week 13 was sent."
    (mail,) = smtp.mails
    (sheet,) = mail.iter_attachments()
    assert (len(shop.received), mail.recipients) == (3, ["boss@example.com"])
    assert (sheet.get_filename(), "began on 25 March 2030" in text_of(mail)) == ("Sales in week 13.xlsx", True)
    assert list(openpyxl.load_workbook(BytesIO(sheet.get_content())).active.values) == [
        ("Region", "Orders", "Sales", "Target", "Difference"),
        ("North", 3, 20.29, 20, 0.29),
        ("South", 1, 50, 60.5, -10.5),
        ("West", 0, 0, 10, -10),
        ("Islands", 1, 7, 0, 7),
    ]
