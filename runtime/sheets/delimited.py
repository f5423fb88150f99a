"""The rows of CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from statistics import mode

from runtime.charsets import decode
from runtime.engine.errors import TooLarge
from runtime.engine.formulas.spelling.numbers import looks_like_number
from runtime.engine.values import quote
from runtime.sheets.header import names_columns
from runtime.sheets.options import Options, Row, ambiguous, tidied, unreadable

MAX_LINES = 3_000_000
MAX_LINE_CHARACTERS = 1_000_000
SEPARATORS = "\t;|,"
"""The comma is last, and so loses a tie: it is the one that also stands in names and numbers."""

_PUNCTUATION = ";,"
_NO_SEPARATOR = "\x1f"
_FEWEST_LETTERS = 4
"""A guess at an encoding is trusted if it rests on so many different letters."""
_NOT_WINDOWS = re.compile(r"[A-Za-z][\x81\x8d\x8f\x90\x9d†‡ˆ‰ƒ„‚Ÿ][a-z]|[a-z]Ž")
"""What becomes of letters from an old Mac or from DOS, which are never guessed."""
_NAME_OF_A_COLUMN = re.compile(r"(full |customer )?name|(postal )?address|location", re.IGNORECASE)
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 500_000
_OLD_END_OF_FILE = b"\x1a"
_FENCED = re.compile(rb"\s*```\w*(\r?\n.*\n)```\s*", re.DOTALL)
"""As a language model answers. The opening line stays, empty, so that rows keep their numbers."""
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_OTHER_KINDS = {
    "a web page or XML": re.compile(r"\s*<(!doctype|html|\?xml|head|body|table)", re.IGNORECASE),
    "a PDF": re.compile("%PDF-"),
    "JSON": re.compile(r'\s*(\[\s*)?\{\s*"'),
    "not text": re.compile(r"[^\0]*\0"),
}
_WHAT_IS_READ = "Read table takes CSV, TSV, xlsx, xls and ods"


def delimited_rows(data: bytes, options: Options, notes: list[str]) -> Iterator[Row]:
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise TooLarge(f"the file has more than {MAX_LINES:,} lines; split it up")
    if fenced := _FENCED.fullmatch(data):
        data = fenced[1]
    number = 0
    try:
        data = data.removesuffix(_OLD_END_OF_FILE)
        lines = _lines(data, options.encoding or _encoding_of(data, notes))
        sample = _first_lines(lines)
        opening = "".join(sample)
        for kind, pattern in _OTHER_KINDS.items():
            if pattern.match(opening):
                raise unreadable(f"the file is {kind}; {_WHAT_IS_READ}")
        declared = _DECLARED.fullmatch(sample[0])
        if declared:
            sample.pop(0)
        separator = options.separator or (
            declared[1] if declared and declared[1] in SEPARATORS else _separator(sample, options)
        )
        for number, cells in enumerate(_records(chain(sample, lines), separator, strict=True), 1):
            yield Row(number, list(map(str.strip, cells)))
    except csv.Error:
        raise unreadable(
            'a cell has a quotation mark (") that is never closed or is followed by more text, or is longer than '
            f"{csv.field_size_limit():,} characters; mend the cell, or save the file again from a spreadsheet"
        ).in_row(number + 1) from None
    except UnicodeError:
        raise _not_text() from None


def _not_text() -> Exception:
    return unreadable(f"the file's letters cannot be made out; if it is CSV, set “Encoding”. {_WHAT_IS_READ}")


def _encoding_of(data: bytes, notes: list[str]) -> str:
    text, encoding, is_damaged = decode(data)
    if is_damaged:
        raise _not_text()
    if not encoding.startswith("utf") and (letters := set(re.findall(r"[^\0-\x7f]", text[:_SAMPLE_CHARACTERS]))):
        word = quote(re.search(r"\w*[^\0-\x7f]\w*", text)[0])  # type: ignore[index]
        if _NOT_WINDOWS.search(text, 0, _SAMPLE_CHARACTERS) if encoding == "cp1252" else len(letters) < _FEWEST_LETTERS:
            raise ambiguous(f"the file does not show how its letters are stored, as in {word}; set “Encoding”")
        notes.append(f"The file was read as {encoding}. If {word} or other words look wrong, set “Encoding”.")
    return encoding


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding)
    while line := text.readline(MAX_LINE_CHARACTERS + 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise TooLarge(f"the file has a line of more than {MAX_LINE_CHARACTERS:,} characters; {_WHAT_IS_READ}")
        yield tidied(line)


def _first_lines(lines: Iterator[str]) -> list[str]:
    sample = [next(lines, "").lstrip("\ufeff")]
    while len(sample) < _SAMPLE_LINES and sum(map(len, sample)) < _SAMPLE_CHARACTERS and (line := next(lines, "")):
        sample.append(line)
    return sample


def _records(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(sample: list[str], options: Options) -> str:
    """The one that parts the most rows into equally many cells. A file of one column has none."""
    tables = {separator: _sampled_rows(sample, separator) for separator in SEPARATORS}
    if wanted := options.header_row:
        tables = {sign: [row for row in rows if row.number >= wanted] or rows for sign, rows in tables.items()}
    scores = {separator: _score([row.cells for row in rows]) for separator, rows in tables.items()}
    best = max(scores, key=scores.__getitem__)
    if not scores[best]:
        return _NO_SEPARATOR
    rows = tables[best]
    if len(rows[0].cells) > 1 or not options.has_header:
        return best
    if wanted:
        return _NO_SEPARATOR if rows[0].number == wanted else best
    return _NO_SEPARATOR if best in _PUNCTUATION and _is_one_column(rows, best, sample) else best


def _sampled_rows(sample: list[str], separator: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(csv.Error):
        records = enumerate(_records(sample, separator, strict=False), 1)
        rows.extend(Row(number, cells) for number, cells in records if any(cells))
    return rows


def _is_one_column(rows: list[Row], sign: str, sample: list[str]) -> bool:
    """The first line is whole and most others part at the sign, so it is either a title or the only name."""
    width = mode(len(row.cells) for row in rows if len(row.cells) > 1)
    top, *rest = parted = [row for row in rows if len(row.cells) == width]
    below, lines = [row.cells for row in rest], set(map(str.strip, sample))
    if is_header := names_columns(top.cells, below):
        return False
    # People put a space after punctuation, and programs put none after a separator.
    is_unspaced = sum(f"{sign} ".join(row.cells).strip() in lines for row in parted) * 2 < len(parted)
    if is_unspaced and not _NAME_OF_A_COLUMN.fullmatch(rows[0].cells[0].strip()):
        return names_columns(top.cells[:1], below) is False
    # Sizes or weeks can name columns, however much they look like the numbers below them.
    if is_header is None or (width > 2 and all(map(looks_like_number, top.cells[1:]))):
        first, second = (f"row {row.number} ({quote(f'{sign} '.join(row.cells).strip())})" for row in (rows[0], top))
        raise ambiguous(f"either {first} names the only column, or {second} names several; set “Header row”")
    return True


def _score(records: list[list[str]]) -> float:
    parted = [cells for cells in records if len(cells) > 1]
    if not parted:
        return 0
    width, count = Counter(map(len, parted)).most_common(1)[0]
    first = next(cells for cells in parted if len(cells) == width)
    begins_with_names = not any(re.fullmatch(r"[\d\s.,+-]*\d", cell) for cell in first)
    if records[0] is parted[0]:
        return len(parted) + count + begins_with_names / 2
    # Either titles stand above the header, or this is one column whose cells have that sign in them.
    below_titles = records[records.index(parted[0]) :]
    is_a_table = len(parted) > max(1, len(below_titles) / 2) and not re.fullmatch(r"[\d\s.,+-]+", "".join(first))
    return len(parted) + count - 1 + begins_with_names / 2 if is_a_table else 0
