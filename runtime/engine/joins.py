"""Joins: holding messages until no other can come, then making one of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from heapq import heappop, heappush

from runtime.engine.errors import StepError
from runtime.engine.messages import Branch, Fork, Message, Pass
from runtime.engine.plan import Plan, PlannedNode
from runtime.engine.scales import Scales
from runtime.engine.values import Value, quote

_ABSENT = object()


@dataclass(slots=True)
class Held:
    node: PlannedNode
    within: Pass
    merges: bool
    messages: list[Message] = field(default_factory=list)
    record: int = 0
    """That of the last message taken."""

    def payload(self, scales: Scales) -> Value:
        if self.merges:
            merged = _merge_branches([(branch.fork, payload) for _, payload, branch, _ in self.messages])
            scales.check_fields(merged.values() if isinstance(merged, dict) else [])
            return merged
        named = _by_name(self.messages)
        scales.check_fields(named.values())
        return named

    def branch(self) -> Branch:
        branches = [branch for _, _, branch, _ in self.messages]
        sent = dict(sorted((entry for branch in branches for entry in branch.sent.items()), key=lambda e: e[1][0]))
        error = next((branch.error for branch in reversed(branches) if branch.error), None)
        forks = tuple(dict.fromkeys(branch.fork for branch in branches))
        fork = _where_they_parted(forks)
        if self.merges and len(forks) > 1:
            fork = Fork(fork, max(map(_depth, forks)) + 1, None, forks)
        return Branch(sent, error, self.within, fork)


class Joins:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.held: dict[Pass, dict[PlannedNode, Held]] = {}
        """Oldest first."""
        self._to_look_at: list[tuple[int, Pass]] = []
        """A heap of the passes in which a Join may be free, by the record at which each began to hold."""

    def hold(self, node: PlannedNode, message: Message, record: int, *, merges: bool) -> None:
        within = message[2].within
        if within not in self.held:
            heappush(self._to_look_at, (record, within))
        within.note_change()
        held = self.held.setdefault(within, {}).setdefault(node, Held(node, within, merges))
        held.messages.append(message)
        held.record = record
        within.rest(node)

    def release(self) -> Held | None:
        """Call this only when no message is on a wire, so that each one is resting somewhere."""
        while self._to_look_at:
            _, within = self._to_look_at[0]
            if held := next(self._free(within), None):
                del self.held[within][held.node]
                if not self.held[within]:
                    del self.held[within]
                    heappop(self._to_look_at)
                within.stir(held.node, len(held.messages))
                within.messages -= len(held.messages) - 1
                return held
            within.on_change = partial(heappush, self._to_look_at, heappop(self._to_look_at))
        return None

    def _free(self, within: Pass) -> Iterator[Held]:
        joins, resting = self.held[within], list(within.resting or ())
        loops = within.loop.loops if within.loop else frozenset()
        for node, held in joins.items():
            feeders = self._plan.feeders(node, loops)
            if not any(other is not node and other in feeders for other in resting):
                yield held
        if len(resting) == len(joins):
            yield from joins.values()


def _by_name(messages: list[Message]) -> dict[str, Value]:
    """A node's name holds the last that it sent, in the same shape however many there were. `NAME_all` has them all."""
    named = {wire.source.node_id: payload for wire, payload, _, _ in messages}
    if len(named) < len(messages):
        sent: dict[str, list[Value]] = {node_id: [] for node_id in named}
        for wire, payload, _, _ in messages:
            sent[wire.source.node_id].append(payload)
        for name, payloads in sent.items():
            if len(payloads) > 1:
                free = name
                while free in named:
                    free += "_all"
                named[free] = payloads
    return named


def _depth(fork: Fork | None) -> int:
    return fork.depth if fork else -1


def _where_they_parted(forks: tuple[Fork | None, ...]) -> Fork | None:
    common = forks[0]
    for other in forks[1:]:
        fork = other
        while common and fork and common is not fork:
            if common.depth >= fork.depth:
                common = common.before
            else:
                fork = fork.before
        common = common if fork else None
    return common


def _merge_branches(branches: list[tuple[Fork | None, Value]]) -> Value:
    """Merge those that parted last first, each against the payload at its own parting."""
    payloads = {number: payload for number, (_, payload) in enumerate(branches)}
    at: dict[Fork | None, list[int]] = {}
    for number, (fork, _) in enumerate(branches):
        at.setdefault(fork, []).append(number)
    merged_into: dict[int, int] = {}

    def standing_for(number: int) -> int:
        while number in merged_into:
            number = merged_into[number]
        return number

    while len(payloads) > 1:
        fork = max(at, key=_depth)
        first, *others = dict.fromkeys(map(standing_for, at.pop(fork)))
        if others:
            versions = [payloads[first], *map(payloads.pop, others)]
            payloads[first] = _merge(fork.payload if fork else _ABSENT, versions, ())
            merged_into |= dict.fromkeys(others, first)
        for earlier in (fork.merged or (fork.before,)) if fork else ():
            at.setdefault(earlier, []).append(first)
    return payloads.popitem()[1]


def _same(a: Value, b: Value) -> bool:
    return a is b or (a == b and _agree_on_truths(a, b))


def _agree_on_truths(a: Value, b: Value) -> bool:
    """To Python, false equals 0 and true equals 1, at any depth."""
    if a is b:
        return True
    if isinstance(a, dict):
        return all(_agree_on_truths(field, b[name]) for name, field in a.items())
    return all(map(_agree_on_truths, a, b)) if isinstance(a, list) else isinstance(a, bool) == isinstance(b, bool)


def _merge(base: Value, versions: list[Value], path: tuple[str, ...]) -> Value:
    changed = [version for version in versions if not _same(version, base)]
    if not changed:
        return base
    if (other := next((version for version in changed if not _same(version, changed[0])), changed)) is changed:
        return changed[0]
    if not all(isinstance(version, dict) for version in changed):
        what = f"the field “{'.'.join(path)}”" if path else "the data"
        first, second = ("nothing" if value is _ABSENT else quote(value) for value in (changed[0], other))
        fix = "let each branch set its own field, or have the Join send “Each branch's data, by name”"
        raise StepError(f"one branch changed {what} to {first} and another to {second}; {fix}", "MERGE_CONFLICT")
    before = base if isinstance(base, dict) else {}
    merged = {
        name: _merge(before.get(name, _ABSENT), [version.get(name, _ABSENT) for version in changed], (*path, name))
        for name in dict.fromkeys(name for version in (before, *changed) for name in version)
    }
    return {name: value for name, value in merged.items() if value is not _ABSENT}
