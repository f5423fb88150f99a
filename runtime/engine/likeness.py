"""What a retry knows a loop's item by, when the item is not quite as it was in an earlier try."""

from collections.abc import Iterable
from functools import lru_cache

from jinja2 import nodes

from runtime.engine.formulas.syntax import parse_template
from runtime.engine.functions import FUNCTIONS
from runtime.engine.plan import Plan
from runtime.engine.templates import Templates
from runtime.engine.values import Value


@lru_cache(maxsize=64)
def stamped_fields(plan: Plan) -> frozenset[str]:
    """Those that the flow fills with the time, a random value or the run's id, and so anew in each try."""
    fields = (field for node in plan.nodes.values() if node.settings for field in node.settings.fields_set().items())
    return frozenset(name for name, setting in fields if _is_stamp(setting))


def _is_stamp(setting: Value) -> bool:
    (templates := Templates(has_item=True)).value(setting)
    formulas = [piece for source in templates.sources for piece in parse_template(source) if not isinstance(piece, str)]
    names = {named.name for named in nodes.Output(formulas).find_all((nodes.Name, nodes.Filter))}  # type: ignore[attr-defined]
    return any(name == "run" or (name in FUNCTIONS and FUNCTIONS[name].draws) for name in names)


def id_field(items: list[Value], stamped: frozenset[str]) -> str | None:
    """The field called id, if it tells all the items apart."""
    names: Iterable[str] = items[0] if isinstance(items[0], dict) else ()
    name = next((name for name in names if name.lower() in {"id", "_id"} and name not in stamped), None)
    ids = {one for item in items if name and isinstance(item, dict) and isinstance(one := item.get(name), str | int)}
    return name if len(ids - {""}) == len(items) else None


def likeness(item: Value, id_name: str | None, stamped: frozenset[str]) -> Value:
    if id_name:
        return {id_name: item[id_name]}
    if isinstance(item, dict) and not stamped.isdisjoint(item):
        return {name: field for name, field in item.items() if name not in stamped}
    return item
