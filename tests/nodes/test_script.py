from decimal import Decimal

import psutil
import pytest

from runtime.engine.values import load_json
from tests.support.flows import each, flow, node, post, set_, stop, wait
from tests.support.waiting import until


def script(code, beside=None):
    return node("SCRIPT", beside, code=code)


def scripted(code, beside=None):
    """Its output is the result as text, in which no digit is lost on the way to the test; or else the error."""
    ends = {"end": stop(output="{{ [payload] ~ '' }}"), "oops": stop("failure", output="{{ error }}")}
    return flow("start > it > end; it:error > oops", it=script(code, beside), **ends)


def result_of(run):
    assert run["status"] == "success", run["output"]
    return load_json(run["output"])[0]


def test_a_script_changes_the_payload_or_returns_another_and_reads_what_formulas_read(circus):
    change = script('payload["n"] += 1\nprint("n is", payload["n"])\npayload.pop("gone")')
    answer = script(
        'def double(n):\n    return 2 * n\nreturn [double(payload), loop["index"], input["n"], nodes["change"]]'
    )
    file = flow("start > change > rows:each > answer > rows:done > end", change=change, rows=each([5]), answer=answer)
    run = circus.run(file, {"n": 1, "gone": True})
    assert run["output"] == {"results": [[10, 1, 1, {"n": 2}]]}
    assert "n is 2" in [entry["message"] for entry in circus.log(run)]


def test_decimals_and_large_integers_survive_and_fractions_are_exact(circus):
    given = '{"price": 19.99, "long": 0.12345678901234567890123456789012345, "id": 123456789012345678901234567890}'
    expected = {
        "payload": load_json(given),
        'payload["price"] * 3': Decimal("59.97"),
        'payload["id"] * 1.5 + 1': 185185183518518518351851851836,
        "[0.1 + 0.2 == 0.3, 0.1000000000000000000001 > 0.1]": [True, True],
        "[1 / 3, 7 / 2, 2 ** -1, 9 ** 0.5]": [Decimal("0." + "3" * 28), Decimal("3.5"), Decimal("0.5"), 3],
        'float("1.10") * payload["price"] + sum(map(float, ["0.1"]))': Decimal("22.089"),
        "[-7.5 // 2, -7.5 % 2, -7 // 2, '%d' % 7]": [-4, Decimal("0.5"), -4, "7"],
        "round(2.665, 2)": Decimal("2.67"),
        '[f"{50 / 0.5}", f"{5000 / 0.5:,}", "%s" % (6 / 0.06), str(1e3), f"{1 / 10**7}", str(round(19.9, 2))]': [
            *("100", "10,000", "100", "1000", "0.0000001", "19.90")
        ],
        'isinstance(payload["price"], (int, float))': True,
        "sqrt(2.25) * 0.1 + math.floor(math.pi * 0.5)": Decimal("1.15"),
        "statistics.mean([1.5, 2]) * 0.1": Decimal("0.175"),
        "datetime.datetime(2030, 1, 1) + datetime.timedelta(days=0.5)": "2030-01-01T12:00:00",
        'json.dumps(json.loads("[0.10000000000000000001]"))': "[0.10000000000000000001]",
        """f"{payload['price'] * 1.19:.2f}" """: "23.79",
        "[halved, {1}, (1, 2), {'a': 1}.keys()]": [{"n": Decimal("1.5")}, [1], [1, 2], ["a"]],
    }
    opening = "import datetime, json, math, statistics\nfrom math import sqrt\nhalved = {'n': 3}\nhalved['n'] /= 2\n"
    opening += "type = list = 'mine'\n"
    published = circus.publish(scripted(f"{opening}return [{', '.join(expected)}]"))
    run = circus.expect(201, "POST", f"flows/{published['id']}/runs/?wait=60", f'{{"input": {given}}}'.encode())
    assert dict(zip(expected, result_of(run), strict=True)) == expected


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ('# Totals\n\nreturn {\n    "a": 1.5,\n    "b": payload["totl"],\n}', 5, "no field or key “totl”"),
        ("def share(n):\n    return 1 / n\n\nshare(0)", 2, "division by zero"),
        ('raise ValueError("No such customer")', 1, "No such customer (ValueError)"),
        ("\nreturn lambda: 1", 2, "function cannot be sent on"),
        ('open("notes.txt", "w")', 1, "no files, network or environment"),
        ('import os\nos.getenv("CIRCUS_DATA_DIR")', 2, "no files, network or environment"),
        ("import socket", 1, "no module named 'socket'; a script can import"),
        ("import time\ntime.sleep(0.5)", 2, "use a Wait node"),
        ("rows = []\nwhile True:\n    rows.append(str(len(rows)) + 'x' * 9_000_000)", 3, "MiB of memory"),
        ("while True:\n    print('x' * 1000)", None, "printed more than 1 MiB"),
        ("a = []\nfor _ in range(200):\n    a = [a]\nreturn a", None, "nested more than 100 levels"),
    ],
)
def test_an_error_takes_the_error_port_and_points_at_its_line(circus, code, line, words):
    error = circus.run(scripted(code))["output"]
    assert words in error["message"]
    assert error.get("line") == line
    assert line is None or f"in line {line}, " in error["message"]


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ('payload["Price"]', "the nearest is “price”"),
        ('payload["rows"][0]["amont"]', "the nearest is “amount”"),
        ('payload["amount"]', "“amount” (KeyError)"),
        ('payload["zzz"]', "“zzz” (KeyError)"),
        ("payload.price", 'write ["price"] instead of .price'),
        ("Price * 2", 'write payload["price"]'),
        ("[true]", "in Python that is True"),
        ('{{ payload["price"] }}', "without double braces"),
        ('payload["rows"]["amount"]', "take its first item with [0]"),
        ('payload["price"] * payload["count"]', "str(…) on the number"),
        ('"Total: " + payload["price"]', "str(…) on the number"),
        ('1 + payload["count"]', "str(…) on the number"),
        ('payload["count"] > 1.5', "str(…) on the number"),
    ],
)
def test_a_common_slip_is_told_with_its_fix(circus, code, ending):
    run = circus.run(scripted(f"return {code}"), {"price": 19.99, "count": "3", "rows": [{"amount": 1}]})
    assert run["output"]["message"].endswith(ending)


@pytest.mark.parametrize(
    ("code", "fix"),
    [
        ("const a = 1;", "JavaScript"),
        ("payload[“a”]", "straight quotes"),
        ("a = {{ b | round: 2, c }}", "double braces"),
    ],
)
def test_what_was_pasted_from_elsewhere_is_recognised(circus, code, fix):
    assert any(fix in problem["message"] for problem in circus.save(scripted(code))["problems"])


def test_a_script_that_is_not_python_is_a_problem_of_the_draft(circus):
    (problem,) = [p for p in circus.save(scripted("a = 1\nif a\n    pass"))["problems"] if p["severity"] == "error"]
    assert (problem["code"], problem["setting"]) == ("BAD_CONFIG", "code")
    assert "Line 2 is not valid Python" in problem["message"]


def test_a_script_that_never_ends_holds_up_no_other_and_stops_when_cancelled_or_out_of_time(circus):
    def busy():
        return [p for p in circus.process.children(recursive=True) if is_long_script(p)]

    def is_long_script(process):
        try:
            threads = process.threads() if process.name() == "monty" and process.nice() >= 10 else []
            return any(psutil.Process(thread.id).status() == "running" for thread in threads)  # The main one sleeps.
        except psutil.NoSuchProcess:
            return False

    published = circus.publish(scripted("while payload:\n    pass", {"timeoutSeconds": 300}))
    endless = [circus.begin(published, True) for _ in range(6)]
    until(busy)
    assert result_of(circus.run(published, False)) is False
    assert [circus.cancel(run)["code"] for run in endless] == ["USER_CANCELLED"] * 6
    until(lambda: not busy())
    error = circus.run(scripted("while True:\n    pass", {"timeoutSeconds": 0.3}))["output"]
    assert error["code"] == "NODE_TIMEOUT"
    assert "stopped after 0.3 s" in error["message"]


def test_a_resumed_run_goes_on_with_what_the_script_drew(circus, service):
    outside = service()
    draw = script("import random, time\nreturn [str(random.random()), str(time.time())]")
    nodes = {"draw": draw, "tell": post(outside.url, json="{{ payload }}"), "rest": wait(1.2)}
    file = flow("start > draw > tell > rest > again > end", again=set_(drawn="{{ nodes.draw }}"), **nodes)
    assert [circus.run(file)["output"]["drawn"]] == outside.bodies
