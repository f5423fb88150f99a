"""People type a field's bare name in a formula, which the editor makes a chip of, unless it is misspelt."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from editor.flow_files.needs import texts_in
from editor.preview.examples import Examples
from runtime.engine.errors import BadFormula
from runtime.engine.flowfile import FlowFile
from runtime.engine.formulas.fields import NAMES, nearest
from runtime.engine.plan import Plan
from runtime.engine.problems import Problem
from runtime.engine.templates import fields_used
from runtime.engine.values import Value, shorten

_LEAST_LIKENESS = 0.6


@dataclass(frozen=True)
class Misspelt:
    word: str
    field: str

    def __str__(self) -> str:
        return f"There is no field “{shorten(self.word, 60)}”. The nearest is “{shorten(self.field, 60)}”."


def misspelt_name(setting: Value, complaint: str, fields: Collection[str]) -> Misspelt | None:
    """The word that the complaint about a setting quotes, if it is nearly the name of one of the fields."""
    for text in texts_in(setting):
        with suppress(BadFormula):
            for word in (str(use.path[0]) for use in fields_used(text)):
                if word not in NAMES and word not in fields and f"“{word}”" in complaint:
                    field = nearest(word, fields, _LEAST_LIKENESS)
                    return Misspelt(word, field) if field else None
    return None


def with_nearest_field(problem: Problem, file: FlowFile, plan: Plan, examples: Examples) -> Problem:
    if problem.code != "BAD_EXPRESSION" or (node := plan.nodes.get(problem.node_id or "")) is None:
        return problem
    misspelt = misspelt_name(file.nodes[node.index].config, problem.message, examples.incoming.get(node, ()))
    return replace(problem, message=f"{node.name}: {misspelt}") if misspelt else problem
