"""The parts of a typed web address in which a secret can stand."""

import re
from collections import Counter
from functools import lru_cache
from urllib.parse import quote, unquote_plus

from runtime.engine.formulas.syntax import with_formulas_blanked

USER, PASSWORD = "sign-in name", "sign-in password"
PATH_PART = "path part "

# After a colon that no port follows, a password reaches to the last @, whatever signs were typed in it.
_SIGN_IN = re.compile(r"\s*+[A-Za-z]++://([^/?#:\[]*)(?::((?![\d{]*+(?:[/?#]|$)).*|[^/?#]*))?@")
_PATH = re.compile(r"(?:\s*+[A-Za-z]++://)?[^/?#]*+([^?#]*)")
_SEGMENT = re.compile(r"/([^/]*)")
_QUERY = re.compile(r"[^?#]*+\?([^#]*)")
_PARAMETER = re.compile(r"(?:^|(?<=&))([^&=]++)=([^&]*)")


@lru_cache(maxsize=64)
def parts_of(address: str) -> dict[str, slice]:
    """In their order. A parameter that comes again is `token`, then `token#2`."""
    plain, parts = with_formulas_blanked(address).rstrip(), {}
    if found := _SIGN_IN.match(plain):
        parts = {name: slice(*found.span(at)) for at, name in enumerate((USER, PASSWORD), 1) if found[at] is not None}
    if path := _PATH.match(plain, found.end() if found else 0):
        segments = _SEGMENT.finditer(plain, *path.span(1))
        parts |= {f"{PATH_PART}{number}": slice(*each.span(1)) for number, each in enumerate(segments, 1)}
    if query := _QUERY.match(plain):
        uses, start = Counter({USER, PASSWORD, *parts}), query.start(1)
        if query[1] and "=" not in query[1]:  # It has no name, so it is judged as a part of the path is.
            parts[f"{PATH_PART}after ?"] = slice(*query.span(1))
        for pair in _PARAMETER.finditer(query[1]):
            uses[name := unquote_plus(pair[1])] += 1
            parts[name if uses[name] == 1 else f"{name}#{uses[name]}"] = slice(
                start + pair.start(2), start + pair.end(2)
            )
    return parts


def escaped_for(name: str, text: str) -> str:
    """What followed a sign that ends the part would be neither hidden nor sent."""
    signs = "[/?#]" if name in {USER, PASSWORD} or name.startswith(PATH_PART) else "[&#]"
    return text if "{{" in text else re.sub(signs, lambda sign: quote(sign[0], safe=""), text)


def without_part(address: str, name: str) -> str:
    """Without a parameter, or without both the name and the password."""
    parts = parts_of(address)
    if name in {USER, PASSWORD}:
        return address[: parts[USER].start] + address[parts.get(PASSWORD, parts[USER]).stop + 1 :]
    before, after = address[: parts[name].start], address[parts[name].stop :]
    before = before[: max(before.rfind("?"), before.rfind("&")) + 1]
    return before + after[1:] if after.startswith("&") else before[:-1] + after
