import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from runtime.engine.errors import StepError
from runtime.engine.formulas.comparing import equal
from runtime.engine.formulas.numbers import as_whole
from runtime.engine.values import Value, as_text, shorten, wrong_value
from runtime.outgoing.credentials.services import GoogleSheets
from runtime.services.calling import Caller
from runtime.services.connectors.declaring import fields, id_in, in_batches, most, named, only_where, rows_to
from runtime.services.connectors.sheet_cells import plain, written
from runtime.services.operations import Calls, Connector, Input, Operation, Values
from runtime.services.requests import Action, Ask

_PATH = "/v4/spreadsheets/{id}"
_TABS = "properties.timeZone,sheets.properties(sheetId,title,hidden,gridProperties(rowCount,columnCount))"
_CELLS = "sheets.data(startRow,rowData.values(effectiveValue,formattedValue,effectiveFormat.numberFormat))"
_WRITTEN = "userEnteredValue,userEnteredFormat.numberFormat"
_BATCH = 1000
_CELLS_AT_ONCE = 100_000
"""A cell takes about a hundred bytes of a reply, and more with a long text."""

_id = id_in(r"(?:^|/d/)([\w-]{20,})(?:$|[/?#])", "the link to a spreadsheet, or its ID")


def _link(text: str) -> Value:
    tab = re.search(r"[#?&]gid=(\d{1,12})", text)
    return {"id": _id(text), "tab": tab and int(tab[1])}


_SPREADSHEET = Input("spreadsheet", "Spreadsheet", "Paste its link from the browser.", required=True, read=_link)
_TAB = Input("tab", "Tab", "If empty, the one in the link, or else the first.", narrows=True)
_HEADER = Input(
    "headerRow", "Row with the headings", "", "integer", default=1, advanced=True, read=lambda n: as_whole(n, 1, 10_000)
)
_NEW_COLUMNS = Input(
    "addColumns", "Add missing columns", "If off, fields that have no column are left out.", "boolean", default=True
)
_NEW_COLUMNS_IF_ASKED = Input(
    "addColumns",
    "Add missing columns",
    "With No, fields that have no column are left out. If not set, such a field fails the step.",
    "boolean",
)


@dataclass
class _Sheet:
    about: Value
    zone: tzinfo
    top: int
    """The index of the row with the headings."""
    head: list[Value] = field(default_factory=list)
    rows: list[list[Value]] = field(default_factory=list)
    filled: set[int] = field(default_factory=set)
    """The indexes of the columns that have anything in them."""
    width: int = 0
    """Up to the last column that is in use, if only by a formula that shows nothing."""

    def take(self, part: Value) -> None:
        """Google leaves out the empty rows at the end of a part, and its first row's index if that is 0."""
        for index, row in enumerate(part.get("rowData", ()), part.get("startRow", 0)):
            cells = row.get("values", [])
            if index == self.top:
                self.head = cells
            elif index > self.top:
                self.rows += [*([] for _ in range(index - self.top - 1 - len(self.rows))), cells]
            else:
                continue
            self.filled.update(at for at, cell in enumerate(cells) if at not in self.filled and plain(cell) is not None)
            self.width = max([self.width, *(at + 1 for at, cell in enumerate(cells) if "effectiveValue" in cell)])

    @property
    def columns(self) -> dict[str, int]:
        """A heading that is missing or repeated gets its column's number, so that no cell is lost."""
        columns: dict[str, int] = {}
        for at in sorted(self.filled):
            heading = " ".join(_cell(self.head, at).get("formattedValue", "").split())
            columns[heading if heading and heading not in columns else f"{heading or 'Column'} ({at + 1})"] = at
        return columns

    def column(self, wanted: str) -> int:
        if (name := named(self.columns, wanted)) is None:
            raise wrong_value(
                wanted, f"is not a column of the sheet, which has {shorten(', '.join(self.columns), 200)}"
            )
        return self.columns[name]

    def update(self, row: int, column: int, cells: list[Value], mask: str = _WRITTEN) -> Value:
        start = {"sheetId": self.about.get("sheetId", 0), "rowIndex": self.top + row, "columnIndex": column}
        return {"updateCells": {"start": start, "rows": [{"values": cells}], "fields": mask}}


def _cell(row: list[Value], at: int) -> Value:
    return row[at] if at < len(row) else {}


def _tab(book: Value, values: Values) -> Value:
    """A tab that holds only a chart has no grid."""
    tabs = {tab["title"]: tab for sheet in book["sheets"] if "gridProperties" in (tab := sheet["properties"])}
    if "tab" in values:
        found = tabs.get(named(tabs, values["tab"]))
    elif (linked := values["spreadsheet"]["tab"]) is not None:
        found = next((tab for tab in tabs.values() if tab.get("sheetId", 0) == linked), None)
    else:
        found = next((tab for tab in tabs.values() if not tab.get("hidden")), None)
    if found is None:
        names = shorten(", ".join(f"“{name}”" for name in tabs), 200)
        raise StepError(f"the spreadsheet has no such tab; fill in “Tab” with one of {names}", permanent=True)
    return found


def _zone(name: str) -> tzinfo | None:
    """Google writes a zone that it has no name for like GMT-07:00."""
    with suppress(ValueError):
        return datetime.strptime(name, "GMT%z").tzinfo
    with suppress(ZoneInfoNotFoundError, ValueError):
        return ZoneInfo(name)
    return None


def _open(
    caller: Caller, values: Values, first_rows: int | None = None, is_enough: Callable[[_Sheet], bool] = lambda _: False
) -> Calls:
    """Reads from the top, in parts that each fit into a reply. The first part has `first_rows` below the headings."""
    book = yield from caller.ask(Ask("GET", _PATH, values["spreadsheet"], {"fields": _TABS}))
    about, top = _tab(book, values), values.get("headerRow", 1) - 1
    zone = _zone(book.get("properties", {}).get("timeZone", "")) or caller.scope.zone
    title, size = about["title"].replace("'", "''"), about["gridProperties"]
    at_once, height = max(_CELLS_AT_ONCE // size["columnCount"], 1), size.get("rowCount", 0)
    sheet, start, count = _Sheet(about, zone, top), top, min(at_once, 1 + (first_rows or at_once))
    while True:
        end = min(start + count, max(height, start + 1))
        query = {"ranges": f"'{title}'!{start + 1}:{end}", "fields": _CELLS, "prettyPrint": False}
        try:
            grid = yield from caller.ask(Ask("GET", _PATH, values["spreadsheet"], query))
        except StepError as error:
            if error.code != "TOO_LARGE" or end == start + 1:
                raise
            at_once = count = max((end - start) // 4, 1)
            continue
        sheet.take(((grid.get("sheets") or [{}])[0].get("data") or [{}])[0])
        if end >= height or is_enough(sheet):
            return sheet
        start, count = end, min(at_once, 4 * count)


def _read_rows(caller: Caller, values: Values) -> Calls:
    limit, where = values.get("most"), values.get("where", {})
    found: list[list[Value]] = []
    searched = 0

    def has_enough(sheet: _Sheet) -> bool:
        nonlocal searched
        wanted = [(sheet.column(name), None if value == "" else value) for name, value in where.items()]
        found.extend(
            row
            for row in sheet.rows[searched:]
            if all(equal(caller.scope, plain(_cell(row, at)), value) for at, value in wanted)
            # A column of checkboxes says “no” in every empty row.
            and any(value is not None and value is not False for value in map(plain, row))
        )
        searched = len(sheet.rows)
        return limit is not None and len(found) >= limit

    first_rows = max(limit, 100) if limit and not where else None
    has_enough(sheet := (yield from _open(caller, values, first_rows, has_enough)))
    columns = sheet.columns
    rows = [{name: plain(_cell(row, at)) for name, at in columns.items()} for row in found[:limit]]
    caller.scope.scales.check_rows(rows, may_share=False)
    return rows


def _by_column(caller: Caller, sheet: _Sheet, values: Values) -> tuple[list[dict[int, Value]], list[Value]]:
    """The rows by the indexes of their columns, and the requests that make the columns that are missing."""
    columns, places, width, may_add = sheet.columns, {}, sheet.width, values.get("addColumns")
    headings = shorten(", ".join(columns), 200)
    missing: list[str] = []
    for given in dict.fromkeys(given for row in values["rows"] for given in row):
        heading = " ".join(given.split())
        if (name := named(columns, heading)) is None:
            missing.append(heading)
            if may_add or not width:
                columns[name := heading] = width + len(missing) - 1
        if name is not None:
            places[given] = columns[name]
    if not places and any(values["rows"]):
        raise StepError(f"no field is named like a column of the sheet: {headings}")
    if missing and width:
        cause = f"the sheet has no column {shorten(', '.join(f'“{name}”' for name in missing), 200)}"
        if may_add is None:
            fix = f"name the fields like its columns ({headings}), or set “Add missing columns” to Yes or No"
            raise StepError(f"{cause}; {fix}", permanent=True)
        caller.warn(f"For “{caller.title}”, {cause}, so that is {'added' if may_add else 'left out'}.")
    new = [{"userEnteredValue": {"stringValue": heading}} for heading in missing if may_add or not width]
    requests = [sheet.update(0, width, new, "userEnteredValue")] if new else []
    if (lacking := width + len(new) - sheet.about["gridProperties"]["columnCount"]) > 0:
        more = {"sheetId": sheet.about.get("sheetId", 0), "dimension": "COLUMNS", "length": lacking}
        requests.insert(0, {"appendDimension": more})
    return [{places[name]: value for name, value in row.items() if name in places} for row in values["rows"]], requests


def _batch(caller: Caller, values: Values, requests: list[Value], does: Action = "act") -> Calls:
    """Google applies it whole or not at all."""
    body = {"requests": requests}
    return caller.ask(Ask("POST", f"{_PATH}:batchUpdate", values["spreadsheet"], body=body, does=does))


def _appending(sheet: _Sheet, rows: list[dict[int, Value]]) -> Value:
    """Not by values.append, which guesses where the table is, and may begin in another column."""
    first = sheet.rows[0] if sheet.rows else []
    cells = [
        {"values": [written(row.get(at), _cell(first, at), sheet.zone) for at in range(max(row, default=-1) + 1)]}
        for row in rows
    ]
    return {"appendCells": {"sheetId": sheet.about.get("sheetId", 0), "rows": cells, "fields": _WRITTEN}}


def _add_rows(caller: Caller, values: Values) -> Calls:
    def append(batch: list[dict[int, Value]]) -> Calls:
        yield from _batch(caller, values, [_appending(sheet, batch)])
        return batch

    if values["rows"]:
        sheet = yield from _open(caller, values, first_rows=1, is_enough=lambda _: True)
        rows, new_columns = _by_column(caller, sheet, values)
        if new_columns:
            yield from _batch(caller, values, new_columns, "set")
        yield from in_batches(rows, _BATCH, append)
    return {"added": len(values["rows"])}


def _changes(sheet: _Sheet, position: int, row: dict[int, Value]) -> Iterator[Value]:
    """A cell that already shows its value is left alone, and so keeps its formula."""
    for at, value in row.items():
        cell = _cell(sheet.rows[position], at)
        if as_text(plain(cell)) != as_text(value):
            yield sheet.update(position + 1, at, [written(value, cell, sheet.zone)])


def _change_rows(caller: Caller, values: Values) -> Calls:
    if not values["rows"]:
        return {"changed": 0, "added": 0, "notFound": 0}
    sheet: _Sheet = yield from _open(caller, values)
    rows, requests = _by_column(caller, sheet, values)
    key = sheet.column(values["matchBy"]) if sheet.columns else _first_place(values)
    positions, wanted = defaultdict(list), defaultdict[str, dict[int, Value]](dict)
    for position, cells in enumerate(sheet.rows):
        positions[as_text(plain(_cell(cells, key))).strip()].append(position)
    for number, row in enumerate(rows, 1):
        if not (text := as_text(row.get(key)).strip()):
            raise StepError(f"“{values['matchBy']}” is empty, so there is nothing to match by").in_row(number)
        wanted[text] |= row
    changes = [list(_changes(sheet, at, row)) for text, row in wanted.items() for at in positions.get(text, ())]
    missing = [row for text, row in wanted.items() if text not in positions]
    added = missing if values.get("addMissing") else []
    requests += [change for of_row in changes for change in of_row] + ([_appending(sheet, added)] if added else [])
    if requests:
        yield from _batch(caller, values, requests)
    return {"changed": sum(map(bool, changes)), "added": len(added), "notFound": len(missing) - len(added)}


def _first_place(values: Values) -> int:
    """Where the column to match by will be in a sheet that is still empty."""
    names = list(dict.fromkeys(" ".join(name.split()).casefold() for row in values["rows"] for name in row))
    wanted = " ".join(values["matchBy"].split()).casefold()
    return names.index(wanted) if wanted in names else -1


_AS_TEXT = "Text stays text, even if it begins with = or 0, and a date such as 2030-12-31 becomes a real date."

CONNECTOR = Connector(
    GoogleSheets,
    (
        Operation(
            key="read_rows",
            title="Read rows from Google Sheets",
            summary="Read a sheet, or the rows that match",
            help="Sends a list of rows, with the headings as the fields' names. Dates are written like 2030-12-31, a "
            "formula gives its result, and an empty cell is null.",
            synonyms=("get", "find", "look up", "search", "list", "fetch"),
            inputs=(_SPREADSHEET, _TAB, only_where(), most("rows"), _HEADER),
            course=_read_rows,
            sample=[],
        ),
        Operation(
            key="add_rows",
            title="Add rows to Google Sheets",
            summary="Add one row or a list of rows at the end",
            help=f"Puts each field under the heading of the same name. An empty sheet gets its headings. {_AS_TEXT}",
            synonyms=("append", "insert", "save", "write", "log", "new", "create"),
            card="Add {rows} to the sheet",
            inputs=(
                _SPREADSHEET,
                _TAB,
                rows_to("add", "Their fields are named as the headings."),
                _NEW_COLUMNS,
                _HEADER,
            ),
            course=_add_rows,
            sample={"added": 0},
        ),
        Operation(
            key="change_rows",
            title="Change rows in Google Sheets",
            summary="Change the rows that match, or add them",
            help="Finds every row with the same value in one column, and writes the cells that differ. Nobody should "
            f"sort the sheet at that moment, since Google has no way to lock it. {_AS_TEXT}",
            synonyms=("update", "upsert", "edit", "sync", "save", "write"),
            card="Save {rows}, matched by {matchBy}",
            inputs=(
                _SPREADSHEET,
                _TAB,
                rows_to("change", "Their fields are named as the headings."),
                Input("matchBy", "Match by", "The heading of the column that tells the rows apart.", required=True),
                Input("addMissing", "Add rows that are not there", type="boolean", default=True),
                _NEW_COLUMNS_IF_ASKED,
                _HEADER,
            ),
            course=_change_rows,
            sample={"changed": 0, "added": 0, "notFound": 0},
        ),
        Operation(
            key="create",
            title="Create a Google spreadsheet",
            summary="Make a new, empty spreadsheet",
            help="Makes a spreadsheet in the account's Drive, and sends its link, to which rows can be added.",
            synonyms=("new", "make", "workbook"),
            card="Create “{title}”",
            method="POST",
            path="/v4/spreadsheets",
            inputs=(Input("title", "Name", "", "text", True, "body", ("properties", "title")),),
            shape=fields(id="spreadsheetId", link="spreadsheetUrl"),
            sample={"id": "", "link": ""},
        ),
    ),
    synonyms=("spreadsheet", "sheet", "gsheet", "table"),
)
