"""What earlier tries of a run have done and must not do again: unsafe calls, lasting memory changes and sub flows."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from runtime.engine.effects import Call, Delegated, Sleep, Stored
from runtime.engine.messages import Pass
from runtime.engine.plan import Plan
from runtime.engine.tasks import Task
from runtime.engine.values import Value, dump_json


class Fingerprint(NamedTuple):
    node_id: str
    place: str
    """A digest of the items of the loops that the message is in, a space, and the node that it came from."""
    request: str
    like_place: str = ""
    """The place with the items' likenesses for the items, if that is another."""


@dataclass(eq=False)
class Deed:
    fingerprint: Fingerprint
    succeeded: bool = False
    result: Value = None
    used: bool = False


def _digest(value: Value) -> str:
    return hashlib.blake2b(dump_json(value), digest_size=9).hexdigest()


def _of_pass(within: Pass) -> tuple[str, str]:
    if within.loop and not within.digests:
        (outer, outer_like), (item, like) = _of_pass(within.loop.outer), within.loop.known_by(within)
        within.digests = _digest([outer, item]), _digest([outer_like, like])
    return within.digests or ("", "")


def fingerprint_of(task: Task) -> Fingerprint | None:
    """None for an effect that a retry simply has again."""
    match task.effect:
        case (
            Sleep()
            | Call(safe_to_repeat=True)
            | Call(lasting=False)
            | Stored(lasting=False, recalls=False)
            | Delegated(lasting=False)
        ):
            return None
        case Call(request=request) | Stored(request=request) | Delegated(request=request):
            wire, _, branch, _ = task.message
            purpose = task.effect.purpose if isinstance(task.effect, Delegated) else ""
            place, like = (
                f"{_digest([items, purpose]) if purpose else items} {wire.source.node_id}"
                for items in _of_pass(branch.within)
            )
            return Fingerprint(task.node.node_id, place, _digest(request), "" if like == place else like)


class Deeds:
    """A retry may take another course, so neither a step's position nor its request alone says that it is the same.

    A list may come back in another order, and a request may hold the time. A deed is matched by both if it can be, then
    by its request, then by its place, then by a like place; and each one stands in for one step only. Where a newer
    version no longer has the wire that it came by, its items are all that is left of its place.
    """

    def __init__(self, deeds: Iterable[Deed] = (), plan: Plan | None = None) -> None:
        wires = {(port.node.node_id, wire.target.node_id) for port in plan.ports for wire in port.wires} if plan else ()
        self._done: defaultdict[tuple[str, ...], deque[Deed]] = defaultdict(deque)
        self._failed: set[tuple[str, ...]] = set()
        for deed in deeds:
            if deed.succeeded:
                keys = self._keys(deed.fingerprint)
                is_rewired = plan and (deed.fingerprint.place.partition(" ")[2], deed.fingerprint.node_id) not in wires
                for key in keys if is_rewired else keys[:-2]:
                    self._done[key].append(deed)
            else:
                self._failed.add(deed.fingerprint[:3])

    @staticmethod
    def _keys(fingerprint: Fingerprint) -> list[tuple[str, ...]]:
        node_id, place, request, like_place = fingerprint
        return [
            (node_id, place, request),
            (node_id, "", request),
            (node_id, place, ""),
            (node_id, like_place or place, ""),
            (node_id, place.partition(" ")[0]),
            (node_id, (like_place or place).partition(" ")[0]),
        ]

    def take(self, fingerprint: Fingerprint) -> Deed | None:
        for key in self._keys(fingerprint):
            candidates = self._done.get(key)
            while candidates:
                if not (deed := candidates.popleft()).used:
                    deed.used = True
                    return deed
            if key in self._failed:
                break
        return None
