"""From the text of a template to its pieces: plain text, and syntax trees of formulas."""

import re
from decimal import Decimal
from functools import lru_cache

import jinja2
from jinja2 import nodes
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser

from runtime.engine.errors import BadFormula
from runtime.engine.formulas.fields import NAMES
from runtime.engine.values import shorten

MAX_FORMULA_CHARACTERS = 4000
MAX_FORMULA_DEPTH = 60

_JINJA = jinja2.Environment(autoescape=True)  # Only its lexer and parser are used.
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""", re.DOTALL)
_STRING_OR_BRACE = re.compile(_STRING.pattern + "|[{}]", re.DOTALL)
_STATEMENT = re.compile(r"\{%[-+]?\s*+(?:if|for|set|include|import|macro|block|extends|raw|with)\b")
_KNOWN = "|".join([*NAMES, "null", "[Nn]one", "[Tt]rue", "[Ff]alse"])
_DASHED_NAME = re.compile(rf"\.([^\W\d]\w*+-(?!(?:{_KNOWN})\b)[^\W\d][\w-]*+)(?!\s*\()")
_SPACED_NAME = rf"\.([^\W\d]\w*+(?: (?!(?:and|or|not|in|is|if|else|{_KNOWN})\b)\w++)++)"
_SLIPS = {
    r"[“”„‘’«»]": "Use straight quotes, ' or \", in place of curly ones.",
    r"""["']""": "Close its quote.",
    r"\$": "A field is written without $, as in payload.name.",
    r"&&": "Write “and” in place of &&.",
    r"\|\|": "Write “or” in place of ||.",
    r"&": "Write ~ to join text.",
    r"[=!]==|<>": "Write == or != to compare.",
    r"!(?!=)": "Write “not” in place of !.",
    r"\?[?.]": "For a field that may be missing, write payload.name | default('…').",
    r"\?": "Write a choice as “a if test else b”.",
    _SPACED_NAME: "A name with a space goes in brackets, as in payload['\\1'].",
}
"""What people bring along from other tools, and what to write instead. They explain a formula that cannot be read."""


@lru_cache(maxsize=8192)
def parse_template(source: str) -> tuple[str | nodes.Expr, ...]:
    """Jinja's own splitting is not used: it rewrites newlines, hides `{# … #}` and reads `{{-1}}` as 1."""
    pieces: list[str | nodes.Expr] = []
    position = 0
    while (opening := source.find("{{", position)) >= 0:
        closing = _find_closing(source, opening + 2)
        pieces += source[position:opening], _parse_formula(source[opening + 2 : closing])
        position = closing + 2
    pieces.append(source[position:])
    if any(isinstance(piece, str) and _STATEMENT.search(piece) for piece in pieces):
        raise BadFormula("“{% … %}” does nothing here. Use an If or For Each node, or “a if test else b” in a formula.")
    return tuple(piece for piece in pieces if piece != "")


def lone_formula(pieces: tuple[str | nodes.Expr, ...]) -> nodes.Expr | None:
    """The formula of a template that is exactly one formula, spaces aside."""
    solid = [piece for piece in pieces if not (isinstance(piece, str) and piece.isspace())]
    return solid[0] if len(solid) == 1 and not isinstance(solid[0], str) else None


def with_formulas_blanked(source: str) -> str:
    """As long as the source, with a brace for each character of a formula. One that is not closed runs to the end."""
    text = ""
    while (opening := source.find("{{", len(text))) >= 0:
        try:
            end = _find_closing(source, opening + 2) + 2
        except BadFormula:
            end = len(source)
        text += source[len(text) : opening] + "{" * (end - opening)
    return text + source[len(text) :]


def _find_closing(source: str, start: int) -> int:
    depth = 0
    for token in _STRING_OR_BRACE.finditer(source, start, start + MAX_FORMULA_CHARACTERS):
        if depth <= 0 and source.startswith("}}", token.start()):
            return token.start()
        depth += {"{": 1, "}": -1}.get(token[0], 0)
    if len(source) > start + MAX_FORMULA_CHARACTERS:
        raise BadFormula(f"A formula holds at most {MAX_FORMULA_CHARACTERS:,} characters. Split it over two steps.")
    raise BadFormula(f"The formula “{shorten(source[start:].strip(), 40)}” is not closed. End it with }}}}.")


def _parse_formula(source: str) -> nodes.Expr:
    shown = f"The formula “{shorten(source.strip(), 60)}”"
    if not source.strip():
        raise BadFormula("A formula is empty. Put a field in it, or remove it.")
    unquoted = _STRING.sub("()", source)
    parser, tokens = Parser(_JINJA, ""), None
    try:
        parser.stream = tokens = _tokens(source)
        tree = parser.parse_expression()
        too_deep = _depth(tree) > MAX_FORMULA_DEPTH
    except RecursionError:
        too_deep = True
    except (jinja2.TemplateSyntaxError, ValueError, ArithmeticError):
        if not (fix := _fix_for(unquoted)) and tokens is not None and tokens.closed:
            raise BadFormula(f"{shown} is unfinished. Add what is missing at its end.") from None
        raise BadFormula(f"{shown} cannot be read. {fix or 'Check its signs, brackets and quotes.'}") from None
    if too_deep:
        raise BadFormula(f"{shown} has too many parts inside one another. Split it over two steps.")
    if not parser.stream.eos:
        extra = parser.stream.current.value
        fix = "Write == to compare." if extra == "=" else _fix_for(unquoted) or "Put a sign before it, or remove it."
        raise BadFormula(f"{shown} cannot be read from “{extra}” on. {fix}")
    if dashed := _DASHED_NAME.search(unquoted):
        raise BadFormula(
            f"{shown} reads a dash as minus. A name with one goes in brackets, as in payload['{dashed[1]}']. "
            "To subtract, write both fields in full."
        )
    return tree


def _fix_for(unquoted: str) -> str | None:
    return next((found.expand(fix) for slip, fix in _SLIPS.items() if (found := re.search(slip, unquoted))), None)


def _tokens(source: str) -> TokenStream:
    """Jinja's tokens, with fractions as the decimals that were typed instead of floats."""
    raw = list(_JINJA.lexer.tokeniter(source, None, state="variable"))
    fractions = (Decimal(text) for _, kind, text in raw if kind == "float")
    tokens = [
        Token(token.lineno, "float", next(fractions)) if token.type == "float" else token  # type: ignore[arg-type]
        for token in _JINJA.lexer.wrap(raw)
    ]
    for token in tokens:
        if token.type in {"string", "integer"}:
            str(token.value).encode()  # Refuses lone surrogates and overlong integers, which cannot be stored.
    return TokenStream(tokens, None, None)


def _depth(tree: nodes.Node) -> int:
    return 1 + max(map(_depth, tree.iter_child_nodes()), default=0)


def field_path(tree: nodes.Node) -> tuple[str | int, ...] | None:
    """("payload", "rows", 0) for `payload.rows[0]`; None for anything but a plain field."""
    match tree:
        case nodes.Name():
            return (tree.name,)
        case (
            nodes.Getattr(node=inner, attr=key) | nodes.Getitem(node=inner, arg=nodes.Const(value=str() | int() as key))
        ):
            path = field_path(inner)
            return path and (*path, key)
    return None
