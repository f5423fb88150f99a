import csv
from datetime import datetime
from decimal import Decimal

import pytest

from runtime.engine.errors import TooLarge
from runtime.engine.values import dump_json, load_json
from runtime.sheets.options import Options
from runtime.sheets.reading import read_table
from runtime.sheets.writing import Layout, write_table
from tests.support.files import sheet_in

FORMULAS = ["=1+1", "+49 170", "-a", "@SUM(A1)", "\t=1+1", "{=1+1}", "<r>x</r>"]
ROW = {
    "code": "00417",
    "id": "12345678901234567890",
    "day": "2030-01-31",
    "at": "2030-01-31T09:30:00+01:00",
    "sum": Decimal("-1219.99"),
    "paid": True,
    "note": '=Zoë; "a",\nb',
    "none": None,
}


def write(rows, kind, **layout):
    return write_table(dump_json(rows), Layout(format=kind, columns=list(rows[0]), **layout))


@pytest.mark.parametrize(("kind", "separator"), [("xlsx", ","), ("csv", ","), ("csv", ";"), ("csv", "\t")])
def test_what_is_written_reads_back_the_same(kind, separator):
    assert load_json(read_table(write([ROW], kind, separator=separator), Options()))["rows"] == [ROW]


def test_no_cell_of_a_workbook_is_a_formula():
    sheet = sheet_in(write([{"=name": text} for text in FORMULAS], "xlsx"))
    assert [(cell.data_type, cell.value) for cell in sheet["A"]] == [("s", text) for text in ["=name", *FORMULAS]]


def test_no_cell_of_a_csv_file_is_a_formula_and_negative_numbers_stay_numbers():
    written = write([{"=name": cell} for cell in [*FORMULAS[:5], -5]], "csv", has_byte_order_mark=False)
    cells = [cell for (cell,) in csv.reader(written.decode().splitlines())]
    assert cells == ["'=name", "'=1+1", "'+49 170", "'-a", "'@SUM(A1)", "'=1+1", "-5"]


def test_a_workbook_has_real_dates_and_numbers_but_never_rounds_an_id():
    row = {"day": "2030-01-31", "sum": Decimal("19.99"), "id": 12345678901234567890, "tags": ["a"]}
    assert list(sheet_in(write([row], "xlsx")).values)[1] == (
        datetime.fromisoformat("2030-01-31"),
        19.99,
        "12345678901234567890",
        '["a"]',
    )


@pytest.mark.parametrize("text", ["x" * 40_000, "🎪" * 20_000], ids=["letters", "emoji"])
def test_text_too_long_for_a_cell_is_refused_rather_than_cut(text):
    with pytest.raises(TooLarge) as raised:
        write([{"a": ""}, {"a": text}], "xlsx")
    assert raised.value.details["row"] == 2
