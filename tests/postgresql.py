"""A PostgreSQL server on loopback that a test may stop and start."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"postgresql://rightpack@127.0.0.1:{self._port}/postgres"
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-U", "rightpack", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def start(self):
        self._run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {self._port} -k {self._folder}", "start")

    def crash(self):
        if Path(self._folder, "postmaster.pid").exists():
            self._run("pg_ctl", "-m", "immediate", "stop")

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
