"""PgBouncer in transaction mode, in front of the tests' PostgreSQL."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support.servers import free_port
from tests.support.waiting import until

# Taking its server connections in turn shows at once whatever wrongly counts on keeping one.
_SETTINGS = """
[databases]
* = host=127.0.0.1 port={postgres_port} user=circus
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
"""


class PgBouncer:
    def __init__(self, postgres):
        self.port, self._postgres_port = free_port(), postgres.port
        self._folder = Path(tempfile.mkdtemp(prefix="circus-pgbouncer-"))
        self._folder.chmod(0o755)
        (file := self._folder / "pgbouncer.ini").write_text(
            _SETTINGS.format(postgres_port=postgres.port, port=self.port)
        )
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        user = "nobody" if os.geteuid() == 0 else None  # PgBouncer refuses to run as root.
        self._process = subprocess.Popen([program, "--quiet", file], user=user, cwd=self._folder)
        until(self._is_listening)

    def _is_listening(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def url_for(self, database_url):
        return database_url.replace(f":{self._postgres_port}/", f":{self.port}/")

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)
