"""What runs in the sandbox before each script: the functions that `translating` puts into it."""

# Builtins are bound as arguments, because a script is free to call a variable of its own `type` or `list`.
# `mark` is a text that no data holds. It lets a decimal pass through `json.dumps` with all its digits.
PRELUDE = """
def _circus_prelude(mark, abs=abs, bytes=bytes, float=float, format=format, int=int, isinstance=isinstance, len=len,
                    list=list, max=max, round=round, str=str, tuple=tuple, type=type):
    import datetime, decimal, json
    Decimal, context = decimal.Decimal, decimal.getcontext()
    context.prec, context.rounding = 1000, decimal.ROUND_HALF_UP

    def exact(value):
        return Decimal(str(value)) if type(value) is float else value

    def fraction(value=0):
        float(value)
        return Decimal(value) if isinstance(value, (str, int)) else exact(value)

    def floats(value):
        if isinstance(value, (list, tuple)):
            return [floats(member) for member in value]
        return float(value) if type(value) is Decimal else value

    def cut_if_endless(number):
        if type(number) is not Decimal or len(str(number)) < 1000:
            return number
        context.prec = 28 + max(number.adjusted(), 0)
        number = +number
        context.prec = 1000
        return number

    def divide(left, right):
        if not (isinstance(left, (int, Decimal)) and isinstance(right, (int, Decimal))):
            return exact(left / right)
        if not right:
            raise ZeroDivisionError("division by zero")
        quotient = cut_if_endless(Decimal(left) / right)
        return quotient + 0 if quotient.adjusted() < 999 else quotient  # Or 119 / 1.19 would be written 1E+2.

    def in_digits(value):
        return format(value, "f") if type(value) is Decimal and abs(value.adjusted()) < 1000 else value

    def remainder(left, right):
        rest = left % right
        return rest + right if type(rest) is Decimal and rest and (rest < 0) != (right < 0) else rest

    def floor_divide(left, right):
        whole = left // right
        return (left - remainder(left, right)) // right if type(whole) is Decimal else whole

    def power(base, exponent):
        if exponent != int(exponent):
            return exact(float(base) ** float(exponent))
        return cut_if_endless((Decimal(base) if exponent < 0 else base) ** exponent)

    def timedelta(days=0, seconds=0, microseconds=0, milliseconds=0, minutes=0, hours=0, weeks=0):
        seconds += (((weeks * 7 + days) * 24 + hours) * 60 + minutes) * 60
        return datetime.timedelta(microseconds=round((seconds * 1000 + milliseconds) * 1000 + microseconds))

    def plain(value):
        if type(value) is Decimal:
            if not value.is_finite():
                raise ValueError(f"{value} is not a number that can be sent on")
            return f"<{mark}{in_digits(value)}{mark}>"
        if isinstance(value, (datetime.datetime, datetime.date, datetime.time)):
            return value.isoformat()
        try:
            if not isinstance(value, bytes):
                return list(value)
        except TypeError:
            pass
        raise TypeError(f"{type(value).__name__} cannot be sent on; make it text, a number, a list or a dict")

    def dumps(value, default=None, **options):
        def written(member):
            return default(member) if default and type(member) is not Decimal else plain(member)
        return json.dumps(value, default=written, **options).replace(f'"<{mark}', "").replace(f'{mark}>"', "")

    def loads(text, parse_float=Decimal):
        return json.loads(text, parse_float=parse_float)

    def send(value):
        return dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":"))

    return (Decimal, exact, fraction, floats, divide, in_digits, remainder, floor_divide, power, timedelta, dumps,
            loads, send)

(_circus_Decimal, _circus_exact, _circus_fraction, _circus_floats, _circus_divide, _circus_in_digits,
 _circus_remainder, _circus_floor_divide, _circus_power, _circus_timedelta, _circus_dumps, _circus_loads, _circus_send
) = _circus_prelude(_circus_mark)
Decimal = _circus_Decimal
"""
