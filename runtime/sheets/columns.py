"""Deciding what a column holds.

A column becomes numbers or dates only if all its cells are. Where they could be read in two ways, the other cells of
the column decide, then the other columns; and if nothing does, a person is asked.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from runtime.engine.errors import StepError
from runtime.engine.formulas.spelling import dates, numbers
from runtime.engine.values import Value, as_text, quote, shorten
from runtime.sheets import codes
from runtime.sheets.options import ColumnType, Options, ambiguous, unreadable

_TRUTHS = {"true": True, "false": False}
_GUARDED = re.compile(r"'+[=+\-@]")
_DOTTED = re.compile(r"\d+\.")
_ARTICLE_NUMBER = re.compile(r"[A-Z]{3}-?[0-9]+")
_NAMES_BIRTH = re.compile(r"birth|\bborn\b|\bdob\b|geb(urt|oort|oren)|naissance|nas?cimi?ento|nascita", re.IGNORECASE)
_CELLS_SAMPLED = 200
_AS_TEXT = "list the column as text under “Columns”"
_MARK_ROWS = "have such rows marked with “Put what is wrong with a row in the field”, under “More options”"


@dataclass
class Column:
    name: str
    declared: ColumnType = "auto"
    cells: list[Value] = field(default_factory=list)
    misfits: dict[Value, str] = field(default_factory=dict)
    """What is wrong with the cells that were kept although they do not fit."""


@dataclass
class _Fault(Exception):
    cell: Value
    complaint: str
    make: Callable[..., StepError] = ambiguous


@dataclass
class _Guess:
    """A column's type, and the ways in which it can be read: decimal marks, or orders of day and month."""

    type: str
    cells: list[Value] = field(default_factory=list)
    """The distinct ones that need reading, in the order of their first rows."""
    read: Callable[[Value, str], Value] = lambda cell, _: cell
    """None where the cell cannot be read that way."""
    ways: list[str] = field(default_factory=lambda: [""])
    is_evidence: bool = False
    """It shows how the file's other columns are written."""
    stray: str | None = None
    """The first cell that keeps a column of numbers from being one."""
    doubt: _Fault | None = None
    currency: str = ""
    odd: dict[Value, str] = field(default_factory=dict)
    """The cells that are written unlike most of the column, each with what is wrong with it."""


def typed_columns(
    columns: list[Column], row_numbers: list[int], options: Options, notes: list[str], *, from_workbook: bool
) -> list[list[Value]]:
    guesses = [_guess(column, options, from_workbook=from_workbook) for column in columns]
    shown = {(guess.type, guess.ways[0]) for guess in guesses if guess.is_evidence and len(guess.ways) == 1}
    typed = []
    for column, guess in zip(columns, guesses, strict=True):
        name = f"the column “{shorten(column.name, 60)}”"
        try:
            if not guess.ways and options.misfits_into:
                _follow_the_most(guess, column)
            way = _way(guess, {way for kind, way in shown if kind == guess.type})
            typed.append(_converted(column, guess, way, options))
        except _Fault as fault:
            message = f"{quote(fault.cell)} in {name} {fault.complaint}"
            error = fault.make(message, value=shorten(as_text(fault.cell), 200))
            raise error.in_row(row_numbers[column.cells.index(fault.cell)]) from None
        if guess.currency:
            notes.append(f"The amounts in {name} are in {guess.currency}, which was left out to make them numbers.")
        if guess.stray:
            notes.append(
                f"Because of {quote(guess.stray)} in row {row_numbers[column.cells.index(guess.stray)]}, {name} stays "
                "text. If it holds numbers, say so under “Columns”."
            )
    return typed


def _guess(column: Column, options: Options, *, from_workbook: bool) -> _Guess:
    distinct = dict.fromkeys(column.cells)
    distinct.pop("", None)
    texts = [cell for cell in distinct if type(cell) is str]
    if column.declared in {"auto", "number"} and numbers.are_plain_wholes(texts):
        return _Guess("whole")
    if column.declared == "number":
        return _amounts(texts, column, options)
    if column.declared == "date":
        return _dates({cell: found for cell in distinct if (found := dates.declared_readings(cell))}, column, options)
    guess = _text(texts)
    if column.declared == "text":
        return guess
    if not texts or (all(map(numbers.looks_like_number, texts)) and not numbers.are_ids(texts)):
        if code := codes.among_numbers(column.name, texts, distinct, from_workbook=from_workbook):
            return _codes(code, "number")
        return _numbers(dict(zip(texts, texts, strict=True)), options)
    if len(texts) == len(distinct) and (alike := _all_alike(texts, column, options)):
        return alike
    if _is_mostly_amounts(column):
        spelt = {text: text for text in texts if numbers.looks_like_number(text)}
        # Left as text, 1.200 would count as 1.2 in a formula, even where it means twelve hundred.
        if any(map(numbers.may_be_thousands, spelt)) and (amounts := _numbers(spelt, options)).ways != ["."]:
            return amounts
        guess.stray = next((text for text in texts if text not in spelt), None)
    return guess


def _all_alike(texts: list[str], column: Column, options: Options) -> _Guess | None:
    """For a column in which every cell is an amount of one currency, a yes or no, or a date."""
    if _share_a_currency(texts) and not all(map(_ARTICLE_NUMBER.fullmatch, texts)):
        return _amounts(texts, column, options)
    if all(text.lower() in _TRUTHS for text in texts):
        return _Guess("truth", texts, lambda text, _: _TRUTHS[text.lower()])
    if found := _all_readings(texts):
        code = codes.among_dates(column.name, texts)
        return _codes(code, "date") if code else _dates(found, column, options)
    return None


def _text(texts: list[str]) -> _Guess:
    """Write table puts an apostrophe before what a spreadsheet would take for a formula."""
    return _Guess("text", list(filter(_GUARDED.match, texts)), lambda text, _: text[1:])


def _codes(code: codes.Code, other: ColumnType) -> _Guess:
    complaint = f"could be a {other} or a code; list the column as {other} or as text under “Columns”"
    return _Guess("text", doubt=None if code.is_certain else _Fault(code.cell, complaint))


def _is_mostly_amounts(column: Column) -> bool:
    sample = [as_text(cell) for cell in column.cells[:_CELLS_SAMPLED] if cell != ""]
    amounts = [text for text in sample if numbers.looks_like_number(numbers.bare(text))]
    are_codes = any(text[0] == "+" or (text[0] == "0" and text[:2].isdigit() and text != "0") for text in amounts)
    return len(amounts) * 2 >= len(sample) > 0 and not are_codes


def _all_readings(texts: list[str]) -> dict[Value, dates.Readings] | None:
    found = {}
    for text in texts:
        if (readings := dates.readings(text)) is None:
            return None
        found[text] = readings
    return found


def _numbers(spelt: dict[str, str], options: Options) -> _Guess:
    """`spelt` has the number in each cell that has one."""

    def read(text: str, mark: str) -> Value:
        return numbers.read_number(spelt[text], mark)

    marked = [text for text in spelt.values() if "." in text or "," in text]
    if options.decimal_mark or not marked:
        return _Guess("number", list(spelt), read, [options.decimal_mark or "."])
    return _Guess("number", list(spelt), read, numbers.marks_of(marked), is_evidence=True)


def _share_a_currency(texts: list[str]) -> bool:
    currency = numbers.amount_in(texts[0])[1]
    amounts = map(numbers.amount_in, texts)
    return currency not in {"", "%"} and all(
        unit == currency and numbers.looks_like_number(spelt) for spelt, unit in amounts
    )


def _amounts(texts: list[str], column: Column, options: Options) -> _Guess:
    """Amounts in two currencies cannot be added up, so only the commonest currency is left out."""
    amounts = {text: numbers.amount_in(text) for text in texts}
    amounts = {
        text: found for text, found in amounts.items() if found[1] != "%" and numbers.looks_like_number(found[0])
    }
    units = {text: unit for text, (_, unit) in amounts.items() if unit}
    currency = max(counts := Counter(filter(None, map(units.get, column.cells))), key=counts.__getitem__, default="")
    odd: dict[Value, str] = {
        text: f"is not in {currency} like the other amounts" for text in units if units[text] != currency
    }
    guess = _numbers({text: spelt for text, (spelt, _) in amounts.items() if text not in odd}, options)
    guess.currency, guess.odd = currency, odd
    return guess


def _dates(found: dict[Value, dates.Readings], column: Column, options: Options) -> _Guess:
    latest = datetime.now(UTC).year if _NAMES_BIRTH.search(column.name) else None

    def read(cell: Value, order: str) -> Value:
        iso = found[cell].by_order.get(order)
        is_unborn = iso and latest and int(iso[:4]) > latest and not re.search("[0-9]{4}", as_text(cell))
        return f"19{iso[2:]}" if iso and is_unborn else iso

    ordered = {text: readings.by_order for text, readings in found.items() if readings.names_order}
    if options.date_order or not ordered:
        return _Guess("date", list(found), read, [options.date_order or "ymd"])
    ways = [order for order in dates.ORDERS if all(order in by_order for by_order in ordered.values())]
    if "dmy" in ways and all(map(_DOTTED.match, ordered)):  # With dots, the day is by custom first.
        return _Guess("date", list(found), read, ["dmy"])
    return _Guess("date", list(found), read, ways, is_evidence=True)


def _setting_for(guess: _Guess) -> str:
    return "“Decimal mark”" if guess.type == "number" else "“Order in dates”"


def _follow_the_most(guess: _Guess, column: Column) -> None:
    """In a column that is written in two ways, a cell counts only if its one meaning is the usual way's."""
    ways = numbers.MARKS if guess.type == "number" else dates.ORDERS
    rows = Counter(column.cells)
    usual = max(ways, key=lambda way: sum(rows[cell] for cell in guess.cells if guess.read(cell, way) is not None))
    for cell in guess.cells:
        if guess.read(cell, usual) is None:
            guess.odd[cell] = "is written in another way than the rest of its column"
        elif len({guess.read(cell, way) for way in ways} - {None}) > 1:
            guess.odd[cell] = "could be read in two ways, since its column is written in both"
    guess.ways, guess.cells = [usual], [cell for cell in guess.cells if cell not in guess.odd]


def _way(guess: _Guess, shown_elsewhere: set[str]) -> str:
    if guess.doubt:
        raise guess.doubt
    if not guess.ways:
        raise _Fault(_odd_one_out(guess), f"is written in another way than the cells above it; mend it, or {_AS_TEXT}")
    if len(shown_elsewhere) == 1 and shown_elsewhere <= set(guess.ways):
        return shown_elsewhere.pop()
    for cell in guess.cells if len(guess.ways) > 1 else ():
        if len(meanings := dict.fromkeys(guess.read(cell, way) for way in guess.ways)) > 1:
            said = " or ".join(map(dates.in_words if guess.type == "date" else _number_in_words, meanings))
            raise _Fault(cell, f"could be {said}; set {_setting_for(guess)}, or {_AS_TEXT}")
    return guess.ways[0]


def _number_in_words(number: Value) -> str:
    return f"the whole number {number}" if type(number) is int else "a number with three decimals"


def _odd_one_out(guess: _Guess) -> Value:
    ways: Iterable[str] = numbers.MARKS if guess.type == "number" else dates.ORDERS
    for cell in guess.cells:
        if not (ways := [way for way in ways if guess.read(cell, way) is not None]):
            break
    return cell


def _converted(column: Column, guess: _Guess, way: str, options: Options) -> list[Value]:
    if guess.type == "whole":
        return [None if cell == "" else int(cell) if type(cell) is str else cell for cell in column.cells]
    meanings = {cell: value for cell in guess.cells if (value := guess.read(cell, way)) is not None}
    meanings[""] = None
    if guess.type == "text":
        return [meanings.get(cell, cell) if type(cell) is str else as_text(cell) for cell in column.cells]
    for cell in dict.fromkeys(column.cells):
        if cell in meanings or (type(cell) is not str and guess.type != "date"):
            continue
        if options.misfits_into:
            column.misfits[cell] = f"{column.name}: {quote(cell)} {guess.odd.get(cell, f'is not a {guess.type}')}"
        elif cell in guess.odd:
            raise _Fault(cell, f"{guess.odd[cell]}; mend it, {_AS_TEXT}, or {_MARK_ROWS}", unreadable)
        elif cell in guess.cells:
            raise _Fault(cell, f"does not fit the chosen {_setting_for(guess)}; change that, or {_AS_TEXT}", unreadable)
        else:
            raise _Fault(cell, f"is not a {guess.type}; mend it, {_AS_TEXT}, or {_MARK_ROWS}", unreadable)
    return list(map(meanings.get, column.cells, column.cells))


def misfits_by_row(columns: list[Column], row_count: int) -> list[Value]:
    found = [map(column.misfits.get, column.cells) for column in columns if column.misfits]
    return ["; ".join(filter(None, row)) or None for row in zip(*found, strict=True)] or [None] * row_count
