"""Clearing up after an erasure.

SQLite overwrites a deleted row, but two kinds of copy outlast it: earlier pages in the write-ahead
log and, now and then, a stray in the unused part of a page that the row was once moved out of.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from app.store import state
from app.store.database import Database
from app.store.engines import sqlite_patience

PATIENCE_MILLISECONDS = 100  # writers wait while the log is being emptied
MOST_REWRITTEN_BYTES = 256 * 2**20  # a rewrite is made in memory, and writers wait for it
REST = 20  # times as long as a rewrite took, before the next


class Scrubber:
    """SQLite's `user_version` counts the erasures dealt with, across workers and restarts."""

    def __init__(self, database: Database) -> None:
        self._database, self._rest_until = database, 0.0
        self._rewritten = 0  # the erasures that its own last rewrite came after

    def empty_log(self) -> bool:
        """False if another connection, such as a long export's, is in the way for now."""
        if not self._database.is_sqlite:
            return True
        with self._impatient() as connection:
            busy, pages, copied = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
            if busy or copied < pages:
                return False
            return not _pragma(connection, "wal_checkpoint(TRUNCATE)")

    def scrub(self) -> None:
        """Do what can be done now. Call it again and again."""
        if not self._database.is_sqlite:
            return
        with self._database.read() as connection:
            erasures = state.head(connection).erasures
            if _pragma(connection, "user_version") == erasures:
                return
        if not self.empty_log():
            return
        if self._rewritten != erasures:
            if time.monotonic() < self._rest_until:
                return
            self._rewrite()
            self._rewritten = erasures
        if self.empty_log():
            with self._impatient() as connection:
                connection.exec_driver_sql(f"PRAGMA user_version = {erasures}")

    def _rewrite(self) -> None:
        start = time.monotonic()
        try:
            with self._impatient() as connection:
                size = _pragma(connection, "page_count") * _pragma(connection, "page_size")
                if size <= MOST_REWRITTEN_BYTES:
                    connection.exec_driver_sql("VACUUM")
        finally:
            self._rest_until = time.monotonic() + REST * (time.monotonic() - start)

    @contextmanager
    def _impatient(self) -> Iterator[Connection]:
        with (
            self._database.read() as connection,
            sqlite_patience(connection, PATIENCE_MILLISECONDS),
        ):
            yield connection


def _pragma(connection: Connection, text: str) -> int:
    return int(connection.exec_driver_sql(f"PRAGMA {text}").scalar_one())
