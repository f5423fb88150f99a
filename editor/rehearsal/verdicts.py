"""What a rehearsal says of one run, and of many."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from editor.changes.parts import is_equal
from editor.rehearsal.recordings import Outcome
from editor.rehearsal.stage import Performance
from runtime.engine.values import counted
from runtime.models import Run


class Verdict(NamedTuple):
    kind: Literal["same", "changed", "reworded", "unrecorded", "skipped"]
    of_one: str
    """Completes "This run …"."""
    of_many: str

    def sentence(self, count: int) -> str:
        return f"{count:,} {self.of_one if count == 1 else self.of_many}"


SAME = Verdict("same", "ends the same", "end the same")


def skipped(reason: str) -> Verdict:
    return Verdict("skipped", f"was not rehearsed, because {reason}", f"were not rehearsed, because {reason}")


def judge(before: Outcome, performance: Performance) -> Verdict:
    """Another ending outranks a new call: a call that was only assumed to succeed must not hide it."""
    new = [each.exchange for each in performance.differences if each.kind == "new" and not each.has_answer]
    after = performance.outcome
    if after and not _is_same_ending(before, after):
        route = f"from {_named(before, after)} to {_named(after, before)}"
        return Verdict("changed", f"changes {route}", f"change {route}")
    if new or after is None:
        call = f"a call that was never recorded, at “{new[0 if after else -1].label}”"
        return Verdict("unrecorded", f"makes {call}", f"make {call}")
    differing = {"message": before.message != after.message, "output": not is_equal(before.output, after.output)}
    if what := " and ".join(name for name, differs in differing.items() if differs):
        how = f"at {after.name} with another {what}" if after.code is None else f"by {after.name} with another {what}"
        return Verdict("reworded", f"still ends {how}", f"still end {how}")
    return SAME


def _is_same_ending(before: Outcome, after: Outcome) -> bool:
    """An ending that was deleted and drawn again is still the same one."""
    is_same_place = before.node_id == after.node_id or (before.name, before.message) == (after.name, after.message)
    return is_same_place and (before.status, before.code) == (after.status, after.code)


def _named(outcome: Outcome, other: Outcome) -> str:
    if outcome.name != other.name or outcome.status == other.status:
        return outcome.name
    return f"{outcome.name} ({Run.Status(outcome.status).label.lower()})"


@dataclass(frozen=True)
class CallVerdict:
    kind: str
    node_id: str
    label: str

    def sentence(self, count: int) -> str:
        what = {"changed": "would send something else", "new": "would be called", "dropped": "would not be called"}
        return f"“{self.label}” {what[self.kind]} in {counted(count, 'run')}"
