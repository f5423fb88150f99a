import gzip
import re
import shlex
import sysconfig
import urllib.request

from tests.support.flows import flow
from tests.support.links import sign_in_request
from tests.support.manual import ROOT, commands, follow


def install(circus):
    """As the manual says, but from the working tree and with no network: the dependencies are those already here."""
    making, installing, serving = commands("docs/operations.md", "Installing")
    follow(making, circus)
    (site_packages,) = circus.folder.glob("*/lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    from_here = f"--no-index --no-build-isolation {shlex.quote(str(ROOT))}"
    follow(installing.replace('"git+file:///path/to/checkout"', from_here), circus)
    circus.program = str(circus.folder / serving.split()[0])
    circus.token = circus.command("token", "--admin", circus.email)
    follow(serving, circus)


def test_an_installation_by_pip_serves_the_app_and_runs_a_flow(tmp_path, monkeypatch, installation):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    install(circus := installation(with_admin=False, start=False))
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({}))

    assert circus.run(flow("start > end"))["message"] == "Done"

    shell = browser.open(sign_in_request(circus)).read().decode()
    entry = re.search(r'<script type="module" src="([^"]+)"', shell)[1]
    script = browser.open(urllib.request.Request(circus.url + entry, headers={"Accept-Encoding": "gzip"}))
    assert "immutable" in script.headers["Cache-Control"]
    assert b"import" in gzip.decompress(script.read())
    for path in ("/static/accounts/card.css", "/static/admin/css/base.css", "/admin/runtime/run/", "/api/v1/schema/"):
        assert browser.open(circus.url + path).status == 200
