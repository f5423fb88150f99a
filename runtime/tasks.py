"""The Celery app, and its one task. A message only says that runs are queued: losing it loses nothing."""

from collections.abc import Callable
from typing import Any, TypeAlias

from celery import Celery

Offer: TypeAlias = list[tuple[Any, ...]]
"""For each run, its id and its flow's. If it is new and small, the other fields of its ticket follow."""

# The task does not touch the database, so Celery's Django hooks would only cost time.
app = Celery("circus", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")

_QUEUE = app.conf.task_default_queue

carriers: list[Callable[[Offer], object]] = []
"""This process's carrier, once it has started."""


def _at_once(task: Any, *_: object, **__: object) -> Callable[..., None]:
    """Celery's usual strategy tracks each call's state, limits and result, which costs more than a small run."""

    def handle(message: Any, body: Any, *_: object) -> None:
        message.ack()
        task.run(*(body["args"] if body else message.decode()[0]))  # Celery has two protocols.

    return handle


@app.task(name="circus.carry", Strategy=staticmethod(_at_once))
def carry(runs: Offer) -> None:
    for offer in carriers:
        offer(runs)


def send_offer(runs: Offer) -> None:
    """`carry.delay(runs)` in a third of the time, as a message of Celery's first protocol."""
    with app.producer_pool.acquire(block=True) as producer:
        producer.publish({"task": carry.name, "args": [runs]}, routing_key=_QUEUE, serializer="json")
