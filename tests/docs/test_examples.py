"""The manual's examples, as they are printed. Those of formulas, nodes and Hand Off are tested with their subjects."""

import json
import re

from editor.gallery.catalog import Template
from tests.support.connections import run_step
from tests.support.files import download, workbook
from tests.support.flows import flow, node, start, stop
from tests.support.forms import runs_of
from tests.support.manual import ROOT, examples, shell


def test_the_first_run_through_the_api_greets_ada(circus):
    (script,) = examples("docs/api.md", "sh")
    script = script.replace("http://127.0.0.1:8000", circus.url).replace("you@example.com", circus.email)
    assert shell(script, circus).endswith('"Hello, Ada"\n')


def test_a_program_uploads_a_file_runs_a_flow_on_it_and_downloads_it(circus, tmp_path):
    (script,) = examples("docs/files.md", "sh")
    reading = node("READ_TABLE", file="{{ payload.file }}")
    published = circus.publish(flow("start > read > end", read=reading))
    prices = workbook([["Item", "Price"], ["Pear", 2]])
    (tmp_path / "prices.xlsx").write_bytes(prices)

    run = circus.finish(json.loads(shell(script, circus, tmp_path, FLOW=published["id"])))

    assert run["output"] == [{"Item": "Pear", "Price": 2}]
    assert (tmp_path / "copy.xlsx").read_bytes() == prices


def test_a_webhook_takes_json_and_a_form_with_a_file(circus, tmp_path):
    (script,) = examples("docs/starting.md", "sh")
    published = circus.publish(flow("start > end", start=start(webhook={})))
    (tmp_path / "invoice.pdf").write_bytes(b"%PDF-")

    shell(script.replace("https://flows.example.com/hooks/KEY", published["webhookUrl"]), circus, tmp_path)

    as_json, as_form = (run["input"] for run in runs_of(circus, published))
    assert as_json == {"order": 10452}
    assert (as_form["order"], download(circus, as_form["scan"])) == ("10452", b"%PDF-")


def test_the_quickstarts_call_starts_a_run(circus):
    (script,) = examples("docs/quickstart.md", "sh")
    published = circus.publish(flow("start > end", start=start(webhook={})))

    shell(script.replace("ADDRESS", published["webhookUrl"]), circus)

    assert [run["input"] for run in runs_of(circus, published)] == [{"total": 250}]


def test_every_setting_of_start_that_is_shown_has_no_problem(circus):
    def shown(pattern):
        return re.findall(pattern, (ROOT / "docs/starting.md").read_text(), re.MULTILINE)

    schedules = [{"schedule": json.loads(text)} for text in shown(r'^\| `(\{"(?:every|cron)".*?)`')]
    options = [{"webhook": json.loads(f"{{{text}}}")} for text in shown(r'^`("\w+": \{.*?\})`')]
    assert schedules
    assert options
    for config in [*schedules, *options]:
        assert circus.save(flow("start > end", start=start(**config)))["problems"] == []


def test_the_script_totals_the_paid_orders(circus):
    (script,) = examples("docs/scripts.md", "python")
    orders = [{"paid": True, "net": 100}, {"paid": False, "net": 7}, {"paid": True, "net": 200}]
    assert run_step(circus, node("SCRIPT", code=script), {"orders": orders})["output"] == {"count": 2, "gross": 357}


def test_the_template_is_one_that_the_gallery_reads():
    (text,) = examples("docs/templates.md", "json")
    assert Template.model_validate_json(text).asks[0].accepts == ["smtp"]


def test_flows_go_to_files_and_back(installation, tmp_path):
    (script,) = examples("docs/flow-files.md", "sh")
    circus = installation("memory")
    circus.save(flow("start > end", end=stop(message="Total {{ payload.total }}")) | {"name": "Large orders"})
    shell(script, circus, tmp_path)
    (imported,) = circus.get("flows/")["results"]
    assert circus.run(imported, {"total": 250})["message"] == "Total 250"


def test_the_flow_file_runs_with_what_it_needs_from_the_environment(circus, service, tmp_path):
    (text,) = examples("docs/flow-files.md", "json")
    (tmp_path / "prices.json").write_text(text)
    shop, chat = service(), service()
    needs = {
        "CIRCUS_CONNECTION_SHOP": json.dumps({"address": shop.url, "token": "a-long-token"}),
        "CIRCUS_FLOW_PRICES_TELL_URL": chat.url,
    }
    shell("circus run prices.json", circus, tmp_path, **needs)
    assert [call.path for call in shop.received] == ["/prices"]
    assert "New prices" in str(chat.received[0].body)
