"""Changes to more rows than one transaction takes."""

from concurrent.futures import ThreadPoolExecutor

from runtime.outgoing.tables import ROWS_IN_A_TURN
from tests.support.flows import flow, node
from tests.support.tables import add_rows, make_table, rows_of, slots_of
from tests.support.waiting import until

MANY = ROWS_IN_A_TURN + 7


def step(kind, table, **config):
    return flow("start > step > end", step=node(kind, table=table, **config))


def stored(circus, query):
    with circus.database() as database:
        return database.execute(query).fetchone()[0]


def test_a_long_list_is_saved_whole_or_not_at_all(either):
    table = make_table(either, {"Key": "text", "N": "number"}, [{"Key": f"k{n}", "N": 0} for n in range(MANY)])
    saving = either.publish(step("UPDATE_ROWS", table, key="Key", items="{{ payload }}"))
    given = [{"Key": f"k{n}", "N": n} for n in range(5, MANY + 5)]
    assert f"in row {MANY + 1}, in the column “N”" in either.run(saving, [*given, {"Key": "z", "N": "x"}])["message"]
    assert {row["N"] for row in rows_of(either, table)} == {0}
    saved = either.run(saving, [*given, {"Key": "k5", "N": -1}])["output"]["saved"]
    assert saved == {"added": 5, "updated": MANY - 4, "skipped": 0}
    assert rows_of(either, table)[5:] == [{"Key": "k5", "N": -1}, *given[1:]]


def test_a_long_paste_is_checked_whole_and_can_be_undone(either):
    table = make_table(either, {"N": "number"})
    path, (slot,) = f"tables/{table}/rows/", slots_of(either, table).values()
    assert either.run(step("FIND_ROWS", table, where={"N": 1}))["output"]["rows"] == []
    refused = either.expect(400, "POST", path, {"add": [*[{slot: 1}] * MANY, {slot: "x"}]})
    assert refused["detail"].startswith(f"In row {MANY + 1},")
    added = add_rows(either, table, [{"N": n} for n in range(MANY)])
    edits = [{"id": row["id"], "was": row["cells"], "cells": {slot: -1}} for row in added]
    either.expect(409, "POST", path, {"edit": [*edits[:-1], edits[-1] | {"was": {}}]})
    assert [row["N"] for row in rows_of(either, table)] == list(range(MANY))
    edited = either.expect(200, "POST", path, {"edit": edits})["rows"]
    assert len(either.run(step("FIND_ROWS", table, where={"N": -1}))["output"]["rows"]) == MANY
    assert either.expect(200, "POST", path, {"remove": edited})["table"]["rowCount"] == 0
    assert stored(either, f"SELECT count(*) FROM tables_indexentry WHERE column_id = {slot}") == 0


def test_a_cell_that_is_written_during_a_change_of_type_is_converted_or_calls_it_off(either):
    for value in ("7", "seven"):
        table = make_table(either, {"N": "text"}, [{"N": "1"}] * 3 * MANY)
        (slot,) = slots_of(either, table).values()
        with ThreadPoolExecutor(1) as pool:
            retyping = pool.submit(
                either.call, "PUT", f"tables/{table}/columns/{slot}/", {"name": "N", "type": "number"}
            )
            statuses = []
            while not (statuses and retyping.done()):
                statuses.append(either.call("POST", f"tables/{table}/rows/", {"add": [{slot: value}]})[0])
        is_retyped, cells = retyping.result()[0] == 200, [row["N"] for row in rows_of(either, table)]
        assert is_retyped == (value == "7" or 200 not in statuses)
        assert {type(cell) for cell in cells} == {int if is_retyped else str}
        assert len(cells) == 3 * MANY + statuses.count(200)


def test_large_changes_are_finished_after_a_power_cut(installation):
    circus, count = installation("memory"), 5 * ROWS_IN_A_TURN
    filled = make_table(circus, {"N": "number"})
    retyped, deleted = (make_table(circus, {"N": "text"}, [{"N": "5,50"}] * count) for _ in range(2))
    (slot,) = slots_of(circus, retyped).values()
    run = circus.begin(step("ADD_ROWS", filled, items="{{ payload }}"), [{"N": n} for n in range(count)])
    until(lambda: circus.get(f"tables/{filled}/")["rowCount"])
    with ThreadPoolExecutor(2) as pool:
        pool.submit(circus.call, "PUT", f"tables/{retyped}/columns/{slot}/", {"name": "N", "type": "number"})
        until(lambda: circus.get(f"tables/{retyped}/")["columns"][0]["type"] == "number")
        assert circus.get(f"tables/{retyped}/rows/?offset={count - 1}")["results"][0]["cells"] == {slot: 5.5}
        pool.submit(circus.call, "DELETE", f"tables/{deleted}/")
        until(lambda: circus.call("GET", f"tables/{deleted}/")[0] == 404)
        circus.kill()
    with circus.database() as database:  # As if the claims of the dead process had run out.
        database.execute("UPDATE tables_batch SET due_at = 0")
        database.execute("UPDATE tables_table SET sweep_due_at = 0")
        database.execute("UPDATE runtime_run SET due_at = 0 WHERE status = 'running'")
        database.commit()
    circus.start()
    assert circus.finish(run)["output"]["saved"]["added"] == count
    assert [row["N"] for row in rows_of(circus, filled)] == list(range(count))
    until(lambda: stored(circus, "SELECT count(*) FROM tables_row WHERE cells LIKE '%5,50%'") == 0)
    assert stored(circus, "SELECT count(*) FROM tables_row") == 2 * count
