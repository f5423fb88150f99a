"""Redis and PostgreSQL, from the system's packages, each with a folder and a port of its own."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

from tests.support.waiting import until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Redis:
    def __init__(self, *options):
        self.port, self._options = free_port(), options
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        program = shutil.which("redis-server") or shutil.which("valkey-server")
        command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", *self._options]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        self.pid = self._process.pid
        until(self.flush)

    def flush(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.flushall()

    def stop(self):
        self._process.kill()
        self._process.wait()


class Postgres:
    def __init__(self):
        self.port = free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="circus-postgres-"))
        found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        self._pg_ctl = str(found)
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)
        self._control("init", "-o", "--username=circus --auth=trust --encoding=UTF8 --locale=C.UTF-8 --no-sync")
        self.start()

    def _control(self, *words):
        command = [self._pg_ctl, *words, "--pgdata", self._folder / "data", "--silent"]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True)

    def start(self):
        self._control("start", "--log", self._folder / "log", "-o", f"-h 127.0.0.1 -p {self.port} -k {self._folder}")

    def stop(self):
        """As in a crash: the next start recovers from the write-ahead log."""
        self._control("stop", "--mode", "immediate")

    def new_database(self, copying="template1"):
        name, server = f"circus_{secrets.token_hex(4)}", f"postgres://circus@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {copying}")
        return f"{server}/{name}"

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)
