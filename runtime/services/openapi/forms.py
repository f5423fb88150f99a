"""An operation's parameters and body, as inputs."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from runtime.engine.formulas.words import field_label
from runtime.engine.values import Value, shorten
from runtime.services.openapi.schemas import Schemas, Shape, fields_of, options_in, prose, text_of
from runtime.services.operations import Encoding, Input, Place, ValueType

MAX_INPUTS = 150
"""Optional ones beyond it are given under “More fields” and the like."""
_IN_SIGHT = 8
_MAX_CHOICES = 100
_MAX_UNFOLDED = 12
_SIGNS = {"form": ",", "spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
_TAKEN = frozenset({"connection", "address", "paging", "repeatSafe", "constructor", "toString", "valueOf", "match"})
_EXTRA_PAIRS = (
    Input("moreQuery", "More in the address", "Added after a question mark.", "pairs", place="query", advanced=True),
    Input("moreHeaders", "More headers", type="pairs", place="header", advanced=True),
)
_READ_ONLY = "Fill it in only to refer to something that exists."
_MORE_FIELDS = Input("moreFields", "More fields", "Added to what is sent.", "object", place="body", advanced=True)


def label_for(name: str) -> str:
    words = re.sub(r"(?i)\b(id|url|api)\b", lambda word: word[0].upper(), field_label(name[:100]).replace("-", " "))
    words = " ".join(words.removesuffix("[]").split()) or "Value"
    return words[0].upper() + words[1:]


def _input(schemas: Schemas, at: tuple[str, ...], place: Place, shape: Shape, *, required: bool) -> Input:
    schemas.spend(10)
    words, value_type = shape.words, shape.type
    options = options_in(words)
    fits = len(options) <= _MAX_CHOICES and value_type in {"text", "integer"}
    choices = {text: text for option in options if (text := text_of(option))} if fits else {}
    help_text = prose(words.get("description"), 300)
    inner = schemas.shape(words.get("items")) if value_type == "list" else shape
    if inner.properties:
        names = shorten(", ".join(text_of(name) for name, _ in zip(inner.properties, range(30), strict=False)), 200)
        help_text = f"{help_text} Fields: {names}.".strip()
    if value_type == "list" and inner.type in {"text", "integer", "number"}:
        help_text = f"{help_text} A list, or values with commas between.".strip()
    example = text_of(words.get("default")) or text_of(words.get("example"))
    return Input(
        name=re.sub(r"[^A-Za-z0-9_]+", "_", "_".join(at)).strip("_")[:60] or "value",
        label=" › ".join(map(label_for, at)) or "Data to send",
        help=help_text,
        type=_in_place(value_type, place),
        required=required,
        place=place,
        at=at,
        members=_in_place(inner.type, place) if value_type == "list" else "any",
        choices=choices,
        placeholder=shorten(example, 60),
    )


def _in_place(value_type: ValueType, place: Place) -> ValueType:
    return "text" if value_type == "file" and place != "body" else value_type


def parameter_input(schemas: Schemas, parameter: dict[str, Value], place: Place) -> Input:
    content = fields_of(next(iter(fields_of(parameter.get("content")).values()), None))
    shape = schemas.shape(parameter.get("schema", content.get("schema")))
    words = shape.words | {name: parameter[name] for name in ("description", "example") if name in parameter}
    value_type = "text" if shape.type == "any" and place != "query" else shape.type
    required = place == "path" or parameter.get("required") is True
    given = _input(
        schemas, (text_of(parameter["name"]),), place, Shape(value_type, words, shape.properties), required=required
    )
    style = "json" if content else _style(parameter)
    return given if style == "," and place != "query" else replace(given, style=style)


def _style(declared: dict[str, Value]) -> str:
    """Of a parameter, or of a form's field by its encoding."""
    style = text_of(declared.get("style")) or "form"
    if style == "deepObject":
        return "deep"
    return "" if declared.get("explode", style == "form") is not False else _SIGNS.get(style, ",")


def field_styles(schemas: Schemas, content: Value, send: Encoding) -> dict[str, str]:
    if send not in {"form", "multipart"}:
        return {}
    encodings, styles = fields_of(fields_of(content).get("encoding")), {}
    for name, schema in schemas.shape(fields_of(content).get("schema")).properties.items():
        encoding, is_typed = fields_of(encodings.get(name)), schemas.shape(schema).type != "any"
        if "style" in encoding or "explode" in encoding:
            styles[text_of(name)] = _style(encoding)
        elif "json" in text_of(encoding.get("contentType")) or (send == "form" and not is_typed):
            styles[text_of(name)] = "json"
    return {name: style for name, style in sorted(styles.items()) if style}


def body_inputs(schemas: Schemas, schema: Value, send: Encoding, *, required: bool) -> list[Input]:
    shape = schemas.shape(schema)
    if send == "file":
        return [Input("file", "File or text", "Sent as it is.", "file", required, "body")]
    if shape.properties:
        inputs = list(_unfolded(schemas, shape, (), required=required, levels=0 if send == "multipart" else 2))
        return [*inputs, _MORE_FIELDS]
    whole = _input(schemas, (), "body", shape, required=required and shape.type != "object")
    return [replace(whole, name="body", type=whole.type if send == "json" else "object")]


def _unfolded(schemas: Schemas, shape: Shape, at: tuple[str, ...], *, required: bool, levels: int) -> Iterator[Input]:
    """A small object gets an input for each of its fields."""
    for name, schema in shape.properties.items():
        inner, needed = schemas.shape(schema), required and name in shape.required
        if inner.words.get("readOnly") is True:
            # By the standard it is required of replies only. But some services want it to refer to something by its ID.
            if name in shape.required:
                given = _input(schemas, (*at, text_of(name)), "body", inner, required=False)
                yield replace(given, help=f"{_READ_ONLY} {given.help}".strip(), advanced=not at)
            continue
        is_plain = not inner.words.get("additionalProperties") and (not needed or inner.required)
        if levels and is_plain and 0 < len(inner.properties) <= _MAX_UNFOLDED:
            yield from _unfolded(schemas, inner, (*at, text_of(name)), required=needed, levels=levels - 1)
        else:
            yield _input(schemas, (*at, text_of(name)), "body", inner, required=needed)


def arranged(inputs: list[Input]) -> tuple[Input, ...]:
    """What is required comes first, a long form is folded, and every setting gets a name of its own."""
    extras = [*(given for given in inputs if given is _MORE_FIELDS), *_EXTRA_PAIRS]
    own = sorted(
        (given for given in inputs if given is not _MORE_FIELDS), key=lambda given: (not given.required, given.advanced)
    )
    taken, named = {*_TAKEN, *(given.name for given in extras)}, []
    for position, given in enumerate(own[:MAX_INPUTS]):
        name = given.name
        while name in taken:
            name = f"{given.place}_{name}"
        taken.add(name)
        named.append(
            replace(given, name=name, advanced=given.advanced or (position >= _IN_SIGHT and not given.required))
        )
    return (*named, *extras)
