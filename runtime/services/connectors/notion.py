import re

from runtime.engine.errors import StepError, TooLarge
from runtime.engine.values import Value, shorten, wrong_value
from runtime.outgoing.credentials.services import Notion
from runtime.services.calling import Caller
from runtime.services.connectors.declaring import by_cursor, id_in, in_batches, most, named, only_where, rows_to
from runtime.services.connectors.notion_values import (
    COMPUTED,
    condition,
    may_be_cut,
    plain,
    rich_text,
    same,
    text_of,
    typed,
)
from runtime.services.operations import Calls, Connector, Input, Operation, Values
from runtime.services.requests import Ask

_ID, _LINK = "pageId", "pageLink"
_SAMPLE = [{_ID: "", _LINK: ""}]
_MAX_BLOCKS = 100
_MAX_DEPTH = 8
_PAGES = by_cursor("results", "next_cursor", "start_cursor")

# The ID ends the link's path. What follows the question mark is a view's.
_id = id_in(
    r"^[^?#]*?((?:[0-9a-f]{32})|(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))/?(?:[?#]|$)",
    "a link from Notion, or an ID",
)


def _page_id(link: str) -> str:
    """While a page is open in a peek, the path names what lies behind it."""
    peeked = re.search(r"[?&]p=([0-9a-f]{32})\b", link)
    return peeked[1] if peeked else _id(link)


_DATABASE = Input("database", "Database", "Paste its link.", required=True, read=_id)
_SOURCE = Input("source", "Data source", "Its name, if the database has several.", advanced=True)
_PAGE = Input("page", "Page", "Paste its link.", required=True, read=_page_id)
_TEXT = Input("text", "Text", "Each line becomes a paragraph.", required=True, is_long=True)


def _source(caller: Caller, values: Values) -> Calls:
    """The data source's ID, and the types of its properties by their names."""
    database = yield from caller.ask(Ask("GET", "/databases/{database}", values))
    sources = [(source["name"], source["id"]) for source in database["data_sources"]]
    wanted = named(dict(sources), values["source"]) if "source" in values else None
    fitting = [id_ for name, id_ in sources if name == wanted or "source" not in values]
    if len(fitting) != 1:
        names = shorten(", ".join(f"“{name}”" for name, _ in sources), 200) or "none that is shared"
        raise StepError(f"fill in “Data source” with one of this database's: {names}", permanent=True)
    source = yield from caller.ask(Ask("GET", "/data_sources/{id}", {"id": fitting[0]}))
    return fitting[0], {name: about["type"] for name, about in source["properties"].items()}


def _property(types: dict[str, str], wanted: str) -> str:
    if (name := named(types, wanted)) is None:
        raise wrong_value(wanted, f"is not a property of the database, which has {shorten(', '.join(types), 200)}")
    return name


def _rows(caller: Caller, pages: list[Value]) -> Calls:
    rows = []
    for page in pages:
        row = {_ID: page["id"], _LINK: page.get("url")}
        for name, value in page.get("properties", {}).items():
            row.setdefault(name, plain(value))
            if may_be_cut(value):  # The property's ID is already encoded.
                ask = Ask("GET", f"/pages/{{page}}/properties/{value['id']}", {"page": page["id"]})
                items, kind = (yield from caller.rows(ask, _PAGES)), value["type"]
                row[name] = plain({"type": kind, kind: [item[kind] for item in items]})
        rows.append(row)
    return rows


def _find_rows(caller: Caller, values: Values) -> Calls:
    source, types = yield from _source(caller, values)
    # A wiki also lists the databases in it.
    body: Values = {"page_size": min(values.get("most", 100), 100), "result_type": "page"}
    if where := {_property(types, name): value for name, value in values.get("where", {}).items()}:
        body["filter"] = {"and": [condition(caller.scope, name, types[name], value) for name, value in where.items()]}
    ask = Ask("POST", "/data_sources/{id}/query", {"id": source}, body=body, does="read")
    return (yield from _rows(caller, (yield from caller.rows(ask, _PAGES, values.get("most")))))


def _properties(caller: Caller, types: dict[str, str], rows: list[Value]) -> list[Value]:
    """Of all rows before any is sent, so that a mistake in the last changes nothing."""
    written = []
    for number, row in enumerate(rows, 1):
        try:
            given = {_property(types, name): value for name, value in row.items() if name not in {_ID, _LINK}}
            kinds = {name: types[name] for name in given if types[name] not in COMPUTED}
            written.append({name: {kind: typed(caller.scope, kind, given[name])} for name, kind in kinds.items()})
        except StepError as error:
            raise error.in_row(number) from None
    return written


def _saved(page: Value) -> Value:
    return [{_ID: page["id"], _LINK: page.get("url")}]


def _add_rows(caller: Caller, values: Values) -> Calls:
    source, types = yield from _source(caller, values)
    parent = {"type": "data_source_id", "data_source_id": source}

    def add(batch: list[Value]) -> Calls:
        return _saved((yield from caller.ask(Ask("POST", "/pages", body={"parent": parent, "properties": batch[0]}))))

    return (yield from in_batches(_properties(caller, types, values["rows"]), 1, add))


def _change_rows(caller: Caller, values: Values) -> Calls:
    """Only what differs is written, since a plain value would strip a text's formatting and replace uploaded files."""
    _, types = yield from _source(caller, values)
    for number, row in enumerate(values["rows"], 1):
        if not (isinstance(row.get(_ID), str) and row[_ID]):
            raise StepError(f"there is no “{_ID}”; take the rows from “Find rows in Notion”").in_row(number)

    def change(batch: list[tuple[Value, Value]]) -> Calls:
        [(row, properties)] = batch
        place = {"id": _id(row[_ID])}
        page = yield from caller.ask(Ask("GET", "/pages/{id}", place))
        [stored] = yield from _rows(caller, [page])
        given = {named(types, name): value for name, value in row.items()}
        changed = {
            name: new for name, new in properties.items() if not same(types[name], given[name], stored.get(name))
        }
        if changed:
            yield from caller.ask(Ask("PATCH", "/pages/{id}", place, body={"properties": changed}, does="set"))
        return _saved(page)

    rows = list(zip(values["rows"], _properties(caller, types, values["rows"]), strict=True))
    return (yield from in_batches(rows, 1, change))


def _append(caller: Caller, page: str, text: str) -> Calls:
    blocks = [{"paragraph": {"rich_text": rich_text(line)}} for line in text.splitlines() if line.strip()]
    for start in range(0, len(blocks), _MAX_BLOCKS):
        body = {"children": blocks[start : start + _MAX_BLOCKS]}
        yield from caller.ask(Ask("PATCH", "/blocks/{id}/children", {"id": page}, body=body))


def _add_text(caller: Caller, values: Values) -> Calls:
    yield from _append(caller, values["page"], values["text"])
    return {_ID: values["page"]}


def _create_page(caller: Caller, values: Values) -> Calls:
    body = {"parent": {"page_id": values["page"]}, "properties": {"title": {"title": rich_text(values["title"])}}}
    page = yield from caller.ask(Ask("POST", "/pages", body=body))
    yield from _append(caller, page["id"], values.get("text", ""))
    return {_ID: page["id"], _LINK: page.get("url")}


def _lines(caller: Caller, parent: str, depth: int = 0) -> Calls:
    if depth > _MAX_DEPTH:
        raise TooLarge(f"the page's blocks are nested more than {_MAX_DEPTH} deep")
    lines = []
    for block in (yield from caller.rows(Ask("GET", "/blocks/{id}/children", {"id": parent}), _PAGES)):
        content = block.get(block["type"]) or {}
        if cells := content.get("cells") or ([content["rich_text"]] if "rich_text" in content else []):
            lines.append("\t".join(map(text_of, cells)))
        if block.get("has_children") and block["type"] not in {"child_page", "child_database", "unsupported"}:
            lines += yield from _lines(caller, block["id"], depth + 1)
    return lines


def _read_page(caller: Caller, values: Values) -> Calls:
    return {"text": "\n".join((yield from _lines(caller, values["page"])))}


_VALUES = "A date range is written start/end. People and relations are written by their IDs."

CONNECTOR = Connector(
    Notion,
    (
        Operation(
            key="find_rows",
            title="Find rows in Notion",
            summary="Read a database, or the rows that match",
            help=f"Sends a list of rows, with each property as a plain value, and the “{_ID}” and “{_LINK}”.",
            synonyms=("read", "get", "list", "search", "query", "look up", "database", "pages", "tasks"),
            inputs=(
                _DATABASE,
                only_where("Each name is a property, and the value is what it must hold."),
                most("rows"),
                _SOURCE,
            ),
            course=_find_rows,
            sample=_SAMPLE,
        ),
        Operation(
            key="add_rows",
            title="Add rows to Notion",
            summary="Add one row or a list of rows to a database",
            help=f"Each row becomes a page of the database. Properties that Notion computes are left out. {_VALUES}",
            synonyms=("create", "insert", "append", "save", "new", "database", "page", "task"),
            card="Add {rows} to the database",
            inputs=(_DATABASE, rows_to("add", "Their fields are named as the database's properties."), _SOURCE),
            course=_add_rows,
            sample=_SAMPLE,
        ),
        Operation(
            key="change_rows",
            title="Change rows in Notion",
            summary="Set properties of rows that were found before",
            help=f"Sets those of each row's properties that differ, and leaves the others. {_VALUES}",
            synonyms=("update", "edit", "save", "database", "page", "status"),
            card="Save {rows} in the database",
            inputs=(_DATABASE, rows_to("change", f"Each has its “{_ID}”, and the properties to set."), _SOURCE),
            course=_change_rows,
            sample=_SAMPLE,
        ),
        Operation(
            key="create_page",
            title="Create a Notion page",
            summary="Make a page inside another",
            help="Makes a page with a title and plain paragraphs, and sends its link.",
            synonyms=("add", "new", "note", "document", "write"),
            card="Create “{title}”",
            inputs=(
                Input("page", "Inside the page", "Paste its link.", required=True, read=_page_id),
                Input("title", "Title", required=True),
                Input("text", "Text", _TEXT.help, is_long=True),
            ),
            course=_create_page,
            sample=_SAMPLE[0],
        ),
        Operation(
            key="add_text",
            title="Add text to a Notion page",
            summary="Write paragraphs at the end of a page",
            help="Adds plain paragraphs below what the page has.",
            synonyms=("append", "note", "write", "block"),
            card="Add “{text}”",
            inputs=(_PAGE, _TEXT),
            course=_add_text,
            sample={_ID: ""},
        ),
        Operation(
            key="read_page",
            title="Read a Notion page",
            summary="Get a page's text",
            help="Sends the page's text, a line for each block. Pages inside it are left out.",
            synonyms=("get", "fetch", "content", "document"),
            inputs=(_PAGE,),
            course=_read_page,
            sample={"text": ""},
        ),
    ),
    synonyms=("wiki", "notes"),
)
