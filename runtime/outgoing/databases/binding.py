"""From SQL with formulas to a statement and its parameters.

No value is ever written into the statement, so a mistake in reading the SQL here can cause an error but no injection.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from runtime.engine.errors import StepError
from runtime.engine.values import MAX_DIGITS, Value, as_text

_HOLE = "\0"
_POSTGRESQL = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/)
    |(?:\b(?P<type>date|time|timestamptz|timestamp(?:\s+with(?:out)?\s+time\s+zone)?|interval|jsonb?|uuid)\s*)?
     (?P<text>\bE'(?:[^'\\]|\\.|'')*+'|(?:\bN)?'(?:[^']|'')*+')
    |(?P<name>"(?:[^"]|"")*+"|(?<!\w)\$(?P<tag>(?:[^\W\d]\w*)?)\$.*?\$(?P=tag)\$)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_MYSQL = re.compile(
    r"""(?P<comment>(?:--(?=\s)|\#)[^\n]*|/\*.*?\*/)
    |(?:\b(?P<type>date|time|timestamp)\s*)?(?P<text>(?:\bN)?'(?:[^'\\]|\\.|'')*+'|"(?:[^"\\]|\\.|"")*+")
    |(?P<name>`(?:[^`]|``)*+`)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_VALUE = re.compile(
    r"""(?P<negated>\bnot\s+)?(?P<in>\bin\b)\s*(?:\(\s*\0\s*\)|\0)
    |(?P<members>\barray\s*\[\s*\0\s*])
    |\b(?P<type>date|time|timestamptz|timestamp|interval)\s+\0(?:\s+(?P<unit>year|month|day|hour|minute|second)\b)?
    |(?P<array>\b(?:any|all)\s*\(\s*)?\0""",
    re.VERBOSE | re.IGNORECASE,
)
_LIKE = re.compile(r"\bi?like\s*$", re.IGNORECASE)
_OWN_ESCAPE = re.compile(r"\s*escape\b", re.IGNORECASE)
_WILDCARD = re.compile(r"[%_\\]")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "%": "\\%", "_": "\\_"}


class Array(list[Value]):
    """A list that PostgreSQL gets as an array."""


@dataclass
class Statement:
    is_mysql: bool
    sql: str = ""
    words: str = ""
    """The SQL without its comments and whatever is in quotes."""
    parameters: list[Value] = field(default_factory=list)

    def marker(self, value: Value) -> str:
        # What a list becomes in PostgreSQL depends on the type that the server wants in its place.
        is_json = isinstance(value, dict) or (isinstance(value, list) and self.is_mysql)
        is_vast = (
            isinstance(value, Decimal) and abs(value.adjusted()) >= MAX_DIGITS
        )  # PyMySQL would write out its zeros.
        self.parameters.append(
            as_text(value) if is_json or is_vast else str(value) if isinstance(value, str) else value
        )
        return "?" if self.is_mysql else f"${len(self.parameters)}{_HOLE}"

    def with_casts(self, casts: Sequence[str]) -> bytes:
        """For PostgreSQL, whose `sql` has room after each parameter for a cast such as ::text."""
        return "".join(map(str.__add__, self.sql.split(_HOLE), [*casts, ""])).encode()


def bind(texts: list[str], values: list[Value], *, is_mysql: bool) -> Statement:
    source, left, statement = _HOLE.join(texts), values[::-1], Statement(is_mysql)
    position = 0
    for token in [*(_MYSQL if is_mysql else _POSTGRESQL).finditer(source), None]:
        code = source[position : token.start() if token else None]
        statement.words += f"{code} "
        statement.sql += _VALUE.sub(lambda found: _bound(found, left.pop(), statement), code)
        if token:
            held = [left.pop() for _ in range(token[0].count(_HOLE))]
            is_pattern = bool(held and _LIKE.search(code[-40:]) and not _OWN_ESCAPE.match(source, token.end()))
            if is_pattern and "%" in token[0]:  # The wildcards are typed, so the data's _ and % are only text.
                held = [_WILDCARD.sub(r"\\\g<0>", as_text(value)) for value in held]
            statement.sql += _quoted(token, held, statement) if held else token[0]
            position = token.end()
    if ";" in statement.words.strip().rstrip("; \t\r\n"):
        raise _mistake("the SQL holds several statements; give each a step of its own")
    return statement


def _mistake(message: str) -> StepError:
    return StepError(message, "SQL_ERROR", did_nothing=True, permanent=True)


def _bound(found: re.Match[str], value: Value, statement: Statement) -> str:
    if found["in"]:
        members = value if isinstance(value, list) else [value]
        if not statement.is_mysql:
            return f" {'<> ALL' if found['negated'] else '= ANY'}({statement.marker(Array(members))})"
        listed = ", ".join(map(statement.marker, members)) or "SELECT NULL FROM DUAL WHERE FALSE"
        return f"{found['negated'] or ''}IN ({listed})"
    if found["members"]:
        listed = ", ".join(map(statement.marker, value if isinstance(value, list) else [value]))
        return f"ARRAY[{listed}]" if listed else " '{}' "
    if kind := found["type"]:
        if statement.is_mysql and kind.upper() == "INTERVAL":
            return f"{kind} {statement.marker(value)} {found['unit'] or ''}"
        text = None if value is None else f"{as_text(value)} {found['unit'] or ''}".strip()
        return _cast(statement.marker(text), kind, statement)
    is_array = found["array"] and isinstance(value, list) and not statement.is_mysql
    return f"{found['array'] or ''} {statement.marker(Array(value) if is_array else value)} "


def _quoted(token: re.Match[str], held: list[Value], statement: Statement) -> str:
    """A text with formulas in it, such as '%{{ name }}%', becomes one parameter as a whole."""
    if token["comment"]:
        return " "
    if token["name"]:
        raise _mistake("a formula can stand for a value, but not for a name or for code; for text, use 'single quotes'")
    text, quote = token["text"], token["text"][-1]
    has_escapes = statement.is_mysql or text[0] in "Ee"
    escape = re.compile(rf"{quote}({quote})|\\(.)" if has_escapes else rf"{quote}({quote})", re.DOTALL)
    parts = [
        escape.sub(lambda found: found[1] or _ESCAPES.get(found[2], found[2]), part)
        for part in text[text.index(quote) + 1 : -1].split(_HOLE)
    ]
    marker = statement.marker("".join(part + as_text(value) for part, value in zip(parts, [*held, ""], strict=True)))
    return _cast(marker, token["type"], statement) if token["type"] else f" {marker} "


def _cast(marker: str, kind: str, statement: Statement) -> str:
    """For DATE '2030-01-31' and its like, where SQL takes a literal but no parameter."""
    return f" CAST({marker} AS {'DATETIME(6)' if statement.is_mysql and kind.upper() == 'TIMESTAMP' else kind}) "
