"""How each kind of database is reached and set up."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pysqlite3 import dbapi2 as sqlite3
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from app.settings import Settings
from posterior.errors import InputError

SQLITE_FILE = "bayesrec.db"  # in the data folder
BUSY_SECONDS = 60  # how long a writer waits for its turn
POSTGRES_POOL = 10  # connections in each process
# A server that has vanished is noticed in seconds. The URL may set any of these otherwise.
POSTGRES_OPTIONS = {
    "application_name": "bayesrec",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
}
BAD_URL = (
    "BAYESREC_DATABASE_URL must look like postgresql://user:password@host:5432/name or "
    "sqlite:///path/to/file.db. In a name or password, write @ as %40 and % as %25."
)


def engine_for(settings: Settings) -> Engine:
    if settings.database_url is None:
        return _sqlite(URL.create("sqlite", database=str(settings.data_dir / SQLITE_FILE)))
    try:
        url = make_url(settings.database_url)
    except ArgumentError, ValueError:  # their messages may quote the password
        raise InputError(BAD_URL) from None
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return _sqlite(url.set(drivername="sqlite"))
    # After a bare @ in the password, the rest of it would be taken for the host, and shown.
    if (
        url.get_backend_name() in ("postgres", "postgresql")
        and settings.database_url.count("@") < 2
    ):
        return _postgres(url)
    raise InputError(BAD_URL)


def place_of(engine: Engine) -> str:
    """Where the database is, without its password."""
    return engine.url.set(drivername=engine.name, query={}).render_as_string(hide_password=True)


def _postgres(url: URL) -> Engine:
    return create_engine(
        url.set(drivername="postgresql+psycopg", query={**POSTGRES_OPTIONS, **url.query}),
        isolation_level="READ COMMITTED",
        pool_size=POSTGRES_POOL,
        max_overflow=0,
        pool_pre_ping=True,  # so the first request after a restart of the server succeeds
        hide_parameters=True,
    )


def has_wal_fix(version: tuple[int, int, int]) -> bool:
    """Without it, a checkpoint can race with a write and lose commits (sqlite.org/wal.html)."""
    return version >= {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}.get(version[:2], (3, 51, 3))


def _sqlite(url: URL) -> Engine:
    if not has_wal_fix(sqlite3.sqlite_version_info):
        raise InputError(
            f"pysqlite3 has SQLite {sqlite3.sqlite_version}, which can lose commits in WAL mode. "
            "Install a pysqlite3 with SQLite 3.51.3 or later, or use PostgreSQL."
        )
    arguments = {"isolation_level": None, "timeout": BUSY_SECONDS}
    engine = create_engine(
        url, module=sqlite3, connect_args=arguments, max_overflow=-1, hide_parameters=True
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        _enter_wal(connection)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")  # shrinks after an import

    return engine


@contextmanager
def sqlite_patience(connection: Connection, milliseconds: int) -> Iterator[None]:
    """Wait only so long for another connection's lock."""
    driver: Any = connection.connection.driver_connection
    driver.execute(f"PRAGMA busy_timeout = {milliseconds}")
    try:
        yield
    finally:
        driver.execute(f"PRAGMA busy_timeout = {round(1_000 * BUSY_SECONDS)}")


def _enter_wal(connection: Any) -> None:
    """When several processes switch a new file at once, SQLite refuses instead of waiting."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
