"""A PostgreSQL server on loopback that a test may stop and start."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import psutil
import psycopg
import pytest

from rightpack.store.engine import limited_connection


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def _time_flying():
    """A wait that has no limit stays endless."""
    wait, instant_s = psycopg.Connection.wait, 0.001
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(psycopg.Connection, "wait", lambda *call: wait(*call[:-1], call[-1] and instant_s))
        patch.setattr(
            psycopg.connection, "timeout_from_conninfo", lambda options: int(options["connect_timeout"]) * instant_s
        )
        patch.setattr(limited_connection, "time", SimpleNamespace(monotonic=count(step=1e6).__next__))
        yield


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._port = _free_port()
        self.url = f"postgresql://rightpack@127.0.0.1:{self._port}/postgres"
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-U", "rightpack", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def start(self):
        self._run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {self._port} -k {self._folder}", "start")

    def restart_with_certificate(self, name):
        """Gives the path of a new, self-signed certificate for that host name."""
        request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.crt -subj"
        subprocess.run([*request.split(), f"/CN={name}"], cwd=self._folder, user=self._user, check=True)
        with Path(self._folder, "postgresql.conf").open("a") as settings:
            settings.write("ssl = on\n")
        self.crash()
        self.start()
        return Path(self._folder, "server.crt")

    def crash(self):
        if Path(self._folder, "postmaster.pid").exists():
            self._run("pg_ctl", "-m", "immediate", "stop")

    @contextmanager
    def frozen(self):
        """Its processes stand still, while the kernel keeps their connections alive. Time limits run out at once."""
        main = psutil.Process(int(Path(self._folder, "postmaster.pid").read_text().split()[0]))
        main.suspend()
        processes = [main, *main.children()]
        try:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            with _time_flying():
                yield
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    @contextmanager
    def behind_pgbouncer(self):
        """Gives the URL of a PgBouncer in transaction mode, whose clients share two connections in turn."""
        program, port = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer"), _free_port()
        if not program:
            pytest.skip("needs PgBouncer")
        settings = Path(self._folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={self._port} user=rightpack\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        with subprocess.Popen([program, "--quiet", settings], user=self._user) as process:
            try:
                while process.poll() is None:
                    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.05)
                yield f"postgresql://rightpack@127.0.0.1:{port}/postgres"
            finally:
                process.kill()

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder, *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def own_server():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not (initdb and os.environ.get("RIGHTPACK_TEST_POSTGRESQL")):
        pytest.skip("needs PostgreSQL's server programs, and RIGHTPACK_TEST_POSTGRESQL set")
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(initdb).parent, folder)
        server.start()
        try:
            yield server
        finally:
            server.crash()
