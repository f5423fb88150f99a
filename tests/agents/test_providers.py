"""Every provider, through its own library and in its own format."""

import base64
import json
from decimal import Decimal

import pytest
from genai_prices import Usage, calc_price

from tests.support.client import ending
from tests.support.connections import everything_about, try_out
from tests.support.files import upload
from tests.support.flows import flow, start, stop
from tests.support.models import FAILED, KEY, PROVIDERS, SIGNATURE, Says, asking, refusal

each_provider = pytest.mark.parametrize("kind", PROVIDERS)


@each_provider
def test_a_model_answers_and_its_tokens_are_priced(circus, model, kind):
    provider = model("Tea is a drink. ", kind=kind)
    agent = provider.agent(circus, prompt="What is {{ payload.thing }}?", instructions="Be brief.", maxTokens=777)
    run = circus.run(asking(agent), {"thing": "tea"})
    assert run["output"] == {"thing": "tea", "answer": "Tea is a drink."}, run["message"]
    (sent,) = map(json.dumps, provider.asked)
    assert all(told in sent for told in ("What is tea?", "Be brief.", ": 777"))
    (line,) = [entry["message"] for entry in circus.log(run) if "used 1,000 tokens in and 100 out" in entry["message"]]
    if kind == "model_server":
        assert (run["cost"], "has no price" in line) == (0, True)
    else:
        listed = calc_price(Usage(input_tokens=1000, output_tokens=100), provider.provider.model)
        assert Decimal(str(run["cost"])) == listed.total_price > 0
    assert KEY not in everything_about(circus, run)
    assert try_out(circus, agent["config"]["connection"]) == {"works": True, "message": "127.0.0.1 offers 1 model."}


@each_provider
def test_a_model_is_held_to_the_declared_fields(circus, model, kind):
    provider = model('{"total": 19.99, "tags": ["tea"], "due": null, "more": 1}', kind=kind)
    fields = [
        {"name": "total", "type": "number", "help": "With tax"},
        {"name": "tags", "type": "list"},
        {"name": "due", "type": "date", "required": False},
    ]
    run = circus.run(asking(provider.agent(circus, answer="fields", fields=fields, into="bill")))
    assert run["output"] == {"bill": {"total": 19.99, "tags": ["tea"], "due": None}}, run["message"]
    assert "With tax" in json.dumps(provider.asked)


@each_provider
def test_a_model_runs_flows_as_tools_and_gets_its_reasoning_back(circus, model, kind):
    declared = [{"name": "Order number", "type": "number", "required": True}, {"name": "more", "type": "object"}]
    said = stop(output="Order {{ payload['Order number'] }} has left.")
    lookup = flow("start > end", start=start(fields=declared), end=said)
    tools = [{"flowId": circus.publish(lookup | {"name": "Find order"})["id"], "purpose": "Says where an order is."}]
    calls = [("find_order", {"order_number": 7}), ("find_order", {"order_number": 8})]
    provider = model(Says("Let me see.", calls), Says(calls=[("final-answer", {"is_sent": True})]), kind=kind)
    fields = [{"name": "Is sent?", "type": "boolean"}]
    run = circus.run(asking(provider.agent(circus, tools=tools, answer="fields", fields=fields)))
    assert run["output"] == {"answer": {"Is sent?": True}}, run["message"]
    first, second = map(json.dumps, provider.asked)
    assert "Says where an order is." in first
    assert json.JSONDecoder().raw_decode(first.partition('"more": ')[2])[0]["additionalProperties"] is True
    assert second.index("Order 7 has left.") < second.index("Order 8 has left.")
    assert (SIGNATURE in second) == (kind in {"openai", "anthropic", "gemini"})
    assert [child["status"] for child in circus.every(f"runs/?parent={run['id']}")] == ["success"] * 2


@each_provider
def test_half_an_answer_never_passes_for_a_whole_one_and_is_still_paid_for(circus, model, kind):
    provider = model(Says("Do not", breaks_off=True), Says("Do not", is_cut_short=True), kind=kind)
    published = circus.publish(asking(provider.agent(circus)))
    broken, cut = circus.run(published), circus.run(published)
    assert ending(broken) == ending(cut) == FAILED
    assert "broke off" in broken["message"]
    assert "cut short at 4,096 tokens" in cut["message"]
    assert any("used about" in entry["message"] for entry in circus.log(broken))
    assert (broken["cost"] > 0 and cut["cost"] > 0) or kind == "model_server"


@each_provider
def test_a_busy_provider_is_asked_again_and_a_refused_key_is_not(circus, model, kind):
    provider = model(
        refusal(429, "Slow down", **{"Retry-After": "1"} if kind == "anthropic" else {}), "Fine.", kind=kind
    )
    retry = {"retry": {"attempts": 3, "waitSeconds": 0}}
    run = circus.run(asking(provider.agent(circus, retry)))
    assert (run["output"], len(provider.asked)) == ({"answer": "Fine."}, 2)
    (warning,) = [entry["message"] for entry in circus.log(run) if "fewer calls — 429: “Slow down”" in entry["message"]]
    assert f"Trying again in {int(kind == 'anthropic')} s" in warning

    wrong = "sk-wrong-9876543210"
    run = circus.run(asking(provider.agent(circus, retry, connection=provider.connection(circus, wrong))))
    assert (ending(run), len(provider.received)) == (FAILED, 3)
    assert "refused the connection's key" in run["message"]
    assert wrong not in everything_about(circus, run)


@each_provider
def test_the_files_in_a_prompt_reach_the_model(circus, model, kind):
    provider = model("Seen.", kind=kind)
    published = circus.publish(asking(provider.agent(circus, prompt="Read {{ payload.scan }} and {{ payload.mail }}")))
    contents = {"scan.png": b"\x89PNG picture", "bill.pdf": b"%PDF-1.7 bill", "list.csv": b"tea,coffee"}
    scan, *more = (upload(circus, published, name, data) for name, data in contents.items())
    run = circus.run(published, {"scan": scan, "mail": {"attachments": more}})
    assert run["status"] == "success", run["message"]
    (sent,) = map(json.dumps, provider.asked)
    assert all(base64.b64encode(contents[name]).decode() in sent for name in ("scan.png", "bill.pdf"))
    assert ("tea,coffee" in sent, "$file" in sent) == (True, False)


@pytest.mark.parametrize(
    ("kind", "name", "is_taken"),
    [
        ("anthropic", "claude-haiku-4-5", True),
        ("anthropic", "claude-opus-4-8", False),
        ("gemini", "gemini-2.5-flash", True),
        ("openai", "gpt-5-mini", False),
    ],
)
def test_a_temperature_is_sent_or_the_log_says_that_the_model_takes_none(circus, model, kind, name, is_taken):
    provider = model("Fine.", kind=kind)
    run = circus.run(asking(provider.agent(circus, model=name, temperature=0.25)))
    assert ('"temperature": 0.25' in json.dumps(provider.asked)) == is_taken
    assert any("takes no temperature" in entry["message"] for entry in circus.log(run)) != is_taken


def test_claude_fills_in_more_optional_fields_than_it_can_be_held_to(circus, model):
    provider = model(Says(calls=[("final-answer", {"field3": "Tea"})]), kind="anthropic")
    fields = [{"name": f"field{number}", "required": False} for number in range(17)]
    run = circus.run(asking(provider.agent(circus, answer="fields", fields=fields)))
    assert run["output"] == {"answer": {field["name"]: None for field in fields} | {"field3": "Tea"}}, run["message"]
