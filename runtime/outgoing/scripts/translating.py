"""From a script as typed to what the sandbox runs. It is only parsed here, never carried out.

Data arrives with its fractions as decimals, and Python refuses to mix those with floats. So wherever a float would
come about, a decimal is made instead, and `payload["price"] * 1.19` gives what it gives in a formula.
"""

import ast
from contextlib import suppress
from dataclasses import dataclass

from runtime.outgoing.scripts import advice

_REPLACED = {"json.dumps": "dumps", "json.loads": "loads", "datetime.timedelta": "timedelta"}
_OPERATORS = {ast.Div: "divide", ast.FloorDiv: "floor_divide", ast.Mod: "remainder", ast.Pow: "power"}
_GIVE_FLOATS = ("math.", "random.", "statistics.", "time.")
_METHODS_THAT_GIVE_FLOATS = frozenset({"total_seconds", "timestamp"})
_CONSTANTS = frozenset({"math.pi", "math.e", "math.tau", "math.inf"})
_NEED_FLOATS = ("statistics.", "random.uniform", "random.gauss", "time.sleep", "datetime.datetime.")


class BadScript(ValueError):
    pass


@dataclass(frozen=True)
class Program:
    source: str
    fractions: list[str]
    """The numbers with a decimal point, as they were typed. The source knows them as `_circus_0` and so on."""
    names_read: frozenset[str]
    typed_lines: dict[tuple[int, int], int]
    """From a line and column of the source to the line that was typed."""

    def typed_line(self, line: int, column: int) -> int | None:
        before = [place for place in self.typed_lines if place <= (line, column)]
        return self.typed_lines[max(before)] if before else None


def translate(typed: str) -> Program:
    try:
        tree = ast.parse(typed)
        names = frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
        translator = _Translator(typed, tree)
        translator.visit(tree)
        source = ast.unparse(ast.fix_missing_locations(tree))
        lines = _typed_lines(tree, ast.parse(source))
    except SyntaxError as error:
        fix = advice.for_unreadable(error.text or "")
        raise BadScript(f"Line {error.lineno or 1} is not valid Python ({error.msg}). {fix}".rstrip()) from None
    except (RecursionError, MemoryError, ValueError):
        raise BadScript("It is nested too deeply, or holds a character that Python cannot read.") from None
    return Program(source, translator.fractions, names, lines)


def _typed_lines(typed: ast.AST, written: ast.AST) -> dict[tuple[int, int], int]:
    """The two trees have one shape, but only the first knows the lines as they were typed."""
    lines, pairs = {}, [(typed, written)]
    for old, new in pairs:
        if isinstance(old, ast.stmt | ast.expr) and isinstance(new, ast.stmt | ast.expr):
            lines[new.lineno, new.col_offset] = old.lineno
        if not isinstance(old, ast.JoinedStr):  # Places inside an f-string are not to be trusted before Python 3.12.
            pairs += zip(ast.iter_child_nodes(old), ast.iter_child_nodes(new), strict=False)
    return lines


def _own(name: str) -> ast.Name:
    return ast.Name(f"_circus_{name}", ast.Load())


def _call(name: str, place: ast.AST, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(_own(name), list(arguments), []), place)


def _each_through(name: str, arguments: list[ast.expr]) -> list[ast.expr]:
    return [one if isinstance(one, ast.Starred) else _call(name, one, one) for one in arguments]


class _Translator(ast.NodeTransformer):
    def __init__(self, typed: str, tree: ast.AST) -> None:
        self.fractions: list[str] = []
        self._lines = typed.encode().splitlines()
        self._is_in_function = False
        self._imported: dict[str, str] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                within = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self._imported |= {name.asname or name.name: within + name.name for name in node.names}

    def _library_name(self, node: ast.expr) -> str:
        """Such as `math.sqrt`, however it was imported. Empty for what is the script's own."""
        if isinstance(node, ast.Attribute) and (within := self._library_name(node.value)):
            return f"{within}.{node.attr}"
        return self._imported.get(node.id, "") if isinstance(node, ast.Name) else ""

    def visit_Module(self, node: ast.Module) -> ast.AST:
        last = ast.Return(ast.Name("payload", ast.Load()))
        node.body.append(ast.copy_location(last, node.body[-1]) if node.body else last)
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.AST) -> ast.AST:
        was_in_function, self._is_in_function = self._is_in_function, True
        self.generic_visit(node)
        self._is_in_function = was_in_function
        return node

    visit_AsyncFunctionDef = visit_FunctionDef  # noqa: N815

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        if not self._is_in_function:
            node.value = _call("send", node, node.value or ast.Name("payload", ast.Load()))
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not isinstance(node.value, float):
            return node
        digits = repr(node.value)
        with suppress(ValueError, IndexError):
            typed = self._lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode().replace("_", "")
            digits = typed if float(typed) == node.value else digits
        self.fractions.append(digits)
        return ast.copy_location(_own(str(len(self.fractions) - 1)), node)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        if node.format_spec is None and node.conversion == -1:
            node.value = _call("in_digits", node.value, node.value)
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        if any(isinstance(part, ast.Constant) and isinstance(part.value, float) for part in ast.walk(node)):
            raise SyntaxError("compare a fraction with “if”, not with “case”", ("", node.lineno, 0, ""))
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        is_float = node.id == "float" and isinstance(node.ctx, ast.Load)
        return ast.copy_location(_own("Decimal"), node) if is_float else self._as_decimal(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        return self._as_decimal(node)

    def _as_decimal(self, node: ast.Name | ast.Attribute) -> ast.AST:
        is_constant = isinstance(node.ctx, ast.Load) and self._library_name(node) in _CONSTANTS
        return _call("exact", node, node) if is_constant else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        name = _OPERATORS.get(type(node.op))
        return _call(name, node, node.left, node.right) if name else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if not (name := _OPERATORS.get(type(node.op))):
            return node
        target, statements = node.target, []
        for part in ("value", "slice"):  # So that what leads to the target is still worked out only once.
            if hasattr(target, part):
                statements.append(ast.Assign([_own(part)], getattr(target, part)))
                setattr(target, part, _own(part))
        statements.append(ast.Assign([target], _call(name, node, target, node.value)))
        return [ast.copy_location(statement, node) for statement in statements]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = self._library_name(node.func)
        is_type_test = isinstance(node.func, ast.Name) and node.func.id == "isinstance"
        for part in [node.func, *node.args, *(keyword.value for keyword in node.keywords)]:
            if isinstance(part, ast.Name) and part.id == "float" and not is_type_test:
                part.id = "_circus_fraction"
        self.generic_visit(node)
        if name in _REPLACED:
            node.func = ast.copy_location(_own(_REPLACED[name]), node)
        if isinstance(node.func, ast.Name) and node.func.id in {"print", "str"}:
            node.args = _each_through("in_digits", node.args)
        if name.startswith(_NEED_FLOATS):
            node.args = _each_through("floats", node.args)
            for keyword in node.keywords:
                keyword.value = _call("floats", keyword.value, keyword.value)
        gives_float = name.startswith(_GIVE_FLOATS) or getattr(node.func, "attr", "") in _METHODS_THAT_GIVE_FLOATS
        return _call("exact", node, node) if gives_float else node
