"""Opening the database, and its transactions."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Column, Connection, ScalarSelect, Table, exc, func, inspect, select
from sqlalchemy.dialects import postgresql, sqlite

from app.errors import NotReadyError
from app.settings import Settings
from app.store import engines, schema
from posterior.errors import InputError

MIGRATION_LOCK = int.from_bytes(b"bayesrec")
BUSY = "The database is busy, perhaps with an import. Try again shortly."
UNAVAILABLE = (exc.OperationalError, NotReadyError)  # the errors that waiting may mend


class Database:
    def __init__(self, settings: Settings) -> None:
        """Connect, making the data folder and migrating as needed."""
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.engine = engines.engine_for(settings)
        self.is_sqlite = self.engine.name == "sqlite"
        # SQLite's own waiting polls; within a process, writers can queue properly. On PostgreSQL,
        # writers that wait for a lock must leave connections for readers.
        self._writers = threading.Semaphore(1 if self.is_sqlite else engines.POSTGRES_POOL // 2)
        try:
            self._migrate()
        except exc.DBAPIError as error:
            place, cause = engines.place_of(self.engine), describe(error)
            raise NotReadyError(f"Cannot open the database {place}: {cause}") from None

    def read(self) -> Connection:
        """A connection to use in a `with`. Each statement sees all that was committed before it."""
        try:
            return self.engine.connect()
        except exc.TimeoutError:
            raise NotReadyError(BUSY) from None

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is durable once the block ends, or else leaves no trace."""
        deadline = time.monotonic() + engines.BUSY_SECONDS
        if not self._writers.acquire(timeout=engines.BUSY_SECONDS):
            raise NotReadyError(BUSY)
        try:
            with self.read() as connection, connection.begin():
                self._begin(connection, max(1, round(1_000 * (deadline - time.monotonic()))))
                yield connection
        finally:
            self._writers.release()

    def _begin(self, connection: Connection, patience_milliseconds: int) -> None:
        if not self.is_sqlite:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = {patience_milliseconds}")
            return
        with engines.sqlite_patience(connection, patience_milliseconds):
            # Taking the lock later, after a read, would fail at once instead of waiting.
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        """With nothing to do, it takes no lock and does not import Alembic."""
        with self.read() as connection:
            if _is_current(connection):
                return
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", "migrations:.")
        with self.write() as connection:
            if not self.is_sqlite:  # replicas that start together take turns
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _is_current(connection: Connection) -> bool:
    """Refuses a database that this version must not touch."""
    tables, place = set(inspect(connection).get_table_names()), engines.place_of(connection.engine)
    revision = None
    if "alembic_version" in tables:
        revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if revision is None and tables.isdisjoint(schema.metadata.tables):
        return False
    if revision is None or not revision.isdecimal() or schema.state.name not in tables:
        raise InputError(f"{place} holds another program's tables. Give bayesrec its own database.")
    if int(revision) > schema.FORMAT:
        raise InputError(
            f"The database {place} has format {int(revision)}, and this version of bayesrec reads "
            f"up to {schema.FORMAT}. Upgrade bayesrec."
        )
    return int(revision) == schema.FORMAT


def describe(error: Exception) -> str:
    """One line for a person. Of a database's error it gives the cause, and not the statement."""
    cause = error.orig if isinstance(error, exc.DBAPIError) else error
    return " ".join(str(cause).split()) or type(cause).__name__


def next_number(column: Column[int]) -> ScalarSelect[int]:
    """For rows that are added one at a time, and whose newest is never deleted. A PostgreSQL
    sequence would skip dozens of numbers at a crash."""
    return select(func.coalesce(func.max(column), 0) + 1).scalar_subquery()


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has `on_conflict_do_update`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
