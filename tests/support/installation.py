"""A real installation in a folder of its own."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg

from tests.support.client import Client, request
from tests.support.servers import free_port
from tests.support.waiting import until

PROGRAM = str(Path(sys.executable).with_name("circus"))
_MIGRATED = []


class Installation(Client):
    """Sizes: `memory` finds no Redis on its PATH; `redis` starts its own; others come with URLs in `environment`."""

    email = "admin@example.com"

    def __init__(self, size="redis", *, with_admin=True, environment=(), program=PROGRAM, start=True):
        self.port = free_port()
        super().__init__(f"http://127.0.0.1:{self.port}")
        self.size, self.program = size, program
        self.folder = Path(tempfile.mkdtemp(prefix="circus-test-"))
        own = ("CIRCUS_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.environment |= {"CIRCUS_DATA_DIR": str(self.folder / "data"), "CIRCUS_ALLOW_HOSTS": "127.0.0.1"}
        self.environment |= {"TMPDIR": str(self.folder), **dict(environment)}
        if size == "memory":
            self.environment["PATH"] = str(self.folder)
        self.spawned = []
        if with_admin and program == PROGRAM and "DATABASE_URL" not in self.environment:
            self._skip_migrating()
        if with_admin:
            self.token = self.command("token", "--admin", self.email)
        if start:
            self.start()

    def _skip_migrating(self):
        """An empty database is made once and copied, which saves each later installation two seconds."""
        database = Path(self.environment["CIRCUS_DATA_DIR"], "circus.sqlite3")
        if _MIGRATED:
            database.parent.mkdir(exist_ok=True)
            database.write_bytes(_MIGRATED[0])
        else:
            self.migrate()
            with self.database() as source:
                _MIGRATED.append(source.serialize())

    def migrate(self):
        self.command("shell", "-c", "from circus.database import migrate; migrate(); print('Done')")

    def command(self, *words):
        """The last line that the command prints."""
        return subprocess.check_output([self.program, *words], env=self.environment, text=True).splitlines()[-1]

    def database(self):
        """A connection of its own, for a `with` block."""
        if url := self.environment.get("DATABASE_URL"):
            return closing(psycopg.connect(url))
        return closing(sqlite3.connect(self.folder / "data/circus.sqlite3", timeout=30))

    def spawn(self, *words):
        with (self.folder / "server.log").open("a") as log:
            process = psutil.Popen(
                [self.program, *words], env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        self.spawned.append(process)
        return process

    def start(self):
        self.process = self.spawn("serve", "--port", str(self.port))
        until(lambda: self.is_healthy() or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.server_log()

    def health(self):
        with suppress(OSError):
            return request("GET", f"{self.url}/healthz")[0]

    def is_healthy(self):
        return self.health() == 200

    def child(self, word):
        """The supervised process with this word in its command."""
        return next((child for child in self.process.children() if word in " ".join(child.cmdline()).split()), None)

    def stop(self):
        """As Ctrl-C does."""
        os.killpg(self.process.pid, signal.SIGINT)
        self.process.wait(60)

    def kill(self):
        """As a power cut does."""
        alive = [process for process in self.spawned if process.poll() is None]
        for process in [*alive, *(child for parent in alive for child in parent.children(recursive=True))]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(alive)

    def server_log(self):
        return (self.folder / "server.log").read_text()

    def close(self):
        self.kill()
        shutil.rmtree(self.folder)
