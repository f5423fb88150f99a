"""The stored form of a journal: a row of chunks, each written in one commit.

A chunk has two parts, so that the live view never reads the bulky one. Both are JSON.
"""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache

import msgspec
from msgspec import Raw

from runtime.engine.endings import Ending
from runtime.engine.errors import StepError
from runtime.engine.records import Labels
from runtime.engine.scope import Line
from runtime.engine.values import Value, dump_json

FORMAT = 2

# An entry of the tape is one of these words, a task's number, and then:
START = "start"  # the time, the effect's `Mark` unless it is a wait, and what a person is shown if it stays unsure
REUSE = "reuse"  # the effect's `Mark` unless it is a wait. The result that follows is an earlier try's
DONE = "done"  # the number of its result among the values (from their end if negative), and the time
FAIL = "fail"  # its error, and the time
DOUBT = "doubt"  # the `Stop` at which a retry ended for a person to decide. Its number is 0


class Body(msgspec.Struct, omit_defaults=True):
    """The steps, for history; and the tape and what was drawn, for resuming and retries."""

    moves: int
    records: Raw
    values: list[Raw]
    tape: list[Value]
    drawn: list[Value]
    format: int
    drawn_by: list[int] = []
    """For each drawn value, its step."""
    extensions: dict[int, tuple[int, int]] = {}
    """For a value that begins like an earlier one: its number, and the bytes they share. Only the rest is stored."""
    pass_labels: dict[int, Labels] = {}
    """By the step of their loop, where passes do not go by their order."""
    ending_record: int = 0


read_body = msgspec.json.Decoder(Body, float_hook=Decimal).decode
split_records = msgspec.json.Decoder(list[Raw]).decode
_split_events = msgspec.json.Decoder(
    tuple[int, list[Line], dict[str, Value], dict[str, Value] | None], float_hook=Decimal
).decode
_EPOCH = datetime.fromtimestamp(0, UTC)


@dataclass(slots=True)
class Chunk:
    event_count: int
    events: bytes
    body: bytes | None


def write_events(lines: list[Line], progress: dict[str, Value], ending: dict[str, Value] | None) -> tuple[int, bytes]:
    return len(lines) + 1 + bool(ending), dump_json([FORMAT, lines, progress, ending])


def body_of_results(results: dict[int, Value]) -> bytes | None:
    """Results that came for a run's steps, which has ended without taking them. No record refers to their values."""
    values = {step: Raw(dump_json(result)) for step, result in results.items() if not isinstance(result, StepError)}
    tape = [[DONE, step, at - len(values), round(time.time(), 4)] for at, step in enumerate(values)]
    return dump_json(Body(0, Raw(b"[]"), list(values.values()), tape, [], FORMAT)) if values else None


def after_lines(lines: list[Line], chunk: Chunk) -> Chunk:
    _, own, progress, ending = _split_events(chunk.events)
    return Chunk(*write_events([*lines, *own], progress, ending), chunk.body)


def progress_event(
    status: str, executions: int, sent: dict[str, dict[str, int]], active: list[str], loops: dict[str, list[int]]
) -> dict[str, Value]:
    return {"status": status, "nodeExecutions": executions, "sent": sent, "active": active, "loops": loops}


def ending_event(ending: Ending, at: float, external_execution_id: str | None) -> dict[str, Value]:
    return {
        "at": at,
        "level": "error" if ending.status in {"failure", "failed_transient"} else "info",
        "nodeId": ending.node_id,
        "message": ending.message,
        "status": ending.status,
        "code": ending.code,
        "endedBy": ending.ended_by,
        "externalExecutionId": external_execution_id,
    }


@lru_cache(maxsize=16)
def _iso(milliseconds: int) -> str:
    """A busy loop logs hundreds of lines in one millisecond."""
    return (_EPOCH + timedelta(milliseconds=milliseconds)).isoformat(timespec="milliseconds")


def read_events(data: bytes, last_seq: int) -> list[dict[str, Value]]:
    _, lines, progress, ending = _split_events(data)
    first_seq = last_seq - len(lines) - bool(ending)
    events = [
        {"seq": seq, "type": "log", "at": _iso(int(at * 1000)), "level": level, "nodeId": node_id, "message": message}
        for seq, (at, level, node_id, message) in enumerate(lines, first_seq)
    ]
    events.append({"seq": first_seq + len(lines), "type": "progress", **progress})
    if ending:
        events.append({"seq": last_seq, "type": "ending", **ending, "at": _iso(int(ending["at"] * 1000))})
    return events
