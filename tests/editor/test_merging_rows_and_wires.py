import copy
import random
from collections import Counter
from itertools import combinations

import pytest

from editor.merging import merge
from runtime.engine.flowfile import read_flow
from tests.support.flows import flow, log, node, post, start, stop, when
from tests.support.gallery import config_of


def rule(name, right):
    return {"left": f"{{{{ payload.{name} }}}}", "op": "=", "right": right}


def case(port, right):
    return {"port": port, "rules": [rule("kind", right)]}


def laid_out(file):
    for column, each in enumerate(file["nodes"]):
        each["position"] = [288 * column, 0]
    return file


BASE = laid_out(
    flow(
        "start > check:yes > sort:A > charge > end",
        start=start(fields=[{"name": "kind"}, {"name": "total"}]),
        check=when("{{ payload.total }}", "=", 1),
        sort=node("SWITCH", cases=[case("A", "a")]),
        charge=post("https://shop.example/charge"),
    )
)


def changed(base, *changes):
    file = copy.deepcopy(base)
    for change in changes:
        change(file)
    return file


def merged(mine, theirs, keep=(), base=BASE):
    file, conflicts = merge(read_flow(base), read_flow(mine), read_flow(theirs), dict(keep))
    return file.as_data(), conflicts


def rows(node_id, setting, *listed):
    return lambda file: config_of(file, node_id).update({setting: copy.deepcopy(list(listed))})


def place_of(file, node_id):
    return next(each["position"] for each in file["nodes"] if each["nodeId"] == node_id)


def adding(node_id, entry, source, port="next"):
    def change(file):
        x, y = place_of(file, source)
        while any(abs(x + 288 - at[0]) < 208 and abs(y - at[1]) < 200 for at in (n["position"] for n in file["nodes"])):
            y += 200
        file["nodes"].append({"nodeId": node_id, "label": node_id, "position": [x + 288, y], **entry})
        file["edges"].append({"source": source, "sourcePort": port, "target": node_id})

    return change


def inserting(node_id, source, port="next", entry=None):
    """As the editor does it: what follows is pushed one column on."""

    def change(file):
        wire = next(each for each in file["edges"] if (each["source"], each["sourcePort"]) == (source, port))
        x, y = place_of(file, source)
        for each in file["nodes"]:
            each["position"][0] += 288 * (each["position"][0] > x)
        file["nodes"].append({"nodeId": node_id, "position": [x + 288, y], **(entry or log("Hello"))})
        file["edges"].append({"source": node_id, "sourcePort": "next", "target": wire["target"]})
        wire["target"] = node_id

    return change


def bridging(node_id):
    """Removes a node, and wires what led to it to what followed it."""

    def change(file):
        after = next((wire["target"] for wire in file["edges"] if wire["source"] == node_id), None)
        file["nodes"] = [each for each in file["nodes"] if each["nodeId"] != node_id]
        wires = [wire | {"target": after} if wire["target"] == node_id else wire for wire in file["edges"]]
        file["edges"] = [wire for wire in wires if wire["source"] != node_id and wire["target"]]

    return change


def targets(file, source, port="next"):
    return [wire["target"] for wire in file["edges"] if (wire["source"], wire["sourcePort"]) == (source, port)]


def stacked(file):
    pairs = combinations([each["position"] for each in file["nodes"]], 2)
    return [(a, b) for a, b in pairs if abs(a[0] - b[0]) < 208 and abs(a[1] - b[1]) < 72]


KIND, TOTAL, A, B = {"name": "kind"}, {"name": "total"}, {"name": "a"}, {"name": "b"}


@pytest.mark.parametrize(
    ("mine", "theirs", "expected"),
    [
        ([KIND, TOTAL, A], [KIND, TOTAL, B], [KIND, TOTAL, B, A]),
        ([A, KIND, TOTAL], [KIND], [A, KIND]),
        ([TOTAL, KIND], [KIND, TOTAL | {"type": "number"}], [TOTAL | {"type": "number"}, KIND]),
        ([KIND, A], [KIND, TOTAL | {"required": True}], [KIND, A | {"required": True}]),
        ([KIND | {"help": "?"}, TOTAL], [KIND | {"label": "!"}, TOTAL], [KIND | {"help": "?", "label": "!"}, TOTAL]),
        ([KIND, TOTAL, A, B], [KIND, TOTAL, A], [KIND, TOTAL, A, B]),
    ],
    ids=["both add", "add and remove", "move and change", "rename and change", "one row", "the same row added"],
)
def test_rows_are_merged_one_by_one(mine, theirs, expected):
    file, conflicts = merged(*(changed(BASE, rows("start", "fields", *side)) for side in (mine, theirs)))
    assert (conflicts, config_of(file, "start")["fields"]) == ([], expected)


def test_conditions_that_both_add_are_kept_and_one_that_both_change_is_never_mixed():
    first, ours, others = rule("total", 1), rule("kind", "x"), rule("total", 2)
    file, conflicts = merged(*(changed(BASE, rows("check", "rules", first, added)) for added in (ours, others)))
    assert (conflicts, config_of(file, "check")["rules"]) == ([], [first, others, ours])
    [conflict] = merged(*(changed(BASE, rows("check", "rules", one)) for one in (rule("kind", 1), others)))[1]
    assert (conflict.mine, conflict.theirs) == (rule("kind", 1), others)


def test_two_new_cases_of_one_name_are_both_kept_each_with_its_wire():
    mine, theirs = (
        changed(BASE, rows("sort", "cases", case("A", "a"), case("Case 2", who)), adding(who, stop(), "sort", "Case 2"))
        for who in ("mine", "theirs")
    )
    file, conflicts = merged(mine, theirs)
    assert (conflicts, config_of(file, "sort")["cases"][1:]) == ([], [case("Case 2", "theirs"), case("Case 3", "mine")])
    assert (targets(file, "sort", "Case 2"), targets(file, "sort", "Case 3")) == (["theirs"], ["mine"])

    # My page has not seen the result yet, and I go on with my case under its old name.
    later = changed(mine, rows("sort", "cases", case("A", "a"), case("Case 2", "mine too")))
    file, conflicts = merged(later, file, base=mine)
    assert config_of(file, "sort")["cases"][1:] == [case("Case 2", "theirs"), case("Case 3", "mine too")]


def test_a_node_put_on_a_route_stays_on_it_when_the_route_is_renamed():
    theirs = changed(BASE, rows("sort", "cases", case("Apples", "a")))
    next(wire for wire in theirs["edges"] if wire["source"] == "sort")["sourcePort"] = "Apples"
    file, conflicts = merged(changed(BASE, inserting("m", "sort", "A")), theirs)
    assert (conflicts, targets(file, "sort", "Apples"), targets(file, "sort", "A")) == ([], ["m"], [])


def test_nodes_that_both_put_on_one_wire_stand_in_a_row():
    file, conflicts = merged(changed(BASE, inserting("m", "start")), changed(BASE, inserting("t", "start")))
    assert (conflicts, [targets(file, each) for each in ("start", "t", "m")]) == ([], [["t"], ["m"], ["check"]])
    assert [place_of(file, each) for each in ("t", "m", "check")] == [[288, 0], [576, 0], [864, 0]]


def test_a_node_that_is_kept_against_its_removal_is_not_bypassed_as_well():
    mine = changed(BASE, lambda file: config_of(file, "charge").update(method="PUT"))
    theirs = changed(BASE, bridging("charge"))
    [conflict] = merged(mine, theirs)[1]
    assert targets(merged(mine, theirs, {conflict.key: "mine"})[0], "sort", "A") == ["charge"]
    assert targets(merged(mine, theirs, {conflict.key: "theirs"})[0], "sort", "A") == ["end"]


def test_conflicts_are_put_in_the_editors_words(circus):
    def side(who, number):
        return changed(
            BASE,
            adding(who, stop("failure", message="No {{ payload.kind }}"), "check", "no"),
            rows("check", "rules", rule("total", number)),
            rows("sort", "cases", case("A", who)),
            rows("start", "fields", KIND | {"type": "date" if number == 2 else "email"}, TOTAL, A | {"help": who}),
        ) | {"settings": {"maxCost": number}}

    saved = circus.save(side("theirs", 3))
    reply = circus.expect(409, "POST", f"flows/{saved['id']}/merge/", {"base": BASE, "file": side("mine", 2)})
    assert {each["subject"]: each["inWords"]["mine"] for each in reply["conflicts"]} == {
        "The flow › Settings › Cost limit": "2",
        "start › Input fields › kind › Type": "Date",
        "start › Input fields › a": "Name: a\nHint: mine",
        "check › Conditions › row 1": "total is 2",
        "sort › Cases › A › Conditions › row 1": "kind is mine",
        "What comes after “check” (No)": "“mine”: Stop: failure, No [kind]",
    }


def edited(base, who, draw):
    """Some edits of the kinds that the editor makes, none of which draws a second wire from a port."""
    file = copy.deepcopy(base)
    for number in range(draw.randint(1, 3)):
        name, wire = f"{who}{number}", draw.choice(file["edges"])
        ids = [each["nodeId"] for each in file["nodes"]]
        steps = [each["nodeId"] for each in file["nodes"] if each["type"] in ("LOG", "HTTP_REQUEST")]
        ports = [("check", "no"), ("sort", "otherwise"), *((each, "error") for each in steps if "charge" in each)]
        cases, fields = config_of(file, "sort")["cases"], config_of(file, "start")["fields"]
        match draw.choice(["insert", "insert", "end", "wire", "remove", "change", "case", "field"]):
            case "insert":
                entry = draw.choice([log(name), post(f"https://shop.example/{name}")])
                inserting(name, wire["source"], wire["sourcePort"], entry)(file)
            case "end" | "wire" as kind if free := [port for port in ports if not targets(file, *port)]:
                source, port = draw.choice(free)
                if kind == "end":
                    adding(name, stop(), source, port)(file)
                elif "end" in ids:
                    file["edges"].append({"source": source, "sourcePort": port, "target": "end"})
            case "remove" if steps:
                bridging(draw.choice(steps))(file)
            case "change" if steps:
                next(each for each in file["nodes"] if each["nodeId"] == steps[0])["label"] = name
            case "case":
                cases.append(case(port := f"Case {len(cases) + 1}", name))
                adding(name, stop(), "sort", port)(file)
            case "field":
                fields.insert(draw.randint(0, len(fields)), {"name": name})
    return file


def test_no_merge_stacks_nodes_draws_a_branch_or_loses_a_row_and_sending_it_again_changes_nothing():
    for seed in range(300):
        draw = random.Random(seed)
        mine, theirs = edited(BASE, "mine", draw), edited(BASE, "theirs", draw)
        keep = {}
        while (result := merged(mine, theirs, keep))[1]:
            keep |= {conflict.key: draw.choice(["mine", "theirs"]) for conflict in result[1]}
        file = result[0]

        assert max(Counter((wire["source"], wire["sourcePort"]) for wire in file["edges"]).values()) == 1, seed
        assert len(stacked(file)) <= len(stacked(mine)) + len(stacked(theirs)), seed
        names = [each["name"] for each in config_of(file, "start")["fields"]]
        cases = {each["rules"][0]["right"]: each["port"] for each in config_of(file, "sort")["cases"]}
        assert len(set(cases.values())) == len(cases), seed
        for side in (mine, theirs):
            own = [each["name"] for each in config_of(side, "start")["fields"]]
            assert [name for name in names if name in own] == own, seed
            for each in config_of(side, "sort")["cases"][1:]:
                assert targets(file, "sort", cases[each["rules"][0]["right"]]) == targets(side, "sort", each["port"])
        if not keep:
            again, conflicts = merged(mine, file)
            assert (conflicts, again["edges"]) == ([], file["edges"]), seed
            assert [each["config"] for each in again["nodes"]] == [each["config"] for each in file["nodes"]], seed
