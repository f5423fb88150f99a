"""Finding the row that names the columns, under any titles."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, zip_longest
from statistics import mode

from runtime.engine.formulas.spelling.dates import looks_like_date
from runtime.engine.formulas.spelling.numbers import bare, looks_like_number
from runtime.engine.values import Value, as_text, shorten
from runtime.sheets.options import Options, Row, ambiguous, unreadable
from runtime.sheets.units import gives_units

_ROWS_LOOKED_AT = 50
_MOST_LETTERHEAD_ROWS = 12
_YEAR = re.compile(r"(?:19|20)\d\d")
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+")


def split_header(rows: Iterator[Row], options: Options, notes: list[str]) -> tuple[list[str], Iterator[Row]]:
    """The header's cells, and the rows below it that have anything in them."""
    rows = (row for row in rows if row.cells.count("") < len(row.cells))
    if wanted := options.header_row:
        rows = dropwhile(lambda row: row.number < wanted, rows)
    sample = list(islice(rows, _ROWS_LOOKED_AT))
    if not (sample or wanted):
        raise unreadable("the file is empty, without even a row that names the columns; check where it came from")
    if not options.has_header:
        return [""] * max((len(row.cells) for row in sample), default=0), chain(sample, rows)
    if wanted and (not sample or sample[0].number != wanted):
        raise unreadable(f"row {wanted} is empty; set “Header row” to the row that names the columns")
    at = 0 if wanted else _position_by_names(sample, options)
    if at:
        notes.append(f"Row {sample[at].number} names the columns, and what is above it was left out.")
    below = sample[at + 1 :]
    if len(below) > 1 and gives_units(below[0].cells, [row.cells for row in below[1:]]):
        notes.append(f"Row {below.pop(0).number} gives the units of the columns, and was left out.")
    return [" ".join(as_text(cell).split()) for cell in sample[at].cells], _without_repeats(
        sample[at], chain(below, rows), notes
    )


def _without_repeats(header: Row, rows: Iterator[Row], notes: list[str]) -> Iterator[Row]:
    """Reports repeat their header on each page, and so do files that were joined."""
    can_repeat, is_noted = len(_filled(header)) > 1 and not _is_data(header), False
    for row in rows:
        if row.cells != header.cells or not can_repeat:
            yield row
        elif not is_noted:
            is_noted = True
            notes.append(f"Row {row.number} repeats the header. It was left out, as is every such row.")


def loosely(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())


def _position_by_names(sample: list[Row], options: Options) -> int:
    """The first row that has every listed column is the header. Otherwise the rows' shapes must show it."""
    listed = set(map(loosely, options.columns))
    for at, row in enumerate(sample if listed else ()):
        if listed <= {loosely(as_text(cell)) for cell in row.cells} and len(_filled(row)) >= min(
            2, max(map(len, map(_filled, sample)))
        ):
            return at
    skipped = _letterhead_rows(sample)
    return skipped + _position(sample[skipped:])


def _letterhead_rows(sample: list[Row]) -> int:
    """Lines such as "Supplier:, ACME" can be as wide as the table below them."""
    at = next((at for at in range(1, min(len(sample) - 1, _MOST_LETTERHEAD_ROWS)) if _is_set_off(sample, at)), 0)
    if not at or _is_data(sample[at]) or max(len(_filled(row)) for row in sample[:at]) != len(_filled(sample[at])):
        return 0
    is_labelled = any(as_text(_filled(row)[0]).endswith(":") for row in sample[:at] if len(_filled(row)) > 1)
    if is_labelled and not as_text(_filled(sample[at])[0]).endswith(":"):
        return at
    if len(_filled(sample[at])) == 2 and names_columns(sample[at].cells, [row.cells for row in sample[at + 1 :]]):
        raise _unclear(sample[0], sample[at])
    return 0


def _filled(row: Row) -> list[Value]:
    return [cell for cell in row.cells if cell != ""]


def _is_data(row: Row) -> bool:
    return any(not isinstance(cell, str) or looks_like_number(cell) or looks_like_date(cell) for cell in _filled(row))


def _kind(cell: Value) -> str:
    text = as_text(cell).strip()
    if looks_like_number(bare(text)):
        return "year" if _YEAR.fullmatch(text) else "number"
    if looks_like_date(text):
        return "date"
    return "email" if _EMAIL.fullmatch(text) else "numbered" if text[:1].isdigit() else "words"


def names_columns(top: list[Value], below: list[list[Value]]) -> bool | None:
    """True if it stands out from the rows below, False if it is one of them, and None if its cells do not show."""
    pairs = [
        (_kind(name), mode(map(_kind, filled)))
        for name, cells in zip(top, zip_longest(*below[:_ROWS_LOOKED_AT], fillvalue=""), strict=False)
        if name != "" and (filled := [cell for cell in cells if cell != ""])
    ]
    if any(name == "words" and usual not in {"words", "numbered"} for name, usual in pairs):
        return True
    if any(name == usual != "words" for name, usual in pairs):
        return False
    return any(name in {"year", "date"} and usual == "number" for name, usual in pairs) or None


def _is_set_off(sample: list[Row], at: int) -> bool:
    """By more empty rows than follow it: some files have one after every row."""
    above, this, below = (row.number for row in sample[at - 1 : at + 2])
    return this - above > below - this


def _position(sample: list[Row]) -> int:
    counts = [len(_filled(row)) for row in sample]
    widest = max(counts)
    if widest == 1 and len(sample) > 2 and _is_set_off(sample, 1) and _kind(_filled(sample[1])[0]) == "words":
        raise _unclear(sample[0], sample[1])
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
    # What passed for a title may be a header with one name, if it spans the columns and data follows at once.
    if 0 < first < len(sample) - 1 and len(sample[first - 1].cells) > 1 and not _is_set_off(sample, first):
        top, *below = (row.cells for row in sample[first:])
        if names_columns(top, below) is False:
            raise _unclear(sample[first - 1], sample[first])
    return first


def _unclear(upper: Row, lower: Row) -> Exception:
    first, second = (f"row {row.number} (“{shorten(as_text(_filled(row)[0]), 30)}”, …)" for row in (upper, lower))
    return ambiguous(f"either {first} or {second} could name the columns; set “Header row”")
