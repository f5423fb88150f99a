"""Dates, numbers and money as people write them, in formulas and conditions."""

from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from runtime.engine.errors import StepError
from runtime.engine.rules import Rule
from runtime.engine.scope import Scope
from runtime.engine.templates import Templates
from runtime.engine.values import dump_json


def scope_in(zone="Europe/Berlin"):
    return Scope(input={}, run={}, zone=ZoneInfo(zone))


def evaluate(formula):
    return dump_json(Templates().value(f"{{{{ {formula} }}}}")(scope_in())).decode()


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("'2030-05-31T21:00Z' <= '2030-05-31'", "true"),
        ("'2030-05-31T21:00Z' > '2030-05-31'", "false"),
        ("'2030-05-31' < '2030-05-31T15:00'", "false"),
        ("'2030-05-31T22:30Z' > '2030-05-31'", "true"),
        ("['2030-05-31T15:00' == '2030-05-31', '2030-05-31T22:30Z' == '2030-05-31']", "[true,false]"),
        ("'2030-05-31T08:00:00.000Z' in ['2030-05-31 10:00']", "true"),
        ("'2030-05-31T08:00Z' == '2030-05-31T08:00+02:00'", "false"),
        ("'31.12.2030' > '2030-12-30' and 1900000000 > '2030-01-01'", "true"),
        ("[1900000000 | date('YYYY-MM-DD HH:mm'), 1900000000123 | date]", '["2030-03-17 18:46","2030-03-17"]'),
        ("'1900000000.000200' | add_days(1)", '"2030-03-18T18:46:40+01:00"'),
        ("'2030-03-02' | date('YYYY년 M월 D일')", '"2030년 3월 2일"'),
        ("'2030-03-02T00:07' | date('MMM Do [at] h:mma')", '"Mar 2nd at 12:07am"'),
        ("'2030-03-02T09:07' | date('YYYY-MM-DDTHH:mm:ss.SSSZ')", '"2030-03-02T09:07:00.000+01:00"'),
        ("'2030-03-02T09:07' | date('am DD.MM. um H:mm Uhr')", '"am 02.03. um 9:07 Uhr"'),
        ("'2027-01-01' | date('YYYY-[W]WW')", '"2026-W53"'),
        ("'2030-11-02' | date('[Q]Q YYYY')", '"Q4 2030"'),
        ("'4/3/30 3:05 pm' | read_date('M/D/YY h:mm A')", '"2030-04-03T15:05:00"'),
        ("'3. März 2030' | read_date('D. MMMM YYYY')", '"2030-03-03"'),
        ("[20300403 | read_date('YYYYMMDD'), '25 Dec 2030' | read_date]", '["2030-04-03","2030-12-25"]'),
        ("['5,50' * 2, '1,234.50' + 0, '1.234' + 0]", "[11,1234.5,1.234]"),
        (
            "['$1,250.00' | number, '1.250 €' | number(','), 'CHF 12.-' | number, '9 %' | number]",
            "[1250,1250,12,9]",
        ),
        ("['$9.50' < '$10', '9,50 €' < 'EUR 10', '$9.50' < 10, '9%' < '10%']", "[true,true,true,true]"),
        ("['100%', '9%', '20,5%'] | sort", '["9%","20,5%","100%"]'),
        ("['1.200', '5,50', '30'] | sort", '["5,50","30","1.200"]'),
        ("['13/01/2030', '02/02/2030', '05/01/2030'] | sort", '["05/01/2030","13/01/2030","02/02/2030"]'),
        ("['Tea', '$5', 'Jam', '9%', 'Ale'] | sort", '["$5","9%","Ale","Jam","Tea"]'),
        ("'Nr. A-17, A-18' | extract('A-([0-9]+)')", '"17"'),
        ("'none' | extract('[0-9]+') | default(0)", "0"),
        ("['a: 1; b: 2' | between('b:'), 'a: 1; b: 2' | between('', ';')]", '["2","a: 1"]'),
        (
            """'<?xml version="1.0" encoding="latin1"?><a><b n="1">é</b><b/><c>007</c></a>' | from_xml('c')""",
            '{"a":{"b":[{"@n":"1","#text":"é"},null],"c":["007"]}}',
        ),
        (
            r"['Hi Zoë!' | extract('Hi (\\w+)'), 'é-1 b' | extract('[\\w-]+'), 'ab' | extract('a(x)?b')]",
            '["Zoë","é-1",""]',
        ),
        ("[['1.200', '950,50'] | sum, ['1.200', '950,50'] | max, ['1.200', '9.5'] | sum]", '[2150.5,"1.200",10.7]'),
        ("[(0 - 0.001) | money('USD'), (0 - 5) | pad(4), 'ab' | replace('', 'x')]", '["$0.00","-005","ab"]'),
        ("""'2030-03-02T09:07' | date("yyyy-MM-dd'T'HH:mm")""", '"2030-03-02T09:07"'),
        ("'20300302 09:07:01.25' | read_date('YYYYMMDD HH:mm:ss.SSS')", '"2030-03-02T09:07:01.250000"'),
        ("['10:30', '1:00 PM', '9:15'] | sort", '["9:15","10:30","1:00 PM"]'),
        ("'a/b?ü' | url_encode", '"a%2Fb%3F%C3%BC"'),
    ],
)
def test_what_leaves_no_doubt_is_read_as_it_was_meant(formula, expected):
    assert evaluate(formula) == expected


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("'2030-03-02' | date('YYY-MM')", "“YYY” is not a part"),
        ("'2030-03-02' | date('EEEE, D MMMM')", "“EEEE” is not a part"),
        ("'2030-03-02' | date('%Y-%m-%d')", "“%Y” is not a part"),
        ("'2030-03-02' | date('TT.MM.JJJJ')", "is not a part"),
        ("'2030-03-02' | date('YYYY-mm-DD')", "write MM for the month"),
        ("'2030-03-02' | date('HH:MM')", "write mm for the minute"),
        ("'2030-03-02' | date('hh:mm')", "needs both h and A"),
        ("'2030-03-02' | date('long')", "has no part of a date"),
        ("'01/02/2030' | date", "could be 2 January 2030 or 1 February 2030"),
        ("'01/02/2030' < '2030-01-15'", "could be 2 January 2030"),
        ("'2030-03-02' | date('dd.mm.yyyy HH:mm')", "write MM for the month"),
        ("'2030111' | read_date('YYYYMMDD')", "is not a date that exists"),
        ("203012310900 | date", "is not a date"),
        ("'1.200 €' > '950 €'", "could be thousands"),
        ("'€1.200' | number", "could be thousands"),
        ("['1.200', '5,50', '3.10'] | sum", "could be thousands"),
        ("'192.168.100.200' + 1", "is not a number"),
        ("'5²' | number", "is not a number"),
        ("45000 | date", "is not a date"),
        ("'31/02/2030' | read_date('DD/MM/YYYY')", "is not a date that exists"),
        ("'1,250' + 1", "write 1250 for thousands"),
        ("'1,250' > 2", "write 1250 for thousands"),
        ("['$5', 'CHF 5'] | sum", "has the unit $"),
        ("'$5' < '6 €'", "units differ"),
        ("0.2 < '9%'", "units differ"),
        ("['$5', '6 €'] | sort", "units differ"),
        ("['1,000', '900'] | sort", "their order is not clear"),
        ("'<a><b></a>' | from_xml", "is not XML (mismatched tag"),
        ("""'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>' | from_xml""", "entities of its own"),
        ("'no' | between('a', 'b')", "has no “a”"),
    ],
)
def test_what_is_unknown_or_ambiguous_is_an_error(formula, words):
    with pytest.raises(StepError) as caught:
        evaluate(formula)
    assert words in caught.value.message


@pytest.mark.parametrize(
    ("left", "op", "right", "holds"),
    [
        (999, ">", "1,000", False),
        ("1001", ">", "1,000", True),
        (1000, "=", "1,000", True),
        ("1,000", "=", "1,000", True),
        (1200, "<=", "$1,250.00", True),
        (2, "<", "2,5", True),
    ],
)
def test_a_condition_reads_the_number_that_its_author_typed(left, op, right, holds):
    assert Rule(left=left, op=op, right=right).compile(Templates())(scope_in()) is holds


@pytest.mark.parametrize("right", ["many", "01/02/2030"])
def test_a_typed_value_that_has_no_order_is_refused_before_running(right):
    with pytest.raises(ValidationError, match=right):
        Rule(left=1, op=">", right=right)
