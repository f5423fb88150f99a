"""Appending to a run's journal, and reading it."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

import zstandard

from runtime.engine.chunks import Body, Chunk, read_body, read_events
from runtime.engine.endings import Ending
from runtime.engine.values import Value
from runtime.models import JournalChunk
from runtime.store.leases import Ticket
from runtime.store.sql import pack, unpack
from runtime.store.transactions import Outbox

_RUNG_OUTPUT_BYTES = 64 * 1024
_CHUNKS_A_QUERY = 50


def append_chunk(outbox: Outbox, ticket: Ticket, last_seq: int, chunk: Chunk, ending: Ending | None) -> None:
    outbox.sql.execute(
        "INSERT INTO runtime_journalchunk (run_id, last_seq, events, body) VALUES (%s, %s, %s, %s)",
        [ticket.id, last_seq, pack(chunk.events), chunk.body and pack(chunk.body)],
    )
    # A webhook's caller is waiting, so a small ending goes with the ring and spares a query.
    told = None
    if ending and ticket.trigger == "webhook" and len(ending.output or b"") <= _RUNG_OUTPUT_BYTES:
        told = [ending.status, ending.message, ending.code, ending.ended_by, ending.node_id, ending.output]
    outbox.changed.append([ticket.id.hex, ending is not None, told])


class Bodies(Sequence[Body]):
    """A journal's bodies, held as they are stored. Each is unpacked when it is asked for."""

    def __init__(self, packed: list[bytes | memoryview]) -> None:
        self._packed = packed

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, index: Any) -> Any:
        return read_body(unpack(self._packed[index]))

    @property
    def largest_bytes(self) -> int:
        return max(map(zstandard.frame_content_size, self._packed), default=0)


def bodies_of(run_id: UUID, after_seq: int = 0) -> Bodies:
    chunks = JournalChunk.objects.filter(run=run_id, last_seq__gt=after_seq).order_by("last_seq")
    return Bodies([body for body in chunks.values_list("body", flat=True) if body])


def events_after(run_id: UUID, seq: int) -> Iterator[dict[str, Value]]:
    chunks = JournalChunk.objects.filter(run=run_id).order_by("last_seq").values_list("last_seq", "events")
    while batch := list(chunks.filter(last_seq__gt=seq)[:_CHUNKS_A_QUERY]):
        for last_seq, events in batch:
            yield from (event for event in read_events(unpack(events), last_seq) if event["seq"] > seq)
            seq = last_seq
        if len(batch) < _CHUNKS_A_QUERY:
            return


def active_nodes(run_id: UUID) -> list[str]:
    """Those that were at work when the journal was last written."""
    last = JournalChunk.objects.filter(run=run_id).order_by("-last_seq").values_list("events", flat=True).first()
    return list(read_events(unpack(last), 0)[-1].get("active", [])) if last else []
