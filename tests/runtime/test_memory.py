from concurrent.futures import ThreadPoolExecutor

from tests.support.flows import flow, memory, stop, sub_flow, terminate

VALUE = stop(output="{{ payload.value }}")


def counter(scope, key="n"):
    return flow(
        "start > add > end; add:error > t",
        add=memory("add", scope, key, value=0.1),
        end=VALUE,
        t=terminate("{{ error.message }}"),
    )


def test_counting_is_exact_when_many_runs_count_at_once(circus):
    published = circus.publish(counter("persist"))
    with ThreadPoolExecutor(6) as pool:
        counts = sorted(pool.map(lambda _: circus.run(published)["output"], range(20)))
    assert counts == [tenths / 10 for tenths in range(1, 21)]


def test_the_data_can_say_what_to_do_and_for_how_long(circus):
    step = memory("{{ payload.do }}", "{{ payload.where }}", value="{{ payload.by }}")
    published = circus.publish(
        flow("start > m > end; m:error > t", m=step, end=VALUE, t=terminate("{{ error.message }}"))
    )
    assert circus.run(published, {"do": "Add", "where": "persist", "by": 3})["output"] == 3
    assert circus.run(published, {"do": "get", "where": "persist"})["output"] == 3
    assert circus.run(published, {"do": "get", "where": "run"})["output"] is None
    assert "“drop” is not one of get, set, add, append, delete" in circus.run(published, {"do": "drop"})["message"]


def test_a_flows_memory_outlives_its_versions(circus):
    published = circus.publish(flow("start > set > end", set=memory("set", "persist", value={"a": ["\0", 10**30]})))
    circus.run(published)
    look_up = flow(
        "start > get > forget > end", get=memory("get", "persist"), forget=memory("delete", "persist"), end=VALUE
    )
    circus.publish(look_up, replacing=published)
    assert [circus.run(published)["output"] for _ in range(2)] == [{"a": ["\0", 10**30]}, None]


def test_children_share_the_session_but_not_the_runs_memory(circus):
    for scope, seen_by_child in (("session", 0.2), ("run", 0.1)):
        file = flow(
            "start > add > sub:success > end",
            add=memory("add", scope, value=0.1),
            sub=sub_flow(circus.publish(counter(scope))),
        )
        assert circus.run(file, sessionKey="family")["output"]["output"] == seen_by_child


def test_session_memory_needs_a_key(circus):
    assert "no session key" in circus.run(counter("session"))["message"]


def test_a_test_run_reads_real_memory_and_changes_none(circus):
    twice = flow(
        "start > a > b > end", a=memory("add", "persist", value=1), b=memory("add", "persist", value=1), end=VALUE
    )
    published = circus.publish(twice)
    circus.run(published)
    tests = [circus.finish(circus.expect(201, "POST", f"flows/{published['id']}/test/", {})) for _ in range(2)]
    assert [run["output"] for run in (*tests, circus.run(published))] == [4, 4, 4]


def test_people_can_see_and_edit_what_is_remembered(circus):
    published = circus.publish(counter("persist"))
    circus.run(published)
    (entry,) = circus.every(f"memory/?flow={published['id']}")
    circus.expect(200, "PATCH", f"memory/{entry['id']}/", {"value": "many"})
    assert "“many” is not a number" in circus.run(published)["message"]
    circus.expect(204, "DELETE", f"memory/{entry['id']}/")
    new = {"scope": "persist", "flowId": published["id"], "key": "n", "value": 5}
    circus.expect(201, "POST", "memory/", new)
    circus.expect(409, "POST", "memory/", new)
    assert circus.run(published)["output"] == 5.1
