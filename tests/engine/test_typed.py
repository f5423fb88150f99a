from decimal import Decimal

import pytest

from runtime.engine.formulas.spelling.typed import Unclear, read_date, read_number


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("12", "12"),
        ("19,99", "19.99"),
        ("19.99", "19.99"),
        ("1,234.50", "1234.5"),
        ("1.234,50", "1234.5"),
        ("1\u202f234,5", "1234.5"),
        ("1’234.50", "1234.5"),
        ("1.234.567", "1234567"),
        ("12,34,567", "1234567"),
        ("0,125", "0.125"),
        ("1234,567", "1234.567"),
        ("− 5", "-5"),
        (",5", "0.5"),
        ("１２", "12"),
        ("12345678901234567890.12", "12345678901234567890.12"),
    ],
)
def test_a_number_is_read_as_it_was_meant(typed, meant):
    assert read_number(typed) == Decimal(meant)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("1,234", "Write 1234 for thousands, or 1,2340 for"),
        ("-1.000", "Write -1000 for thousands"),
        ("€12", "without the €"),
        *(
            (typed, "Write a number")
            for typed in ("twelve", "12 USD", "1,2,3", "1 2", "1e5", "-", ".", "NaN", "9" * 5000)
        ),
    ],
)
def test_an_unclear_number_is_asked_about(typed, advice):
    with pytest.raises(Unclear, match=advice):
        read_number(typed)


@pytest.mark.parametrize(
    "typed", ["2030-03-31", "31.3.2030", "31/03/2030", "3/31/2030", "31 March 2030", "Mar 31st, 2030", "2030/3/31"]
)
def test_a_date_is_read_as_it_was_meant(typed):
    assert read_date(typed) == "2030-03-31"


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("01/02/2030", "2 January 2030 or 1 February 2030"),
        ("30.2.2030", "a date that exists"),
        ("31.3.30", "whole year"),
    ],
)
def test_an_unclear_date_is_asked_about(typed, advice):
    with pytest.raises(Unclear, match=advice):
        read_date(typed)
