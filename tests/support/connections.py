import json
from urllib.parse import urlsplit

from tests.support.flows import flow, stop


def connect(circus, kind, /, **settings):
    """The id of a new connection."""
    return circus.expect(201, "POST", "connections/", {"name": f"Test {kind}", "kind": kind, "settings": settings})[
        "id"
    ]


def connect_chat(circus, channel):
    """A chat connection that posts to a stand-in service, as to Mattermost."""
    return connect(circus, "chat", address=f"{channel.url.replace('http', 'mmost')}/hooktoken123456")


def postgres_settings(url):
    address = urlsplit(url)
    server = {"host": address.hostname, "port": address.port, "security": "none"}
    return server | {"database": address.path[1:], "user": address.username}


def try_out(circus, connection):
    return circus.expect(200, "POST", f"connections/{connection}/test/")


def run_step(circus, step, run_input=None):
    """Runs one node. If it fails, the run's output is its `error`."""
    failed = stop("failure", message="{{ error.message }}", output="{{ error }}")
    return circus.run(flow("start > step > end; step:error > failed", step=step, failed=failed), run_input)


def everything_about(circus, run):
    """All that a run has left to be seen, as one text."""
    steps = circus.get(f"runs/{run['id']}/steps/")["results"]
    details = [circus.get(f"runs/{run['id']}/steps/{step['step']}/") for step in steps]
    files = [circus.get(path) for path in (f"runs/{run['id']}/flow/", f"flows/{run['flowId']}/export/", "connections/")]
    return json.dumps([run, details, circus.log(run), files], ensure_ascii=False) + circus.server_log()
