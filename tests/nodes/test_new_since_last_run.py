import pytest

from tests.support.flows import each, flow, get, node, post, stop, sub_flow, terminate
from tests.support.waiting import until


def new(**config):
    return node("REMOVE_DUPLICATES", items="{{ payload }}", across="runs", **config)


@pytest.fixture
def far(service):
    made = service(lambda _: made.status)
    made.status = 200
    return made


def watcher(far, **config):
    nodes = {"new": new(**config), "call": get(far.url), "end": stop(output="{{ nodes.new }}"), "later": terminate()}
    return flow("start > new > call > end; call:error > later", **nodes)


@pytest.mark.parametrize("size", ["redis", "postgres"])
def test_rows_are_new_until_a_run_that_had_them_succeeds(shared_installation, size, far):
    circus = shared_installation(size)
    published = circus.publish(watcher(far))
    assert circus.run(published, [1, 2, 2])["output"] == [1, 2]
    far.status = 500
    failed = circus.run(published, [1, 2, 3])
    circus.run(published, [3, 4])
    far.status = 200
    assert circus.retry(failed)["output"] == [3]
    assert circus.run(published, [1, 2, 3, 4, 5])["output"] == [4, 5]


def test_two_runs_at_once_do_not_both_get_a_row_and_a_cancelled_one_gives_it_back(circus, far):
    published = circus.publish(watcher(far.hold()))
    first = circus.begin(published, [1])
    until(lambda: far.received)
    second = circus.begin(published, [1, 2])
    until(lambda: len(far.received) == 2)
    circus.cancel(first)
    far.release()
    assert circus.finish(second)["output"] == [2]
    assert circus.run(published, [1, 2])["output"] == [1]


def test_a_test_run_sees_what_is_remembered_and_adds_nothing(circus, far):
    published = circus.publish(watcher(far))
    circus.run(published, [1])
    test_run = circus.finish(circus.expect(201, "POST", f"flows/{published['id']}/test/", {"input": [1, 2]}))
    assert test_run["output"] == circus.run(published, [1, 2])["output"] == [2]


def test_a_retried_parent_gets_the_same_rows_from_its_child(circus, far):
    child = circus.publish(flow("start > new > end", new=new()))
    nodes = {"child": sub_flow(child), "call": get(far.url), "end": stop(output="{{ nodes.child.output }}")}
    far.status = 500
    failed = circus.run(flow("start > child:success > call > end; call:error > later", later=terminate(), **nodes), [1])
    far.status = 200
    assert circus.retry(failed)["output"] == [1]


def test_the_first_run_can_only_remember(circus, far):
    published = circus.publish(watcher(far, firstRun="none"))
    assert [circus.run(published, rows)["output"] for rows in ([1], [1, 2])] == [[], [2]]


def test_rows_from_a_sub_flow_are_had_only_once_every_caller_has_succeeded(circus, far):
    def calling(child, routes="start > sub:success > end", **nodes):
        return circus.publish(flow(routes, sub=sub_flow(child, outputOnly=True), **nodes))

    middle = calling(circus.publish(flow("start > new > end", new=new())))
    top = calling(middle, "start > sub:success > call > end", call=get(far.url), end=stop(output="{{ nodes.sub }}"))
    far.status = 500
    circus.run(top, [1, 2])
    far.status = 200
    assert [circus.run(top, rows)["output"] for rows in ([1, 2, 3], [3, 4])] == [[1, 2, 3], [4]]


@pytest.mark.parametrize("in_sub_flow", [False, True])
def test_every_pass_of_a_first_run_only_remembers(circus, in_sub_flow):
    step, port = new(firstRun="none"), "next"
    if in_sub_flow:
        step, port = sub_flow(circus.publish(flow("start > new > end", new=step)), outputOnly=True), "success"
    feeds = circus.publish(flow(f"start > loop:each > step:{port} > loop:done > end", loop=each(), step=step))
    assert circus.run(feeds, [[1], [2]])["output"]["results"] == [[], []]
    assert circus.run(feeds, [[1, 3], [2]])["output"]["results"] == [[3], []]


def test_a_retry_leaves_rows_that_have_come_since_to_the_next_run(circus, service, far):
    rows, archive = [1], service()
    source = service(lambda _: rows)
    nodes = {
        "list": get(source.url),
        "new": node("REMOVE_DUPLICATES", items="{{ payload.body }}", across="runs"),
        "save": post(archive.url, json="{{ payload }}"),
        "call": get(far.url),
    }
    published = circus.publish(flow("start > list > new > save > call > end; call:error > t", **nodes, t=terminate()))
    far.status = 500
    failed = circus.run(published)
    far.status, rows[:] = 200, [1, 2]
    assert [circus.retry(failed)["status"], circus.run(published)["status"]] == ["success"] * 2
    assert archive.bodies == [[1], [2]]


def test_deleting_history_forgets_nothing_and_loses_nothing(circus, far):
    published = circus.publish(watcher(far))
    circus.run(published, [1])
    far.status = 500
    circus.run(published, [2])
    far.status = 200
    circus.command("shell", "-c", f"print(Run.objects.filter(flow='{published['id']}').delete())")
    assert circus.run(published, [1, 2])["output"] == [2]
    circus.expect(204, "DELETE", f"flows/{published['id']}/")
