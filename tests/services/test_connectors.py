import json
import time
from urllib.parse import parse_qsl

from tests.support.connections import everything_about, try_out
from tests.support.flows import flow, node
from tests.support.services import refuse

FILE, ROWS = "{{ payload.file }}", "{{ payload }}"


def test_every_operation_is_found_by_its_title_and_has_a_form(circus):
    services = circus.get("services/")["results"][:9]
    for service in services:
        listed = circus.get(f"services/operations/?service={service['key']}")["results"]
        assert len(listed) == service["operations"] >= 4
        for brief in listed:
            kind = circus.get(f"services/operations/{brief['type']}/")
            assert [choice["value"] for choice in kind["fields"][0]["choices"]] == [service["key"]]
    for words, best in {
        "append+to+spreadsheet": "google_sheets.add_rows",
        "book+a+meeting": "google_calendar.add_event",
    }.items():
        assert circus.get(f"services/operations/?search={words}")["results"][0]["type"] == best


def test_slack_gets_typed_mentions_but_none_from_data_and_its_refusals_name_the_fix(stand_in, circus):
    answers = (
        refuse(429, {"ok": False, "error": "ratelimited"}, retry_after=1),
        {"ok": True, "channel": "C12345678", "ts": "1700000000.000100"},
        {"ok": False, "error": "not_in_channel"},
    )
    routes = {"POST /chat.postMessage": answers, "GET /auth.test": {"ok": False, "error": "invalid_auth"}}
    slack = stand_in("slack", routes)
    sent = slack.output(
        "send_message", {"name": "<!channel> & co"}, channel="#sales", text="<!here> {{ payload.name }}"
    )
    assert sent == {"id": "1700000000.000100", "channel": "C12345678"}
    assert slack.requests[1].body == {"channel": "#sales", "text": "<!here> &lt;!channel&gt; &amp; co"}
    assert slack.failure("send_message", channel="x", text="Hi").startswith(
        "Slack said “not_in_channel”; invite the app"
    )
    assert "new token" in try_out(circus, slack.connection)["message"]


def test_slack_channels_are_found_by_name_on_any_page_and_files_go_up_without_the_token(stand_in, report):
    def channels(request):
        if request.query.get("cursor") == "dGVhbTo=":
            return {
                "ok": True,
                "channels": [{"id": "C22222222", "name": "sales"}],
                "response_metadata": {"next_cursor": ""},
            }
        return {"ok": True, "channels": [], "response_metadata": {"next_cursor": "dGVhbTo="}}

    history = {"ok": True, "messages": [{"ts": "1700000000.5", "user": "U1", "text": "a &amp; b"}]}
    routes = {"GET /conversations.list": channels, "GET /conversations.history": history, "POST /unsigned": 200}
    routes["POST /files.getUploadURLExternal"] = lambda _: {
        "ok": True,
        "upload_url": f"{slack.url}/unsigned",
        "file_id": "F1",
    }
    routes["POST /files.completeUploadExternal"] = {"ok": True, "files": [{"id": "F1"}]}
    routes["GET /users.lookupByEmail"] = {"ok": False, "error": "missing_scope", "needed": "users:read.email"}
    slack = stand_in("slack", routes)
    assert slack.output("read_messages", channel="#Sales", since="2023-11-14")[0]["text"] == "a & b"
    assert int(slack.requests[-1].query.pop("latest")) > time.time()
    assert slack.requests[-1].query == {"channel": "C22222222", "limit": "100", "oldest": "1699920000"}
    assert slack.output("send_file", report, channel="C22222222", file=FILE, text="Here")["id"] == "F1"
    asked, uploaded, shared = slack.requests[-3:]
    assert dict(parse_qsl(asked.body.decode())) == {"filename": "report.csv", "length": "5"}
    assert (uploaded.body, uploaded.headers.get("authorization")) == (b"a,b\n\xff", None)
    assert shared.body == {
        "files": [{"id": "F1", "title": "report.csv"}],
        "channel_id": "C22222222",
        "initial_comment": "Here",
    }
    assert [channel["name"] for channel in slack.output("list_channels")] == ["sales"]
    assert "the scope users:read.email" in slack.failure("find_person", email="ada@example.com")
    ada = {"id": "U1", "tz": "Europe/London", "profile": {"real_name": "Ada", "email": "ada+x@example.com"}}
    slack.routes["GET /users.lookupByEmail"] = {"ok": True, "user": ada}
    found = slack.output("find_person", email="ada+x@example.com")
    assert found == {"id": "U1", "name": "Ada", "email": "ada+x@example.com", "timeZone": "Europe/London"}
    assert slack.requests[-1].query == {"email": "ada+x@example.com"}


def test_telegrams_token_is_in_the_path_and_nowhere_in_history(stand_in, circus, report):
    token = "123456:ABC-DEF1234ghIkl-zyx57W2v1u123ew11"
    sent = {"ok": True, "result": {"message_id": 7, "chat": {"id": -100}}}
    answers = (
        refuse(429, {"ok": False, "description": "Too Many Requests", "parameters": {"retry_after": 2}}),
        sent,
        lambda request: refuse(400, {"ok": False, "description": f"Bad Request: chat not found {request.path}"}),
    )
    updates = [{"update_id": n, "message": {"chat": {"id": 5, "type": "private", "first_name": "Ada"}}} for n in (1, 2)]
    routes = {f"POST /bot{token}/sendMessage": answers, f"POST /bot{token}/sendDocument": sent}
    telegram = stand_in(
        "telegram", routes | {f"GET /bot{token}/getUpdates": {"ok": True, "result": updates}}, token=token
    )
    first = telegram.run("send_message", chat=-100, text="*Hi*")
    assert first["output"] == {"id": 7, "chat": -100}
    assert telegram.requests[1].body == {"chat_id": "-100", "text": "*Hi*", "disable_notification": False}
    refused = telegram.run("send_message", chat=1, text="Hi")
    assert "must write to the bot first" in refused["message"]
    seen = everything_about(circus, first) + everything_about(circus, refused)
    assert "Trying again in 2 s" in seen
    assert token.partition(":")[2] not in seen
    telegram.output("send_file", report, chat=1, file=FILE)
    assert b'name="document"; filename="report.csv"' in telegram.requests[-1].body
    telegram.routes[f"POST /bot{token}/sendPhoto"] = sent
    assert telegram.output("send_photo", report, chat=1, file=FILE, text="Look", quiet=True) == first["output"]
    parts = (b'"photo"; filename="report.csv"', b'"caption"\r\n\r\nLook', b'"disable_notification"\r\n\r\ntrue')
    assert [part for part in parts if part not in telegram.requests[-1].body] == []
    assert telegram.output("find_chats") == [{"id": 5, "name": "Ada", "type": "private"}]


def test_github_lists_issues_without_pull_requests_and_tells_a_rate_limit_from_a_lack_of_rights(stand_in):
    def issues(request):
        if request.query.get("page") == "2":
            return [{"number": 1, "labels": [{"name": "bug"}]}]
        following = f'<{github.url}/repos/ada/engine/issues?page=2>; rel="next"'
        return refuse(200, [{"number": 3}, {"number": 2, "pull_request": {}}], link=following)

    spent = {"x_ratelimit_remaining": 0, "x_ratelimit_reset": int(time.time()) + 3000}
    answers = (
        refuse(403, {"message": "You have exceeded a secondary rate limit."}, retry_after=1),
        refuse(201, {"number": 4, "user": {"login": "ada"}}),
        refuse(403, {"message": "API rate limit exceeded"}, **spent),
        refuse(403, {"message": "Resource not accessible by personal access token"}, x_ratelimit_remaining=9),
    )
    routes = {"GET /repos/ada/engine/issues": issues, "POST /repos/ada/engine/issues": answers}
    routes["PATCH /repos/ada/engine/issues/4"] = {"number": 4}
    github = stand_in("github", routes, headers={"x-github-api-version": "2022-11-28"})
    found = github.output("list_issues", repository="https://github.com/ada/engine/issues", labels="a, b")
    assert [(issue["number"], issue["labels"]) for issue in found] == [(3, []), (1, ["bug"])]
    assert github.requests[0].query == {"per_page": "100", "state": "open", "labels": "a,b"}
    new = {"repository": "ada/engine", "title": 404, "labels": "{{ 'x, y' }}"}
    created = github.run("create_issue", **new)
    assert created["output"]["author"] == "ada"
    assert any("saved issue 4 without “x, y”" in entry["message"] for entry in github.circus.log(created))
    assert github.requests[-1].body == {"title": "404", "labels": ["x, y"]}
    assert github.failure("create_issue", **new).startswith("GitHub takes no more requests for ")
    assert "give the token the permission" in github.failure("create_issue", **new)
    github.output("change_issue", repository="ada/engine", number="4", state="closed", title="")
    assert github.requests[-1].body == {"state": "closed"}
    github.routes["POST /repos/ada/engine/issues/4/comments"] = lambda request: refuse(
        201, {"html_url": request.body["body"]}
    )
    assert github.output("comment", repository="ada/engine.git", number=4, text="Done")["link"] == "Done"
    github.routes["GET /repos/ada/engine/pulls"] = [{"number": n, "head": {"ref": "fix"}} for n in (6, 5)]
    assert [pull["branch"] for pull in github.output("list_pull_requests", repository="ada/engine", most=1)] == ["fix"]
    release = {"tag_name": "v2", "name": None, "body": "New", "html_url": "link", "published_at": "2030-01-01"}
    github.routes["GET /repos/ada/engine/releases/latest"] = release
    latest = github.output("latest_release", repository="ada/engine")
    assert latest == {"tag": "v2", "title": None, "text": "New", "link": "link", "publishedAt": "2030-01-01"}
    assert "another path" in github.failure("latest_release", repository="{{ '../..' }}")


def test_airtable_gets_ten_rows_at_a_time_and_a_retry_adds_none_twice(stand_in, circus):
    def created(request):
        return {"records": [{"id": f"rec{each['fields']['n']}", **each} for each in request.body["records"]]}

    unknown = refuse(422, {"error": {"type": "UNKNOWN_FIELD_NAME", "message": 'Unknown field name: "n"'}})
    airtable = stand_in("airtable", {"POST /appAAAAAAAAAAAAAA/My table": (created, unknown, created, created)})
    config = {"base": "https://airtable.com/appAAAAAAAAAAAAAA/tbl1/viw1", "table": "My table", "rows": ROWS}
    add = node("airtable.add_rows", connection=airtable.connection, **config)
    file = flow("start > add > end; add:error > later", add=add, later=node("TERMINATE", reason="{{ error.message }}"))
    failed = circus.run(file, [{"n": n} for n in range(23)])
    assert failed["message"].endswith("leave that field out; the first 10 of 23 rows were done")
    assert circus.retry(failed)["output"] == [{"recordId": f"rec{n}", "n": n} for n in range(23)]
    assert [request.body["records"][0]["fields"]["n"] for request in airtable.requests] == [0, 10, 10, 20]


def test_airtable_rows_are_found_by_values_that_stay_values_then_changed_and_deleted(stand_in):
    pages = (
        {"records": [{"id": "rec1", "fields": {"Name": "Ada"}}], "offset": "itr/rec1"},
        {"records": [{"id": "rec2", "fields": {"Age": 7}}]},
    )
    table, done = "/appAAAAAAAAAAAAAA/People", {"records": [{"id": "rec1", "fields": {}}]}
    airtable = stand_in(
        "airtable", {f"POST {table}/listRecords": pages, f"PATCH {table}": done, f"DELETE {table}": done}
    )
    where = {"base": "appAAAAAAAAAAAAAA", "table": "People"}
    rows = airtable.output("find_rows", {"name": '",TRUE(),"'}, where={"Name": "{{ payload.name }}"}, **where)
    assert rows == [{"recordId": "rec1", "Name": "Ada", "Age": None}, {"recordId": "rec2", "Name": None, "Age": 7}]
    formula = r'AND({Name}&""="\",TRUE(),\"")'
    assert airtable.requests[1].body == {"pageSize": 100, "filterByFormula": formula, "offset": "itr/rec1"}
    airtable.output("change_rows", rows={"Name": "Ada"}, matchBy="Name", **where)
    assert airtable.requests[-1].body["performUpsert"] == {"fieldsToMergeOn": ["Name"]}
    airtable.output("change_rows", rows[:1], rows=ROWS, **where)
    assert airtable.requests[-1].body["records"] == [{"id": "rec1", "fields": {"Name": "Ada", "Age": None}}]
    airtable.output("delete_rows", rows, rows=ROWS, **where)
    assert airtable.requests[-1].pairs == [("records[]", "rec1"), ("records[]", "rec2")]


def test_airtable_finds_a_date_in_fields_with_and_without_a_time(stand_in, circus):
    cells = ["2030-01-30", "2030-01-31", "2030-01-31T03:00:00.000Z", "2030-02-01T03:00:00.000Z"]
    near = {"records": [{"id": f"rec{n}", "fields": {"Due": cell}} for n, cell in enumerate(cells)]}
    airtable = stand_in("airtable", {"POST /appAAAAAAAAAAAAAA/Bills/listRecords": near})
    config = {"connection": airtable.connection, "base": "appAAAAAAAAAAAAAA", "table": "Bills"}
    find = node("airtable.find_rows", where={"Due": "{{ payload }}"}, **config)
    published = circus.publish(flow("start > find > end", {"timeZone": "America/New_York"}, find=find))
    assert [row["Due"] for row in circus.run(published, "2030-01-31")["output"]] == [cells[1], cells[3]]
    assert 'DATETIME_DIFF({Due},DATETIME_PARSE("2030-01-31"),"days")' in airtable.requests[0].body["filterByFormula"]
    assert [row["Due"] for row in circus.run(published, "2030-01-30T22:00")["output"]] == [cells[0], cells[2]]


def test_notion_gives_all_people_of_a_property_that_a_page_cuts_short(stand_in):
    people, database = [{"id": f"u{n}"} for n in range(30)], "a" * 32
    properties = {"Team": {"id": "t", "type": "people", "people": people[:25]}}
    routes = {
        f"GET /databases/{database}": {"data_sources": [{"id": "s", "name": "Tasks"}]},
        "GET /data_sources/s": {"properties": properties},
        "POST /data_sources/s/query": {"results": [{"id": "p", "properties": properties}]},
        "GET /pages/p/properties/t": {"results": [{"type": "people", "people": person} for person in people]},
    }
    [row] = stand_in("notion", routes).output("find_rows", database=database)
    assert row["Team"] == [person["id"] for person in people]


def test_after_a_503_a_read_is_made_again_and_a_write_is_not(stand_in, circus):
    page, down = "b" * 32, lambda _: refuse(503, {"code": "service_unavailable", "message": "It took too long."})
    routes = {f"{method} /blocks/{page}/children": down for method in ("GET", "PATCH")}
    notion, retry = stand_in("notion", routes), {"retry": {"attempts": 2, "waitSeconds": 0}}
    for key, config in {"read_page": {}, "add_text": {"text": "Once"}}.items():
        step = node(f"notion.{key}", retry, connection=notion.connection, page=page, **config)
        run = circus.run(flow("start > step > end", step=step))
    assert [request.method for request in notion.requests] == ["GET", "GET", "PATCH"]
    assert ("It took too long" in run["message"], len(run["unsureCalls"])) == (True, 1)


def test_notions_properties_are_plain_values_both_ways(stand_in):
    database, page = "a" * 32, "b" * 32
    properties = {
        "Name": {"type": "title", "title": [{"plain_text": "Pay "}, {"plain_text": "rent"}]},
        "Due": {"type": "date", "date": {"start": "2030-01-01", "end": "2030-01-03"}},
        "Tags": {"type": "multi_select", "multi_select": [{"name": "home"}]},
        "State": {"type": "select", "select": None},
        "Total": {"type": "formula", "formula": {"type": "number", "number": 12.5}},
        "Where": {"type": "place", "place": {"lat": 60, "lon": 11}},
        "Links": {"id": "a%3Ab", "type": "relation", "relation": [{"id": "r1"}], "has_more": True},
    }
    paragraph = {"id": "x", "type": "paragraph", "paragraph": {"rich_text": [{"plain_text": "Hello"}]}}
    routes = {
        f"GET /databases/{database}": {"data_sources": [{"id": "source", "name": "Tasks"}]},
        "GET /data_sources/source": {"properties": properties},
        "POST /data_sources/source/query": (
            {"results": [], "next_cursor": "more"},
            {"results": [{"id": page, "url": "link", "properties": properties}], "next_cursor": None},
            {
                "results": [],
                "request_status": {"type": "incomplete", "incomplete_reason": "query_result_limit_reached"},
            },
        ),
        f"GET /pages/{page}/properties/a:b": {"results": [{"relation": {"id": f"r{n}"}} for n in (1, 2)]},
        f"GET /pages/{page}": {"id": page, "properties": properties},
        "POST /pages": {"id": "new"},
        f"PATCH /pages/{page}": refuse(404, {"code": "object_not_found", "message": "Could not find page."}),
        f"PATCH /blocks/{page}/children": {"results": []},
        f"GET /blocks/{page}/children": {"results": [paragraph]},
    }
    notion = stand_in("notion", routes, headers={"notion-version": "2025-09-03"})
    link = f"https://www.notion.so/team/Tasks-{database}?v={'c' * 32}"
    [row] = notion.output("find_rows", database=link, where={"tags": "home"})
    plain = {"Name": "Pay rent", "Due": "2030-01-01/2030-01-03", "Tags": ["home"], "State": None, "Total": 12.5}
    assert row == plain | {"pageId": page, "pageLink": "link", "Links": ["r1", "r2"], "Where": {"lat": 60, "lon": 11}}
    asked = notion.at("POST /data_sources/source/query")[1].body
    assert (asked["start_cursor"], asked["filter"]["and"]) == (
        "more",
        [{"property": "Tags", "multi_select": {"contains": "home"}}],
    )
    assert asked["result_type"] == "page"
    assert notion.failure("add_rows", [row, {"Due": "soon"}], database=link, rows=ROWS).startswith("in row 2, “soon”")
    notion.output("add_rows", [row], database=link, rows=ROWS)
    [added] = notion.at("POST /pages")
    assert added.body["properties"] == {
        "Name": {"title": [{"text": {"content": "Pay rent"}}]},
        "Due": {"date": {"start": "2030-01-01", "end": "2030-01-03"}},
        "Tags": {"multi_select": [{"name": "home"}]},
        "State": {"select": None},
        "Where": {"place": {"lat": 60, "lon": 11}},
        "Links": {"relation": [{"id": "r1"}, {"id": "r2"}]},
    }
    assert "add your connection" in notion.failure("change_rows", row | {"State": "Done"}, database=link, rows=ROWS)
    assert notion.requests[-1].body == {"properties": {"State": {"select": {"name": "Done"}}}}
    assert "at most 10,000 rows" in notion.failure("find_rows", database=link)
    notion.output("add_text", page=page, text="line\n" * 101)
    assert [len(request.body["children"]) for request in notion.requests[-2:]] == [100, 1]
    assert notion.output("create_page", page=page, title="Notes")["pageId"] == "new"
    assert notion.requests[-1].body["parent"] == {"page_id": page}
    assert notion.output("read_page", page=f"{link}&p={page}&pm=s") == {"text": "Hello"}


def test_the_editors_preview_shows_the_fields_and_calls_nobody(stand_in, circus):
    slack = stand_in("slack", {})
    read = node("slack.read_messages", connection=slack.connection, channel="sales")
    saved = circus.save(flow("start > read > end", read=read))
    assert saved["cards"]["read"]["summary"] == "Read the messages in sales"
    preview = circus.expect(200, "POST", f"flows/{saved['id']}/preview/output/", {"nodeId": "read"})
    assert '"replies"' in json.dumps(preview["payload"])
    assert slack.requests == []
