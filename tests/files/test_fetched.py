import pytest
from aiohttp import web

from tests.support.flows import flow, get, memory, node, post, terminate

PDF = b"%PDF-1.4\n" + bytes(range(256))
BODY = "{{ payload.body }}"


@pytest.fixture
def pass_on(circus, service):
    """Fetches a PDF, takes it through some steps and sends it. Gives the run, and what arrived."""

    def run(steps, fetch=None, **sending):
        source, target = service(lambda _: web.Response(body=PDF, content_type="application/pdf")), service()
        nodes = {"get": get(source.url, **fetch or {}), **steps, "send": post(target.url, **sending)}
        file = flow(f"start > {' > '.join(nodes)} > end; send:error > t", **nodes, t=terminate("{{ error.message }}"))
        return circus.run(file), target.received

    return run


def test_a_fetched_file_goes_whole_through_a_script(pass_on):
    _, (got,) = pass_on({"script": node("SCRIPT", code="payload['seen'] = True")}, send="file", file=BODY)
    assert got.body == PDF


def test_a_fetched_file_goes_whole_into_a_multipart_form(pass_on):
    _, (got,) = pass_on({}, send="multipart", form={"scan": BODY})
    assert (b'name="scan"; filename=' in got.body, PDF in got.body) == (True, True)


REMEMBERING = {"keep": memory("set", "persist", value=BODY), "recall": memory("get", "persist", into="body")}


def test_a_fetched_file_goes_whole_through_memory(pass_on):
    _, (got,) = pass_on(REMEMBERING, send="file", file=BODY)
    assert got.body == PDF


def test_a_fetched_file_that_was_turned_into_text_is_refused_and_not_sent_spoilt(pass_on):
    run, received = pass_on({}, send="file", file="{{ payload.body | trim }}")
    assert ("Keep the reply as a file" in run["message"], received, run["unsureCalls"]) == (True, [], [])


def test_a_reply_that_is_kept_as_a_file_goes_anywhere_under_its_name(pass_on):
    _, (got,) = pass_on(REMEMBERING, {"saveAs": "order {{ 7 }}.pdf"}, send="multipart", form={"scan": BODY})
    assert b'filename="order 7.pdf"\r\nContent-Type: application/pdf\r\n\r\n' + PDF in got.body
