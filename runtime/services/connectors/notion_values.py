"""Notion's properties as plain values, and back."""

from collections.abc import Callable

from runtime.engine.errors import TooLarge
from runtime.engine.formulas.comparing import as_date, as_truth
from runtime.engine.formulas.numbers import as_number
from runtime.engine.scope import Scope
from runtime.engine.values import Value, as_text, is_empty, wrong_value

_TEXT_CHARACTERS = 1000
"""Notion takes 2,000 UTF-16 units in a piece, and a character may be two."""
_MAX_PIECES = 100
_REFERENCES_IN_A_PAGE = 25

COMPUTED = frozenset(
    {"formula", "rollup", "unique_id", "button", "verification"}
    | {"created_time", "created_by", "last_edited_time", "last_edited_by"}
)


def text_of(pieces: list[Value]) -> str:
    return "".join(piece["plain_text"] for piece in pieces)


def _person(person: Value) -> Value:
    return person.get("name") or person["id"]


_PLAIN: dict[str, Callable[[Value], Value]] = {
    **dict.fromkeys(["title", "rich_text"], text_of),
    **dict.fromkeys(["select", "status"], lambda option: option["name"]),
    **dict.fromkeys(["created_by", "last_edited_by"], _person),
    **dict.fromkeys(["formula", "rollup"], lambda result: plain(result)),  # noqa: PLW0108 (defined below)
    "array": lambda members: [plain(member) for member in members],
    "multi_select": lambda options: [option["name"] for option in options],
    "date": lambda date: f"{date['start']}/{date['end']}" if date.get("end") else date["start"],
    "people": lambda people: [_person(person) for person in people],
    "relation": lambda pages: [page["id"] for page in pages],
    "files": lambda files: [file[file["type"]].get("url") for file in files],
    "unique_id": lambda key: f"{key['prefix']}-{key['number']}" if key.get("prefix") else key["number"],
}


def plain(typed: Value) -> Value:
    value = typed.get(typed["type"])
    return _PLAIN[typed["type"]](value) if value is not None and typed["type"] in _PLAIN else value


def may_be_cut(typed: Value) -> bool:
    """A page shows only the first 25 relations, people or mentions of a property, and says so only of relations."""
    members = typed[typed["type"]] if typed["type"] in {"people", "title", "rich_text"} else ()
    references = [member for member in members if typed["type"] == "people" or member.get("type") == "mention"]
    return bool(typed.get("has_more")) or len(references) >= _REFERENCES_IN_A_PAGE


def same(kind: str, one: Value, other: Value) -> bool:
    """The link to an uploaded file is signed anew each time that it is read."""
    if kind == "files" and isinstance(one, list) and isinstance(other, list):
        one, other = ([as_text(link).partition("?X-Amz-")[0] for link in links] for links in (one, other))
    return as_text(one) == as_text(other)


def rich_text(text: str) -> list[Value]:
    if len(text) > _TEXT_CHARACTERS * _MAX_PIECES:
        raise TooLarge(f"Notion takes at most {_TEXT_CHARACTERS * _MAX_PIECES:,} characters in one place; shorten it")
    return [{"text": {"content": text[at : at + _TEXT_CHARACTERS]}} for at in range(0, len(text), _TEXT_CHARACTERS)]


def _members(value: Value) -> list[str]:
    """No option of Notion's may hold a comma."""
    members = value if isinstance(value, list) else as_text(value).split(",")
    return [text for member in members if (text := as_text(member).strip())]


def _moment(scope: Scope, text: str) -> str:
    """Notion would take a time without an offset for UTC."""
    moment = as_date(text, scope.zone)
    return moment.isoformat() if ":" in text else moment.date().isoformat()


def typed(scope: Scope, kind: str, value: Value) -> Value:
    """What stands under the property's type when it is written."""
    match kind:
        case "title" | "rich_text":
            return rich_text(as_text(value))
        case "checkbox":
            return not is_empty(value) and as_truth(value)
        case "multi_select":
            return [{"name": name} for name in _members(value)]
        case "relation" | "people":
            return [{"id": id_} for id_ in _members(value)]
        case "files":
            links = value if isinstance(value, list) else [value] if value else []
            return [{"name": as_text(link)[-100:], "external": {"url": as_text(link)}} for link in links]
    return None if is_empty(value) else _single(scope, kind, value)


def _single(scope: Scope, kind: str, value: Value) -> Value:
    match kind:
        case "number":
            return as_number(value)
        case "select" | "status":
            return {"name": as_text(value)}
        case "date":
            ends = as_text(value).split("/")
            if len(ends) > 2:
                raise wrong_value(value, "is not a date written like 2030-12-31")
            return dict(zip(("start", "end"), (_moment(scope, end) for end in ends), strict=False))
        case "url" | "email" | "phone_number":
            return as_text(value)
        case "place" if isinstance(value, dict):
            return value
    raise wrong_value(value, f"cannot be written to a property of the type {kind}")


def condition(scope: Scope, name: str, kind: str, value: Value) -> Value:
    if kind == "checkbox":
        test = {"equals": typed(scope, kind, value)}
    elif kind in COMPUTED - {"unique_id"} or kind == "files":
        raise wrong_value(name, "is a property that cannot be looked in here; put a Filter after this step")
    elif is_empty(value):
        test = {"is_empty": True}
    elif kind in {"multi_select", "relation", "people"}:
        test = {"contains": as_text(value)}
    elif kind == "date":
        test = {"equals": _moment(scope, as_text(value))}
    elif kind in {"number", "unique_id"}:
        test = {"equals": as_number(as_text(value).rpartition("-")[2] if kind == "unique_id" else value)}
    else:
        test = {"equals": as_text(value)}
    return {"property": name, kind: test}
