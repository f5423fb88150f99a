"""The rows of a workbook: xlsx, xls or ods.

The library makes room for every cell between a sheet's corners, and aborts if it cannot. So this is called only in a
process of its own, whose memory is limited.
"""

from __future__ import annotations

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING

from runtime.engine.errors import TooLarge
from runtime.engine.values import Value, shorten
from runtime.sheets.options import Options, Row, tidied, unreadable
from runtime.sheets.padding import first_uncalculated_row, padded_cells

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

MAX_UNPACKED_BYTES = 256 * 1024 * 1024
MAX_CELLS = 10_000_000
SPREAD_TOO_FAR = "delete stray cells far below or to the right of the table, or split it up"

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def workbook_rows(data: bytes, options: Options, notes: list[str]) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        archive = _checked_archive(data) if data.startswith(_ZIP) else None
        sheet = _chosen_sheet(CalamineWorkbook.from_filelike(io.BytesIO(data)), options.sheet, notes)
        padded = padded_cells(archive, sheet.name) if archive else {}
        uncalculated = archive and first_uncalculated_row(archive, sheet.name)
    except PasswordError:
        raise unreadable("the workbook is protected by a password; save a copy without one") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit exceeded" in str(error):  # The library's own limit has no class of error to itself.
            raise _spread_too_far() from None
        raise unreadable("the file is damaged, or is no workbook; save it again as xlsx or CSV") from None
    if uncalculated:
        raise unreadable(
            "a formula was saved without its result; open the workbook in a spreadsheet, and save it again"
        ).in_row(uncalculated)
    if sheet.start is not None:
        yield from _rows_of(sheet, sheet.start[1], padded)


def _rows_of(sheet: CalamineSheet, first_column: int, padded: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    merged = _merged_over_rows(sheet)
    reaching: dict[int, tuple[Value, int]] = {}
    rows: Iterator[list[Value]] = sheet.iter_rows(preserve_errors=True)
    for number, found in enumerate(rows, 1):
        cells = [tidied(cell).strip() if type(cell) is str else _plain(cell) for cell in found]
        for column, digits in padded.get(number, ()):
            if 0 <= (at := column - first_column) < len(cells) and type(cells[at]) is int:
                cells[at] = f"{cells[at]:0{digits}}"
        for column, last_number in merged.get(number, ()):
            if 0 <= (at := column - first_column) < len(cells):
                reaching[at] = cells[at], last_number
        for at, (cell, last_number) in reaching.items():
            if number <= last_number:
                cells[at] = cell
        yield Row(number, cells)


def _merged_over_rows(sheet: CalamineSheet) -> dict[int, list[tuple[int, int]]]:
    """For each row's number, the cells that begin there and reach further down: the column, and the last row."""
    from python_calamine import MergedCellsNotSupported

    found = defaultdict(list)
    with suppress(MergedCellsNotSupported):  # The library cannot tell them in ods.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if bottom > top:
                found[top + 1].append((left, bottom + 1))
    return found


def _checked_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if (size_bytes := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
        raise TooLarge(
            f"the workbook unpacks to {size_bytes >> 20:,} MiB, and the most is {MAX_UNPACKED_BYTES >> 20} MiB; "
            "split it up, or save the sheet as CSV"
        )
    return archive


def _chosen_sheet(workbook: CalamineWorkbook, wanted: str, notes: list[str]) -> CalamineSheet:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    listed = shorten(", ".join(f"“{name}”" for name in names), 200)
    if wanted:
        for entry in sheets:
            if entry.name.strip().casefold() == wanted.strip().casefold():
                return _loaded(workbook, entry.name)
        raise unreadable(f"the workbook has no sheet “{shorten(wanted, 60)}”; set “Sheet” to one of {listed}")
    filled = (sheet for name in names if (sheet := _loaded(workbook, name)).height)
    if (first := next(filled, None)) is None:
        raise unreadable("the workbook is empty")
    if min(first.height, first.width) < 2 and next(filled, None):
        raise unreadable(f"the first sheet may be only a cover; set “Sheet” to one of {listed}")
    if len(names) > 1:
        notes.append(f"Read the sheet “{first.name}”, of {listed}. Set “Sheet” to read another.")
    return first


def _loaded(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.end and (sheet.end[0] + 1) * sheet.width > MAX_CELLS:
        raise _spread_too_far()
    return sheet


def _spread_too_far() -> TooLarge:
    return TooLarge(f"the sheet spreads over more than {MAX_CELLS:,} cells; {SPREAD_TOO_FAR}")


def _plain(cell: Value) -> Value:
    match cell:
        case bool():
            return "TRUE" if cell else "FALSE"
        case int():
            return cell
        case float():
            if cell.is_integer() and abs(cell) < 2**53:
                return int(cell)
            # A spreadsheet shows 15 digits. What lies beyond them is the noise of binary fractions.
            number = Decimal(f"{cell:.15g}")
            if not number.is_finite():
                return str(cell)
            return int(number) if number == number.to_integral_value() else number
        case datetime():
            return (cell + timedelta(milliseconds=500) if cell.year < 9999 else cell).isoformat(timespec="seconds")
        case date():
            return cell.isoformat()
        case time():
            return _duration(datetime.combine(date.min, cell) - datetime.min)  # noqa: DTZ901
        case timedelta():
            return _duration(cell)
    return cell.value  # An error such as #N/A, which must not pass for an empty cell.


def _duration(length: timedelta) -> str:
    minutes, seconds = divmod(abs(round(length.total_seconds())), 60)
    return f"{'-' * (length.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
