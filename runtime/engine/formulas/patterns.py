"""Regular expressions, in RE2's syntax, whose time is bounded."""

import re
from functools import lru_cache
from typing import Any

import re2

from runtime.engine.formulas.comparing import paid_text
from runtime.engine.scope import Scope
from runtime.engine.values import Value, as_text, wrong_value

_FAULTS = {
    rb"invalid perl operator|invalid escape sequence: \\\d": "write it without look-arounds and back-references",
    rb"missing|unexpected": "a bracket has no partner, so add one, or put \\ before a bracket that is meant as text",
    rb"pattern too large|invalid repetition size": "make it shorter, or check the counts in its { }",
}
_OTHER_FAULT = "put \\ before a sign such as * + ? or \\ that is meant as text"

_WORD = r"\w\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{1FFF}\x{3040}-\x{D7FF}"
"""With the blocks that hold the world's letters. RE2's own class of letters makes a pattern many times slower."""
_PIECE = re.compile(r"\\Q.*?(?:\\E|\Z)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]?", re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)


def _for_any_alphabet(piece: re.Match[str]) -> str:
    """RE2 would end the word “Zoë” after “Zo”."""
    if piece[0].startswith("["):
        return _ESCAPE.sub(lambda escape: rf"{_WORD}\d" if escape[0] == r"\w" else escape[0], piece[0])
    return {r"\w": f"[{_WORD}]", r"\W": f"[^{_WORD}]"}.get(piece[0], piece[0])


@lru_cache(maxsize=64)
def compiled(source: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 1 << 20
    try:
        return re2.compile(_PIECE.sub(_for_any_alphabet, source), options)
    except re2.error as error:
        fault = next((words for sign, words in _FAULTS.items() if re.match(sign, error.args[0])), _OTHER_FAULT)
        raise wrong_value(source, f"is not a pattern that can be used; {fault}") from None


def search(scope: Scope, value: Value, source: Value) -> Any:
    """The first match, or None."""
    pattern, text = compiled(paid_text(scope, source)), as_text(value)
    scope.spend(len(text) * (1 + pattern.programsize // 16))
    return pattern.search(text)
