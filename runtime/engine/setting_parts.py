"""The parts of a setting in which a secret can stand, read and replaced by name."""

import re
from collections import Counter
from collections.abc import Iterator, MutableMapping
from functools import lru_cache

from runtime.engine.address_parts import escaped_for, parts_of
from runtime.engine.values import Value, as_text

_NAMED_TEXT = re.compile(
    r"""(?<![\w-])(?P<name>[\w-]{1,200}+)(?:
        ["']?\s{0,20}+[:=]\s{0,20}+(?:"(?!\s)((?:[^"\\]|\\.){0,4000}+)"|'(?!\s)((?:[^'\\]|\\.){0,4000}+)')
        | (?:\s[^<>]{0,500}+)?>([^<>]{0,4000}+)(?=</)
        | =([^&\s"'<>;=][^&\s"'<>;]{0,4000}+|(?=&|$))
    )""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"\s*+https?://\S*+\s*+$")


@lru_cache(maxsize=16)
def _named_texts(text: str) -> dict[str, slice]:
    """Those in JSON, XML, a formula or a form that is typed as text. A name that comes again is `key`, then `key#2`."""
    uses: Counter[str] = Counter()
    parts = {}
    for found in _NAMED_TEXT.finditer(text):
        uses[name := found["name"]] += 1
        parts[name if uses[name] == 1 else f"{name}#{uses[name]}"] = slice(*found.span(found.lastindex or 0))
    return parts


class TextParts(MutableMapping[str, Value]):
    """Shows a text among a node's settings as a group of settings, so that a path can lead into it."""

    def __init__(self, holder: MutableMapping[str, Value], name: str) -> None:
        self._holder, self._name = holder, name

    @property
    def text(self) -> str:
        return str(self._holder[self._name])

    def _parts(self) -> dict[str, slice]:
        return _named_texts(self.text)

    def __getitem__(self, name: str) -> str:
        return self.text[self._parts()[name]]

    def __setitem__(self, name: str, value: Value) -> None:
        part = self._parts()[name]
        self._holder[self._name] = self.text[: part.start] + as_text(value) + self.text[part.stop :]

    def __delitem__(self, name: str) -> None:
        self[name] = ""

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts())

    def __len__(self) -> int:
        return len(self._parts())


class AddressParts(TextParts):
    def _parts(self) -> dict[str, slice]:
        return parts_of(self.text)

    def __setitem__(self, name: str, value: Value) -> None:
        super().__setitem__(name, escaped_for(name, as_text(value)))


class _Members(MutableMapping[str, Value]):
    """A list, with its members' numbers for names."""

    def __init__(self, members: list[Value]) -> None:
        self._members = members

    def _index(self, name: str) -> int:
        if not (name.isdecimal() and int(name[:9]) < len(self._members)):
            raise KeyError(name)
        return int(name[:9])

    def __getitem__(self, name: str) -> Value:
        return self._members[self._index(name)]

    def __setitem__(self, name: str, value: Value) -> None:
        self._members[self._index(name)] = value

    def __delitem__(self, name: str) -> None:
        del self._members[self._index(name)]

    def __iter__(self) -> Iterator[str]:
        return map(str, range(len(self._members)))

    def __len__(self) -> int:
        return len(self._members)


def inside(holder: MutableMapping[str, Value], name: str) -> Value:
    """What is under that name, as a group of settings if it has parts."""
    if isinstance(value := holder.get(name), str):
        return (AddressParts if name == "url" or _ADDRESS.match(value) else TextParts)(holder, name)
    return _Members(value) if isinstance(value, list) else value
