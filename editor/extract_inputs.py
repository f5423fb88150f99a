"""The input fields of a new sub flow: those that its nodes read from the data that comes in."""

from collections.abc import Iterator
from functools import cache

from editor.extract_checks import paths_read
from editor.extract_cut import Cut, reached
from editor.preview.examples import Examples, fields_replaced
from editor.preview.fields import type_of
from editor.preview.wrong_types import fields_calculated_with
from runtime.engine.plan import PlannedNode, Port, Wire
from runtime.engine.values import Value
from runtime.nodes.start import Start
from runtime.outgoing.files import is_file

_DESCRIBING = {"type", "choices", "example", "label", "help"}
_MAX_NAME_CHARACTERS = 200


def input_fields(cut: Cut) -> list[dict[str, Value]]:
    """They only describe the data. Converting a field, or filling one in, would change what the nodes are given."""
    plan, entry = cut.survey.plan, cut.entries[0]
    examples, start = Examples(plan, cut.file), plan.starts[0].settings if plan.starts else None
    declared = {field.name: field for field in start.fields} if isinstance(start, Start) else {}
    fields: dict[str, dict[str, Value]] = {}
    for name, type_used in _uses(cut):
        example = examples.at(entry, ("payload", name))
        if name in declared and example == examples.input.get(name):
            fields[name] = declared[name].model_dump(include=_DESCRIBING, exclude_defaults=True)
        elif fields.get(name, {}).get("type", "text") == "text":
            shown = type_used if type_used != "text" else type_of(example)
            fields[name] = {"type": "file" if is_file(example) else shown or "text"}
    return [{"name": name, **field, "converts": False, "fills": False} for name, field in fields.items()]


def _uses(cut: Cut) -> Iterator[tuple[str, str]]:
    """Each field's name, and the type that its use suggests."""
    replaced = cache(fields_replaced)

    @cache
    def holding(name: str) -> set[PlannedNode]:
        def keeps(port: Port, wire: Wire) -> bool:
            return wire.target in cut and (names := replaced(port)) is not None and name not in names

        return reached(cut.entries, keeps)

    for node in cut.nodes:
        numbers = {path for template in node.templates for _, path in fields_calculated_with(template)}
        for path in paths_read(cut.file.nodes[node.index].config):
            match path:
                case ("payload", str(name), *rest) if 0 < len(name) <= _MAX_NAME_CHARACTERS and node in holding(name):
                    nested = "list" if rest and isinstance(rest[0], int) else "object"
                    yield name, nested if rest else "number" if path in numbers else "text"
