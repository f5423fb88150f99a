import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.engine.checks import Survey, find_problems
from runtime.engine.effects import Call
from runtime.engine.errors import StepError
from runtime.engine.flowfile import read_flow
from runtime.engine.machine import Machine
from runtime.engine.planning import build_plan
from runtime.engine.scope import Scope
from runtime.nodes import kinds
from tests.support.flows import each, flow, get, log, node, notify, set_, start, stop, terminate, wait, when

URL = "https://shop.example/"
CHECK, STEP, JOIN, FAILED = when("{{ payload.n }}", ">", 1), set_(a=1), node("JOIN"), terminate("Down")
CHILD, FOUND = node("SUB_FLOW", flowId="0" * 32), node("RETURN", status="success")


def plan_of(file):
    return build_plan(read_flow(file), kinds())


def problems(file):
    return {(problem.code, problem.node_id) for problem in find_problems(Survey(plan_of(file)))}


@pytest.mark.parametrize(
    ("code", "where", "file"),
    [
        ("NO_START", None, {"nodes": []}),
        ("MANY_STARTS", "other", flow("start > end", other=start())),
        ("UNKNOWN_TYPE", "odd", flow("start > odd > end", odd=node("ODD"))),
        ("UNKNOWN_PORT", "note", flow("start > note:error > end", note=log("x"))),
        ("BAD_CONFIG", "end", flow("start > end", end=stop("failed_transient"))),
        ("BAD_CONFIG", "end", flow("start > end", end=stop(mesage="typo"))),
        ("BAD_CONFIG", "end", flow("start > end", end={"type": "STOP", "config": [1]})),
        ("BAD_CONFIG", "start", flow("start > end", {"timeoutSeconds": 0})),
        ("BAD_CONFIG", "start", flow("start > end", {"timeZone": "../etc"})),
        ("BAD_CONFIG", "call", flow("start > call", call=get(URL, {"retry": {"attempts": "many"}}))),
        ("BAD_CONFIG", "call", flow("start > call", call=get("shop.example/{{ payload.a }}"))),
        ("BAD_CONFIG", "nap", flow("start > nap > end", nap=wait(-1))),
        ("BAD_CONFIG", "check", flow("start > check", check=when("a", "matches", "(?=x)"))),
        ("BAD_EXPRESSION", "step", flow("start > step > end", step=set_(a={"b": ["{{ 1 + }}"]}))),
        ("WIRE_FROM_END", "tell", flow("start > tell > end", tell=notify(URL))),
        ("OUTSIDE_LOOP", "out", flow("start > loop:each > out; loop:done > out", loop=each(), out=node("BREAK"))),
        ("NO_WAY_OUT", "a", flow("start > first > a > b > a; b:error > end", first=STEP, a=STEP, b=STEP)),
        ("NO_WAY_OUT", "a", flow("start > a > a; a > tell", a=STEP, tell=notify(URL))),
        (
            "NO_WAY_OUT",
            "a",
            flow("start > loop:each > skip; loop:done > a > loop", a=STEP, loop=each(), skip=node("CONTINUE")),
        ),
        ("NO_WAY_OUT", "a", flow("start > loop:each > a > a > loop:done > end", a=STEP, loop=each())),
        ("NO_WAY_OUT", "a", flow("start > loop:each > a > loop:done > a", a=STEP, loop=each())),
        ("SUCCESS_DROPS_WORK", "start", flow("start > a:error > end; start > call", a=STEP, call=get(URL))),
        ("ONE_STOP_FOR_ALL", "end", flow("start > child:success > end; child:failure > end", child=CHILD)),
        (
            "ENDING_CUTS_BRANCH",
            "start",
            flow("start > a > join; start > b > join; a:error > end", a=get(URL), b=get(URL), join=JOIN),
        ),
        (
            "ENDING_CUTS_BRANCH",
            "loop",
            flow("start > loop:each > call > found", loop=each(parallel=4), call=get(URL), found=FOUND),
        ),
        ("LOOP_NOT_CLOSED", "a", flow("start > loop:each > a; loop:done > end", loop=each(), a=STEP)),
        (
            "SUCCESS_DROPS_WORK",
            "start",
            flow("start > a > end; start > nap > call", a=STEP, nap=wait(1), call=get(URL)),
        ),
        ("UNWIRED_ROUTE", "call", flow("start > call > end", call=get(URL))),
        ("FAILURE_WITHOUT_MESSAGE", "t", flow("start > check:no > t", check=CHECK, t=terminate(" "))),
        ("TERMINATE_ON_HAPPY_PATH", "t", flow("start > call > t", call=get(URL), t=FAILED)),
        ("TERMINATE_AFTER_SELF_ENDING", "t", flow("start > a:error > note > t", a=STEP, note=log("x"), t=FAILED)),
        ("STOP_IN_LOOP", "end", flow("start > loop:each > end", loop=each())),
        ("ONE_STOP_FOR_ALL", "end", flow("start > call > end; call:error > a > end", call=get(URL), a=STEP)),
        ("ENDING_CUTS_BRANCH", "start", flow("start > a > end; start > b > end", a=wait(1), b=wait(2))),
        ("UNREACHABLE", "a", flow("start > end; a > end", a=STEP)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_found_at_its_node(code, where, file):
    assert (code, where) in problems(file)


@pytest.mark.parametrize(
    "file",
    [
        flow("start > tell; start > end", tell=notify(URL)),
        flow("start > a > check:yes > a; check:no > end", a=STEP, check=CHECK),
        flow("start > call > end; call:error > nap > call", call=get(URL), nap=wait(1)),
        flow(
            "start > a > join > end; start > b > join; a:error > t; b:error > t",
            a=get(URL),
            b=get(URL),
            join=JOIN,
            t=FAILED,
        ),
        flow(
            "start > loop:each > a > loop:done > end; loop:each > call > loop; call:error > loop",
            loop=each(),
            a=STEP,
            call=get(URL),
        ),
        flow(
            "start > outer:each > inner:each > check:yes > outer:done > end; check:no > inner:done > outer",
            outer=each(),
            inner=each(),
            check=CHECK,
        ),
        flow("start > loop:each > found; loop:done > end", loop=each(), found=FOUND),
        flow("start > loop:each > call > found; call:error > loop:done > end", loop=each(), call=get(URL), found=FOUND),
        flow(
            "start > loop:each > call > loop:done > end; call:error > t", loop=each(parallel=4), call=get(URL), t=FAILED
        ),
        flow("start > a > check:yes > a; check:no > tell", a=STEP, check=CHECK, tell=notify(URL)),
        flow("start > a > a; a > end", a=STEP),
        flow(
            "start > loop:each > a > check:yes > a; check:no > loop:done > tell",
            loop=each(),
            a=STEP,
            check=CHECK,
            tell=notify(URL),
        ),
        flow(
            "start > call > child:success > end; call:error > t; child:failure > t; child:cancelled > t",
            call=get(URL),
            child=CHILD,
            t=stop("failure", message="Down"),
        ),
    ],
    ids=lambda file: file["name"],
)
def test_a_sound_flow_has_no_problems(file):
    assert problems(file) == set()


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (CHECK, "no port “next”. Remove that wire, or draw it from one that it has: “yes”, “no”, “error”."),
        (when("a", "==", "a"), "Choose one of =, !=,"),
        (when("a", "matches", "("), "a bracket has no partner"),
        (when("a", "matches", r"(a)\1"), "back-references"),
        (log("x", cost="free"), "“free” is not a number"),
        (log("x", cost=-1), "is not a cost"),
        (node("MEMORY", action="add", key="n", value="abc"), "as a number"),
    ],
)
def test_a_problem_says_what_would_be_right(step, words):
    assert words in plan_of(flow("start > step > end", step=step)).problems[0].message


@pytest.mark.parametrize(
    "config",
    [
        {"url": URL, "headers": {"X-Api-Key": 47110815}},
        {"url": URL, "headers": "{{ {'X-Session-Id': payload.session} }}"},
        {"url": "/orders", "connection": "shop", "headers": {"X-JWT": "k-47110815", "X-As": "Bearer k-47110815"}},
    ],
)
def test_a_flow_that_was_stored_with_a_credential_in_clear_can_still_run(config):
    assert plan_of(flow("start > call > end", call=node("HTTP_REQUEST", **config))).problems == []


PARTS = [
    set_(n="{{ payload.n + 1 }}"),
    set_(n="{{ 6 / (payload.n - 2) }}"),
    when("{{ payload.n % 2 }}", "=", 0),
    node("SWITCH", cases=[{"port": "big", "rules": [{"left": "{{ payload.n }}", "op": ">", "right": 2}]}]),
    each([{"n": 1}, {"n": 2}], parallel=2),
    node("REPEAT", times=2),
    node("BREAK"),
    node("CONTINUE"),
    JOIN,
    node("JOIN", mode="merge"),
    wait(1),
    get(URL),
    log("x"),
    notify(URL),
    stop(message="x"),
    FAILED,
]


@st.composite
def tangles(draw):
    """Any nodes, with most of their ports wired to any others."""
    chosen = {f"n{index}": part for index, part in enumerate(draw(st.lists(st.sampled_from(PARTS), max_size=7)))}
    nodes = {"start": start(), **chosen, "end": stop(message="x")}
    routes = [
        f"{node_id}:{port} > {target}"
        for node_id, part in nodes.items()
        for port in kinds()[part["type"]].ports(part["config"])
        for target in draw(st.lists(st.sampled_from([*chosen, "end"]), min_size=port != "error", max_size=2))
    ]
    forgotten = draw(st.integers(0, 3 * len(routes)))
    return flow(";".join(routes[:forgotten] + routes[forgotten + 1 :]), {"maxNodeExecutions": 200}, **nodes)


@settings(max_examples=600)
@given(tangles(), st.randoms(use_true_random=False))
def test_a_flow_with_no_problems_meets_an_unwired_route_only_through_an_error(file, random):
    plan = plan_of(file)
    found = find_problems(Survey(plan))
    machine, under_way = Machine(plan, Scope(input={"n": 0}), 200), []
    while machine.advance() and not machine.finished:
        under_way += machine.tasks.hand_out()
        task = under_way.pop(random.randrange(len(under_way)))
        fails = isinstance(task.effect, Call) and random.random() < 0.2
        machine.results.append((task.number, StepError("Down") if fails else {"n": 3}))
    assert machine.ending.message
    assert not [record for record in machine.recorder.records if "INTERNAL_ERROR" in str(record)]
    if not any(problem.is_error or (problem.code == "UNWIRED_ROUTE" and problem.port != "error") for problem in found):
        assert machine.ending.code != "TRANSITION_NOT_FOUND" or " failed: " in machine.ending.message
