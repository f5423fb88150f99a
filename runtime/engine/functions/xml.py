"""The function that reads XML."""

from xml.parsers import expat

from runtime.engine.formulas.comparing import paid_text
from runtime.engine.functions.declaring import Group
from runtime.engine.scope import ROW_COST, Scope
from runtime.engine.values import MAX_NESTING, Value, as_text, wrong_value

function = Group("General", ("text",))


@function("Read XML", """'<tea id="7"><size>L</size></tea>' | from_xml""", {"tea": {"@id": "7", "size": "L"}})
def from_xml(scope: Scope, value: Value, lists: Value = "") -> Value:
    """Turns XML into fields of text, with @ before an attribute's name and #text for the text beside them. An element
    that repeats becomes a list. Name those that may repeat, as in from_xml("item"), to get a list of one too."""
    source = paid_text(scope, value).lstrip("\ufeff \t\r\n")
    scope.spend(6 * len(source))
    names = lists if isinstance(lists, list) else as_text(lists).split(",")
    listed = {as_text(name).strip() for name in names}
    open_elements: list[tuple[dict[str, Value], list[str]]] = [({}, [])]

    def start(_: str, attributes: dict[str, str]) -> None:
        scope.spend(2 * ROW_COST * (1 + len(attributes)))
        if 2 * len(open_elements) > MAX_NESTING:
            raise wrong_value(value, "is nested too deeply")
        open_elements.append(({f"@{name}": text for name, text in attributes.items()}, []))

    def end(name: str) -> None:
        fields, pieces = open_elements.pop()
        text, parent = "".join(pieces).strip(), open_elements[-1][0]
        element = fields | {"#text": text} if fields and text else fields or text or None
        if name not in parent:
            parent[name] = [element] if name in listed else element
        elif isinstance(parent[name], list):
            parent[name].append(element)
        else:
            parent[name] = [parent[name], element]

    def add_text(text: str) -> None:
        open_elements[-1][1].append(text)

    def refuse_entity(*_: object) -> None:
        raise wrong_value(value, "is XML with entities of its own, which are not read")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = add_text
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(source, True)
    except expat.ExpatError as error:
        raise wrong_value(value, f"is not XML ({error})") from None
    return open_elements[0][0]
