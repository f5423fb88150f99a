import json
import time
from dataclasses import replace
from datetime import datetime

import jwt
import pytest

from tests.support.client import Client, ending
from tests.support.flows import flow, log, node, stop, terminate, when
from tests.support.manual import examples, shell
from tests.support.people import member_of, outsider_to
from tests.support.waiting import until

SPEECH = {"worker_type": "service", "worker_slug": "speech"}
PRICES = [{"slug": "speech", "callPrice": 0.5, "inputPrice": 0.001}]

IN_ADMIN = """
from accounts.models import Workspace
from runtime.agents.models import Budget, ServicePrice
from runtime.hand_offs.models import Agent
for workspace, slug in [(Workspace.objects.earliest("pk"), "writer"), (Workspace.objects.earliest("pk"), "judge"),
                        (Workspace.objects.create(name="Others"), "theirs")]:
    Agent.objects.create(workspace=workspace, slug=slug, provider="google", model="gemini-2.5-pro", prompt="Judge")
Budget.objects.create(workspace=Workspace.objects.earliest("pk"), cost=5)
print(ServicePrice.objects.create(slug="speech", call_price=2))
"""


def messages(circus, run):
    return [entry["message"] for entry in circus.log(run)]


def test_the_request_holds_the_snapshots_and_a_token_that_init_accepts(circus, service, hand_off):
    secret, outside = "s" * 32, service()
    agents = [{"slug": "writer", "model": "gpt-4o", "prompt": "Order {{ payload.order }}", "temperature": 0.7}]
    run, workflow = hand_off(None, outside, signingSecret=secret, agents=agents, context={"n": "{{ payload.order }}"})
    posted = workflow.posted
    claims = jwt.decode(outside.received[0].headers["authorization"][7:], secret, ["HS256"], issuer="circus")
    assert claims["sub"] == posted["workflow_execution_id"]
    assert claims["iat"] < time.time() - 60
    assert (posted["workflow_id"], posted["run_reason"], type(posted["workspace_id"])) == (run["flowId"], "new", str)
    assert (posted["workspace_snapshot"], posted["system_snapshot"]) == ({"order": 7}, {"system_context": {"n": "7"}})
    assert posted["workflow_config_snapshot"]["agent_assignments"] == [
        {
            "agent_slug": "writer",
            "model_name": "gpt-4o",
            "model_provider": "openai",
            "model_base_url": "https://api.openai.com/v1/chat/completions",
            "prompt_text": "Order 7",
            "temperature": 0.7,
            "max_tokens": 4096,
        }
    ]
    circus.cancel(run)
    assert workflow.log()["abort"] is True


def test_logs_and_cost_appear_while_the_request_is_still_unanswered(circus, service, hand_off):
    run, workflow = hand_off({"timeoutSeconds": 600}, service().hold(), services=PRICES)
    for _ in range(2):
        reply = workflow.log(idempotency_key="once", node_name="Speak", input_size=250.5, **SPEECH)
    assert reply | {"time_consumed": 0} == {
        "max_time": 600,
        "time_consumed": 0,
        "max_cost": 5,
        "cost_consumed": 0.7505,
        "abort": False,
    }
    until(lambda: circus.read(run)["cost"] == 0.7505)
    workflow.log(worker_type="service", worker_slug="unknown", status="error", error_message="No\0 way")
    model = {"model": "gpt-4o", "model_provider": "openai", "input_size": 1000, "response_payload": None}
    spent = workflow.log(worker_type="agent", external_execution_id="other", **model)["cost_consumed"]
    assert spent > 0.7505
    workflow.tell("complete", result_payload=None)
    workflow.tell("complete", result_payload=2)
    workflow.tell("terminate", reason="Late")
    ended, said = circus.finish(run), messages(circus, run)
    assert (ended["status"], ended["output"], ended["cost"]) == ("success", None, spent)
    assert ended["externalExecutionId"] == circus.log(run)[-1]["externalExecutionId"] == "n8n-5"
    assert said.count("“Speak” is done. speech used 250.5 units in and 0 out, which cost $0.7505.") == 1
    assert "“Fetch” failed: No\ufffd way. unknown was called. It is unpriced, and counts as $0.00." in said


@pytest.mark.parametrize(
    ("reason", "message"),
    [("", "The outside workflow gave up, and gave no reason."), ("x" * 100_000, "x" * 499 + "…")],
    ids=["empty", "long"],
)
def test_terminate_ends_the_run_as_a_terminate_does(circus, hand_off, reason, message):
    run, workflow = hand_off()
    workflow.tell("terminate", reason=reason)
    assert workflow.log()["abort"] is True
    workflow.tell("complete", result_payload=1)
    assert ending(ended := circus.finish(run)) == ("failed_transient", None, "node", "out")
    assert ended["message"] == message


def test_an_entry_past_the_runs_cost_limit_is_told_to_abort_and_ends_the_run(circus, service, workflow_of):
    outside = service()
    nodes = {"spend": log("Spent", cost=0.75), "out": node("HAND_OFF", url=outside.url, services=PRICES)}
    run = circus.begin(flow("start > spend > out > end", {"maxCost": 1.5}, **nodes))
    workflow = workflow_of(circus, outside)
    replies = [workflow.log(**SPEECH) for _ in range(2)]
    assert [(reply["cost_consumed"], reply["abort"]) for reply in replies] == [(1.25, False), (1.75, True)]
    workflow.tell("terminate", reason="Aborted")
    assert ending(ended := circus.finish(run)) == ("failed_transient", "COST_LIMIT", "node", "out")
    assert ended["cost"] == 1.75


def test_waiting_takes_none_of_the_runs_time_but_a_late_entry_is_told_to_abort(circus, hand_off):
    run, workflow = hand_off({"timeoutSeconds": 3})
    until(lambda: workflow.log(idempotency_key="same")["abort"])
    assert circus.read(run)["endedAt"] is None
    workflow.tell("terminate", reason="Aborted")
    assert ending(circus.finish(run)) == ("failed_transient", "TIME_LIMIT", "node", "out")


def test_every_call_renews_the_silence_and_a_silent_run_is_not_retried_by_itself(circus, hand_off):
    run, workflow = hand_off({"autoRetry": {"attempts": 2}}, silenceSeconds=2)
    called_at = time.time() - 2  # In case this machine is so slow that not even the first call is in time.
    while (now := time.time()) and not (reply := workflow.log(idempotency_key="same"))["abort"]:
        called_at = now
        if reply["time_consumed"] > 1.5:
            break
    assert ending(ended := circus.finish(run)) == ("failed_transient", "ABANDONED", "reconciler", "out")
    assert datetime.fromisoformat(ended["endedAt"]).timestamp() >= called_at + 2
    assert [call["nodeId"] for call in ended["unsureCalls"]] == ["out"]
    assert len(circus.get(f"runs/?flow={run['flowId']}")["results"]) == 1


def test_refused_calls_show_in_the_log_and_are_why_the_run_ends(circus, hand_off):
    run, workflow = hand_off(silenceSeconds=2, agents=[{"slug": "writer", "provider": "anthropic", "model": "claude"}])
    assert "temperature" not in workflow.posted["workflow_config_snapshot"]["agent_assignments"][0]
    circus.expect(400, "POST", f"{workflow.base}/logs", b"{")
    for _ in range(2):
        workflow.tell("complete", 400, result=5)
    cause = "its call to “complete” was refused with 400: result_payload: This field is required."
    assert circus.finish(run)["message"].endswith(f"The outside workflow fell silent after {cause}")
    first, second = [entry["message"] for entry in circus.log(run) if "reported back, but" in entry["message"]]
    assert ("is not valid JSON" in first, second.endswith(cause)) == (True, True)


def test_a_workflow_that_never_calls_is_told_apart_from_one_that_falls_silent(circus, hand_off):
    mute, _ = hand_off(silenceSeconds=1)
    run, workflow = hand_off(silenceSeconds=5)
    workflow.log()
    assert "never reported back in 1 s. Check there that it ran, and that it has" in circus.finish(mute)["message"]
    assert "was silent for 5 s" in circus.finish(run)["message"]


@pytest.mark.parametrize(("status", "is_late"), [(404, False), (302, False), (500, True)])
def test_a_refused_request_ends_the_run(circus, service, hand_off, status, is_late):
    outside = service(lambda _: status)
    run, workflow = hand_off(None, outside.hold() if is_late else outside)
    if is_late:
        workflow.log()
        until(lambda: "“Fetch” is done." in messages(circus, run))
        outside.release()
    assert ending(ended := circus.finish(run)) == ("failed_transient", "NODE_FAILED", "node", "out")
    assert f"127.0.0.1 answered {status}" in ended["message"]
    assert workflow.log()["abort"] is True


def test_a_retry_hands_off_again_only_what_did_not_complete(circus, service, workflow_of):
    outside = service()
    nodes = {"out": node("HAND_OFF", url=outside.url), "then": terminate("Got {{ payload }}")}
    run = circus.begin(flow("start > out > then", **nodes))
    (first := workflow_of(circus, outside)).tell("terminate", reason="Down")
    retry = circus.expect(201, "POST", f"runs/{circus.finish(run)['id']}/retry/")
    (again := workflow_of(circus, outside, 2)).tell("terminate", reason="Still down")
    retry = circus.expect(201, "POST", f"runs/{circus.finish(retry)['id']}/retry/")
    second = workflow_of(circus, outside, 3)
    first.tell("complete", result_payload="stale")
    second.tell("complete", result_payload="pears", external_execution_id="n8n-6")
    assert again.posted["run_reason"] == second.posted["run_reason"] == "retry"
    assert circus.finish(retry)["externalExecutionId"] == "n8n-6"
    assert circus.retry(retry)["message"] == "Got pears"
    assert len(outside.received) == 3


def test_calls_need_a_token_that_may_run_the_flow_and_a_body_that_makes_sense(circus, hand_off):
    run, workflow = hand_off()
    for client, status in [(Client(circus.url), 401), (outsider_to(circus), 404), (member_of(circus, "viewer"), 403)]:
        stranger = replace(workflow, client=client)
        stranger.log(status)
        stranger.tell("complete", status, result_payload=1)
        stranger.tell("terminate", status)
    for wrong in ({"worker_type": "robot"}, {"input_size": -1}, {"output_size": 1e300}, {"idempotency_key": ""}):
        assert next(iter(wrong)) in workflow.log(400, **wrong)["detail"]
    workflow.tell("complete", 400)
    replace(workflow, posted={"workflow_execution_id": "5"}).log(404)
    sloppy = Client(f"{circus.url}/", member_of(circus, "operator").token)
    assert sloppy.expect(200, "POST", f"{sloppy.url}/api/machine/health") == {"data": {"status": "ok"}}
    replace(workflow, client=sloppy).tell("/complete", result_payload=3)
    assert circus.finish(run)["output"] == 3


def test_the_guides_curl_commands_work(circus, hand_off):
    health, entry, complete, give_up = examples("docs/hand-off.md", "sh")

    def carry_out(*commands):
        run, workflow = hand_off()
        for command in commands:
            reply = shell(command, circus, ID=workflow.posted["workflow_execution_id"])
            assert json.loads(reply)["data"]
        return circus.finish(run)

    completed = carry_out(health, entry, complete)
    assert (completed["output"], completed["externalExecutionId"]) == ({"pears": 12}, "job-17")
    assert any("Fetch pears" in message for message in messages(circus, completed))
    assert carry_out(give_up)["message"] == "The shop is closed"


def test_admins_agents_prices_and_limit_hold_and_a_crash_posts_nothing_again(installation, service, workflow_of):
    circus, outside = installation("postgres"), service().hold()
    circus.command("shell", "-c", IN_ADMIN)
    out = node("HAND_OFF", url=outside.url, agents=[{"slug": "writer", "model": "gpt-4o"}], services=PRICES)
    # A resumed run that knew the outside id from its start would take the other route.
    nodes = {"new": when("{{ run.externalExecutionId }}", "is_empty"), "other": stop("failure", message="Astray")}
    published = circus.publish(flow("start > new:yes > out > end; new:no > other", out=out, **nodes))
    heard = circus.begin(published)
    (first := workflow_of(circus, outside)).log(**SPEECH)
    until(lambda: circus.read(heard)["cost"] == 2)
    in_flight, second = circus.begin(published), workflow_of(circus, outside, 2)
    circus.kill()
    circus.start()
    assert first.log(**SPEECH)["cost_consumed"] == 4
    for number, workflow in enumerate([first, second]):
        workflow.tell("complete", result_payload=number)
    ended = [circus.finish(run) for run in (heard, in_flight)]
    assert [(run["output"], run["cost"], run["unsureCalls"] or None) for run in ended] == [(0, 4, None), (1, 0, None)]
    assert len(outside.received) == 2
    agents = first.posted["workflow_config_snapshot"]["agent_assignments"]
    assert {agent["agent_slug"]: agent["model_name"] for agent in agents} == {
        "judge": "gemini-2.5-pro",
        "writer": "gpt-4o",
    }
    assert agents[0]["model_base_url"].endswith("/models/gemini-2.5-pro:generateContent")
    over = circus.begin(published)
    assert workflow_of(circus, outside, 3).log(**SPEECH)["abort"] is True
    for run in (circus.finish(over), circus.run(published)):
        assert ending(run) == ("failed_transient", "COST_LIMIT", "node", "out")
        assert "$6.00 this month" in run["message"]
    assert len(outside.received) == 3
