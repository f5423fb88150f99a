"""Declaring a function."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

from jinja2 import nodes

from runtime.engine.errors import StepError
from runtime.engine.formulas.fields import Formula
from runtime.engine.formulas.syntax import lone_formula, parse_template
from runtime.engine.scope import Scope
from runtime.engine.values import Value, as_text

_Body = TypeVar("_Body", bound=Callable[..., Value])


@dataclass(frozen=True)
class Function:
    name: str
    title: str
    group: str
    takes: tuple[str, ...]
    example: str
    result: Value
    body: Callable[..., Value]
    forgives_missing: bool

    @property
    def help(self) -> str:
        return " ".join((self.body.__doc__ or "").split())

    @property
    def arguments(self) -> list[dict[str, Value]]:
        """Those after the first, each with its value in the example if it has one there."""
        parameters = list(inspect.signature(self.body).parameters.values())[2:]
        used = lone_formula(parse_template(f"{{{{ {self.example} }}}}"))
        given = used.args if isinstance(used, nodes.Filter) and used.name == self.name else []
        return [
            {
                "name": parameter.name.replace("_", " "),
                "required": parameter.default is parameter.empty,
                "example": example and as_text([_literal(example)])[1:-1],
            }
            for parameter, example in zip_longest(parameters, given)
        ]

    def accepts(self, count: int, names: Iterable[str]) -> bool:
        try:
            inspect.signature(self.body).bind(None, *range(count), **dict.fromkeys(names))
        except TypeError:
            return False
        return True

    def bind(self, arguments: list[Formula], named: dict[str, Formula]) -> Formula:
        body = self.body

        def call(scope: Scope) -> Value:
            values = [scope]
            for argument in arguments:
                values.append(argument(scope))  # noqa: PERF401 (a comprehension costs a call)
            options = named and {name: argument(scope) for name, argument in named.items()}
            try:
                return body(*values, **options) if options else body(*values)
            except (ArithmeticError, ValueError):
                raise StepError(f"“{self.title}” was given a number or date that is out of range") from None

        return call


def _literal(tree: nodes.Node) -> Value:
    return tree.value if isinstance(tree, nodes.Const) else [_literal(member) for member in tree.iter_child_nodes()]


FUNCTIONS: dict[str, Function] = {}


@dataclass(frozen=True)
class Group:
    title: str
    takes: tuple[str, ...]

    def __call__(
        self,
        title: str,
        example: str,
        result: Value,
        *,
        takes: tuple[str, ...] | None = None,
        forgives_missing: bool = False,
    ) -> Callable[[_Body], _Body]:
        """The body takes the scope, then the value before the bar. Its docstring is its help."""

        def declare(body: _Body) -> _Body:
            name = body.__name__.rstrip("_")
            types = self.takes if takes is None else takes
            FUNCTIONS[name] = Function(name, title, self.title, types, example, result, body, forgives_missing)
            return body

        return declare
