"""Labels, tools, conversations and the live view."""

import asyncio
import json
import threading

from aiohttp import web
from websockets.sync.client import connect

from tests.support.client import ending
from tests.support.connections import everything_about
from tests.support.files import upload
from tests.support.flows import flow, node, post, start, stop, terminate
from tests.support.models import FAILED, KEY, Says, asking, refusal, until_set
from tests.support.people import member_of, outsider_to

LABELS = [{"name": "Question"}, {"name": "Complaint", "meaning": "They are unhappy."}]
ORDER = start(fields=[{"name": "order", "type": "number", "required": True}])


def tool(circus, name, file):
    return {"flowId": circus.publish(file | {"name": name})["id"]}


def labelling(agent):
    return flow("start > ask:Question > end; ask:Complaint > sorry", ask=agent, sorry=stop(message="Sorry"))


def test_each_label_has_a_route_and_there_is_no_error_route(circus, model):
    provider = model('{"label": "Complaint"}', "question.")
    saved = circus.publish(labelling(provider.agent(circus, answer="label", labels=LABELS)))
    assert [port["name"] for port in saved["cards"]["ask"]["ports"]] == ["Question", "Complaint"]
    first, second = circus.run(saved), circus.run(saved)
    assert (first["nodeId"], first["output"]) == ("sorry", {"answer": "Complaint"})
    assert (second["nodeId"], second["output"]) == ("end", {"answer": "Question"})
    assert "Complaint: They are unhappy." in json.dumps(provider.asked[0])


def test_an_unusable_answer_is_put_right_once_and_otherwise_ends_the_run(circus, model):
    provider = model("It is no Complaint at all", "Question", "Banana")
    published = circus.publish(labelling(provider.agent(circus, answer="label", labels=LABELS)))
    assert circus.run(published)["output"] == {"answer": "Question"}
    assert "is not one of the labels" in provider.asked[1]["messages"][-1]["content"]
    run = circus.run(published)
    assert (ending(run), len(provider.asked)) == (FAILED, 4)
    assert "“Banana” is not one of the labels Question, Complaint" in run["message"]


def test_what_is_no_models_answer_ends_the_run_in_plain_words(circus, model, service):
    elsewhere = service()
    cases = {
        "no whole answer": web.Response(text="data: {]\n\n", content_type="text/event-stream"),
        "did not answer as a model": web.Response(text="<html>Sign in</html>", content_type="text/html"),
        "redirects to another address": web.Response(status=307, headers={"Location": elsewhere.url}),
        "had an error — “Out of memory”": web.Response(text='data: {"error": {"message": "Out of memory"}}\n\n'),
        "does not know this model": refusal(404, "model 'llama3.2' not found"),
    }
    published = circus.publish(asking(model(*cases.values()).agent(circus)))
    for cause in cases:
        run = circus.run(published)
        assert (ending(run), cause in run["message"]) == (FAILED, True), run["message"]
    assert elsewhere.received == []


def test_the_model_hears_of_its_mistakes_and_of_a_tool_that_failed_until_its_turns_are_used_up(circus, model):
    failing = tool(
        circus, "Refund", flow("start > end", start=ORDER, end=stop("failure", message="Too late for {{ input }}"))
    )
    calls = [("refund", {"order": "seven"}), ("refund", "{no"), ("delete", {}), ("refund", {"order": 7, "admin": True})]
    provider = model(Says(calls=calls), Says(calls=calls[2:3]))
    run = circus.run(asking(provider.agent(circus, tools=[failing], maxTurns=3)))
    assert (ending(run), len(provider.asked)) == (FAILED, 3)
    assert "still wanted tools after 3 turns" in run["message"]
    told = [message["content"] for message in provider.asked[1]["messages"] if message["role"] == "tool"]
    assert ("is not a number" in told[0], "JSON object" in told[1], "no tool" in told[2]) == (True,) * 3
    assert json.loads(told[3])["message"] == 'Too late for {"order":7}'


def test_a_retry_keeps_the_turns_that_led_to_a_change_and_neither_repeats_nor_pays_for_them(circus, model, service):
    statuses = iter([200, 503, 200])
    shop = service(lambda _: next(statuses))
    tools = [
        tool(circus, name, flow("start > call > end", start=ORDER, call=post(f"{shop.url}/{name}", json="{{ input }}")))
        for name in ("refund", "notify")
    ]
    refund, notify = (Says(calls=[(name, {"order": 1})]) for name in ("refund", "notify"))
    provider = model(refund, notify, refusal(503, "Down"), notify, "Done.", kind="xai")
    failed = circus.run(asking(provider.agent(circus, tools=tools)))
    assert ending(failed) == FAILED
    retried = circus.retry(failed)
    assert retried["output"] == {"answer": "Done."}, retried["message"]
    assert [each.path for each in shop.received] == ["/refund", "/notify", "/notify"]
    assert [len(body["messages"]) for body in provider.asked] == [1, 3, 5, 3, 5]
    assert retried["cost"] == failed["cost"]


def test_a_model_may_not_try_again_what_a_tool_may_already_have_done(circus, model, service):
    shop = service().hold()
    paying = flow("start > pay > end; pay:error > later", pay=post(shop.url, {"timeoutSeconds": 1}), later=terminate())
    provider = model(Says(calls=[("pay", {})]))
    run = circus.run(asking(provider.agent(circus, tools=[tool(circus, "Pay", paying)])))
    assert (ending(run), len(provider.asked), len(run["unsureCalls"])) == (FAILED, 1, 1)


def test_a_tool_must_be_a_flow_of_the_same_workspace(circus, model):
    theirs = outsider_to(circus).publish(flow("start > end"))
    (problem,) = circus.save(asking(model().agent(circus, tools=[{"flowId": theirs["id"]}])))["problems"]
    assert (problem["severity"], problem["setting"]) == ("error", "tools")


def test_a_conversation_is_kept_for_its_session_and_a_retry_says_nothing_twice(circus, model, service):
    provider, statuses = model(lambda body: f"Reply {len(provider.asked)}"), iter([200, 200, 503, 200, 200])
    agent, shop = provider.agent(circus, prompt="{{ input.says }}", remember=True), service(lambda _: next(statuses))
    file = flow("start > ask > call > end; call:error > later", ask=agent, call=post(shop.url), later=terminate())
    published = circus.publish(file)
    circus.run(published, {"says": "I am Ada"}, sessionKey="agent-ada")
    circus.run(published, {"says": "I am Bo"}, sessionKey="agent-bo")
    circus.retry(circus.run(published, {"says": "Who am I?"}, sessionKey="agent-ada"))
    said = [[message["content"] for message in body["messages"]] for body in provider.asked]
    assert said == [["I am Ada"], ["I am Bo"], ["I am Ada", "Reply 1", "Who am I?"]]
    circus.run(published, {"says": "Bye"}, sessionKey="agent-ada")
    assert said_to(provider) == ["I am Ada", "Reply 1", "Who am I?", "Reply 3", "Bye"]
    assert "no session key" in circus.run(published, {"says": "Hello"})["message"]


def said_to(provider):
    return [message["content"] for message in provider.asked[-1]["messages"]]


def test_flows_keep_their_own_conversations_also_those_stored_without_a_flow(circus, model):
    provider = model("Yes")
    file = asking(provider.agent(circus, prompt="{{ input }}", remember=True))
    payroll, shop = circus.publish(file), circus.publish(file)
    earlier = {"Salary": circus.run(payroll, "x", sessionKey="other"), "Tea": circus.run(shop, "x", sessionKey="other")}
    stored = [{"user": "Of a deleted run", "model": "No", "run": payroll["id"]}]
    stored += [{"user": text, "model": "No", "run": run["id"], "firstTry": run["id"]} for text, run in earlier.items()]
    keep = node("MEMORY", action="set", scope="session", key="conversation", value="{{ input }}")
    circus.run(flow("start > keep > end", keep=keep), stored, sessionKey="two-flows")
    circus.run(shop, "Milk", sessionKey="two-flows")
    assert said_to(provider) == ["Tea", "No", "Milk"]
    circus.run(payroll, "Bonus", sessionKey="two-flows")
    assert said_to(provider) == ["Of a deleted run", "No", "Salary", "No", "Bonus"]
    circus.run(shop, "Sugar", sessionKey="two-flows")
    assert said_to(provider) == ["Tea", "No", "Milk", "Yes", "Sugar"]


def test_a_webhooks_flow_remembers_by_a_field_or_cannot_be_published(circus, model):
    provider, hook = model("Yes"), start(webhook={"respond": "when_done"})
    agent = provider.agent(circus, prompt="{{ input.says }}", remember=True)
    child = node("SUB_FLOW", flowId=circus.publish(asking(agent))["id"])
    memory = node("MEMORY", action="get", scope="session", key="name")
    for asker, port in ((agent, "next"), (child, "success"), (memory, "next")):
        saved = circus.save(flow(f"start > ask:{port} > end", start=hook, ask=asker))
        problem = circus.expect(400, "POST", f"flows/{saved['id']}/publish/")["problems"][0]
        assert (problem["nodeId"], "webhook have no session key" in problem["message"]) == ("ask", True)
    agent["config"]["conversationWith"] = "{{ input.chat }}"
    url = circus.publish(flow("start > ask > end", start=hook, ask=agent))["webhookUrl"]
    for chat, says in [(1, "I am Ada"), (2, "I am Bo"), (1, "Who am I?")]:
        circus.expect(200, "POST", url, {"chat": chat, "says": says})
    assert said_to(provider) == ["I am Ada", "Yes", "Who am I?"]
    circus.expect(503, "POST", url, {"chat": None, "says": "Who am I?"})


def test_a_file_that_the_model_would_not_get_fails_the_step_and_a_tools_file_is_passed_on(circus, model):
    provider, saved = model(Says(calls=[("fetch", {})]), "Done."), circus.save(flow("start > end"))
    files = {"zip": upload(circus, saved, "all.zip", b"PK"), "note": upload(circus, saved, "note.txt", b"Pay Ada")}
    for prompt, cause in {"{{ input.zip }}": "cannot read the file", "{{ 'See ' ~ input.note }}": "into text"}.items():
        run = circus.run(asking(provider.agent(circus, prompt=prompt)), files)
        assert (ending(run), cause in run["message"], provider.asked) == (FAILED, True, [])
    fetch = tool(circus, "Fetch", flow("start > end", end=stop(output=files)))
    assert circus.run(asking(provider.agent(circus, tools=[fetch])))["status"] == "success"
    told = json.dumps(said_to(provider))
    assert ("Pay Ada" in told, "you cannot see" in told, "$file" in told) == (True, True, False)


def test_keep_alive_comments_are_silence(circus, model):
    async def comments():
        while True:
            yield b": PROCESSING\n\n"
            await asyncio.sleep(0.05)

    provider = model(lambda _: web.Response(body=comments(), content_type="text/event-stream"))
    run = circus.run(asking(provider.agent(circus, {"timeoutSeconds": 0.5})))
    assert (ending(run), "no answer for 0.5 s" in run["message"]) == (FAILED, True)


def test_an_answer_is_seen_as_it_is_written_without_being_stored_and_without_the_key(circus, model):
    seen = threading.Event()
    provider = model(Says(f"My key is {KEY} and" + " more" * 500, pause=until_set(seen, after_words=5))).hold()
    run = circus.begin(asking(provider.agent(circus)))
    url = f"{circus.url.replace('http', 'ws')}/ws/runs/{run['id']}/?writing=true"
    with connect(url, additional_headers={"Authorization": f"Bearer {circus.token}"}, proxy=None) as socket:
        events = (json.loads(frame) for frame in socket)
        next(events)
        provider.release()
        drafts = (event["text"] for event in events if event["type"] == "writing")
        assert next(text for text in drafts if "and" in text) == "My key is •••• and "
        seen.set()
        stored = [event for event in events if "seq" in event]
    assert stored[-1]["status"] == "success"
    assert stored[-1]["seq"] < 10
    assert KEY not in everything_about(circus, circus.read(run))


def test_a_preview_asks_no_model_but_testing_the_step_does(circus, model):
    provider = model('{"total": 5}')
    agent = provider.agent(circus, answer="fields", fields=[{"name": "total", "type": "number"}], remember=True)
    saved = circus.save(
        flow("start > ask > say > end", ask=agent, say=node("LOG", message="{{ payload.answer.total }}"))
    )

    def preview(what, node_id, **more):
        return circus.expect(200, "POST", f"flows/{saved['id']}/preview/{what}/", {"nodeId": node_id, **more})

    assert preview("output", "ask")["payload"] == preview("output", "say")["payload"] == {"answer": {"total": 1}}
    assert provider.received == []
    assert preview("test", "ask", reallySend=True)["payload"] == {"answer": {"total": 5}}


def test_editors_can_list_a_connections_models_and_see_their_prices(circus, model):
    path = f"connections/{model(kind='openai').connection(circus)}"
    assert circus.get(f"{path}/models/") == {"results": ["gpt-5-mini"]}
    assert circus.get(f"{path}/model-price/?model=gpt-4o") == {"input": "$2.50", "output": "$10.00"}
    assert circus.get(f"{path}/model-price/?model=unheard-of") == {"input": None, "output": None}
    member_of(circus, "operator").expect(403, "GET", f"{path}/models/")
    outsider_to(circus).expect(404, "GET", f"{path}/models/")


def test_a_rehearsal_uses_the_recorded_answer_and_asks_no_model(circus, model):
    provider = model("Hello.")
    agent = provider.agent(circus)
    saved = circus.publish(asking(agent))
    circus.run(saved)
    agent["config"]["prompt"] = "Say something else."
    path = f"flows/{saved['id']}/"
    circus.expect(200, "PUT", path, asking(agent) | {"revision": circus.get(path)["revision"]})
    report = circus.expect(200, "POST", f"{path}rehearsal/")
    assert [group["sentence"] for group in report["calls"]] == ["“ask” would send something else in 1 run"]
    assert len(provider.received) == 1
