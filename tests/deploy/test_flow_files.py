"""`circus check`, `run`, `export` and `import`."""

import json
import os
import signal
import subprocess

import pytest

from editor.flow_files.documents import read_documents
from editor.flow_files.json_files import BadFile
from tests.support.approvals import approval, asking
from tests.support.flows import flow, get, node, notify, post, set_, start, stop, sub_flow, terminate
from tests.support.installation import PROGRAM
from tests.support.tables import make_table, rename
from tests.support.waiting import until


class Folder:
    """A checkout in CI, whose environment points at an installation that must not be touched."""

    def __init__(self, root):
        self.path, self.outside = root / "flows", root / "outside"
        self.path.mkdir()
        self.outside.mkdir()
        self.environment = os.environ | {
            "HOME": str(self.outside),
            "TMPDIR": str(self.outside),
            "CIRCUS_DATA_DIR": str(self.outside / "data"),
            "DATABASE_URL": f"sqlite:///{self.outside}/real.sqlite3",
            "CIRCUS_ALLOW_HOSTS": "127.0.0.1",
        }

    def write(self, **files):
        for name, file in files.items():
            (self.path / f"{name}.json").write_text(json.dumps(file))

    def contents(self):
        return {path.name: path.read_text() for path in self.path.iterdir()}

    def start(self, *words, on=None, **variables):
        environment = (on.environment if on else self.environment) | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([PROGRAM, *words], cwd=self.path, env=environment, **pipes)

    def circus(self, *words, **options):
        return self.finish(self.start(*words, **options))

    @staticmethod
    def finish(process):
        output, log = process.communicate()
        assert "Traceback" not in log, log
        return process.returncode, output, log


@pytest.fixture
def folder(tmp_path):
    made = Folder(tmp_path)
    yield made
    assert list(made.outside.iterdir()) == []


@pytest.mark.parametrize(
    ("file", "status", "said"),
    [
        (flow("start > end", end=stop("failure", message="No stock")), 1, "failure: No stock"),
        (flow("start > end", end=terminate("Shop is down")), 3, "failed_transient: Shop is down"),
        (asking(approval()), 5, "cannot end within 600 s"),
    ],
)
def test_the_exit_status_tells_how_the_run_ended(folder, file, status, said):
    folder.write(flow=file)

    answered, _, log = folder.circus("run", "flow.json")

    assert (answered, said in log.splitlines()[-1]) == (status, True), log


def test_a_run_takes_files_and_pins_calls_the_file_beside_it_and_hands_files_back(folder):
    fields = [{"name": "sheet", "type": "file", "required": True}]
    folder.write(
        main=flow(
            "start > read > total:success > rate > write > end",
            start=start(fields=fields),
            read=node("READ_TABLE", file="{{ payload.sheet }}"),
            total=node("SUB_FLOW", flowId="total.json"),
            rate=get("https://rates.invalid/", {"pin": {"payload": {"rate": 2}}}),
            write=node("WRITE_TABLE", items="{{ [{'sum': nodes.total.output.sum * payload.rate}] }}", format="csv"),
        ),
        total=flow(
            "start > add > end",
            add=node("SUMMARIZE", items="{{ payload }}", totals=[{"name": "sum", "op": "sum", "field": "price"}]),
        ),
    )
    (folder.path / "prices.csv").write_text("name,price\na,0.1\nb,0.25\n")

    status, _, log = folder.circus(
        "run", "main.json", "--attach", "sheet=prices.csv", "--pinned", "--save-files", "out"
    )

    assert status == 0, log
    assert (folder.path / "out/table.csv").read_text("utf-8-sig").split() == ["sum", "0.7"]


def test_a_run_that_is_told_to_stop_leaves_nothing_behind(folder, service):
    slow = service().hold()
    folder.write(flow=flow("start > call > end", call=post(slow.url)))
    process = folder.start("run", "flow.json")
    until(lambda: slow.received, 90)

    process.terminate()

    assert folder.finish(process)[0] == 128 + signal.SIGTERM


def test_check_names_each_problem_in_a_flow_and_its_sub_flows(folder):
    folder.write(
        main=flow("start > child:success > end", child=node("SUB_FLOW", flowId="child.json")),
        child=flow("start > sum > end", sum=set_(total="{{ 1 + }}")),
    )

    status, output, _ = folder.circus("check", "main.json")

    assert status == 1
    assert "child.json: error BAD_EXPRESSION at sum: " in output
    assert "main.json: warning UNWIRED_ROUTE at child: " in output
    assert "2 flows, 1 error, " in output


def connect_shop(circus, shop, token):
    connection = {"name": "Far shop", "kind": "bearer", "settings": {"address": shop.url, "token": token}}
    return circus.expect(201, "POST", "connections/", connection)["id"]


def test_flows_travel_without_their_secrets_and_come_back_the_same(folder, circus, installation, service):
    shop, chat = service(lambda _: {"price": 19}), service()
    home, away = circus, installation("postgres")
    connection = connect_shop(home, shop, "token-of-home")
    add = node(
        "ADD_ROWS",
        table=make_table(home, {"Price": "number"}, name="Travelled"),
        fields={"Price": "{{ payload.body.price }}"},
    )
    ask = get("/price", connection=connection)
    child = home.publish(flow("start > ask > add > end", ask=ask, add=add) | {"name": "Child"})
    routes = "start > child:success > tell; child:success > end"
    main = home.save(flow(routes, child=sub_flow(child), tell=notify(f"{chat.url}/secret-of-home")) | {"name": "Main"})
    secret = {"CIRCUS_FLOW_MAIN_TELL_URL": f"{chat.url}/secret-of-away"}

    written = folder.circus("export", ".", "--flow", main["id"], "--workspace", str(main["workspace"]), on=home)[1]
    assert written == "child.json: written\nmain.json: written\n"
    exported = folder.contents()
    assert not any(word in str(exported) for word in ("of-home", "•", connection))

    settings = json.dumps({"address": shop.url, "token": "token-of-ci"})
    checking = folder.start("check", ".")
    running = folder.start("run", "main.json", "--json", CIRCUS_CONNECTION_FAR_SHOP=settings, **secret)
    status, _, log = folder.circus("import", ".", "--publish", on=away)
    assert (status, "Set CIRCUS_FLOW_MAIN_TELL_URL" in log, "“Far shop”" in log) == (1, True, True)
    assert away.get("flows/")["results"] == away.get("tables/") == []
    assert folder.finish(checking)[0] == 0
    assert json.loads(folder.finish(running)[1])["status"] == "success"

    connect_shop(away, shop, "token-of-away")
    assert folder.circus("import", ".", "--publish", on=away, **secret)[1].count("created, published") == 2
    assert folder.circus("export", ".", on=away)[1].count("unchanged") == 2

    (folder.path / "main.json").write_text(exported["main.json"].replace('"Done"', '"Changed"').replace("Main", "New"))
    again = folder.circus("import", "main.json", "--publish", on=away)[1]
    assert again == "child.json: unchanged\nmain.json: updated, published as version 2\n"
    flows = {each["name"]: each for each in away.get("flows/")["results"]}
    assert (set(flows), away.run(flows["New"])["message"]) == ({"Child", "New"}, "Changed")
    assert [call.headers["authorization"] for call in shop.received] == ["Bearer token-of-ci", "Bearer token-of-away"]
    assert [call.path for call in chat.received] == ["/secret-of-away"] * 2


def test_a_flow_that_knows_a_column_by_its_former_name_travels(folder, circus):
    table = make_table(circus, {"Price": "number", "Cost": "number"}, name="Renamed")
    nodes = {"add": node("ADD_ROWS", table=table, fields={"Price": 19}), "find": node("FIND_ROWS", table=table)}
    file = flow("start > add > find > end", **nodes, end=stop(output="{{ payload.rows[0].Price }}"))
    published = circus.publish(file | {"name": "Old"})
    export = ["export", ".", "--flow", published["id"], "--workspace", str(published["workspace"])]
    rename(circus, table, "Price", "Net")
    folder.circus(*export, on=circus)
    running = folder.start("run", "old.json")

    rename(circus, table, "Cost", "Price")
    status, _, log = folder.circus(*export, "--published", on=circus)
    assert (status, "Choose “Net”" in log) == (2, True)
    assert folder.finish(running)[:2] == (0, "19\n")


def test_an_import_never_replaces_unpublished_work_or_another_flow_unasked(folder, circus):
    workspace = ["--workspace", str(circus.save(flow("start > end"))["workspace"])]
    folder.write(mine=flow("start > end") | {"name": "From a file"})
    folder.circus("import", "mine.json", *workspace, on=circus)
    path = next(f"flows/{each['id']}/" for each in circus.every("flows/") if each["name"] == "From a file")
    circus.expect(200, "PUT", path, circus.get(path) | {"description": "Typed in the editor"})

    status, _, log = folder.circus("import", "mine.json", *workspace, on=circus)
    assert (status, "--overwrite" in log, circus.get(path)["description"]) == (2, True, "Typed in the editor")

    folder.circus("import", "mine.json", "--overwrite", *workspace, on=circus)
    assert circus.get(path)["description"] == ""

    folder.write(copy=flow("start > end", end=stop(message="Other")) | {"name": "From a file"})
    assert "stand for the same flow" in folder.circus("import", "copy.json", *workspace, on=circus)[2]


def test_an_export_replaces_its_own_files_but_no_edit_that_was_not_imported(folder, circus):
    saved = circus.publish(flow("start > end") | {"name": "Edited"})
    path, file = f"flows/{saved['id']}/", folder.path / "edited.json"
    workspace = ["--workspace", str(saved["workspace"])]

    def export(*words, typed):
        circus.expect(200, "PUT", path, circus.get(path) | {"description": typed})
        return folder.circus("export", *words, "--flow", saved["id"], *workspace, on=circus)

    export(".", "--published", typed="One")
    export("backup", typed="Two")
    file.write_text(json.dumps(json.loads(file.read_text()), indent=8))
    assert export(".", typed="Three")[:2] == (0, "edited.json: written\n")

    file.write_text(edited := file.read_text().replace("Three", "By hand"))
    status, _, log = export(".", typed="Three")
    assert (status, "edited.json has changes" in log, file.read_text()) == (2, True, edited)

    folder.circus("import", "edited.json", *workspace, on=circus)
    assert export(".", typed="Four")[0] == 0

    file.write_text(edited.replace("By hand", "To be dropped"))
    export(".", "--overwrite", typed="Five")
    assert "Five" in file.read_text()


TEXT = json.dumps(flow("start > end") | {"name": "Größe"}, indent=2, ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "flow.json").write_text(TEXT, encoding, newline="\r\n")

    assert read_documents([tmp_path])[0][0].file.name == "Größe"


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "is empty"),
        (TEXT.encode("cp1252"), "line 2: This is not UTF-8"),
        (TEXT[:40].encode(), "not valid JSON|stops before its end"),
        (b'{"nodes": [],\n}', "no comma before"),
        (b'{\n// Mine\n"nodes": []}', "line 2, column 1: JSON has no comments"),
        (b'{\n<<<<<<< HEAD\n"nodes": []}', "line 2.* conflict markers"),
        ("{“nodes”: []}".encode(), "straight double quotes"),
        (b'{"nodes": [], "edges": [], "edges": []}', "“edges” twice"),
        (b'{"nodes": [{"nodeId": "a", "config": {"flowId": "gone.json"}}]}', "gone.json cannot be read.* sub flow"),
        (b'{"nodes": [], "needs": {"secrets": {"HOME": ["a", "url"]}}}', "CIRCUS_FLOW_"),
    ],
)
def test_a_file_that_cannot_be_used_says_where_and_why(tmp_path, data, said):
    (tmp_path / "flow.json").write_bytes(data)

    with pytest.raises(BadFile, match=said):
        read_documents([tmp_path / "flow.json"])


def test_the_secrets_in_an_address_stay_behind_and_come_from_variables(folder, circus, service):
    shop = service()
    url = f"{shop.url.replace('//', '//bob:word-of-home@')}/?api_key=key-of-home&size=2"
    saved = circus.save(flow("start > ask > end", ask=get(url)) | {"name": "Keyed"})
    workspace = ["--workspace", str(saved["workspace"])]
    folder.circus("export", ".", "--flow", saved["id"], *workspace, on=circus)
    assert "of-home" not in str(folder.contents())
    assert folder.circus("import", ".", *workspace, on=circus)[1] == "keyed.json: unchanged\n"

    folder.circus(
        "run", "keyed.json", CIRCUS_FLOW_KEYED_ASK_API_KEY="a&b", CIRCUS_FLOW_KEYED_ASK_SIGN_IN_PASSWORD="c/d"
    )

    assert (shop.received[0].path, shop.received[0].headers["authorization"]) == (
        "/?api_key=a%26b&size=2",
        "Basic Ym9iOmMvZA==",
    )
