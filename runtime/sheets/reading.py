"""From a file's bytes to rows keyed by the header."""

from collections.abc import Iterator
from itertools import islice, zip_longest

from msgspec import Raw

from runtime.engine.batching import batched
from runtime.engine.errors import TooLarge
from runtime.engine.formulas.fields import nearest
from runtime.engine.values import MAX_JSON_BYTES, Value, counted, dump_json, quote, shorten
from runtime.sheets.columns import Column, misfits_by_row, typed_columns
from runtime.sheets.delimited import delimited_rows
from runtime.sheets.header import loosely, split_header
from runtime.sheets.options import MAX_COLUMNS, Options, Row, too_many_rows, unreadable
from runtime.sheets.totals import total_rows
from runtime.sheets.workbooks import is_workbook, workbook_rows

_ROWS_AT_ONCE = 500


def read_table(data: bytes, options: Options) -> bytes:
    """JSON of `rows`, and `notes` on what was decided along the way."""
    notes: list[str] = []
    from_workbook = is_workbook(data)
    found = (workbook_rows if from_workbook else delimited_rows)(data, options, notes)
    header, rows = split_header(found, options, notes)
    if len(header) > MAX_COLUMNS:
        raise TooLarge(f"the table has {len(header):,} columns, and the most is {MAX_COLUMNS:,}")
    columns = _columns(header, options)
    row_numbers = _fill(columns, islice(rows if from_workbook else _no_wider(rows, header), options.max_rows), header)
    if next(rows, None):
        notes.append(f"Only the first {len(row_numbers):,} rows are read here. A run reads them all.")
    elif not options.keep_total and (totals := total_rows(list(columns.values()))):
        notes.append(f"Row {row_numbers[-1]} is the total of the rows above it, and was left out.")
        if len(totals) > 1:
            notes.append(f"Also left out: {counted(len(totals) - 1, 'row')} of subtotals.")
        for listed in (row_numbers, *(column.cells for column in columns.values())):
            listed[:] = [cell for at, cell in enumerate(listed) if at not in totals]
    kept = [column for at, column in columns.items() if header[at] or column.cells.count("") < len(column.cells)]
    names = [column.name for column in kept]
    cells = typed_columns(kept, row_numbers, options, notes, from_workbook=from_workbook)
    if options.row_number_into:
        names, cells = [options.row_number_into, *names], [list(row_numbers), *cells]
    if options.misfits_into:
        names, cells = [*names, options.misfits_into], [*cells, misfits_by_row(kept, len(row_numbers))]
    for added in (options.row_number_into, options.misfits_into):
        if names.count(added) > 1:
            raise unreadable(f"the file has a column “{added}” already; choose another name for the added field")
    return dump_json({"rows": _as_json(names, cells), "notes": notes})


def _as_json(names: list[str], columns: list[list[Value]]) -> Raw:
    """A few rows at a time: as objects they take many times the room."""
    rows, pieces = zip(*columns, strict=True), []
    while batch := [dict(zip(names, row, strict=True)) for row in islice(rows, _ROWS_AT_ONCE)]:
        pieces.append(dump_json(batch)[1:-1])
    if sum(map(len, pieces)) + len(pieces) >= MAX_JSON_BYTES:
        raise too_many_rows()
    return Raw(b"[%s]" % b",".join(pieces))


def _columns(header: list[str], options: Options) -> dict[int, Column]:
    """By position. A listed column is found whatever its capitals and spaces, and is named as it is listed."""
    names: dict[str, int] = {}
    for at, cell in enumerate(header):
        name, count = cell or f"Column {at + 1}", 1
        while name in names or (count > 1 and name in header):
            count += 1
            name = f"{cell or 'Column'} {count}"
        names[name] = at
    columns = {at: Column(name) for name, at in names.items()} if options.keep_other_columns else {}
    loose = {loosely(name): at for name, at in reversed(names.items())}
    for name, declared in options.columns.items():
        if (position := names.get(name, loose.get(loosely(name)))) is None:
            raise unreadable(f"the file has no column “{shorten(name, 60)}”; the nearest is “{nearest(name, names)}”")
        columns[position] = Column(name, declared)
    return columns


def _no_wider(rows: Iterator[Row], header: list[str]) -> Iterator[Row]:
    """A cell too many has pushed the others out of their columns."""
    width = len(header)
    for row in rows:
        if len(row.cells) > width and (extra := next(filter(None, row.cells[width:]), None)):
            raise unreadable(
                f"{quote(extra)} lies beyond the last of the {width} columns; put quotation marks around a cell that "
                "has the separator in it, or set “Separator” or “Header row”",
                value=shorten(extra, 200),
            ).in_row(row.number)
        yield row


def _fill(columns: dict[int, Column], rows: Iterator[Row], header: list[str]) -> list[int]:
    """Gives up as soon as the rows are sure to be too large. Returns their numbers."""
    row_numbers: list[int] = []
    size_bytes = 0
    for batch in batched(rows, _ROWS_AT_ONCE):
        row_numbers += [row.number for row in batch]
        across = list(islice(zip_longest(*(row.cells for row in batch), fillvalue=""), len(header)))
        size_bytes += len(batch)
        for at, column in columns.items():
            cells: tuple[Value, ...] = across[at] if at < len(across) else ("",) * len(batch)
            column.cells += cells
            # A name comes with two quotes and a colon, and a cell that turns out to be a number loses its two.
            size_bytes += len(dump_json(cells)) + len(batch) * (len(column.name) + 1 if header[at] else -2)
        if size_bytes > MAX_JSON_BYTES:
            raise too_many_rows()
    return row_numbers
