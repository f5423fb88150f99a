"""The reference pages, written from the catalog that the editor's forms and help come from."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from runtime.api.catalog import describe_catalog
from runtime.engine.values import Value, dump_json

NOTICE = "<!-- Written by `circus reference`. Change the declarations in runtime/, not this page. -->"
TYPES = {"boolean": "yes or no", "object": "group of fields"}
TAKES = {
    "text": "Text, with formulas",
    "value": "A value or formula",
    "json": "Any JSON, with formulas",
    "plain": "Fixed text",
    "secret": "Fixed text, stored encrypted",
    "number": "A fixed number",
    "toggle": "On or off",
    "pairs": "Names, each with a value or formula; or one formula for all",
    "rules": "[Conditions](comparisons.md)",
    "list": "Rows of the settings below",
    "group": "The settings below; off if left out",
    "flow": "A flow's id",
}


def pages() -> dict[str, str]:
    catalog = describe_catalog()
    blocks = {
        "nodes.md": _nodes(catalog["nodes"]),
        "settings.md": _settings(catalog["flowSettings"], catalog["stepSettings"]),
        "functions.md": _functions(catalog["functions"]),
        "comparisons.md": _comparisons(catalog["comparisons"]),
    }
    return {name: "\n\n".join([NOTICE, *page]) + "\n" for name, page in blocks.items()}


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _json(value: Value) -> str:
    return msgspec.json.format(dump_json(value), indent=0).decode()


def _types(types: Iterable[str]) -> str:
    return ", ".join(TYPES.get(name, name) for name in types)


def _by_group(entries: Iterable[Value]) -> dict[str, list[Value]]:
    groups: dict[str, list[Value]] = {}
    for entry in entries:
        groups.setdefault(entry["group"], []).append(entry)
    return groups


def _field_rows(fields: Iterable[Value], lead: str = "") -> Iterator[list[str]]:
    for field in fields:
        choices = "; ".join(f"`{choice['value']}` ({choice['label']})" for choice in field["choices"])
        takes = choices or TAKES.get(field["widget"], f"Chosen in the form ({field['widget']})")
        default = "" if field["default"] in (None, "", [], {}) else f"`{_json(field['default'])}`"
        shown_if = [
            f"Only when `{other}` is {' or '.join(f'`{_json(value)}`' for value in values)}."
            for other, values in field["showIf"].items()
        ]
        yield [
            field["label"],
            f"`{lead}{field['name']}`",
            f"A value of the chosen `{field['typeFrom']}`" if field["typeFrom"] else takes,
            "Required" if field["required"] else default,
            " ".join([field["help"], *shown_if]).strip(),
        ]
        if field["widget"] != "rules":
            yield from _field_rows(
                field["fields"], f"{lead}{field['name']}{'[]' if field['widget'] == 'list' else ''}."
            )


def _field_table(fields: Iterable[Value]) -> str:
    return _table(["Setting", "In the file", "Takes", "Default", "Notes"], _field_rows(fields))


def _nodes(kinds: list[Value]) -> Iterator[str]:
    yield "# Nodes"
    yield "Any node can also have [retries and a timeout](settings.md#a-step). Formulas have [a page](../formulas.md)."
    links = {kind["type"]: f"[{kind['title']}](#{kind['title'].lower().replace(' ', '-')})" for kind in kinds}
    yield _table(["Group", "Node", "Does"], ([kind["group"], links[kind["type"]], kind["summary"]] for kind in kinds))
    for kind in kinds:
        example = kind["example"]
        ports = ", ".join(f"{port['label']} (`{port['name']}`)" for port in kind["ports"]) or "none"
        yield f"## {kind['title']}"
        yield kind["help"]
        yield f"Type: `{kind['type']}`. Ports: {ports}."
        if kind["fields"]:
            yield _field_table(kind["fields"])
        yield f"Example: {example['text']}" + (
            f" What comes in: `{_json(example['input'])}`" if example["input"] else ""
        )
        if example["config"]:
            yield f"```json\n{_json(example['config'])}\n```"


def _settings(of_flow: list[Value], of_step: list[Value]) -> Iterator[str]:
    yield "# Settings of flows and steps"
    yield "## A flow"
    yield "In the editor, under **Flow settings**; in a flow file, under `settings`."
    yield _field_table(of_flow)
    yield "## A step"
    yield "Under **Retries and time** on a node that calls out; in a flow file, beside a node's `config`."
    yield _field_table(of_step)


def _call(function: Value) -> str:
    names = ", ".join(given["name"] + ("" if given["required"] else "?") for given in function["arguments"])
    return f"`{function['name']}({names})`" if names or not function["takes"] else f"`{function['name']}`"


def _functions(functions: list[Value]) -> Iterator[str]:
    yield "# Functions"
    yield (
        "A function works on the value before its bar, which the editor draws as an arrow. "
        "An argument marked `?` may be left out. See [formulas](../formulas.md)."
    )
    for group, members in _by_group(functions).items():
        yield f"## {group}"
        rows = ([f["title"], _call(f), f["help"], f"`{f['example']}`", f"`{_json(f['result'])}`"] for f in members)
        yield _table(["Function", "Written", "Does", "Example", "Gives"], rows)


def _comparisons(comparisons: list[Value]) -> Iterator[str]:
    yield "# Comparisons"
    yield 'A condition is saved as `{"left": …, "op": …, "right": …}`. Both sides take [formulas](../formulas.md).'
    rows = ([c["label"], f"`{c['op']}`", _types(c["types"]), "Yes" if c["needsValue"] else "No"] for c in comparisons)
    yield _table(["Comparison", "`op`", "Suits", "Needs a value"], rows)
    yield "Empty means missing, nothing, empty text, an empty list or no fields. Zero and no are not empty."
    yield "“Is one of” and “is none of” take a list, or values with commas between them: `DE, AT, CH`."
