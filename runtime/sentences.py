"""A step's error is written to follow “… failed:”. Elsewhere it has to stand alone."""

import re

_PLAIN_WORD = re.compile(r"[a-z]+[,:;]?(\s|$)")


def as_sentence(message: str) -> str:
    """A name at its start, such as a host's, stays as it is spelt."""
    opening = message[:1].upper() if _PLAIN_WORD.match(message) else message[:1]
    return opening + message[1:] + ("" if message.endswith((".", "?")) else ".")
