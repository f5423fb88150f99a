"""The gallery's templates, and making flows from them."""

import pytest

from editor.gallery.catalog import templates
from tests.support.connections import connect
from tests.support.gallery import config_of, from_template
from tests.support.people import member_of, outsider_to

SERVER = {"host": "127.0.0.1", "user": "someone", "password": "made-up-password"}
SERVICE = {"address": "http://127.0.0.1"}
CONNECTIONS = {
    "smtp": SERVER | {"sender": "circus@example.com"},
    "imap": SERVER,
    "database": SERVER | {"database": "shop"},
    "api_key": SERVICE | {"key": "made-up-key"},
    "bearer": SERVICE | {"token": "made-up-token"},
    "basic": SERVICE | {"password": "made-up-password"},
    "openai": SERVICE | {"key": "made-up-key"},
    "chat": {"address": "gotify://127.0.0.1/made-up-token"},
}
ANSWERS = {"address": "http://127.0.0.1/somewhere", "email": "ada@example.com", "text": "Text", "number": 3}


def made_up(circus, ask):
    if ask.kind == "connection":
        return connect(circus, ask.accepts[0], **CONNECTIONS[ask.accepts[0]])
    return ask.default or (ANSWERS | {"people": [circus.email], "timeZone": "Europe/Berlin"})[ask.kind]


@pytest.mark.parametrize("slug", templates())
def test_every_template_makes_a_flow_with_no_problem_with_or_without_its_optional_answers(circus, slug):
    asks = templates()[slug].asks
    answers = {ask.key: made_up(circus, ask) for ask in asks}
    for given in (answers, {ask.key: answers[ask.key] for ask in asks if not ask.optional}):
        made = circus.expect(201, "POST", f"gallery/{slug}/", {"answers": given})
        for flow_id in (made["id"], *made["subFlows"].values()):
            flow = circus.get(f"flows/{flow_id}/")
            assert flow["problems"] == []
            assert "<<" not in str(flow)
            assert flow["version"] == (None if flow_id == made["id"] else 1)


@pytest.mark.parametrize("slug", templates())
def test_answers_left_for_later_are_problems_that_stop_the_flow_from_being_published(circus, slug):
    made = circus.expect(201, "POST", f"gallery/{slug}/", {"incomplete": True})
    is_short = any(not (ask.optional or ask.default or ask.kind == "timeZone") for ask in templates()[slug].asks)
    assert any(problem["severity"] == "error" for problem in made["problems"]) == is_short


def test_each_bad_answer_is_named_and_nothing_is_made(circus):
    before = circus.get("tables/")
    answers = {"accounts": "it.example.com", "zone": "Berlin"}
    refusal = circus.expect(400, "POST", "gallery/new-starters/", {"answers": answers})
    assert refusal["fields"].keys() == {"accounts", "mail", "zone"}
    assert "“Berlin” is not a time zone" in refusal["detail"]
    assert circus.get("tables/") == before


def test_one_untidy_new_starter_holds_up_no_other_and_nobody_is_set_up_twice(circus, service, smtp):
    accounts = service()
    answers = {"accounts": accounts.url, "mail": smtp.connection(circus), "zone": "UTC"}
    ada = {"name": "Ada", "email": "ada@example.com", "startDate": "31.01.2020"}
    hires = [ada | {"name": "Bo", "startDate": "soon"}, ada, ada | {"email": " ADA@example.com"}, {"name": "Cy"}]
    run = circus.run(from_template(circus, "new-starters", answers), {"hires": hires})
    assert run["message"].startswith("Accounts or welcomes that failed: 2.")
    assert ([body["name"] for body in accounts.bodies], len(smtp.mails)) == (["Ada"] * 3, 1)


def test_each_use_gets_its_own_table_and_sub_flow_in_the_workspace_of_whoever_uses_it(circus):
    outsider = outsider_to(circus)
    first, second = (outsider.expect(201, "POST", "gallery/new-starters/", {"incomplete": True}) for _ in range(2))
    flow = outsider.get(f"flows/{second['id']}/")
    assert flow["name"] == "New starters 2"
    assert config_of(flow, "systems")["table"] == second["tables"]["systems"] != first["tables"]["systems"]
    assert config_of(flow, "setUp")["flowId"] == second["subFlows"]["setUp"]
    circus.expect(404, "GET", f"tables/{second['tables']['systems']}/")
    circus.expect(404, "POST", "gallery/new-starters/", {"incomplete": True, "workspace": flow["workspace"]})
    member_of(circus, "operator").expect(403, "POST", "gallery/new-starters/", {"incomplete": True})
