"""The words of a pasted command, as a browser, a manual or a word processor has left it."""

import codecs
import re
import shlex

_BEFORE_IT = re.compile(r"(?:\s++|```\w*|#[^\n]*|[$>] )*+")
_CARET = re.compile(r"\^(?:\r?\n|(.))")
_PART = re.compile(
    r"""\$'(?P<escaped>(?:[^'\\]|\\.)*+)'
    |“(?P<curly>[^“”]*+)”|‘(?P<single>[^‘’]*+)’
    |(?P<gap>[\\^`][ \t]*+\r?\n|(?<=\s)\\[ ]++(?=-)|\xa0|```)
    |(?<=\s)(?:(?P<long>[–—](?=[a-z-]{3}))|(?P<short>[–—]))
    |'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.""",
    re.DOTALL | re.VERBOSE,
)
_SPELT = {"gap": " ", "long": "--", "short": "-"}
_ENDS = frozenset({"|", ">", "&&", ";"})


def words_of(text: str) -> list[str]:
    """Those of the first command. Raises ValueError if a quote is not closed."""
    text = _BEFORE_IT.sub("", text, 1).rstrip()
    if ' ^"' in text:  # As browsers write it for Windows, with a caret before each sign.
        text = _CARET.sub(r"\1", text)
    words = shlex.split(_PART.sub(_for_shlex, text))
    "".join(words).encode()  # Refuses lone surrogates, which cannot be stored.
    return words[: next((at for at, word in enumerate(words) if word in _ENDS), None)]


def _for_shlex(part: re.Match[str]) -> str:
    match part.lastgroup:
        case "escaped":  # Bash's $'…', which browsers write.
            return shlex.quote(codecs.decode(part["escaped"].encode("latin-1", "backslashreplace"), "unicode_escape"))
        case "curly" | "single":
            return shlex.quote(part[part.lastgroup])
    return _SPELT.get(part.lastgroup or "", part[0])
