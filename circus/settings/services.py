"""The database, the broker and the channel layer. Only this file and start-up know which size an installation is."""

from typing import Any

from circus.settings.environment import DATA_DIR, env

REDIS_URL: str = env.str("REDIS_URL", "")
ALLOW_HOSTS: list[str] = env.str("CIRCUS_ALLOW_HOSTS", "").replace(",", " ").split()
SESSION_MEMORY_HOURS: float = env.float("CIRCUS_SESSION_MEMORY_HOURS", 24)
WORKER_MEMORY_MIB: int = env.int("CIRCUS_WORKER_MEMORY_MIB", 256)

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "circus.sqlite3"}
if env.str("DATABASE_URL", ""):
    _database = env.db()

if "sqlite" in _database["ENGINE"]:
    # With anything less than FULL, a power cut could take back a run that was accepted.
    _pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA journal_size_limit=67108864"
    _database["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": _pragmas}
else:
    _database["CONN_HEALTH_CHECKS"] = True
    # Behind a pooler such as PgBouncer, a cursor does not outlast its transaction.
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True
    _database["OPTIONS"] = {
        "pool": {"min_size": 2, "max_size": env.int("CIRCUS_DATABASE_CONNECTIONS", 16), "timeout": 5},
        "connect_timeout": 5,
        **_database.get("OPTIONS", {}),
    }
DATABASES = {"default": _database}

CHANNEL_LAYERS: dict[str, Any]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://", 1)
    if REDIS_URL.startswith("rediss://") and "ssl_cert_reqs=" not in REDIS_URL:
        # Unlike the channel layer, Kombu takes any certificate unless it is told otherwise.
        CELERY_BROKER_URL += f"{'&' if '?' in REDIS_URL else '?'}ssl_cert_reqs=required"
    # The thread that renews leases also sends offers, so one that cannot be sent must fail well within a lease.
    _impatient = {"max_retries": 0, "socket_timeout": 3, "socket_connect_timeout": 2}
    CELERY_BROKER_TRANSPORT_OPTIONS = {"ack_emulation": False, **_impatient}
    CHANNEL_LAYERS = {
        "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
    }
else:
    CELERY_BROKER_URL = "memory://localhost/"
    CELERY_BROKER_TRANSPORT = "circus.processes.memory_broker:Transport"
    _for_ever = {"capacity": 100_000, "expiry": 10**9, "group_expiry": 10**9}
    CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": _for_ever}}

# Runs, their results and their recovery are all in the database, so Celery keeps nothing.
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "circus"
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_DISABLE_RATE_LIMITS = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
