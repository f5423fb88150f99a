"""Finding the row that names the columns, under any titles."""

from collections.abc import Iterator
from itertools import chain, dropwhile, islice

from runtime.engine.values import Value, as_text, shorten
from runtime.sheets.dates import looks_like_date
from runtime.sheets.numbers import looks_like_number
from runtime.sheets.options import Options, Row, ambiguous, unreadable

_ROWS_LOOKED_AT = 50


def split_header(rows: Iterator[Row], options: Options, notes: list[str]) -> tuple[list[str], Iterator[Row]]:
    """The header's cells, and the rows below it that have anything in them."""
    rows = (row for row in rows if row.cells.count("") < len(row.cells))
    if wanted := options.header_row:
        rows = dropwhile(lambda row: row.number < wanted, rows)
    sample = list(islice(rows, _ROWS_LOOKED_AT))
    if not options.has_header:
        return [""] * max((len(row.cells) for row in sample), default=0), chain(sample, rows)
    if wanted and (not sample or sample[0].number != wanted):
        raise unreadable(f"row {wanted} is empty; set “Header row” to the row that names the columns")
    if not sample:
        notes.append("The file is empty, so the list is too.")
        return [], rows
    at = 0 if wanted else _position(sample)
    if at:
        notes.append(f"Row {sample[at].number} names the columns, and what is above it was left out.")
    return [" ".join(as_text(cell).split()) for cell in sample[at].cells], chain(sample[at + 1 :], rows)


def _filled(row: Row) -> list[Value]:
    return [cell for cell in row.cells if cell != ""]


def _is_data(row: Row) -> bool:
    return any(not isinstance(cell, str) or looks_like_number(cell) or looks_like_date(cell) for cell in _filled(row))


def _position(sample: list[Row]) -> int:
    counts = [len(_filled(row)) for row in sample]
    widest = max(counts)
    left = min(next(at for at, cell in enumerate(row.cells) if cell != "") for row in sample)
    # One cell by itself is a title, unless it is the only name in a header whose first column has none.
    is_title = [
        count == 1 < widest and (widest > 2 or row.cells[left] != "") for row, count in zip(sample, counts, strict=True)
    ]
    first = is_title.index(False)
    # A wider row below is data under a header with names missing, or the header under lines like "Period: March".
    for at in range(first + 1, counts.index(widest) + 1):
        if counts[at] <= max(counts[first:at]):
            continue
        after_gap = sample[at].number > sample[at - 1].number + 1
        if _is_data(sample[at]):
            if after_gap and not any(map(_is_data, sample[first:at])):
                raise _unclear(sample[first], sample[at])
        elif after_gap or any(map(_is_data, sample[first:at])) or as_text(_filled(sample[first])[0]).endswith(":"):
            return at
        elif at == first + 1 or counts[at] > counts[first] + 1:
            raise _unclear(sample[first], sample[at])
    return first


def _unclear(upper: Row, lower: Row) -> Exception:
    first, second = (f"row {row.number} (“{shorten(as_text(_filled(row)[0]), 30)}”, …)" for row in (upper, lower))
    return ambiguous(f"either {first} or {second} could name the columns; set “Header row”")
