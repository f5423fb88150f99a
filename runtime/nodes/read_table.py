from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from runtime.engine.effects import NEXT, Act, Call, Steps
from runtime.engine.forms import Form, Settings
from runtime.engine.formulas.words import Words
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Filled, Templates
from runtime.engine.values import Value, load_json
from runtime.outgoing.attempts import Attempt
from runtime.outgoing.files import Files, is_file, not_a_file

PREVIEW_ROWS = 5000

_FIND_OUT = {"auto": "Find out from the file"}
_TYPES = {**_FIND_OUT, "text": "Text", "number": "Number", "date": "Date"}
_DECIMAL_MARKS = {**_FIND_OUT, ".": "Point: 1,234.56", ",": "Comma: 1.234,56"}
_DATE_ORDERS = {
    **_FIND_OUT,
    "dmy": "Day first: 31/12/2030",
    "mdy": "Month first: 12/31/2030",
    "ymd": "Year first: 30/12/31",
}
_SEPARATORS = {**_FIND_OUT, ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
_ENCODINGS = {
    **_FIND_OUT,
    "utf_8": "Unicode (UTF-8)",
    "utf_16_le": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
}
_ASKED_IF_UNCLEAR = "Needed only if the file leaves it open, as with {}."


class ListedColumn(Settings):
    name: Annotated[str, Field(min_length=1), Form("Column", "plain")]
    type: Annotated[Literal["auto", "text", "number", "date"], Form("Holds", "choice", choices=_TYPES)] = "auto"


class ReadTable(Node):
    kind = Kind(
        type="READ_TABLE",
        title="Read table",
        group="Files",
        icon="file-spreadsheet",
        waits=True,
        idle_seconds=120,
        sample_result=[],
        summary="Turn a spreadsheet or CSV file into a list",
        help="Reads CSV, TSV, xlsx, xls or ods, and sends a list with one item for each row, whose fields are named by "
        "the header. A column becomes numbers only if that loses nothing, so 00417 stays as it is. Dates become text "
        "such as 2030-12-31. Where a file could be read in two ways, the step fails and says what to set. It changes "
        "nothing, so it is safe to repeat.",
        synonyms=("excel", "csv", "xlsx", "spreadsheet", "import", "open file", "parse", "sheet", "upload", "rows"),
        example=Example(
            "Read a price list.", {"file": "{{ payload.file }}"}, {"file": "sku;price\n00417;19,99\n00418;5,00\n"}
        ),
    )

    file: Annotated[
        Filled,
        Form("File", "value", "An upload, an attachment, or the body of an HTTP request's reply.", "Pick a file"),
    ]
    sheet: Annotated[str, Form("Sheet", "text", placeholder="The first")] = ""
    decimal_mark: Annotated[
        Literal["auto", ".", ","],
        Form("Decimal mark", "choice", _ASKED_IF_UNCLEAR.format("1.234"), choices=_DECIMAL_MARKS),
    ] = "auto"
    date_order: Annotated[
        Literal["auto", "dmy", "mdy", "ymd"],
        Form("Order in dates", "choice", _ASKED_IF_UNCLEAR.format("01/02/2030"), choices=_DATE_ORDERS),
    ] = "auto"
    columns: Annotated[
        list[ListedColumn],
        Field(max_length=2000),
        Form(
            "Columns", "list", "Those that the file must have. List ids as text, so that they are text in every file."
        ),
    ] = []
    keep_other_columns: Annotated[bool, Form("Keep the other columns", "toggle", advanced=True)] = True
    misfits_into: Annotated[
        str,
        Form(
            "Put what is wrong with a row in the field",
            "plain",
            "Then a cell that is not the number or date it should be stays as it is, and does not fail the step.",
            "problem",
            advanced=True,
        ),
    ] = ""
    keep_total: Annotated[
        bool, Form("Keep a last row of totals", "toggle", "Otherwise it is left out, if it adds up.", advanced=True)
    ] = False
    row_number_into: Annotated[
        str, Form("Put the row's number in the field", "plain", "As the spreadsheet shows it.", "row", True)
    ] = ""
    has_header: Annotated[bool, Form("A row names the columns", "toggle", advanced=True)] = True
    header_row: Annotated[
        int | None,
        Field(ge=1, le=1_000_000),
        Form("Header row", "number", "Rows above it are left out.", _FIND_OUT["auto"], True),
    ] = None
    separator: Annotated[
        Literal["auto", ",", ";", "\t", "|"], Form("Separator", "choice", advanced=True, choices=_SEPARATORS)
    ] = "auto"
    encoding: Annotated[
        str, Form("Encoding", "choice", "For CSV whose letters come out wrong.", advanced=True, choices=_ENCODINGS)
    ] = "auto"

    @model_validator(mode="after")
    def _can_be_followed(self) -> Self:
        if self.encoding not in _ENCODINGS:
            raise ValueError("Choose an encoding from the list.")
        if not (self.columns or self.keep_other_columns):
            raise ValueError("List the columns to read, or switch on “Keep the other columns”.")
        return self

    def compile(self, templates: Templates) -> Act:
        file_of, sheet_of = templates.value(self.file), templates.text(self.sheet)
        options = self.model_dump(exclude={"file", "columns"}, exclude_defaults=True)
        options["columns"] = {column.name: column.type for column in self.columns}

        def act(scope: Scope) -> Steps:
            if not (isinstance(file := file_of(scope), str) or is_file(file)):
                raise not_a_file(file)
            request = {"file": file, "options": options | {"sheet": sheet_of(scope)}}
            table = yield Call(_perform, request, "Read the table", safe_to_repeat=True, only_reads=True)
            if isinstance(table, list):
                return NEXT, table, None
            for note in table["notes"]:
                scope.log(templates.node_id, note)
            return NEXT, table["rows"], None

        return act

    def describe(self, words: Words) -> str:
        return f"Read the rows of {words(self.file)}" + (self.sheet and f", sheet {words(self.sheet)}")


async def _perform(request: Value, attempt: Attempt) -> Value:
    from runtime.sheets.jobs import carry_out
    from runtime.sheets.options import Options

    options = Options(**request["options"], max_rows=None if attempt.site.run_id else PREVIEW_ROWS)
    content = await attempt.use(Files).read(request["file"])
    written = await carry_out(options, content.data)
    await attempt.make_room(len(written))
    table = await attempt.compute(len(written), lambda: load_json(written))
    return table if table["notes"] else table["rows"]  # A result that is sent on as it is is stored only once.
