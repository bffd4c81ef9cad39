"""`state.head` for an event loop. Every read request starts with it, so it skips SQLAlchemy."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

from pysqlite3 import dbapi2 as sqlite3

from app.store import state
from app.store.database import Database
from app.store.state import Head

if TYPE_CHECKING:
    from psycopg import AsyncConnection

_SELECT = (
    "SELECT live_version, catalogue_revision, "
    "(SELECT revision FROM users WHERE user_id = {}), erasures FROM state"
)


class Heads(Protocol):
    async def __call__(self, user_id: str) -> Head:
        """Sees all that was committed before the call. Use it from one event loop."""

    def close(self) -> None: ...


def open_heads(database: Database) -> Heads:
    return _SqliteHeads(database) if database.is_sqlite else _PostgresHeads(database)


class _SqliteHeads:
    """A read takes microseconds and never waits for a writer, so it runs on the loop itself."""

    _SQL = _SELECT.format("?")

    def __init__(self, database: Database) -> None:
        self._database, self._connection = database, database.engine.raw_connection()
        self._cursor = self._connection.cursor()

    async def __call__(self, user_id: str) -> Head:
        try:
            self._cursor.execute(self._SQL, (user_id,))
            return Head(*self._cursor.fetchall()[0])
        except sqlite3.Error:
            return await _slowly(self._database, user_id)

    def close(self) -> None:
        self._connection.close()


class _PostgresHeads:
    """One connection, and one query at a time for all the requests that came since the last."""

    _SQL = (
        _SELECT.format("asked.id")
        + ", unnest(%b::text[]) WITH ORDINALITY AS asked (id, place) ORDER BY place"
    )

    def __init__(self, database: Database) -> None:
        self._database = database
        self._connection: AsyncConnection[Any] | None = None
        self._waiting: list[tuple[str, asyncio.Future[Head | None]]] = []
        self._reader: asyncio.Task[None] | None = None

    async def __call__(self, user_id: str) -> Head:
        answer: asyncio.Future[Head | None] = asyncio.get_running_loop().create_future()
        self._waiting.append((user_id, answer))
        if self._reader is None or self._reader.done():
            self._reader = asyncio.create_task(self._answer_all())
        return await answer or await _slowly(self._database, user_id)

    async def _answer_all(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            heads: list[Head | None] = [None] * len(batch)
            try:
                heads[:] = await self._read([user_id for user_id, _ in batch])
            except Exception:  # each request meets the fault again, or finds it gone
                self.close()
            for (_, answer), head in zip(batch, heads, strict=True):
                with suppress(asyncio.InvalidStateError):  # the request was cancelled
                    answer.set_result(head)

    async def _read(self, user_ids: list[str]) -> list[Head]:
        if self._connection is None:
            from psycopg import AsyncConnection

            engine = self._database.engine
            _, options = engine.dialect.create_connect_args(engine.url)
            self._connection = await AsyncConnection.connect(**options, autocommit=True)
        cursor = await self._connection.execute(self._SQL, (user_ids,), prepare=True, binary=True)
        return [Head(*row) for row in await cursor.fetchall()]

    def close(self) -> None:
        if self._connection is not None:
            self._connection.pgconn.finish()
        self._connection = None


async def _slowly(database: Database, user_id: str) -> Head:
    """The usual way, which reconnects if it can, and otherwise raises the usual errors."""

    def read() -> Head:
        with database.read() as connection:
            return state.head(connection, user_id)

    return await asyncio.to_thread(read)
