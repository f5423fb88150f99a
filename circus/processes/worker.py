"""A worker: Celery's consumer in a thread, handing runs to a carrier on the process's event loop."""

import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from circus.processes.stopping import close_outgoing_connections, until_stopped
from runtime import doorbells
from runtime.carrying.carrier import Carrier
from runtime.hosts import allowed_hosts
from runtime.store.threads import patiently, read
from runtime.tasks import app


def _consume(carrier: Carrier) -> None:
    from celery.app.trace import setup_worker_optimizations
    from celery.worker import WorkController

    app.set_default()
    app.finalize()
    worker: Any = WorkController(
        app=app,
        pool_cls="solo",
        concurrency=1,
        without_heartbeat=True,
        without_gossip=True,
        without_mingle=True,
        ready_callback=lambda _: carrier.open(),
    )
    setup_worker_optimizations(app, worker.hostname)
    try:
        worker.start()
    finally:  # Without Celery this worker gets no runs, so it makes way for one that does.
        signal.raise_signal(signal.SIGTERM)


@asynccontextmanager
async def working() -> AsyncIterator[None]:
    carrier = Carrier(await patiently(read, allowed_hosts))
    threading.Thread(target=_consume, args=(carrier,), name="celery", daemon=True).start()
    try:
        yield
    finally:
        await carrier.close()
        await close_outgoing_connections()


async def run_worker() -> None:
    doorbells.attach()
    async with working():
        await until_stopped()
