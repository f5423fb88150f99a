"""The copies of runs' data that pins hold, in drafts and in the versions of test runs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.dispatch import Signal as Announcement

from runtime.engine.values import Value, dump_json
from runtime.housekeeping import kin
from runtime.models import JournalChunk, Run, RunInput, Version
from runtime.store.sql import unpack

erasing_pins = Announcement()
"""Sent with the `origin`, in the transaction that erases its runs, while their data is still there."""

ERASED_PAYLOAD = {"erased": "This pinned result was erased with the data of a run. Unpin it, or pin a new one."}
_SHORTEST_TELLING_VALUE = 4
_TIME_TO_START = timedelta(minutes=1)
"""A younger version without a run may have one that is just being stored."""


@dataclass
class Origin:
    """The runs whose data is being erased, which tell the pins that were made from them."""

    workspace_id: int
    run_ids: set[UUID]
    compared: Mapping[UUID, UUID] = field(default_factory=dict)
    """Some of the runs, with their flows. There, a pin that names no run is compared with these runs' data."""

    def made(self, pin: Value, flow_id: UUID, file: Value) -> bool:
        if pin.get("payload") == ERASED_PAYLOAD:
            return False
        if named := pin.get("runIds"):
            return not self._named_ids.isdisjoint(named)
        return flow_id in self.compared.values() and self._has_most_of(pin.get("payload"), file)

    @cached_property
    def _named_ids(self) -> set[str]:
        return set(map(str, self.run_ids))

    def _has_most_of(self, payload: Value, file: Value) -> bool:
        """What the flow's own settings say, such as an example, is no run's data."""
        settings = dump_json([node.get("config") for node in file["nodes"]])
        values = {value for value in _telling_values(payload) if value not in settings}
        missing = set(values)
        for data in self._data() if values else ():
            missing = {value for value in missing if value not in data}
        return bool(values) and sum(map(len, missing)) * 2 <= sum(map(len, values))

    def _data(self) -> Iterator[bytes]:
        for batch in kin.batches(self.compared):
            yield from map(str.encode, RunInput.objects.filter(run__in=batch).values_list("json", flat=True))
            chunks = JournalChunk.objects.filter(run__in=batch, body__isnull=False)
            yield from map(unpack, filter(None, chunks.values_list("body", flat=True)))


def _telling_values(value: Value) -> Iterator[bytes]:
    """Texts and numbers, as they stand in JSON."""
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _telling_values(member)
    elif value is not None and not isinstance(value, bool):
        written = dump_json(value).strip(b'"')
        if len(written) >= _SHORTEST_TELLING_VALUE:
            yield written


def with_pins(rows: QuerySet[Any]) -> QuerySet[Any]:
    """The drafts or versions among them whose file may have a pin."""
    pinned: QuerySet[Any] = rows.alias(text=Cast("file", TextField())).filter(text__contains='"pin":')
    return pinned


def with_pins_erased(file: Value, is_chosen: Callable[[Value], bool]) -> Value:
    """A step keeps an empty pin, since without one its next test would really send. Start's pin is only a sample."""

    def erased(node: Value) -> Value:
        if not (pin := node.get("pin")) or not is_chosen(pin):
            return node
        rest = {name: value for name, value in node.items() if name != "pin"}
        emptied = {name: value for name, value in pin.items() if name != "runIds"} | {"payload": ERASED_PAYLOAD}
        return rest if node["type"] == "START" else node | {"pin": emptied}

    return file | {"nodes": [erased(node) for node in file["nodes"]]}


def _test_versions() -> QuerySet[Version]:
    return Version.objects.filter(number=None, note="")


def tests_pinned_from(origin: Origin) -> list[UUID]:
    """The test runs in which the origin's data stood in for a step, so that they recorded it too."""
    return [
        run_id
        for version in with_pins(_test_versions().filter(flow__workspace=origin.workspace_id))
        if any(
            origin.made(node["pin"], version.flow_id, version.file) for node in version.file["nodes"] if node.get("pin")
        )
        for run_id in Run.objects.filter(flow=version.flow_id, version=version).values_list("pk", flat=True)
    ]


def clear_test_versions(flow_id: UUID, now: datetime) -> None:
    """A test's version loses its pins with its last run's data, and is deleted with its last run."""
    versions = _test_versions().filter(flow=flow_id)
    if not (version_ids := set(versions.values_list("pk", flat=True))):
        return
    tests = Run.objects.filter(flow=flow_id, is_test=True).order_by()
    in_use = set(tests.values_list("version", flat=True).distinct())
    with_data = set(tests.filter(erasure=None).values_list("version", flat=True).distinct())
    for batch in kin.batches(version_ids - in_use):
        versions.filter(pk__in=batch, created_at__lt=now - _TIME_TO_START).delete()
    for batch in kin.batches((version_ids & in_use) - with_data):
        for version in with_pins(versions.filter(pk__in=batch)):
            if (file := with_pins_erased(version.file, lambda _: True)) != version.file:
                versions.filter(pk=version.pk).update(file=file)
