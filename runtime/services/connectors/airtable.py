import re
from datetime import tzinfo
from decimal import Decimal

from runtime.engine.errors import StepError
from runtime.engine.formulas.comparing import as_date, spelt_date
from runtime.engine.values import Value, as_text, wrong_value
from runtime.outgoing.credentials.services import Airtable
from runtime.services.calling import Caller
from runtime.services.connectors.declaring import by_cursor, id_in, in_batches, most, named, only_where, rows_to
from runtime.services.operations import Calls, Connector, Input, Operation, Values
from runtime.services.requests import Ask

_BATCH = 10
_ID = "recordId"
_PATH = "/{base}/{table}"
_SAMPLE = [{_ID: ""}]

_BASE = Input(
    "base",
    "Base",
    "Paste its link from the browser.",
    required=True,
    read=id_in(r"(?:^|/)(app[A-Za-z0-9]{14})(?:$|[/?])", "the link to a base, or its ID, which begins with app"),
)
_TABLE = Input("table", "Table", "Its name or ID.", required=True)
_CONVERT = Input(
    "convert",
    "Convert values",
    "Lets Airtable turn text into numbers, dates and links, and add new options to a select.",
    "boolean",
    default=False,
)


def _rows(records: list[Value]) -> list[Value]:
    """Airtable leaves out what is empty, and a formula would fail on the missing field."""
    blank = dict.fromkeys(name for record in records for name in record["fields"])
    return [{_ID: record["id"]} | blank | record["fields"] | {_ID: record["id"]} for record in records]


def _condition(field: str, value: Value, zone: tzinfo) -> str:
    if re.search(r"[{}\\]", field):
        raise wrong_value(field, "cannot be looked in, since its name has a brace or a backslash")
    if isinstance(value, bool):
        return f"{{{field}}}" if value else f"NOT({{{field}}})"
    # Compared as text, since in Airtable an empty number equals 0, and a typed 7 may mean the text “7”.
    text = as_text(value).translate({0x5C: "\\\\", 0x22: '\\"', 0x0A: "\\n", 0x0D: "\\r"})
    as_written = f'{{{field}}}&""="{text}"'
    if moment := spelt_date(value, zone):
        # A date never equals a text. Its day depends on the field's type, so `_is_at` picks from the days around it.
        days = f"""DATETIME_DIFF({{{field}}},DATETIME_PARSE("{moment.date()}"),"days")"""
        return f"OR({as_written},IF({{{field}}},IF(ISERROR({days}),0,ABS({days})<=2),0))"
    return f"OR({as_written},{{{field}}}={text})" if isinstance(value, int | Decimal) and value else as_written


def _is_at(record: Value, field: str, wanted: str, zone: tzinfo) -> bool:
    """A date without a time stands for its whole day in the flow's zone."""
    if (name := named(record["fields"], field)) is None:
        raise wrong_value(field, "is not the name of a field; to look for a date, name its field as the table does")
    cell, asked = record["fields"][name], as_date(wanted, zone)
    for text in cell if isinstance(cell, list) else [cell]:
        if moment := spelt_date(text, zone):
            are_times = ":" in text and ":" in wanted
            if moment == asked if are_times else moment.astimezone(zone).date() == asked.astimezone(zone).date():
                return True
    return False


def _find_rows(caller: Caller, values: Values) -> Calls:
    body: Values = {"pageSize": 100} | ({"view": values["view"]} if "view" in values else {})
    where, zone, limit = values.get("where", {}), caller.scope.zone, values.get("most")
    if where:
        body["filterByFormula"] = f"AND({','.join(_condition(name, value, zone) for name, value in where.items())})"
    dates = {name: value for name, value in where.items() if spelt_date(value, zone)}
    ask = Ask("POST", f"{_PATH}/listRecords", values, body=body, does="read")
    records = yield from caller.rows(ask, by_cursor("records", "offset", "offset"), None if dates else limit)
    return _rows([each for each in records if all(_is_at(each, *date, zone) for date in dates.items())][:limit])


def _save(caller: Caller, values: Values, method: str, records: list[Value], **more: Value) -> Calls:
    def save(batch: list[Value]) -> Calls:
        body = {"records": batch, "typecast": values.get("convert", False), **more}
        reply = yield from caller.ask(
            Ask(method, _PATH, values, body=body, does="set" if method == "PATCH" and not more else "act")
        )
        return reply["records"]

    return _rows((yield from in_batches(records, _BATCH, save)))


def _fields(row: Value) -> Value:
    return {name: value for name, value in row.items() if name != _ID}


def _ids(rows: list[Value], advice: str = "") -> list[str]:
    for number, row in enumerate(rows, 1):
        if not (isinstance(row.get(_ID), str) and row[_ID]):
            raise StepError(f"there is no “{_ID}”; take the rows from “Find rows in Airtable”{advice}").in_row(number)
    return [row[_ID] for row in rows]


def _add_rows(caller: Caller, values: Values) -> Calls:
    return _save(caller, values, "POST", [{"fields": _fields(row)} for row in values["rows"]])


def _change_rows(caller: Caller, values: Values) -> Calls:
    rows = values["rows"]
    if keys := values.get("matchBy"):
        for number, row in enumerate(rows, 1):
            if empty := next((key for key in keys if row.get(key) in (None, "")), None):
                raise StepError(f"“{empty}” is empty, so there is nothing to match by").in_row(number)
        records = [{"fields": _fields(row)} for row in rows]
        return _save(caller, values, "PATCH", records, performUpsert={"fieldsToMergeOn": keys})
    ids = _ids(rows, ", or fill in “Match by”")
    return _save(
        caller, values, "PATCH", [{"id": id_, "fields": _fields(row)} for id_, row in zip(ids, rows, strict=True)]
    )


def _delete_rows(caller: Caller, values: Values) -> Calls:
    def delete(batch: list[str]) -> Calls:
        reply = yield from caller.ask(Ask("DELETE", _PATH, values, {"records[]": batch}))
        return reply["records"]

    return {"deleted": len((yield from in_batches(list(dict.fromkeys(_ids(values["rows"]))), _BATCH, delete)))}


CONNECTOR = Connector(
    Airtable,
    (
        Operation(
            key="find_rows",
            title="Find rows in Airtable",
            summary="Read a table, or the rows that match",
            help=f"Sends a list of rows, each with its fields and its “{_ID}”. Airtable does not send a field that is "
            "empty in every row.",
            synonyms=("read", "get", "list", "search", "look up", "fetch"),
            card="Find rows in {table}",
            inputs=(
                _BASE,
                _TABLE,
                only_where(),
                Input("view", "View", "Only its rows, in its order.", narrows=True),
                most("rows"),
            ),
            course=_find_rows,
            sample=_SAMPLE,
        ),
        Operation(
            key="add_rows",
            title="Add rows to Airtable",
            summary="Add one row or a list of rows",
            help="Adds the rows, ten at a time, and sends them as Airtable stored them.",
            synonyms=("create", "insert", "append", "save", "new", "write"),
            card="Add {rows} to {table}",
            inputs=(_BASE, _TABLE, rows_to("add", "Their fields are named as in the table."), _CONVERT),
            course=_add_rows,
            sample=_SAMPLE,
        ),
        Operation(
            key="change_rows",
            title="Change rows in Airtable",
            summary="Change rows, or add those that are missing",
            help=f"Sets the fields that each row has, and leaves the others. A row is found by its “{_ID}”. With "
            "“Match by” it is found by those fields instead, and is added if no row matches.",
            synonyms=("update", "upsert", "edit", "sync", "save", "write"),
            card="Save {rows} in {table}",
            inputs=(
                _BASE,
                _TABLE,
                rows_to("change", "Leave out fields that Airtable computes."),
                Input(
                    "matchBy", "Match by", "Up to three fields. Rows with no match are added.", "list", members="text"
                ),
                _CONVERT,
            ),
            course=_change_rows,
            sample=_SAMPLE,
        ),
        Operation(
            key="delete_rows",
            title="Delete rows in Airtable",
            summary="Delete rows that were found before",
            help=f"Deletes each row by its “{_ID}”, and sends how many.",
            synonyms=("remove", "erase"),
            card="Delete {rows} from {table}",
            inputs=(_BASE, _TABLE, rows_to("delete", "As “Find rows in Airtable” sends them.")),
            course=_delete_rows,
            sample={"deleted": 0},
        ),
    ),
    synonyms=("records", "table", "database", "base"),
    pause_seconds=0.2,  # A base takes five requests a second.
)
