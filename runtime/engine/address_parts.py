"""The parts of a typed web address in which a secret can stand, read and replaced by name."""

import re
from collections import Counter
from collections.abc import Iterator, MutableMapping
from urllib.parse import quote, unquote_plus

from runtime.engine.formulas.syntax import with_formulas_blanked
from runtime.engine.values import Value, as_text

USER, PASSWORD = "sign-in name", "sign-in password"

# After a colon that no port follows, a password reaches to the last @, whatever signs were typed in it.
_SIGN_IN = re.compile(r"\s*+[A-Za-z]++://([^/?#:\[]*)(?::((?![\d{]*+(?:[/?#]|$)).*|[^/?#]*))?@")
_QUERY = re.compile(r"[^?#]*+\?([^#]*)")
_PARAMETER = re.compile(r"(?:^|(?<=&))([^&=]++)=([^&]*)")


def parts_of(address: str) -> dict[str, slice]:
    """In their order. A parameter that comes again is `token`, then `token#2`."""
    plain, parts = with_formulas_blanked(address).rstrip(), {}
    if found := _SIGN_IN.match(plain):
        parts = {name: slice(*found.span(at)) for at, name in enumerate((USER, PASSWORD), 1) if found[at] is not None}
    if query := _QUERY.match(plain):
        uses, start = Counter((USER, PASSWORD)), query.start(1)
        for pair in _PARAMETER.finditer(query[1]):
            uses[name := unquote_plus(pair[1])] += 1
            parts[name if uses[name] == 1 else f"{name}#{uses[name]}"] = slice(
                start + pair.start(2), start + pair.end(2)
            )
    return parts


class AddressParts(MutableMapping[str, Value]):
    """Shows an address among a node's settings as a group of settings, so that a path can lead into it."""

    def __init__(self, config: MutableMapping[str, Value], setting: str) -> None:
        self._config, self._setting = config, setting

    @property
    def address(self) -> str:
        return str(self._config[self._setting])

    def __getitem__(self, name: str) -> str:
        return self.address[parts_of(self.address)[name]]

    def __setitem__(self, name: str, value: Value) -> None:
        part, text = parts_of(self.address)[name], as_text(value)
        if "{{" not in text:  # What followed a sign that ends the part would be neither hidden nor sent.
            text = re.sub("[/?#]" if name in {USER, PASSWORD} else "[&#]", lambda sign: quote(sign[0], safe=""), text)
        self._config[self._setting] = self.address[: part.start] + text + self.address[part.stop :]

    def __delitem__(self, name: str) -> None:
        self[name] = ""

    def __iter__(self) -> Iterator[str]:
        return iter(parts_of(self.address))

    def __len__(self) -> int:
        return len(parts_of(self.address))


def inside(holder: MutableMapping[str, Value], name: str) -> Value:
    return AddressParts(holder, name) if isinstance(holder.get(name), str) else holder.get(name)
