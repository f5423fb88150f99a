import io
import zipfile
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from runtime.engine.errors import StepError
from runtime.engine.values import load_json
from runtime.sheets.options import Options
from runtime.sheets.reading import read_table
from tests.support.files import workbook

CLEAN = 'id,name,due,amount\n00417,"Müller, Zoë",2030-01-31,1219.99\n10115,Ann,2030-02-01,-0.10\n'
ROWS = [
    {"id": "00417", "name": "Müller, Zoë", "due": "2030-01-31", "amount": Decimal("1219.99")},
    {"id": "10115", "name": "Ann", "due": "2030-02-01", "amount": Decimal("-0.1")},
]
GERMAN = "id;name;due;amount\r\n00417;Müller, Zoë;31.01.2030;1.219,99\r\n10115;Ann;01.02.2030;-0,10\r\n"


def table(file, **options):
    return load_json(read_table(file.encode() if isinstance(file, str) else file, Options(**options)))


def read(file, **options):
    return table(file, **options)["rows"]


def column(*cells, name="cell", declared="auto", **options):
    text = f"n\t{name}\n" + "".join(f"x\t{cell}\n" for cell in cells)
    return [row[name] for row in read(text, columns={name: declared}, **options)]


def refusal(reading, *arguments, **options):
    with pytest.raises(StepError) as raised:
        reading(*arguments, **options)
    return raised.value.message


SAVED_AS = {
    "clean": CLEAN,
    "German": GERMAN.encode("utf-8-sig"),
    "Windows": GERMAN.encode("cp1252"),
    "Unicode text": GERMAN.replace(";", "\t").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "bars": GERMAN.replace(";", " | "),
    "code fence": f"```csv\n{CLEAN}```\n",
    "declared separator": f"sep=;\r\n{GERMAN}",
    "empty rows": "\n" + GERMAN.replace("\r\n", "\r\n;;;\r\n\r\n"),
    "empty columns": "".join(f";{line};;\n" for line in GERMAN.splitlines()),
    "title": f"Open invoices, March\n\n{GERMAN}",
    "padded title and facts": f"Open invoices;;;\nExported:;2030-03-01;;\n{GERMAN}",
    "letterhead": "Sender:;Tea Ltd;Tax no:;5\nFrom:;01.01.2030\n\n" + GERMAN,
    "units": GERMAN.replace("amount\r\n", "amount\r\n;;TT.MM.JJJJ;EUR\r\n"),
    "currency": GERMAN.replace(",99", ",99 €").replace(",10", ",10 EUR"),
    "total": f"{GERMAN}Summe;;;1.219,89\r\n",
    "loose accents and hard spaces": CLEAN.replace("ü", "u\u0308").replace(", ", ",\u00a0"),
    "American": 'id,name,due,amount\n00417,"Müller, Zoë",1/31/2030,"1,219.99"\n10115,Ann,2/1/2030,(0.10)\n',
    "month names": CLEAN.replace("2030-01-31", "31-JAN-30").replace("2030-02-01", "1. Februar 2030"),
    "workbook": workbook(
        [
            ["Invoices"],
            [],
            [None, *ROWS[0]],
            [None, "00417", "Müller, Zoë", date(2030, 1, 31), 1219.99],
            [],
            [None, 10115, "Ann ", "2030-02-01", 0.2 - 0.3],
        ]
    ),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_files_rows(way):
    assert read(SAVED_AS[way]) == ROWS


def test_an_old_excel_workbook_is_read():
    assert read(Path(__file__).with_name("invoices.xls").read_bytes()) == ROWS


def test_an_open_document_sheet_is_read():
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    day = '<table:table-cell office:value-type="date" office:date-value="2030-01-31"/>'
    rows = "".join(
        f"<table:table-row>{cells}</table:table-row>" for cells in (text("id") + text("due"), text("007") + day)
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<office:spreadsheet><table:table table:name="A">{rows}</table:table></office:spreadsheet>'
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>",
        )
    assert read(file.getvalue()) == [{"id": "007", "due": "2030-01-31"}]


@pytest.mark.parametrize(
    "cells",
    [
        ("007", "12"),
        ("+49170", "12"),
        ("12345678901234567890", "1"),
        ("12E3", "1"),
        ("1.2.10", "1.3.11"),
        ("1.1", "1.2", "1.10"),
        ("1", "1.9", "1.10", "2", "2.1"),
        ("3.11", "3.10", "3.9"),
        ("20-11-45", "40-47-84"),
        ("$5", "6 €"),
        ("5%", "6%"),
        ("192.168.100.200",),
        ("170 555 123",),
        ("=1+1",),
    ],
)
def test_what_a_number_or_date_would_change_stays_text(cells):
    assert column(*cells) == list(cells)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Sort code", ("20-11-45", "30-09-12")),
        ("SORT_CODE", ("20-11-85",)),
        ("App version", ("10.11.12",)),
        ("Version", ("1.0", "2.20")),
    ],
)
def test_a_column_named_as_codes_stays_text(name, cells):
    assert column(*cells, name=name, date_order="dmy") == list(cells)


@pytest.mark.parametrize("cells", [("1.1", "1.2", "1.10"), ("1.10", "1.1", "1.2"), (1.1, 1.2, "1.10")])
def test_a_numbering_that_a_workbook_stores_as_text_stays_text(cells):
    assert read(workbook([["a"], *([cell] for cell in cells)])) == [{"a": str(cell)} for cell in cells]


@pytest.mark.parametrize(
    "cells",
    [("19.90", "5.00", "19.9"), ("1.5", "1.50"), ("1.10", "1.20"), ("1.1", "1.10", "2.05"), ("2.5", "1.10", "3.75")],
)
def test_amounts_become_numbers_however_many_decimals_they_have(cells):
    amounts = list(map(Decimal, cells))
    assert column(*cells) == column(*cells, name="Conversion") == amounts
    assert read(workbook([["a"], *([cell] for cell in cells)])) == [{"a": amount} for amount in amounts]


def test_dates_with_short_years_are_not_taken_for_codes():
    assert column("31-12-99", "15-06-85") == ["1999-12-31", "1985-06-15"]
    assert column("20-11-25", date_order="dmy") == ["2025-11-20"]
    assert column("20/11/45") == column("20-11-45", name="Due date") == ["2045-11-20"]


@pytest.mark.parametrize(
    ("cells", "other", "first"),
    [
        (("1.10", "1.1", "1.2"), "number", Decimal("1.1")),
        (("1.20", "1.3", "1.2"), "number", Decimal("1.2")),
        (("20-11-45", "30-09-12"), "date", "2045-11-20"),
    ],
)
def test_what_could_be_a_code_is_asked_about(cells, other, first):
    assert refusal(column, *cells).startswith(f"in row 2, “{cells[0]}” in the column “cell” could be a {other} or a")
    assert column(*cells, declared="text") == list(cells)
    assert column(*cells, declared=other)[0] == first


def test_empty_cells_are_null_and_short_rows_are_filled():
    assert read("a,b,c\n1,,TRUE\n2\n") == [{"a": 1, "b": None, "c": True}, {"a": 2, "b": None, "c": None}]
    assert read("a,b\n") == []


def test_no_column_is_lost_for_its_name():
    assert read(",a,a,a 2\n1,2,3,4\n") == [{"Column 1": 1, "a": 2, "a 3": 3, "a 2": 4}]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("price\n1,5\n2,25\n", [Decimal("1.5"), Decimal("2.25")]),
        ("name\nAnn\nSmith, Bo\nCy\n", ["Ann", "Smith, Bo", "Cy"]),
        ("address\n12 High St, York\n3 Low Rd, Leeds, UK\n4 Elm Rd, Hull\n", None),
        ("address\nRingweg 5, 10115 Berlin\nAm Markt 7, 53111 Bonn\n", None),
        ("address\n12 High St,York\n3 Low Rd,Leeds\n", None),
        ("price\n1,50 kg\n2,25 kg\n", None),
        ("to\nann@example.com; bo@example.com\ncy@example.com; di@example.com\n", None),
        ("due\nJan 5, 2030\nFeb 6, 2030\n", ["2030-01-05", "2030-02-06"]),
    ],
)
def test_a_single_column_is_not_parted_at_its_commas(text, cells):
    name, *lines = text.splitlines()
    assert read(text) == [{name: cell} for cell in cells or lines]


@pytest.mark.parametrize("title", ["Sales report\n", "Sales report\n\n", "Sales report,,\n"])
@pytest.mark.parametrize("separator", [",", ", "])
@pytest.mark.parametrize(
    "text",
    [
        "name,amount\nAda,5\n",
        "name,email\nAda,ada@example.com\n",
        "region,2029,2030\nNorth,1,2\n",
        "item,38,40,all\nShirt,1,2,3\n",
        '"name","city"\n"Ada","York"\n',
    ],
)
def test_a_title_is_left_out_where_the_header_stands_out(title, separator, text):
    assert read(title + text.replace(",", separator)) == read(text)


def test_a_title_is_left_out_above_a_header_that_is_like_its_rows():
    assert read("Staff\nname,city\nAda,York\n") == [{"name": "Ada", "city": "York"}]
    for title in ("Stock\n", "Stock,,\n,,\n"):
        assert read(f"{title}item,38,40\nShirt,1,2\n") == [{"item": "Shirt", "38": 1, "40": 2}]


NO_NAMES = [{"name": "A", "Column 2": 1, "Column 3": 2}, {"name": "B", "Column 2": 3, "Column 3": 4}]


@pytest.mark.parametrize(
    ("file", "header_row", "rows"),
    [
        ("Name\nSmith, John\nDoe, Jane\n", 1, [{"Name": "Smith, John"}, {"Name": "Doe, Jane"}]),
        ("Guests\n\nName\nSmith, John\nDoe, Jane\n", 3, [{"Name": "Smith, John"}, {"Name": "Doe, Jane"}]),
        ("Guests\n\nName\nAnn\n", 3, [{"Name": "Ann"}]),
        ("Staff\nName, City\nAda, York\n", 2, [{"Name": "Ada", "City": "York"}]),
        ("Stock\nitem, 38, 40\nShirt, 1, 2\n", 2, [{"item": "Shirt", "38": 1, "40": 2}]),
        ("name,,\nA,1,2\nB,3,4\n", 1, NO_NAMES),
        ("name,,\n\nA,1,2\n\nB,3,4\n", 1, NO_NAMES),
        pytest.param(workbook([["name"], ["A", 1, 2], ["B", 3, 4]]), 1, NO_NAMES, id="workbook"),
    ],
)
def test_a_cell_that_could_be_a_title_or_the_only_name_is_asked_about(file, header_row, rows):
    with pytest.raises(StepError, match=r"either row 1 .* set “Header row”") as raised:
        read(file)
    assert raised.value.code == "AMBIGUOUS"
    assert read(file, header_row=header_row) == rows


def test_an_ambiguous_number_is_asked_about():
    message = refusal(column, "5", "1.234")
    assert message.startswith("in row 3, “1.234” in the column “cell” could be")
    assert "set “Decimal mark”" in message
    assert column("1.234", decimal_mark=",") == [1234]
    assert column("1.234", decimal_mark=".") == [Decimal("1.234")]


def test_an_ambiguous_date_is_asked_about():
    message = refusal(column, "03/03/2030", "01/02/2030")
    assert "in row 3, “01/02/2030” in the column “cell” could be 1 February 2030 or 2 January 2030" in message
    assert "set “Order in dates”" in message
    assert column("01/02/2030 1:05 PM", date_order="mdy") == ["2030-01-02T13:05:00"]


def test_other_cells_and_columns_settle_what_they_can():
    assert column("1.234", "2,5") == [1234, Decimal("2.5")]
    assert read("a;b;c;d\n1.234;0,5;01/02/2030;13/02/2030\n") == [
        {"a": 1234, "b": Decimal("0.5"), "c": "2030-02-01", "d": "2030-02-13"}
    ]


@pytest.mark.parametrize("cells", [("1.5", "2,5"), ("13/01/2030", "01/13/2030")])
def test_a_column_written_in_two_ways_is_refused(cells):
    assert refusal(column, *cells).startswith(f"in row 3, “{cells[1]}” in the column “cell” is written in another way")


def test_a_stray_word_does_not_let_thousands_pass_for_a_fraction():
    assert "in row 4, “n/a”" in refusal(column, "1.200", "3,50", "n/a")
    assert "“n/a” in row 3" in table("a,b\nx,1.5\ny,n/a\n")["notes"][0]


def test_a_listed_column_is_read_as_its_type_whatever_its_capitals():
    assert read("CUSTOMER_NO;x\n417;1\n", columns={"Customer no": "text"}, keep_other_columns=False) == [
        {"Customer no": "417"}
    ]
    assert column("007", "+1", "$1,200.50", "(3)", "４", declared="number") == [7, 1, Decimal("1200.5"), -3, 4]
    assert column("47514", "20300131", declared="date") == ["2030-01-31"] * 2
    assert "no column “Price”; the nearest is “Prize”" in refusal(read, "Prize,x\n1,2\n", columns={"Price": "auto"})


def test_a_cell_that_does_not_fit_fails_the_step_or_is_reported_in_its_row():
    text, listed = "Prices\n\nid,price\na,1\n\nb,ask\n", {"price": "number"}
    assert refusal(read, text, columns=listed).startswith("in row 6, “ask” in the column “price” is not a number")
    assert read(text, columns=listed, misfits_into="why", row_number_into="row") == [
        {"row": 4, "id": "a", "price": 1, "why": None},
        {"row": 6, "id": "b", "price": "ask", "why": "price: “ask” is not a number"},
    ]


def test_a_last_row_is_left_out_only_if_it_adds_up():
    assert len(read("firm,n\nEsso,1\nShell,2\nTotal,4\n")) == 3
    assert len(read("firm,n\nEsso,1\nShell,2\nTotal,3\n", keep_total=True)) == 3


def test_a_reports_subtotals_and_repeated_headers_are_no_rows():
    report = "firm,n\nA,3.33\nB,3.33\nNorth Total,6.67\nfirm,n\nC,1\nD,2\nSouth Total,3\nGrand Total,9.67\n"
    assert [row["firm"] for row in read(report)] == ["A", "B", "C", "D"]
    assert len(read("firm,n\nEsso,1\nShell,2\nTotal Energies,3\n")) == 3


def test_what_only_looks_like_money_or_a_number_stays_text_and_nobody_is_born_in_the_future():
    assert column("CAD100", "CAD-2") == ["CAD100", "CAD-2"]
    assert column("1.10", "2.20", name="Artikelnummer") == ["1.10", "2.20"]
    assert column("1.2030", "10.2030", name="Monat") == ["1.2030", "10.2030"]
    assert column("13.03.49", "01.07.05", name="Date of birth") == ["1949-03-13", "2005-07-01"]


def test_a_mac_file_and_a_column_of_names_are_asked_about():
    assert "set “Encoding”" in refusal(read, "name\nMüller\nKöln\n".encode("mac-roman"))
    assert "set “Header row”" in refusal(read, "Name\nSmith,John\nDoe,Jane\n")


def test_the_header_can_be_chosen_or_absent():
    text = "Who,,Money\nfirst,last,due\nAda,King,3\n"
    assert "set “Header row”" in refusal(read, text)
    assert read(text, header_row=2) == [{"first": "Ada", "last": "King", "due": 3}]
    assert read("a,1\n", has_header=False) == [{"Column 1": "a", "Column 2": 1}]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "in row 3, “5” lies beyond the last of the 2 columns"),
        ('a,b\n1,"2\n3,4\n', "in row 2, a cell has a quotation mark"),
        pytest.param("a" + "\n" * 3_000_001, "more than 3,000,000 lines", id="lines"),
        pytest.param("a," * 600_000, "a line of more than 1,000,000 characters", id="line"),
        ("Period,March,\n\nRegion,2029,2030\nNorth,1,2\n", "set “Header row”"),
        ("<!DOCTYPE html><title>Sign in</title>", "a web page"),
        ('[{"a": 1}]', "JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "takes CSV"),
        ("name\nŁukasz\n".encode("cp1250"), "set “Encoding”"),
        (b"", "the file is empty"),
        (b"\xef\xbb\xbf\r\n \r\n", "the file is empty"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(file, cause):
    assert cause in refusal(read, file)


def test_letters_are_read_as_unicode_where_they_can_be_and_else_as_chosen():
    assert read("a;b\nÜ;Öl\n") == [{"a": "Ü", "b": "Öl"}]
    assert read("a\nМосква\n".encode("cp1251"), encoding="cp1251") == [{"a": "Москва"}]


def test_a_workbooks_cells_are_read_as_it_shows_them():
    def pad(sheet):
        sheet["B3"].number_format = "00000"

    cells = [None, 2134, datetime(2030, 1, 31, 9, 30), time(9, 30), "#N/A", 1.234, False]  # noqa: DTZ001
    assert read(workbook([[], [None, *"abcdef"], cells], pad), row_number_into="row") == [
        {
            "row": 3,
            "a": "02134",
            "b": "2030-01-31T09:30:00",
            "c": "09:30:00",
            "d": "#N/A",
            "e": Decimal("1.234"),
            "f": False,
        }
    ]


def test_a_sheet_is_chosen_by_name_and_a_cover_is_asked_about():
    def add_prices(cover):
        prices = cover.parent.create_sheet("Prices")
        prices.append(["a"])
        prices.append([1])

    file = workbook([["Read me first"]], add_prices)
    assert "set “Sheet” to one of “Sheet”, “Prices”" in refusal(read, file)
    assert read(file, sheet="prices") == [{"a": 1}]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Šťastný;Čelákovice, Plzeň", "cp1250"), ("Иванов;Москва", "cp1251"), ("Zoë;£5 off", "cp1252")],
)
def test_letters_are_read_in_the_encoding_that_they_show(text, encoding):
    assert read(f"name;note\n{text}\n".encode(encoding)) == [dict(zip(["name", "note"], text.split(";"), strict=True))]


def test_cells_in_another_currency_or_spelling_go_to_the_rows_to_mend():
    text = "price;due\nCHF 2.50;31/01/2030\n$ 3.10;13/02/2030\n4,50;02/14/2030\n1.200;01/02/2030\nCHF 7.25;\n"
    listed = {"price": "number", "due": "date"}
    rows = read(text, columns=listed, misfits_into="problem")
    assert [row["price"] for row in rows if not row["problem"]] == [Decimal("2.5"), Decimal("7.25")]
    assert rows[1]["problem"] == "price: “$ 3.10” is not in CHF like the other amounts"
    assert [rows[2]["problem"].count("another way"), rows[3]["problem"].count("two ways")] == [2, 2]
    assert "“$ 50” in the column “cell” is not in CHF" in refusal(column, "CHF 100", "$ 50", declared="number")


def test_a_letterhead_as_wide_as_the_table_is_left_out_or_asked_about():
    text = "Supplier,Tea Ltd\nRegion,North\n\nSKU,Price\nA,2\nB,3\n"
    assert "set “Header row”" in refusal(read, text)
    assert read(text, columns={"sku": "text", "price": "auto"})[0] == {"sku": "A", "price": 2}


def test_a_first_row_without_amounts_is_kept_unless_it_gives_units():
    assert read("item,weight\n,(kg)\nTea,2\nJam,3\n")[0] == {"item": "Tea", "weight": 2}
    for first in ("Ale,n/a", "Ale,kg", ",n/a", ",ask"):
        assert len(read(f"item,weight\n{first}\nTea,2\nJam,3\n")) == 3


def test_a_cell_that_is_merged_over_rows_fills_them_all():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cells in ([], [None, "region", "town"], [None, "North", "York"], [None, None, "Hull"], [None, None, "Bath"]):
        book.active.append(cells)
    book.active.merge_cells("B3:B4")
    book.save(file)
    assert [row["region"] for row in read(file.getvalue())] == ["North", "North", None]


def test_a_formula_that_was_never_worked_out_does_not_pass_for_an_empty_cell():
    assert refusal(read, workbook([["net", "gross"], [2, "=A2*1.19"]])).startswith("in row 2, a formula was saved")
