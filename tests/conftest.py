from contextlib import ExitStack, closing

import pytest
from django.conf import settings as django_settings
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


def pytest_configure():
    """A real hash takes a third of a second. The servers that tests start still make those."""
    django_settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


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


class SharedInstallations:
    """One of each size. The rarer sizes are stopped between the modules that use them, since idle ones poll."""

    def __init__(self, install):
        self._install, self._made, self._used = install, {}, set()

    def __call__(self, size):
        self._used.add(size)
        if size not in self._made:
            self._made[size] = self._install(size)
        elif self._made[size].process.poll() is not None:
            self._made[size].start()
        return self._made[size]

    def stop_unused(self):
        for size in self._made.keys() - self._used - {"redis"}:
            if self._made[size].process.poll() is None:
                self._made[size].stop()
        self._used.clear()


@pytest.fixture(scope="session")
def shared_installation(request):
    """Like `installation`, but each size is made once, for tests that break nothing."""
    with ExitStack() as stack:
        yield SharedInstallations(installer(request, stack))


@pytest.fixture(scope="module", autouse=True)
def _stop_unused_installations(shared_installation):
    yield
    shared_installation.stop_unused()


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
