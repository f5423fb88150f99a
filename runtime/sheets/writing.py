"""From rows to a CSV file or a workbook. No cell that is written can act as a formula."""

import csv
import io
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any, Literal

import msgspec

from runtime.engine.errors import StepError, TooLarge
from runtime.engine.values import Value, as_text, load_json, quote
from runtime.sheets.options import MAX_COLUMNS

MAX_CELLS = 5_000_000

_MAX_SHEET_ROWS = 1_048_575
_MAX_CELL_CHARACTERS = 32_767
_LARGEST_EXACT = 10**15
_WIDTH_ROWS = 200
_FORMULA = re.compile(r"\s*'*[=+\-@]")
_LOCAL_TIME = re.compile(r"(?:19|[2-9]\d)\d\d-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?)?")
_FIRST_TRUE_DATE = "1900-03-01"  # Spreadsheets disagree on the days before it.


class Layout(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    format: Literal["xlsx", "csv"]
    columns: list[str]
    separator: str = ","
    """A semicolon comes with decimal commas, as in the spreadsheets that expect one."""
    has_byte_order_mark: bool = True
    sheet: str = "Sheet1"


def write_table(rows_json: bytes, layout: Layout) -> bytes:
    # Each row is unpacked only as it is written: as objects they take many times the room.
    rows, width = msgspec.json.decode(rows_json, type=list[msgspec.Raw]), len(layout.columns)
    if width > MAX_COLUMNS or len(rows) * width > MAX_CELLS:
        raise TooLarge(
            f"the table has {len(rows):,} rows of {width:,} columns, and the most is {MAX_COLUMNS:,} columns and "
            f"{MAX_CELLS:,} cells; keep fewer of them"
        )
    return (_workbook if layout.format == "xlsx" else _delimited)(rows, layout)


def _delimited(rows: list[msgspec.Raw], layout: Layout) -> bytes:
    mark = "," if layout.separator == ";" else "."

    def text(cell: Value) -> Value:
        if isinstance(cell, str):
            return f"'{cell.lstrip()}" if _FORMULA.match(cell) else cell
        if type(cell) is int:
            return cell
        return as_text(cell).replace(".", mark) if type(cell) is Decimal else as_text(cell)

    file = io.StringIO()
    writer = csv.writer(file, delimiter=layout.separator)
    if layout.columns:
        writer.writerow(map(text, layout.columns))
        writer.writerows(map(text, map(row.get, layout.columns)) for row in map(load_json, rows))
    return file.getvalue().encode("utf-8-sig" if layout.has_byte_order_mark else "utf-8")


def _workbook(rows: list[msgspec.Raw], layout: Layout) -> bytes:
    from xlsxwriter import Workbook

    if len(rows) > _MAX_SHEET_ROWS:
        raise TooLarge(f"a sheet holds at most {_MAX_SHEET_ROWS:,} rows, and this has {len(rows):,}; write CSV instead")
    file = io.BytesIO()
    with TemporaryDirectory() as folder, Workbook(file, {"constant_memory": True, "tmpdir": folder}) as workbook:
        sheet, bold = workbook.add_worksheet(layout.sheet), workbook.add_format({"bold": True})
        put = _cell_writer(workbook, sheet)
        first_rows = list(map(load_json, rows[:_WIDTH_ROWS]))
        for at, name in enumerate(layout.columns):
            _write_text(sheet, 0, at, name, bold)
            widest = max(len(as_text(cell)) for cell in [name, *(row.get(name) for row in first_rows)])
            sheet.set_column(at, at, min(widest + 3, 60))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(map(load_json, rows), 1):
            try:
                for at, name in enumerate(layout.columns):
                    if (cell := row.get(name)) is not None:
                        put(number, at, cell)
            except StepError as error:
                raise error.in_row(number) from None
    return file.getvalue()


def _cell_writer(workbook: Any, sheet: Any) -> Callable[[int, int, Value], None]:
    day, moment, whole, text_format = (
        workbook.add_format({"num_format": pattern}) for pattern in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "0", "@")
    )

    def put(row: int, column: int, cell: Value) -> None:
        if type(cell) is bool:
            sheet.write_boolean(row, column, cell)
        elif type(cell) in {int, Decimal} and -_LARGEST_EXACT < cell < _LARGEST_EXACT:
            sheet.write_number(row, column, float(cell), whole if type(cell) is int else None)
        elif when := _as_local_time(cell):
            sheet.write_datetime(row, column, when, moment if "T" in cell else day)
        else:
            _write_text(sheet, row, column, as_text(cell), text_format)

    return put


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    # An emoji counts twice, and the library would cut the text without a word.
    if len(text) > _MAX_CELL_CHARACTERS // 2 and len(text.encode("utf-16-le")) // 2 > _MAX_CELL_CHARACTERS:
        raise TooLarge(f"{quote(text)} is longer than the {_MAX_CELL_CHARACTERS:,} characters that a cell holds")
    if text.startswith("<r>") and text.endswith("</r>"):  # The library would take this for its own markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def _as_local_time(cell: Value) -> datetime | None:
    """A sheet's dates have no offset, so a time that has one stays text."""
    if isinstance(cell, str) and _LOCAL_TIME.fullmatch(cell) and cell >= _FIRST_TRUE_DATE:
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
    return None
