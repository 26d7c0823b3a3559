"""A real PostgreSQL server on a free loopback port."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

PASSWORD = "open/ses@me"


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder, self._numbers = programs, folder, itertools.count()
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, self._user)
        self._call("initdb", "--no-sync", "-U", "game", "-A", "md5", "--pwfile=password")

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k ''"
        self._call("pg_ctl", "start", "--log=log", "-o", options)

    def stop(self, mode="immediate"):
        self._call("pg_ctl", "stop", "--mode", mode)

    def url(self, database):
        return f"postgresql://game:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"fights{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def _call(self, program, *arguments):
        command = [self._programs / program, *arguments, "-D", "data"]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


@pytest.fixture(scope="session")
def postgres():
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debians and debians[-1])
    if not initdb:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(initdb).resolve().parent, Path(folder))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()
