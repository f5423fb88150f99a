"""Flows that find, add and update rows."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from runtime.tables.cells import digest_of
from tests.support.approvals import answer, approval, asking, open_requests, request_for
from tests.support.flows import each, flow, get, node, terminate
from tests.support.people import outsider_to
from tests.support.tables import add_rows, make_table, rename, rows_of, slots_of
from tests.support.waiting import until

PRICES = {"SKU": "text", "Price": "number", "Sold out": "boolean"}


def one(kind, table, **config):
    return flow("start > step > end", step=node(kind, table=table, **config))


def found(either, table, **where):
    return either.run(one("FIND_ROWS", table, where=where))["output"]["rows"]


def test_rows_are_found_by_exact_text_equal_numbers_and_emptiness(either):
    rows = [{"SKU": "007", "Price": "1.50"}, {"SKU": "7", "Price": 1.5, "Sold out": True}, {"Price": 2}]
    table = make_table(either, PRICES, rows)
    assert found(either, table, SKU="007") == [{"SKU": "007", "Price": 1.5, "Sold out": False}]
    assert [row["SKU"] for row in found(either, table, Price="1.5")] == ["007", "7"]
    assert [row["SKU"] for row in found(either, table, Price=1.5, **{"Sold out": False})] == ["007"]
    assert [row["Price"] for row in found(either, table, SKU="")] == [2]
    assert len(found(either, table)) == 3


def test_spellings_of_one_moment_are_one_key(circus):
    moments = [
        ["2030-12-31T09:00", "2030-12-31T09:00:00", "2030-12-31 09:00"],
        ["2030-12-31T09:00Z", "2030-12-31T09:00:00.000+00:00", "2030-12-31T10:00+01:00"],
        ["2030-12-31", "2030-12-31T00:00"],
        ["0001-01-01T00:00+01:00", "0001-01-01 00:00:00+01:00"],
    ]
    table, given = make_table(circus, {"At": "date"}), [{"At": at} for spellings in moments for at in spellings]
    circus.run(one("ADD_ROWS", table, key="At", items="{{ payload.rows }}"), {"rows": given})
    assert rows_of(circus, table) == [{"At": spellings[0]} for spellings in moments]
    for spellings in moments:
        assert found(circus, table, At=spellings[-1]) == [{"At": spellings[0]}]


@pytest.mark.parametrize("size", ["redis", "postgres"], ids=["sqlite", "postgresql"])
def test_after_an_upgrade_dates_are_found_by_their_moment_and_columns_can_be_renamed(installation, size):
    circus, rows = installation(size), [{"At": "2030-12-31T09:00", "N": 1}, {"At": "2030-12-31 09:00", "N": 2}]
    table = make_table(circus, {"At": "date", "N": "number"}, rows)
    assert found(circus, table, **rows[0]) == rows[:1]
    slot, older = slots_of(circus, table)["At"], circus.publish(one("FIND_ROWS", table, where={"At": rows[0]["At"]}))
    circus.stop()
    circus.command("migrate", "tables", "0001")
    with circus.database() as database:
        database.execute("UPDATE tables_column SET is_indexed = TRUE")
        for row_id, row in enumerate(rows, 1):
            entry = f"column_id = {slot} AND row_id = {row_id}"
            database.execute(f"UPDATE tables_indexentry SET digest = {digest_of(row['At'])} WHERE {entry}")
        database.commit()
    circus.start()
    assert found(circus, table, At="2030-12-31T09:00:00") == rows_of(circus, table) == rows
    assert found(circus, table, N=2) == rows[1:]
    rename(circus, table, "At", "When")
    assert circus.run(older)["output"]["rows"] == rows


def test_finding_the_first_row_takes_found_or_missing_and_follows_edits_by_hand(circus):
    table = make_table(circus, PRICES)
    look = node("FIND_ROWS", table=table, where={"sku": "{{ payload.sku }}"}, take="first")
    lookup = circus.publish(flow("start > look:found > end; look:missing > no", look=look, no=terminate("None")))
    assert circus.run(lookup, {"sku": "A"})["message"] == "None"
    (row,) = add_rows(circus, table, [{"SKU": "A", "Price": 3}])
    assert circus.run(lookup, {"sku": "A"})["output"] == {
        "sku": "A",
        "row": {"SKU": "A", "Price": 3, "Sold out": False},
    }
    edit = {"id": row["id"], "was": row["cells"], "cells": {slots_of(circus, table)["SKU"]: "B"}}
    circus.expect(200, "POST", f"tables/{table}/rows/", {"edit": [edit]})
    assert [circus.run(lookup, {"sku": sku})["status"] for sku in "AB"] == ["failed_transient", "success"]
    assert [user["id"] for user in circus.get(f"tables/{table}/flows/")] == [lookup["id"]]


def test_a_list_updates_what_is_there_and_adds_the_rest(either):
    table = make_table(either, PRICES, [{"SKU": "A", "Price": 1, "Sold out": True}])
    prices = [{"SKU": "A", "Price": 2, "other": 0}, {"SKU": "B", "Price": 3}, {"SKU": "B", "Price": 4}]
    run = either.run(one("UPDATE_ROWS", table, key="SKU", items="{{ payload.prices }}"), {"prices": prices})
    assert run["output"]["saved"] == {"added": 1, "updated": 2, "skipped": 0}
    assert rows_of(either, table) == [
        {"SKU": "A", "Price": 2, "Sold out": True},
        {"SKU": "B", "Price": 4, "Sold out": None},
    ]


def test_runs_at_once_add_a_key_once(either):
    table = make_table(either, PRICES)
    adding = either.publish(one("ADD_ROWS", table, key="SKU", fields={"SKU": "{{ payload.sku }}"}))
    with ThreadPoolExecutor(6) as pool:
        runs = list(pool.map(lambda _: either.run(adding, {"sku": "A"}), range(12)))
    assert sorted(run["output"]["saved"]["added"] for run in runs) == [0] * 11 + [1]
    assert len(rows_of(either, table)) == 1


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ({"SKU": "A", "Price": "dear"}, "in row 2, in the column “Price”, “dear” is not a number"),
        ({"Price": 1}, "in row 2, there is no value for “SKU”"),
        ({"SKU": "Z"}, "has “Z” as its “SKU”"),
    ],
)
def test_one_bad_row_saves_none(circus, last, words):
    table = make_table(circus, PRICES, [{"SKU": "A", "Price": 1}])
    updating = one("UPDATE_ROWS", table, key="SKU", items="{{ payload }}", ifMissing="fail")
    assert words in circus.run(updating, [{"SKU": "A", "Price": 2}, last])["message"]
    assert rows_of(circus, table)[0]["Price"] == 1


def test_a_test_run_sees_real_rows_and_its_own_changes_and_changes_none(circus):
    table = make_table(circus, PRICES, [{"SKU": "A", "Price": 1}])
    first = node("UPDATE_ROWS", table=table, key="SKU", items=[{"SKU": "A", "Price": 2}, {"SKU": "B"}])
    again = node("UPDATE_ROWS", table=table, key="SKU", items=[{"SKU": "B", "Price": 2}, {"SKU": "C"}])
    look = node("FIND_ROWS", table=table, where={"Price": 2})
    draft = circus.save(flow("start > first > again > look > end", first=first, again=again, look=look))
    run = circus.finish(circus.expect(201, "POST", f"flows/{draft['id']}/test/", {}))
    assert run["output"]["saved"] == {"added": 1, "updated": 1, "skipped": 0}
    assert [row["SKU"] for row in run["output"]["rows"]] == ["A", "B"]
    assert rows_of(circus, table) == [{"SKU": "A", "Price": 1, "Sold out": None}]


def test_a_retry_does_not_add_the_row_again(circus, service):
    table, statuses = make_table(circus, PRICES), iter([500, 200])
    add, check = node("ADD_ROWS", table=table, fields={"SKU": "A"}), get(service(lambda _: next(statuses)).url)
    failed = circus.run(flow("start > add > check > end; check:error > bad", add=add, check=check, bad=terminate()))
    assert circus.retry(failed)["status"] == "success"
    assert len(rows_of(circus, table)) == 1


def test_after_a_power_cut_every_row_is_there_once_and_an_approval_still_waits(installation):
    either = installation("memory")
    waiting = either.begin(asking(approval()))
    request = request_for(either, waiting)
    table = make_table(either, {"N": "number"})
    add = node("ADD_ROWS", table=table, fields={"N": "{{ payload }}"})
    run = either.begin(flow("start > loop:each > add > loop:done > end", loop=each(), add=add), list(range(400)))
    until(lambda: either.get(f"tables/{table}/")["rowCount"])
    either.kill()
    either.start()
    assert either.finish(run)["status"] == "success"
    assert [row["N"] for row in rows_of(either, table)] == list(range(400))
    assert [one["id"] for one in open_requests(either, waiting)] == [request["id"]]
    answer(either, request)
    assert either.finish(waiting)["status"] == "success"


def test_a_table_of_another_workspace_or_an_unknown_column_is_a_problem(circus):
    table = make_table(circus, PRICES)
    (problem,) = outsider_to(circus).save(one("FIND_ROWS", table))["problems"]
    assert (problem["severity"], problem["setting"]) == ("error", "table")
    (problem,) = circus.save(one("ADD_ROWS", table, fields={"Cost": 1}))["problems"]
    assert "has no column “Cost”; its columns are SKU, Price, Sold out" in problem["message"]


def test_a_table_or_column_that_a_published_flow_needs_is_not_removed(circus):
    table = make_table(circus, PRICES)
    path, slots = f"tables/{table}/", slots_of(circus, table)
    look = node("FIND_ROWS", table=table, where={"SKU": "A"}, take="first")
    price = node("STOP", status="success", output="{{ payload.row.Price }}")
    published = circus.publish(flow("start > look:found > price", look=look, price=price))
    rename(circus, table, "Price", "Cost")
    for rest in ("", f"columns/{slots['SKU']}/", f"columns/{slots['Price']}/"):
        assert published["name"] in circus.expect(409, "DELETE", path + rest)["detail"]
    circus.expect(200, "DELETE", f"{path}columns/{slots['Sold out']}/")


def test_a_flow_keeps_to_its_columns_whatever_they_are_renamed_to(circus):
    table = make_table(circus, {"A": "text", "B": "text"})
    steps = {
        "named": node("UPDATE_ROWS", table=table, key="A", fields={"A": "{{ payload.A }}", "B": "named"}),
        "whole": node("ADD_ROWS", table=table),
        "look": node("FIND_ROWS", table=table, where={"A": "{{ payload.A }}"}),
        "tell": node("STOP", status="success", output="{{ payload.rows | pick('B') }}"),
    }
    file = flow("start > named > whole > look > tell", **steps)
    published = circus.publish(file)
    for old, new in [("A", "C"), ("B", "A"), ("C", "B")]:
        rename(circus, table, old, new)
    assert circus.run(published, {"A": "1", "B": "whole"})["output"] == ["named", "whole"]
    assert rows_of(circus, table) == [{"B": "1", "A": "named"}, {"B": "1", "A": "whole"}]
    assert "COLUMN_RENAMED" in [problem["code"] for problem in circus.get(f"flows/{published['id']}/")["problems"]]
    for old, new in [("B", "Key"), ("A", "B"), ("Key", "A"), ("A", "Key"), ("B", "Note")]:
        rename(circus, table, old, new)
    again = circus.publish(file | {"name": "Again"}, replacing=published)
    assert circus.run(again, {"A": "2", "B": "whole"})["output"] == ["named", "whole"]


def test_a_column_is_not_left_empty_while_a_field_is_left_over(circus):
    table = make_table(circus, {"Name": "text", "Total": "number"})
    adding = circus.publish(one("ADD_ROWS", table))
    for field in ("Total (CHF)", "Betrag"):
        run = circus.run(adding, {"Name": "Ada", field: 3})
        assert f"the column “Total”, and the field “{field}”" in run["message"]
    assert rows_of(circus, table) == []
    circus.expect(200, "POST", f"tables/{table}/columns/", {"name": "Notes"})
    run = circus.run(adding, {"Name": "Ada", "Total": "5,50", "source": "web"})
    assert any("No field is named like “Notes”" in line["message"] for line in circus.log(run))
    assert rows_of(circus, table) == [{"Name": "Ada", "Total": 5.5, "Notes": None}]
