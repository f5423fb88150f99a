"""What is typed into the search for runs, as the terms that a run must all hold."""

import re

from runtime.engine.values import dump_json

_TERM = re.compile(r'["“„]([^"“”]+)["”“](?!\S)|\S+')


def terms_of(search: str) -> list[str]:
    """Each word, or phrase in quotes. People write “#10452,” for the number 10452. The most telling comes first."""
    terms = (found[1] or found[0].lstrip("#").rstrip(",.:;?!") or found[0] for found in _TERM.finditer(search))
    kept = dict.fromkeys(terms)
    if len(kept) > 1:
        kept.pop("#", None)
    return sorted(kept, key=lambda term: (not any(map(str.isdigit, term)), -len(term)))


def spellings_of(term: str) -> set[str]:
    """As typed, and as JSON has it. SQLite knows only the capitals A to Z, so others' usual cases are tried."""
    cases = {term} if term.isascii() else {term, term.lower(), term.upper(), term.title(), term.capitalize()}
    return cases | {dump_json(case).decode()[1:-1] for case in cases}
