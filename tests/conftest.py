from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, settings

from tests.support.dovecot import Dovecot
from tests.support.installation import Installation
from tests.support.servers import Postgres, Redis
from tests.support.service import Service
from tests.support.smtp import Smtp

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(scope="session")
def migrated(postgres):
    """The name of an empty database to copy, which saves each installation on PostgreSQL three seconds."""
    url = postgres.new_database()
    with closing(Installation(environment={"DATABASE_URL": url}, with_admin=False, start=False)) as first:
        first.migrate()
    return url.rpartition("/")[2]


def installer(request, stack):
    def install(size="redis", environment=(), **options):
        if size == "postgres":
            redis = Redis()
            stack.callback(redis.stop)
            # One without an admin is there to be restored into or upgraded, so it starts with no tables.
            copying = [request.getfixturevalue("migrated")] if options.get("with_admin", True) else []
            database_url = request.getfixturevalue("postgres").new_database(*copying)
            environment = {"DATABASE_URL": database_url, "REDIS_URL": redis.url, **dict(environment)}
        made = stack.enter_context(closing(Installation(size, environment=environment, **options)))
        made.redis = redis if size == "postgres" else None
        return made

    return install


@pytest.fixture(scope="session")
def shared_installation(request):
    """Like `installation`, but each size is made once, for tests that break nothing."""
    made = {}
    with ExitStack() as stack:
        install = installer(request, stack)
        yield lambda size: made.get(size) or made.setdefault(size, install(size))


@pytest.fixture(scope="session")
def circus(shared_installation):
    """Daphne, a Celery worker and Redis, as `circus serve` starts them."""
    return shared_installation("redis")


@pytest.fixture(scope="module", params=["redis", "postgres"], ids=["sqlite", "postgresql"])
def either(request, shared_installation):
    """A running installation on each database."""
    return shared_installation(request.param)


@pytest.fixture
def installation(request):
    """Makes fresh installations of the size `memory`, `redis` or `postgres`."""
    with ExitStack() as stack:
        yield installer(request, stack)


@pytest.fixture
def worker(transactional_db, monkeypatch):
    """Carries runs in the test's own process, on the real store."""
    from tests.support.worker import Worker

    return Worker(monkeypatch)


@pytest.fixture
def service():
    """Makes stand-ins for outside services."""
    with ExitStack() as stack:
        yield lambda *answer: stack.enter_context(closing(Service(*answer)))


@pytest.fixture
def smtp():
    with closing(Smtp()) as server:
        yield server


@pytest.fixture(scope="module")
def dovecot():
    with closing(Dovecot()) as server:
        yield server
