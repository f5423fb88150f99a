from contextlib import ExitStack

import pytest

from tests.support.insight import count_in
from tests.support.servers import Redis
from tests.support.waiting import until


@pytest.fixture
def with_three_workers(installation):
    """Makes an installation on `sqlite` or `postgres`."""
    with ExitStack() as stack:

        def install(database, environment=()):
            if database == "sqlite":
                stack.callback((redis := Redis()).stop)
                environment = {"REDIS_URL": redis.url, **dict(environment)}
            circus = installation(database, environment)
            for _ in range(2):
                circus.spawn("worker")
            until(lambda: count_in(circus, "runtime_worker") >= 3, 60)
            return circus

        yield install
