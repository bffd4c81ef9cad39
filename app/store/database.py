"""Opening the database, and its transactions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from alembic import command
from alembic.config import Config
from pysqlite3 import dbapi2 as sqlite3
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite

from app.settings import Settings

BUSY_SECONDS = 60


class Database:
    def __init__(self, settings: Settings) -> None:
        """Connect, making the data folder and migrating as needed."""
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        default = URL.create("sqlite", database=str(settings.data_dir / "bayesrec.db"))
        url = make_url(settings.database_url or default)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else create_engine(url)
        # SQLite's own waiting polls; within a process, writers can queue properly.
        self._one_writer = threading.Lock() if self.is_sqlite else nullcontext()
        self._migrate()

    def read(self) -> Connection:
        """A connection to use in a `with`. Each statement sees all that was committed before it."""
        return self.engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is durable once the block ends, or else leaves no trace."""
        with self._one_writer, self.engine.begin() as connection:
            if self.is_sqlite:
                # Taking the lock later, after a read, would fail at once instead of waiting.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "migrations:.")
        with self.write() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has `on_conflict_do_update`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def _sqlite_engine(url: URL) -> Engine:
    # pysqlite3 brings a current SQLite. Before 3.51.3, a race in WAL mode could lose commits.
    arguments = {"isolation_level": None, "timeout": BUSY_SECONDS}
    engine = create_engine(url, module=sqlite3, connect_args=arguments, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")

    return engine
