"""Tables edited by hand, through the API that the grid uses."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.people import member_of, outsider_to
from tests.support.tables import add_rows, make_table, rows_of, slots_of


def change(either, table, **changes):
    return either.call("POST", f"tables/{table}/rows/", changes)


def test_zeros_long_numbers_and_odd_text_come_back_as_they_went_in(either):
    table = make_table(either, {"Code": "text", "Amount": "number"})
    rows = [{"Code": "00417", "Amount": 12345678901234567890123}, {"Code": "=1+1\0<b>Größe", "Amount": None}]
    add_rows(either, table, [*rows, {"Code": "long", "Amount": "0.12345678901234567890123"}])
    assert rows_of(either, table)[:2] == rows
    assert either.get(f"tables/{table}/rows/?search=0.12345678901234567890123")["count"] == 1
    assert either.get(f"tables/{table}/rows/?search=GR%C3%96SSE")["count"] == 1


@pytest.mark.parametrize(
    ("kind", "value", "words"),
    [
        ("number", "007", "would lose its first character"),
        ("number", "1,234", "is not a number"),
        ("date", "03/04/2030", "is not a date"),
        ("boolean", "perhaps", "neither yes nor no"),
        ("text", ["a"], "does not fit in one cell"),
        ("text", "x" * 32_001, "32,000 characters"),
    ],
    ids=lambda part: str(part)[:10],
)
def test_a_cell_that_does_not_fit_refuses_the_whole_paste_and_says_where(circus, kind, value, words):
    table = make_table(circus, {"A": kind})
    slot = slots_of(circus, table)["A"]
    status, reply = change(circus, table, add=[{slot: None}, {slot: value}])
    assert status == 400
    assert reply["detail"].startswith("In row 2, in the column “A”")
    assert words in reply["detail"]
    assert rows_of(circus, table) == []


def test_editors_of_different_cells_in_one_row_all_keep_their_changes(either):
    table = make_table(either, dict.fromkeys("ABCDEF", "text"))
    (row,) = add_rows(either, table, [{}])

    def edit(name, slot):
        return change(either, table, edit=[{"id": row["id"], "cells": {slot: name}, "was": {}}])[0]

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(edit, *zip(*slots_of(either, table).items(), strict=True))) == {200}
    assert rows_of(either, table) == [{name: name for name in "ABCDEF"}]


def test_nobody_overwrites_or_deletes_a_value_that_they_have_not_seen(circus):
    table = make_table(circus, {"A": "text"})
    (row,) = add_rows(circus, table, [{"A": "first"}])
    (slot,) = row["cells"]
    assert change(circus, table, edit=[row | {"cells": {slot: "theirs"}, "was": row["cells"]}])[0] == 200
    status, reply = change(circus, table, edit=[row | {"cells": {slot: "mine"}, "was": row["cells"]}])
    assert (status, "“theirs”" in reply["detail"]) == (409, True)
    assert change(circus, table, remove=[row])[0] == 409
    assert rows_of(circus, table) == [{"A": "theirs"}]
    assert change(circus, table, remove=[row | {"cells": {slot: "theirs"}}])[1]["table"]["rowCount"] == 0


def test_columns_are_added_renamed_retyped_and_removed_without_harm_to_the_others(either):
    table = make_table(either, {"A": "text", "B": "text", "C": "text"}, [{"A": "12", "B": "007", "C": "private"}])
    path, slots = f"tables/{table}/columns/", slots_of(either, table)
    either.expect(200, "PUT", f"{path}{slots['A']}/", {"name": "Count", "type": "number"})
    assert "In row 1" in either.expect(400, "PUT", f"{path}{slots['B']}/", {"name": "B", "type": "number"})["detail"]
    assert "already a column" in either.expect(400, "POST", path, {"name": "count"})["detail"]
    either.expect(200, "DELETE", f"{path}{slots['C']}/")
    either.expect(200, "POST", path, {"name": "C"})
    assert rows_of(either, table) == [{"Count": 12, "B": "007", "C": None}]
    assert either.get(f"tables/{table}/rows/?search=private")["count"] == 0
    either.expect(204, "DELETE", f"tables/{table}/")
    either.expect(404, "GET", f"tables/{table}/rows/")


def test_a_viewer_only_reads_and_an_outsider_sees_nothing(circus):
    table = make_table(circus, {"A": "text"}, [{"A": "x"}])
    viewer, outsider, path = member_of(circus, "viewer"), outsider_to(circus), f"tables/{table}/"
    assert rows_of(viewer, table) == [{"A": "x"}]
    assert table not in [listed["id"] for listed in outsider.get("tables/")]
    for read in ("", "rows/", "flows/"):
        outsider.expect(404, "GET", path + read)
    for method, rest in [
        ("POST", "rows/"),
        ("POST", "columns/"),
        ("PUT", ""),
        ("DELETE", ""),
        ("DELETE", "columns/1/"),
    ]:
        viewer.expect(403, method, path + rest, {"name": "B"})
        outsider.expect(404, method, path + rest, {"name": "B"})


def test_typed_numbers_and_dates_are_read_as_forms_read_them_and_a_column_settles_its_cells(circus):
    table = make_table(circus, {"N": "number", "D": "date", "T": "text"})
    n, d, t = slots_of(circus, table).values()
    pasted = [{n: "5,50", d: "31.12.2026", t: "1.200"}, {n: "1.200", d: "01.02.2027", t: "5,50"}]
    assert change(circus, table, add=pasted, asTyped=True)[0] == 200
    assert [(row["N"], row["D"]) for row in rows_of(circus, table)] == [(5.5, "2026-12-31"), (1200, "2027-02-01")]
    for cells, advice in [({n: "1.200"}, "Write 1200 for thousands"), ({d: "01/02/2027"}, "2 January 2027 or")]:
        assert advice in change(circus, table, add=[cells], asTyped=True)[1]["detail"]
    retyped = circus.expect(400, "PUT", f"tables/{table}/columns/{t}/", {"name": "T", "type": "number"})
    assert "“1.200” is not clear" in retyped["detail"]
