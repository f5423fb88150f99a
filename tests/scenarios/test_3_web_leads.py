from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from tests.support.client import request
from tests.support.connections import connect, connect_chat
from tests.support.forms import runs_of
from tests.support.gallery import from_template
from tests.support.tables import rows_of


@pytest.fixture
def sales(circus, service):
    crm, channel = service(lambda _: sales.crm_status), service()
    answers = {
        "crm": connect(circus, "bearer", address=crm.url, token="the-token-of-the-crm"),
        "chat": connect_chat(circus, channel),
    }
    flow = from_template(circus, "web-leads", answers)

    def post(**lead):
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        assert request("POST", flow["webhookUrl"], urlencode(lead).encode(), form)[0] == 202

    def runs():
        return [circus.finish(run) for run in runs_of(circus, flow)]

    sales = SimpleNamespace(crm=crm, crm_status=201, channel=channel, flow=flow, post=post, runs=runs)
    return sales


def test_a_lead_sent_many_times_at_once_makes_one_record(circus, sales):
    def send(email):
        sales.post(email=email, name="Ada", phone="030 1", country="de")

    with ThreadPoolExecutor(4) as senders:
        list(senders.map(send, [" Ada@Example.com ", "ada@example.com"] * 2))
    assert [run["status"] for run in sales.runs()] == ["success"] * 4
    lead = {"email": "ada@example.com", "name": "Ada", "phone": "030 1", "country": "DE", "team": "Europe"}
    assert (sales.crm.bodies, sales.crm.received[0].path) == ([lead], "/contacts")
    assert [body["text"] for body in sales.channel.bodies] == ["New lead for Europe: ada@example.com Ada 030 1"]
    assert len(rows_of(circus, sales.flow["tables"]["leads"])) == 1


def test_a_missing_phone_leaves_no_trace_and_an_unknown_country_takes_the_fallback(sales):
    sales.post(email="bo@example.com", name="Bo", country="Atlantis")
    assert sales.runs()[0]["message"] == "bo@example.com went to General."
    assert sales.crm.bodies[0]["phone"] == ""
    assert sales.channel.bodies[0]["text"] == "New lead for General: bo@example.com Bo"


def test_a_lead_that_the_crm_turned_down_is_added_by_a_retry(circus, sales):
    sales.crm_status = 401
    sales.post(email="cy@example.com", country="US")
    (failed,) = sales.runs()
    sales.crm_status = 201
    assert (failed["status"], circus.retry(failed)["message"]) == (
        "failed_transient",
        "cy@example.com went to America.",
    )
    assert len(sales.channel.bodies) == 1
