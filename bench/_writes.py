"""A request for each endpoint that takes one other than GET, for `endpoints` to time."""

from uuid import uuid4

from bench.nodes import COLUMNS, rows
from tests.support.approvals import approval, asking, request_for
from tests.support.connections import connect
from tests.support.flows import flow, node, start, stop, terminate, wait
from tests.support.recovery import settled
from tests.support.tables import make_table, slots_of
from tests.support.team import invitation
from tests.support.timetables import wind_back
from tests.support.waiting import until

PASSWORD = "seven green lanterns"
_HAND_OFF = "POST /api/machine/workflow-executions/{}"
_ENTRY = {"node_name": "Fetch", "worker_type": "internal", "worker_slug": "system", "status": "success"}


def on(body=None, **ids):
    """The ids are those in the address, where it does not name the installation's usual flow, run or table."""
    return body, ids


class Writes:
    """Each entry of `asks` makes what its request needs, and that is not timed."""

    def __init__(self, filled):
        self.filled, self.circus, self.ids, self.times = filled, filled.circus, filled.ids, filled.times
        self.payload = {"total": 1, "rows": rows(100 * self.times)}
        self.failing = self.circus.publish(flow("start > end", end=terminate("Down")))

    def made(self, pattern, body):
        return self.filled.person.expect(201, "POST", self.filled.address(pattern), body)["id"]

    def copy(self):
        return self.circus.publish(self.filled.file)["id"]

    def failed(self):
        return self.circus.run(self.failing, self.payload)["id"]

    def mended(self):
        run = self.circus.run(flow("start > end", end=terminate("Down")), self.payload)
        self.circus.publish(flow("start > end"), {"id": run["flowId"]})
        return run["id"]

    def table(self):
        made = make_table(self.circus, COLUMNS, rows(2000 * self.times), uuid4().hex)
        return {"tables": made, "columns": slots_of(self.circus, made)["id"]}

    def kept_test(self):
        return self.made("flows/{}/tests/", {"runId": self.circus.run(self.filled.flow, self.payload)["id"]})

    def batch(self):
        settled(self.circus, {"id": (made := self.made("batches/", {"action": "retry", "runIds": [self.failed()]}))})
        return made

    def handed_off(self, body):
        outside = self.filled.outside
        outside.received.clear()
        self.circus.begin(flow("start > out > end", out=node("HAND_OFF", url=outside.url)))
        return on(body, executions=until(lambda: outside.bodies)[0]["workflow_execution_id"])

    def notice(self):
        timed = self.circus.publish(flow("start > end", start=start(schedule={})))
        wind_back(self.circus, [timed], 14 * 24 * 3600)
        return until(lambda: self.circus.get(f"notices/?flow={timed['id']}")["results"])[0]["id"]

    def member(self):
        workspace, email = self.ids["workspaces"], f"{uuid4().hex}@example.com"
        code = f"from accounts.people import ensure_person as person; made = person({email!r}, admin=False)\n"
        code += f"made.memberships.create(workspace_id={workspace}, role='viewer'); print(made.pk)"
        return self.circus.command("shell", "-c", code)

    def of_flows(self):
        file, at = self.filled.file, {"nodeId": self.filled.file["nodes"][-2]["nodeId"]}
        middle = [each["nodeId"] for each in file["nodes"][2:12]]
        return {
            "POST flows/": lambda: on(file),
            "PUT flows/{}/": lambda: on(self.circus.get(self.filled.address("flows/{}/"))),
            "POST flows/{}/merge/": lambda: on(
                {"base": file, "file": file | {"description": "Changed"}}, flows=self.copy()
            ),
            "POST flows/{}/review/": lambda: on(file),
            "POST flows/{}/publish/": lambda: on({}, flows=self.circus.save(file)["id"]),
            "POST flows/{}/extract/": lambda: on({"file": file, "nodeIds": middle, "name": "Part"}),
            "POST flows/{}/preview/input/": lambda: on(at),
            "POST flows/{}/preview/output/": lambda: on(at),
            "POST flows/{}/preview/test/": lambda: on(at),
            "POST flows/{}/preview/formula/": lambda: on(at | {"value": "{{ payload.total * 2 }}"}),
            "POST flows/{}/preview/rule/": lambda: on(
                at | {"rule": {"left": "{{ payload.total }}", "op": ">", "right": 0}}
            ),
            "POST flows/{}/rehearsal/": lambda: on({"runs": 20}),
            "POST flows/{}/rehearsal/runs/{}/": lambda: on(runs=self.circus.run(self.filled.flow, self.payload)["id"]),
            "POST flows/{}/rehearsal/tests/{}/": lambda: on(tests=self.kept_test()),
            "POST flows/{}/tests/": lambda: on({"runId": self.circus.run(self.filled.flow, self.payload)["id"]}),
            "POST flows/{}/tests/accept/": lambda: on({"ids": [self.kept_test()]}),
            "DELETE flows/{}/tests/{}/": lambda: on(tests=self.kept_test()),
            "POST flows/{}/versions/{}/restore/": lambda: on({}),
            "POST flows/{}/move/": lambda: on(
                {"workspace": self.made("workspaces/", {"name": "New"})}, flows=self.copy()
            ),
            "DELETE flows/{}/": lambda: on(flows=self.copy()),
            **{f"POST flows/{{}}/{verb}/": on for verb in ("archive", "unarchive", "pause", "resume", "listener")},
            "DELETE flows/{}/listener/": on,
            "POST flows/{}/new-address/": lambda: on({"of": "webhook"}),
            "PUT flows/{}/alert-rule/": lambda: on({}),
            "PUT flows/{}/retention/": lambda: on({"dataDays": 30, "runDays": 90}),
            "DELETE flows/{}/retention/": on,
            "POST gallery/{}/": lambda: on({"incomplete": True}, gallery="web-leads"),
            "POST schedule-times/": lambda: on({"schedule": {"cron": "30 7 * * mon#1"}}),
            "POST notices/{}/dismiss/": lambda: on(notices=self.notice()),
        }

    def of_runs(self):
        comment, every = {"text": "Seen"}, {"action": "retry", "filter": {"flow": self.failing["id"]}}
        tool = self.circus.publish(flow("start > end", start=start(tool={}), end=stop(output=1)))
        call = {"name": self.circus.get(f"flows/{tool['id']}/tool/")["name"], "arguments": self.payload}
        return {
            "POST flows/{}/runs/": lambda: on({"input": self.payload}),
            "POST flows/{}/test/": lambda: on({"input": self.payload}),
            "POST /mcp": lambda: on({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}),
            "POST runs/{}/cancel/": lambda: on(
                runs=self.circus.begin(flow("start > a > end", a=wait(600)), self.payload)["id"]
            ),
            "POST runs/{}/retry/": lambda: on(runs=self.failed()),
            "POST runs/{}/carry-on/": lambda: on({}, runs=self.mended()),
            "POST runs/{}/erasure/": lambda: on(runs=self.failed()),
            "PUT runs/{}/handled/": lambda: on(runs=self.failed()),
            "DELETE runs/{}/handled/": lambda: on(runs=self.failed()),
            "POST runs/{}/comments/": lambda: on(comment),
            "DELETE runs/{}/comments/{}/": lambda: on(comments=self.made("runs/{}/comments/", comment)),
            "POST batches/size/": lambda: on(every),
            "POST batches/": lambda: on({"action": "retry", "runIds": [self.failed() for _ in range(self.times)]}),
            **{f"POST batches/{{}}/{verb}/": lambda: on(batches=self.batch()) for verb in ("stop", "accept")},
            "DELETE batches/{}/": lambda: on(batches=self.batch()),
            "POST alerts/{}/close/": lambda: on(alerts=until(lambda: self.circus.get("alerts/")["results"])[0]["id"]),
            "POST approvals/{}/answer/": lambda: on(
                {"decision": "approved"},
                approvals=request_for(self.circus, self.circus.begin(asking(approval())))["id"],
            ),
            "POST /api/machine/health": on,
            f"{_HAND_OFF}/logs": lambda: self.handed_off(
                _ENTRY | {"idempotency_key": "a", "request_payload": self.payload}
            ),
            f"{_HAND_OFF}/complete": lambda: self.handed_off({"result_payload": self.payload}),
            f"{_HAND_OFF}/terminate": lambda: self.handed_off({"reason": "Closed"}),
        }

    def of_data(self):
        url, cells = self.filled.outside.url, [list(row.values()) for row in rows(2000 * self.times)]
        columns = [{"name": name, "type": kind} for name, kind in COLUMNS.items()]
        bearer = {"kind": "bearer", "settings": {"address": url, "token": "made-up"}}
        app = {"address": url, "signInAddress": url, "tokenAddress": url, "clientId": "app"}

        def value():
            return {"scope": "shared", "key": uuid4().hex, "value": self.payload, "workspaceId": self.ids["workspaces"]}

        return {
            "POST tables/": lambda: on({"name": uuid4().hex, "columns": columns, "rows": cells}),
            "PUT tables/{}/": lambda: on({"name": uuid4().hex}),
            "POST tables/{}/rows/": lambda: on({"add": [{"1": row["id"]} for row in self.payload["rows"]]}),
            "POST tables/{}/columns/": lambda: on({"name": uuid4().hex}),
            "PUT tables/{}/columns/{}/": lambda: on({"name": "id", "type": "text"}, **self.table()),
            "DELETE tables/{}/columns/{}/": lambda: on(**self.table()),
            "DELETE tables/{}/": lambda: on(**self.table()),
            "POST memory/": lambda: on(value()),
            "PATCH memory/{}/": lambda: on({"value": self.payload}, memory=self.made("memory/", value())),
            "DELETE memory/{}/": lambda: on(memory=self.made("memory/", value())),
            "POST connections/": lambda: on(bearer),
            "PUT connections/{}/": lambda: on(bearer, connections=self.made("connections/", bearer)),
            "DELETE connections/{}/": lambda: on(connections=self.made("connections/", bearer)),
            "POST connections/{}/test/": on,
            "POST connections/{}/sign-in/": lambda: on(connections=connect(self.circus, "oauth2", **app)),
            "POST connections/curl/": lambda: on({"command": f"curl {url}" + " -d a=1" * 10 * self.times}),
        }

    def of_people(self):
        def invited():
            return invitation(self.filled.person, self.ids["workspaces"], f"{uuid4().hex}@example.com")["id"]

        chat = connect(self.circus, "chat", address=f"{self.filled.outside.url}/hooks/{'a' * 26}")
        return {
            "POST workspaces/": lambda: on({"name": "New"}),
            "PATCH workspaces/{}/": lambda: on({"name": "Renamed"}),
            "POST workspaces/{}/invitations/": lambda: on({"email": f"{uuid4().hex}@example.com", "role": "viewer"}),
            "DELETE workspaces/{}/invitations/{}/": lambda: on(invitations=invited()),
            "PUT workspaces/{}/members/{}/": lambda: on({"role": "editor"}, members=self.member()),
            "DELETE workspaces/{}/members/{}/": lambda: on(members=self.member()),
            "PUT workspaces/{}/alert-rule/": lambda: on({}),
            "POST workspaces/{}/alert-rule/test/": lambda: on({"chatConnection": chat}),
            "PUT workspaces/{}/retention/": lambda: on({"dataDays": 30, "runDays": 90}),
            "POST tokens/": lambda: on({"name": "New"}),
            "DELETE tokens/{}/": lambda: on(tokens=self.made("tokens/", {"name": "New"})),
            "PATCH me/": lambda: on({"name": "Ada"}),
            "POST me/password/": lambda: on({"currentPassword": PASSWORD, "newPassword": PASSWORD}),
        }

    def asks(self):
        return self.of_flows() | self.of_runs() | self.of_data() | self.of_people()
