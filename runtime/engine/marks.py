"""What the tape says of an effect, so that a retry can tell what it did and what it was about."""

import hashlib
from typing import NamedTuple

from runtime.engine.effects import Call, Delegated, Effect, Sleep, Stored
from runtime.engine.plan import Plan
from runtime.engine.values import Value, dump_json

# The kinds of effect. These letters are a stored format.
READ = "r"
CHANGE = "c"
REPEATABLE = "m"  # It is made again like a read, but may have changed something, and so keeps the reads before it.
RUN = "s"  # It starts other work, such as a sub flow. A retry has that work go on from where it was.
RUN_START = "p"  # A call that belongs to the RUN before it.
CLAIM = "a"  # A retry always makes it again, and may tell it its earlier result.


class Mark(NamedTuple):
    kind: str
    digest: str
    earlier: Value = None
    """In a retry: for a RUN what its first try gave, and for a REPEATABLE the key with which it was first sent."""


def kind_of(effect: Effect) -> str | None:
    match effect:
        case Sleep():
            return None
        case Call(safe_to_repeat=True, changes=False | None):
            return REPEATABLE if effect.changes is None else READ
        case Call():
            return CHANGE if effect.lasting else RUN_START
        case Stored(recalls=True):
            return CLAIM
        case Delegated(starts_run=True, lasting=True):
            return RUN
    return CHANGE if effect.lasting else READ


def subject_of(effect: Call | Stored | Delegated, plan: Plan) -> bytes:
    """What the effect is about, as JSON. A key that is typed into the flow is no part of that."""
    data = dump_json(getattr(effect, "subject", None) or effect.request)
    return plan.redactor.text(data.decode()).encode() if plan.secrets else data


def digest_of(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=9).hexdigest()


def mark_of(effect: Effect, plan: Plan) -> Mark | None:
    if isinstance(effect, Sleep):
        return None
    return Mark(str(kind_of(effect)), digest_of(subject_of(effect, plan)))
