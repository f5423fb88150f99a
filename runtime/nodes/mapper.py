from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, TypeAlias

from pydantic import AfterValidator

from runtime.engine.effects import ERROR, NEXT, Act, Send
from runtime.engine.forms import Form
from runtime.engine.formulas.fields import NAMES
from runtime.engine.formulas.words import Words, field_label
from runtime.engine.node import Example, Kind, Node
from runtime.engine.scope import Scope
from runtime.engine.templates import Pairs, Templates, Toggle, typed_pairs
from runtime.engine.values import MAX_NESTING, Value


def _are_names(fields: Pairs) -> Pairs:
    for name in typed_pairs(fields):
        if not name.strip() or name.count(".") >= MAX_NESTING:
            raise ValueError("Give every field a name.")
    return fields


Fields: TypeAlias = Annotated[Pairs, AfterValidator(_are_names)]


def _path(name: str) -> list[str]:
    """A dot nests, unless it is only punctuation, as in "Order no." and "Price incl. VAT"."""
    return name.split(".") if all(name.split(".")) and ". " not in name else [name]


def compile_patch(
    fields: Pairs, templates: Templates, kept_from: Callable[[Scope], Value] | None
) -> Callable[[Scope], dict[str, Value]]:
    """The function gives the top-level fields to set. `kept_from` gives the object whose nested fields are to stay."""
    values = templates.pairs(fields)
    paths = {name: _path(name) for name in typed_pairs(fields)}
    if all(len(path) == 1 for path in paths.values()):
        return values

    def patch(scope: Scope) -> dict[str, Value]:
        kept = holder if kept_from and type(holder := kept_from(scope)) is dict else {}
        made: dict[str, Value] = {}
        for name, value in values(scope).items():
            first, *rest = [name] if name in kept else paths[name]
            made[first] = _with_field(made.get(first, kept.get(first)), rest, value)
        return made

    return patch


def _with_field(holder: Value, path: list[str], value: Value) -> Value:
    if not path:
        return value
    fields = holder if isinstance(holder, dict) else {}
    return {**fields, path[0]: _with_field(fields.get(path[0]), path[1:], value)}


def by_top_name(fields: Pairs) -> dict[str, Value]:
    settings: defaultdict[str, list[Value]] = defaultdict(list)
    for name, setting in typed_pairs(fields).items():
        settings[_path(name)[0]].append(setting)
    return settings


def describe_fields(fields: Pairs, words: Words) -> str:
    if isinstance(fields, str):
        return f"the fields of {words(fields)}"
    return ", ".join(f"{field_label(name)} to {words(value)}" for name, value in list(fields.items())[:5])


class Mapper(Node):
    kind = Kind(
        type="MAPPER",
        title="Mapper",
        group="Data",
        icon="pencil-line",
        summary="Set or work out fields",
        help="Adds fields to the data, or changes them. All of them are worked out from the data as it arrives, so "
        "one cannot use another from the same step. A name with a dot, such as customer.city, sets a field inside "
        "another, unless a space follows the dot or the data has a field of just that name.",
        synonyms=(
            "set",
            "calculate",
            "work out",
            "formula",
            "edit",
            "rename",
            "add field",
            "change",
            "multiply",
            "tidy",
            "clean up",
            "format",
        ),
        example=Example(
            "Work out a total.",
            {"fields": {"total": "{{ payload.quantity * payload.price }}"}},
            {"quantity": 3, "price": 20},
        ),
    )

    fields: Annotated[Fields, Form("Fields to set", "pairs")] = {}
    keep: Annotated[Toggle, Form("Keep the other fields", "toggle")] = True

    def compile(self, templates: Templates) -> Act:
        return templates.by_toggle(self.keep, partial(self._compile_as, templates))

    def _compile_as(self, templates: Templates, keep: bool) -> Act:
        patch_for = compile_patch(self.fields, templates, NAMES["payload"] if keep else None)

        def act(scope: Scope) -> Send:
            payload = scope.payload
            if keep and type(payload) is dict:
                patch = patch_for(scope)
                return NEXT, payload | patch, patch
            return NEXT, patch_for(scope), None

        return act

    def describe(self, words: Words) -> str:
        if not self.fields:
            return "No fields set yet"
        return f"Set {describe_fields(self.fields, words)}" + ("" if self.keep else ", and drop the rest")

    def fields_set(self) -> Mapping[str, Value]:
        return by_top_name(self.fields)

    def provides(self, port: str, incoming: frozenset[str] | None) -> frozenset[str] | None:
        if port == ERROR or (self.keep and incoming is None):
            return incoming
        if isinstance(self.fields, str):
            return None
        own = frozenset(self.fields_set())
        return own | incoming if self.keep and incoming else own
