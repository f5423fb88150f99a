"""Circus on the servers that a company already has: PostgreSQL behind PgBouncer, and Redis over TLS."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import trustme

from tests.support.flows import flow, memory, sub_flow
from tests.support.housekeeping import attempt, in_shell
from tests.support.pgbouncer import PgBouncer
from tests.support.servers import Redis, free_port

REACH_REDIS = """
import asyncio, json, sys
from channels.layers import get_channel_layer
from runtime.tasks import carry
def outcome(reach):
    try:
        reach()
    except Exception as error:
        return "refused" if "CERTIFICATE_VERIFY_FAILED" in str(error) else repr(error)
    return "reached"
def publish(): asyncio.run(get_channel_layer().group_send("nobody", {"type": "hello"}))
print(json.dumps([outcome(lambda: carry.delay([])), outcome(publish)]))
"""


def test_circus_starts_runs_and_is_backed_up_behind_pgbouncer(installation, postgres, migrated):
    direct = postgres.new_database(migrated)
    with closing(PgBouncer(postgres)) as bouncer:
        circus = installation("memory", {"DATABASE_URL": bouncer.url_for(direct)})
        counter = circus.publish(flow("start > add > end", add=memory("add", "persist", value=1)))
        caller = circus.publish(flow("start > count:success > end", count=sub_flow(counter)))

        with ThreadPoolExecutor(6) as pool:
            backup = pool.submit(circus.command, "backup", str(circus.folder / "backup"))
            joined = pool.submit(in_shell, circus, "from circus.database import migrate; migrate()")
            assert {run["status"] for run in pool.map(circus.run, [caller] * 20)} == {"success"}

        assert circus.run(counter)["output"]["value"] == 21
        assert ("does not hold" in backup.result(), joined.result()) == (True, "None")
        assert caller["name"] in circus.expect(409, "DELETE", f"flows/{counter['id']}/")["detail"]
        assert "Traceback" not in circus.server_log()
        with psycopg.connect(direct) as database:
            assert database.execute("SHOW idle_in_transaction_session_timeout").fetchone() == ("10s",)
            ours = "database = (SELECT oid FROM pg_database WHERE datname = current_database())"
            assert not database.execute(f"SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND {ours}").fetchall()
        circus.kill()


def test_the_broker_and_the_channel_layer_check_the_certificate_of_redis(installation, tmp_path):
    circus, authority, port = installation("memory", with_admin=False, start=False), trustme.CA(), free_port()
    authority.cert_pem.write_to_path(trusted := tmp_path / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own := tmp_path / "server.pem")
    redis = Redis("--tls-port", str(port), "--tls-cert-file", own, "--tls-key-file", own, "--tls-auth-clients", "no")

    def outcomes(query):
        url = f"rediss://127.0.0.1:{port}/0{query}"
        return json.loads(attempt(circus, "shell", "--no-imports", "-c", REACH_REDIS, REDIS_URL=url).stdout)

    try:
        assert outcomes("") == ["refused", "refused"]
        assert outcomes(f"?ssl_ca_certs={trusted}") == ["reached", "reached"]
    finally:
        redis.stop()
