"""Functions for rounding and money."""

import decimal
from decimal import Decimal

from runtime.engine.formulas.numbers import EXACT, Number, as_whole, bare_amount, calculate
from runtime.engine.formulas.spelling.numbers import MARKS, amount_in, fits, looks_like_number, read_number
from runtime.engine.functions.declaring import Group
from runtime.engine.scope import Scope
from runtime.engine.values import Value, as_text, wrong_value

function = Group("Numbers and money", ("number",))
_STEPS = {decimals: Decimal(1).scaleb(-decimals) for decimals in range(-30, 31)}


def _rounded(value: Value, decimals: Value, rounding: str) -> Number:
    step = _STEPS[as_whole(decimals, -30, 30)]
    return calculate(lambda number, _: number.quantize(step, rounding, EXACT), value, 0)


@function("As a number", '" 12.50 " | number', Decimal("12.5"), takes=("text",))
def number(_: Scope, value: Value, decimal_mark: Value = None) -> Number:
    """Turns text such as 12.50, 1.234,50 or $9.50 into a number, without its currency or percent sign. Give the decimal
    mark, "." or ",", for text such as 1,234 that could mean two numbers."""
    if decimal_mark not in (None, *MARKS):
        raise wrong_value(decimal_mark, "is not a decimal mark; write a point or a comma, in quotes")
    if isinstance(value, str) and looks_like_number(text := (amount_in if decimal_mark else bare_amount)(value)[0]):
        if decimal_mark and not fits(text, decimal_mark):
            raise wrong_value(value, f"is not a number with “{decimal_mark}” as its decimal mark")
        value = read_number(text, decimal_mark) if decimal_mark else text
    return calculate(EXACT.add, value, 0)


@function("Round", "2.675 | round(2)", Decimal("2.68"))
def round_(_: Scope, value: Value, decimals: Value = 0) -> Number:
    """Rounds to so many decimals. A half goes away from zero."""
    return _rounded(value, decimals, decimal.ROUND_HALF_UP)


@function("Round up", "2.1 | round_up", 3)
def round_up(_: Scope, value: Value, decimals: Value = 0) -> Number:
    """Rounds to the next higher number."""
    return _rounded(value, decimals, decimal.ROUND_CEILING)


@function("Round down", "2.9 | round_down", 2)
def round_down(_: Scope, value: Value, decimals: Value = 0) -> Number:
    """Rounds to the next lower number."""
    return _rounded(value, decimals, decimal.ROUND_FLOOR)


@function("Without its sign", "(0 - 4) | abs", 4)
def abs_(_: Scope, value: Value) -> Number:
    """Makes a negative number positive."""
    return calculate(lambda signed, _: EXACT.abs(signed), value, 0)


@function("With fixed decimals", "7.5 | decimals(2)", "7.50")
def decimals(_: Scope, value: Value, count: Value = 2) -> str:
    """Writes a number as text with exactly so many decimals."""
    return f"{Decimal(_rounded(value, count, decimal.ROUND_HALF_UP)):.{as_whole(count, 0, 30)}f}"


@function("As money", '1234.5 | money("USD", "en")', "$1,234.50")
def money(scope: Scope, value: Value, currency: Value = None, language: Value = "en") -> str:
    """Writes an amount in a currency such as EUR, the way that a language such as de writes it."""
    from babel import Locale, UnknownLocaleError, numbers

    scope.spend(500)
    try:
        locale = Locale.parse(as_text(language)[:20].replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise wrong_value(language, "is not a language code such as en, de or fr_CH") from None
    with decimal.localcontext(EXACT):
        code = as_text(currency)[:8].upper() if currency else ""
        # Rounded first, or what is left of a sum would be written as -0.00.
        amount = _rounded(value, numbers.get_currency_precision(code), decimal.ROUND_HALF_UP)
        if not code:
            return numbers.format_decimal(amount, "#,##0.00", locale)
        return numbers.format_currency(amount, code, locale=locale)
