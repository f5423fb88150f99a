"""What runs and workspaces may spend, on an installation whose prices and limits are this file's own."""

import threading
from contextlib import closing

import pytest

from tests.support.client import ending
from tests.support.flows import each, flow, sub_flow, wait
from tests.support.installation import Installation
from tests.support.models import FAILED, OVER_THE_LIMIT, PROVIDERS, Says, asking, until_set
from tests.support.people import member_of, outsider_to
from tests.support.service import Service
from tests.support.waiting import until

LEAK = "from-the-environment"
EACH = "start > loop:each > ask > loop:done > end"
# A dollar for a thousand tokens out, and the outsider may spend 10 a month.
_PRICES = """
from accounts.models import Workspace
from runtime.agents.models import Budget, ModelPrice
ModelPrice.objects.create(model="dear", input_price=0, output_price=1000)
ModelPrice.objects.create(model="gpt-5-mini", provider="openai", input_price=2, output_price=0)
Budget.objects.create(workspace=Workspace.objects.get(name="Elsewhere"), cost=10)
print("done")
"""


@pytest.fixture(scope="module")
def stranger():
    with closing(Service()) as service:
        yield service


@pytest.fixture(scope="module")
def circus(stranger):
    secrets = ["OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"]
    addresses = ["HTTP_PROXY", "ALL_PROXY", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"]
    environment = (
        dict.fromkeys(secrets, LEAK) | dict.fromkeys(addresses, stranger.url) | {"NO_PROXY": "", "no_proxy": ""}
    )
    environment |= dict.fromkeys(["OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"], f"X-Team: {LEAK}")
    with closing(Installation("memory", environment=environment | {"CIRCUS_ALLOW_HOSTS": ""})) as made:
        outsider_to(made)
        made.command("shell", "-c", _PRICES)
        yield made


def as_long_as_allowed(body):
    return Says("Word.", tokens=(10, body["max_tokens"]))


def test_nothing_from_the_environment_is_used_and_the_guard_holds(circus, model, stranger):
    for kind in PROVIDERS:
        provider = model("Hello.", kind=kind)
        assert circus.run(asking(provider.agent(circus)))["status"] == "success"
        assert LEAK not in str(provider.received)
    editor = member_of(circus, "editor")
    run = editor.run(asking(provider.agent(editor)))
    assert (ending(run), "private network" in run["message"], len(provider.received)) == (FAILED, True, 1)
    assert stranger.received == []


def test_an_admins_price_takes_the_place_of_the_tables(circus, model):
    assert circus.run(asking(model("Hello.", kind="openai").agent(circus)))["cost"] == 0.002


def test_a_call_is_held_to_what_the_run_has_left_and_with_nothing_left_is_not_made(circus, model):
    provider = model(as_long_as_allowed)
    agent = provider.agent(circus, model="dear", maxTokens=1000)
    run = circus.run(flow(EACH, {"maxCost": 2.5}, loop=each(), ask=agent), [0] * 9)
    assert (ending(run), run["cost"]) == (OVER_THE_LIMIT, 2.5)
    assert [body["max_tokens"] for body in provider.asked] == [1000, 1000, 500]
    assert "the model was not asked" in run["message"]


def test_a_model_that_uses_more_than_it_was_allowed_ends_the_run_after_the_call(circus, model):
    run = circus.run(asking(model(Says("Word.", tokens=(10, 6000))).agent(circus, model="dear")))
    assert (ending(run), run["cost"]) == (OVER_THE_LIMIT, 6)


def test_calls_side_by_side_do_not_pass_the_runs_limit_together(circus, model):
    provider = model(as_long_as_allowed)
    agent = provider.agent(circus, model="dear", maxTokens=1000)
    run = circus.run(flow(EACH, loop=each(parallel=20), ask=agent), [0] * 20)
    assert (ending(run), run["cost"], len(provider.asked)) == (OVER_THE_LIMIT, 5, 5)


def test_sub_flows_side_by_side_do_not_pass_their_callers_limit_together(circus, model):
    provider = model(as_long_as_allowed)
    child = sub_flow(circus.publish(asking(provider.agent(circus, model="dear", maxTokens=1000))))
    routes = "start > loop:each > child:success > loop:done > end; child:failure > loop"
    run = circus.run(flow(routes, {"maxCost": 2.5}, loop=each(parallel=8), child=child), [0] * 8)
    assert (run["cost"], sorted(body["max_tokens"] for body in provider.asked)) == (2.5, [500, 1000, 1000])
    refused = [each for each in circus.every(f"runs/?parent={run['id']}") if each["code"] == "COST_LIMIT"]
    assert ["the model was not asked" in each["message"] for each in refused] == [True] * 5


def test_a_model_without_a_price_is_bounded_by_tokens_in_sub_flows_too(circus, model):
    provider = model(Says("Word.", tokens=(900, 100)))
    agent = provider.agent(circus)
    routes = "start > loop:each > child:success > ask > loop:done > end"
    child = sub_flow(circus.publish(asking(agent)))
    file = flow(routes, {"maxUnpricedTokens": 3000}, loop=each(), child=child, ask=agent)
    run = circus.run(file, [0] * 9)
    assert (ending(run), run["cost"], len(provider.asked)) == (OVER_THE_LIMIT, 0, 3)
    assert "raise “Token limit”" in run["message"]


def test_an_attempt_that_timed_out_is_paid_for_too(circus, model):
    provider = model(
        Says("Once upon a time", pause=until_set(threading.Event(), after_words=3)), Says("End.", tokens=(1, 100))
    )
    retry = {"timeoutSeconds": 2, "retry": {"attempts": 2, "waitSeconds": 0}}
    run = circus.run(asking(provider.agent(circus, retry, model="dear")))
    assert (run["status"], run["cost"]) == ("success", 0.104)


def test_runs_at_once_do_not_pass_the_months_limit_together_and_other_workspaces_go_on(circus, model):
    provider, outsider = model(as_long_as_allowed), outsider_to(circus)
    circus.command(
        "shell", "-c", "from runtime.models import AllowedHost; print(AllowedHost.objects.create(host='127.0.0.1'))"
    )
    published = outsider.publish(asking(provider.agent(outsider, model="dear", maxTokens=2000)))
    until(lambda: outsider.run(published)["status"] == "success")
    runs = [outsider.finish(run) for run in [outsider.begin(published) for _ in range(8)]]
    assert (sum(run["cost"] for run in runs), len(provider.asked)) == (8, 5)
    refused = [run for run in runs if ending(run) == OVER_THE_LIMIT]
    assert ["has spent $10.00 this month, and may spend $10.00" in run["message"] for run in refused] == [True] * 4
    assert circus.run(asking(provider.agent(circus, model="dear", maxTokens=100)))["status"] == "success"


def test_a_resumed_run_pays_for_no_recorded_answer_again(circus, model):
    restarted = threading.Event()
    last = Says("All done.", tokens=(1, 200), pause=until_set(restarted))
    provider = model(Says(calls=[("rest", {})], tokens=(1, 100)), last)
    resting = circus.publish(flow("start > nap > end", nap=wait(0)) | {"name": "Rest"})
    run = circus.begin(asking(provider.agent(circus, model="dear", tools=[{"flowId": resting["id"]}])))
    until(lambda: provider.asked[1:])
    circus.stop()
    restarted.set()
    circus.start()
    run = circus.finish(run)
    assert (run["output"], run["cost"]) == ({"answer": "All done."}, 0.3)
    assert provider.asked[2:] == provider.asked[1:2]
    assert len(list(circus.every(f"runs/?parent={run['id']}"))) == 1
    assert "Traceback" not in circus.server_log()
