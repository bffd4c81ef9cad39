"""A real PostgreSQL server, to throw away afterwards. Tests and benchmarks share it."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg


def programs():
    """The folder of the server's programs, or None. Debian keeps them off PATH."""
    debian = sorted(
        Path("/usr/lib/postgresql").glob("*/bin/postgres"), key=lambda path: float(path.parts[-3])
    )
    found = shutil.which("postgres") or (debian and debian[-1])
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, folder, options):
        self.folder, self.port, self.password = folder, free_port(), secrets.token_hex(8)
        self._process = None
        self._options = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            **options,
        }
        self._as_owner = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL will not run as root
            _, _, user, group, *_ = pwd.getpwnam("nobody")
            os.chown(folder, user, group)
            self._as_owner |= {"user": user, "group": group, "extra_groups": []}
        (folder / "password").write_text(self.password)
        (folder / "password").chmod(0o644)
        options = "-D data -U bayesrec -A md5 --pwfile password -E UTF8 --no-locale --no-sync"
        initdb = [programs() / "initdb", *options.split()]
        subprocess.run(initdb, stdout=subprocess.DEVNULL, check=True, **self._as_owner)

    def start(self):
        options = [f"--{name}={value}" for name, value in self._options.items()]
        log = self.folder / "log"
        with log.open("a") as output:
            command = [programs() / "postgres", "-D", "data", *options]
            self._process = subprocess.Popen(command, stderr=output, **self._as_owner)
        deadline = time.monotonic() + 90
        while True:
            try:
                return self.execute("SELECT 1")
            except psycopg.OperationalError:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}") from None
                time.sleep(0.05)

    def stop(self):
        """As abruptly as a crash: the next start recovers from the write-ahead log."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def url(self, database="postgres"):
        return f"postgresql://bayesrec:{self.password}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self, template="template0"):
        """Gives the URL of a new database."""
        name = f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def running_postgres(within=None, **options):
    """A server on a free loopback port. `options` are its settings, such as `fsync="off"`."""
    with tempfile.TemporaryDirectory(prefix="bayesrec-postgres-", dir=within) as folder:
        server = Postgres(Path(folder), options)
        try:
            server.start()
            yield server
        finally:
            server.stop()
