"""Keys, logs and metrics."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support.client import request
from tests.support.connections import connect
from tests.support.flows import flow, get, node, notify, start, terminate, wait
from tests.support.housekeeping import attempt
from tests.support.manual import commands, examples, follow
from tests.support.waiting import until

PAGE = "docs/operations.md"
WATCHED = {"CIRCUS_LOG_FORMAT": "json", "CIRCUS_METRICS_TOKEN": "for-prometheus"}
WATCHED["CIRCUS_PUBLIC_URL"] = "https://flows.example.com"


@pytest.mark.parametrize("size", ["memory", "postgres"])
def test_after_a_rotation_under_load_the_new_key_alone_opens_everything(installation, service, size):
    circus, shop = installation(size), service()
    call = get(shop.url, connection=connect(circus, "bearer", address=shop.url, token="the-shop-token"))
    echo = get(f"{shop.url}/echo", query={"key": "{{ request.headers.authorization }}"})
    nodes = {
        "start": start(webhook={"respond": "when_done"}),
        "call": call,
        "echo": echo,
        "tell": notify(f"{shop.url}/hidden"),
    }
    published = circus.publish(flow("start > call > echo > down; echo > tell", down=terminate("Down"), **nodes))
    key_file, answers = circus.folder / "data/encryption.key", []
    old_key = key_file.read_text()

    with ThreadPoolExecutor() as pool:
        rotating = None
        while not (rotating and rotating.done()):
            answers.append(request("POST", published["webhookUrl"], {}, {"Authorization": "from-the-caller"})[1])
            rotating = rotating or pool.submit(follow, commands(PAGE, "Changing the encryption key")[0], circus)
    assert "encrypted anew" in rotating.result()
    assert {answer["message"] for answer in answers} == {"Down"}

    new_key, previous_key = key_file.read_text().split()
    assert previous_key == old_key != new_key
    circus.stop()
    key_file.write_text(new_key)
    circus.start()
    shop.received.clear()
    asked = {"askAgain": ["call", "echo", "tell"]}
    assert circus.expect(201, "POST", f"runs/{answers[0]['runId']}/carry-on/?wait=60", asked)["message"] == "Down"
    assert shop.received[0].headers["authorization"] == "Bearer the-shop-token"
    assert [received.path for received in shop.received[1:]] == ["/echo?key=from-the-caller", "/hidden"]


def test_a_key_from_the_environment_is_rotated_by_its_operator(circus):
    key = (circus.folder / "data/encryption.key").read_text()

    assert "NEW,OLD" in attempt(circus, "rotate-key", CIRCUS_ENCRYPTION_KEY=key).stderr


def test_there_are_no_metrics_by_default(circus):
    assert circus.call("GET", f"{circus.url}/metrics")[0] == 404


def test_metrics_and_json_logs_tell_of_what_another_process_did(installation):
    circus = installation(environment=WATCHED)
    ended = circus.run(flow("start > say", say=node("CONSOLE_TERMINAL")), 'Two "lines"\n')
    waiting = circus.begin(flow("start > pause > end", pause=wait(3600)))
    until(lambda: circus.read(waiting)["status"] == "waiting")

    assert circus.call("GET", f"{circus.url}/metrics")[0] == 401
    (job,) = yaml.safe_load(*examples(PAGE, "yaml"))["scrape_configs"]
    scraping = {"Host": job["static_configs"][0]["targets"][0], "Authorization": "Bearer for-prometheus"}
    status, text = request("GET", f"{circus.url}/metrics", headers=scraping)
    assert status == 200

    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sorted(sample.labels.values())): sample.value for sample in samples}
    assert values["circus_workers",] == values["circus_open_runs", "waiting"] == values["circus_switched_on",] == 1
    assert values["circus_recent_steps", *sorted([ended["flowId"], ended["flowName"], "success"])] == 2
    (line,) = [json.loads(line) for line in circus.server_log().splitlines() if "Consuming" in line]
    assert (line["level"], set(line)) == ("INFO", {"time", "level", "logger", "process", "message"})
