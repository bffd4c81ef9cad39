"""Storing many ratings at once, with the write lock held as briefly as can be.

The rows go into temporary tables, where they are sorted, weighed against what is stored and
counted, all without a lock. Only those that change something are then copied over, in key order
and in one transaction. That copy applies the rules again, so a rating that arrived meanwhile is
treated as if it had come after the file.

pysqlite3's SQLite keeps TEMP tables, sorts and statement journals in memory. So there the tables
are in a file of their own, in key order, and no statement sorts or writes more than a batch.
"""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from itertools import batched, chain, compress, groupby, pairwise
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from sqlalchemy import Connection, delete, select, text, update

from app import limits
from app.store import erasures, ratings, schema, state
from app.store.database import Database
from app.values import RatingColumns, now
from posterior.scale import Scale

ROWS_PER_INSERT = 250
ROWS_PER_COPY = 10_000


class Outcome(IntEnum):
    """What becomes of a row. The first three are written."""

    ADDED = 0
    REPLACED = 1
    RENEWED = 2  # the same rating at a later time
    UNCHANGED = 3
    STALE = 4
    PROTECTED = 5  # it has no time, and differs from a rating made over HTTP
    REPEATED = 6  # not yet known: the file has its pair more than once


_WRITTEN = f"outcome <= {Outcome.RENEWED}"
_MERGE = f"""
    INSERT INTO merged
    SELECT new.user_id, new.item_id, new.rating, new.rated_at, CASE
        WHEN copies > 1 THEN {Outcome.REPEATED}
        WHEN old.rating IS NULL THEN {Outcome.ADDED}
        WHEN old.over_http AND new.rated_at = :untimed THEN
            CASE WHEN new.rating = old.rating THEN {Outcome.UNCHANGED} ELSE {Outcome.PROTECTED} END
        WHEN new.rated_at < old.rated_at THEN {Outcome.STALE}
        WHEN new.rating <> old.rating THEN {Outcome.REPLACED}
        WHEN new.rated_at > old.rated_at THEN {Outcome.RENEWED}
        ELSE {Outcome.UNCHANGED} END
    FROM (
        SELECT user_id, item_id, min(rating) AS rating, min(rated_at) AS rated_at,
            count(*) AS copies
        FROM staged GROUP BY user_id, item_id
    ) AS new LEFT JOIN ratings AS old USING (user_id, item_id)
"""
_COUNT_NOT_ADDED = f"""
    SELECT {", ".join(f"count(*) FILTER (WHERE outcome = {each})" for each in Outcome)}
    FROM merged WHERE outcome <> {Outcome.ADDED}
"""
_REPEATS = f"""
    SELECT user_id, item_id, old.rating, old.rated_at, old.over_http, new.rating, new.rated_at
    FROM staged AS new LEFT JOIN ratings AS old USING (user_id, item_id)
    WHERE EXISTS (
        SELECT 1 FROM merged
        WHERE user_id = new.user_id AND item_id = new.item_id AND outcome = {Outcome.REPEATED}
    )
    ORDER BY new.user_id, new.item_id, position
"""
_RATERS = f"""
    INSERT INTO raters SELECT user_id, count(*), count(*) FILTER (WHERE outcome = {Outcome.ADDED})
    FROM merged WHERE {_WRITTEN} GROUP BY user_id
"""
_TOO_MANY = """
    SELECT user_id FROM raters WHERE added > 0
    AND added + (SELECT count(*) FROM ratings WHERE ratings.user_id = raters.user_id) > :most
"""
# In the order of `ratings.touch`, so that the two cannot deadlock.
_TOUCH = """
    INSERT INTO users (user_id, revision) SELECT user_id, :revision FROM raters ORDER BY user_id
    ON CONFLICT (user_id) DO UPDATE SET revision = excluded.revision
"""
_COPY = f"""
    INSERT INTO ratings (user_id, item_id, rating, rated_at, over_http)
    SELECT user_id, item_id, rating, rated_at, false FROM merged
    WHERE {_WRITTEN} AND user_id > :after AND user_id <= :last ORDER BY user_id, item_id
    ON CONFLICT (user_id, item_id) DO UPDATE SET
        rating = excluded.rating, rated_at = excluded.rated_at,
        over_http = ratings.over_http AND ratings.rating = excluded.rating
    WHERE excluded.rated_at >= ratings.rated_at
        AND NOT (ratings.over_http AND excluded.rated_at = :untimed)
"""


@contextmanager
def staging(
    database: Database, folder: Path, untimed: int | None, restore_erased: bool = False
) -> Iterator[Staging]:
    """Nothing is stored unless `commit` is called. SQLite's temporary file goes in `folder`.

    Rows whose time is `untimed` had none of their own, and yield to ratings made over HTTP.
    """
    with database.read() as connection:
        connection.detach()  # closing it for good takes the temporary tables with it
        if database.is_sqlite:
            # The name goes at once, so that not even a killed import leaves the file behind.
            with NamedTemporaryFile(dir=folder) as file:
                connection.exec_driver_sql("ATTACH ? AS scratch", (file.name,))
                for setting in ("journal_mode = OFF", "synchronous = OFF", "cache_size = -32000"):
                    connection.exec_driver_sql(f"PRAGMA scratch.{setting}")
            connection.exec_driver_sql("BEGIN")  # writing the scratch file takes no other lock
        yield Staging(connection, untimed, restore_erased)


class Staging:
    """`add` the rows, `weigh` them, then `commit`."""

    def __init__(self, connection: Connection, untimed: int | None, restore_erased: bool) -> None:
        self._connection, self._sqlite = connection, connection.dialect.name == "sqlite"
        self._untimed = -(2**62) if untimed is None else untimed
        self._restore_erased, self._restored = restore_erased, set[str]()
        self._erased = erasures.digests(connection)
        self._rows, self._outcomes = 0, Counter[int]()
        self.erased_rows = 0
        self._create_tables()

    def add(self, columns: RatingColumns) -> None:
        if self._erased and (erased := erasures.among(set(columns.users), self._erased)):
            if self._restore_erased:
                self._restored |= erased
            else:
                keep = [user_id not in erased for user_id in columns.users]
                self.erased_rows += keep.count(False)
                columns = RatingColumns._make(list(compress(column, keep)) for column in columns)
        first, self._rows = self._rows, self._rows + len(columns.users)
        self._fill("staged", [*columns[:2], range(first, self._rows), *columns[2:]])

    def weigh(self) -> ratings.Counts:
        """What storing the rows one by one would do."""
        self._analyse("staged")
        pairs = self._run(_MERGE, untimed=self._untimed).rowcount
        self._analyse("merged")
        outcomes = self._outcomes
        outcomes.update(dict(zip(Outcome, self._run(_COUNT_NOT_ADDED).one(), strict=True)))
        outcomes[Outcome.ADDED] = pairs - outcomes.total()
        if outcomes.pop(Outcome.REPEATED, 0):
            for chunk in batched(self._replay_repeats(), 10 * ROWS_PER_INSERT, strict=False):
                self._fill("merged", list(zip(*chunk, strict=True)))
        self._run(_RATERS)
        ratings.refuse_too_many(self._run(_TOO_MANY, most=limits.RATINGS_PER_USER).scalar())
        return ratings.Counts(
            added=outcomes[Outcome.ADDED],
            replaced=outcomes[Outcome.REPLACED],
            unchanged=outcomes[Outcome.RENEWED] + outcomes[Outcome.UNCHANGED],
            stale=outcomes[Outcome.STALE] + outcomes[Outcome.PROTECTED],
            rejected=self.erased_rows,
        )

    @property
    def protected_rows(self) -> int:
        return self._outcomes[Outcome.PROTECTED]

    def commit(self, scale: Scale) -> None:
        """Store the rows, which are on `scale`."""
        connection, bounds = self._connection, self._batch_bounds()
        if self._sqlite:
            self._run("COMMIT")
            self._run("BEGIN IMMEDIATE")
        locked_at, stored = now(), state.stored_scale(connection)
        if not (stored and stored.includes(scale)):
            state.adopt_scale(connection, scale)
        self._run(_TOUCH, revision=secrets.randbits(63))
        self._drop_newly_erased()
        erasures.forget(connection, self._restored)
        for after, last in pairwise(bounds):
            self._run(_COPY, after=after, last=last, untimed=self._untimed)
        changes = self._outcomes[Outcome.ADDED] + self._outcomes[Outcome.REPLACED]
        ratings.count_changes(connection, changes)
        if self._sqlite:  # a training job could not renew its lease meanwhile
            jobs, held = schema.jobs, now() - locked_at
            extend = update(jobs).values(lease_until=jobs.c.lease_until + held)
            connection.execute(extend.where(jobs.c.active))
        connection.commit()

    def _batch_bounds(self) -> list[str]:
        """User ids that cut the copy into statements. PostgreSQL takes it as one."""
        bounds, rows, user_id = [""], 0, ""
        query = "SELECT user_id, written FROM raters ORDER BY user_id"
        for user_id, written in chain.from_iterable(ratings.stream(self._connection, query)):
            rows += written
            if self._sqlite and rows >= ROWS_PER_COPY * len(bounds):
                bounds.append(user_id)
        return [*bounds, user_id]

    def _replay_repeats(self) -> Iterator[tuple[Any, ...]]:
        """Count the rows of each repeated pair in their order, and give the one to write."""
        rows = chain.from_iterable(ratings.stream(self._connection, _REPEATS))
        for pair, copies in groupby(rows, lambda row: row[:2]):
            first = next(copies)
            stored = held = None if first[2] is None else first[2:4]
            over_http = first[4]
            for *_, rating, rated_at in chain([first], copies):
                if held and over_http and rated_at == self._untimed:
                    outcome = Outcome.UNCHANGED if rating == held[0] else Outcome.PROTECTED
                else:
                    outcome = Outcome[ratings.outcome(held, rating, rated_at).upper()]
                    if outcome != Outcome.STALE:
                        held = (rating, rated_at)
                        over_http = over_http and outcome == Outcome.UNCHANGED
                self._outcomes[outcome] += 1
            if held and held != stored:
                yield (*pair, *held, int(Outcome.REPLACED if stored else Outcome.ADDED))

    def _drop_newly_erased(self) -> None:
        """Users who were erased while the file was being read."""
        connection, users = self._connection, schema.users
        if digests := erasures.digests(connection) - self._erased:
            raters = self._run("SELECT user_id FROM raters").scalars()
            for user_id in erasures.among(raters, digests):
                self._run("DELETE FROM merged WHERE user_id = :user_id", user_id=user_id)
                has_rated = select(schema.ratings).where(schema.ratings.c.user_id == user_id)
                connection.execute(
                    delete(users).where(users.c.user_id == user_id, ~has_rated.exists())
                )

    def _create_tables(self) -> None:
        id_type = "text" if self._sqlite else 'text COLLATE "C"'
        pair = f"user_id {id_type}, item_id {id_type}"
        value = "rating double precision, rated_at bigint"
        for name, columns, key in (
            ("staged", f"{pair}, position bigint, {value}", "user_id, item_id, position"),
            ("merged", f"{pair}, {value}, outcome smallint", "user_id, item_id"),
            ("raters", f"user_id {id_type}, written bigint, added bigint", "user_id"),
        ):
            self._run(
                f"CREATE TABLE scratch.{name} ({columns}, PRIMARY KEY ({key})) WITHOUT ROWID"
                if self._sqlite
                else f"CREATE TEMP TABLE {name} ({columns})"
            )

    def _fill(self, table: str, columns: Sequence[Sequence[Any]]) -> None:
        cursor: Any = self._connection.connection.cursor()
        if not self._sqlite:
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in zip(*columns, strict=True):
                    copy.write_row(row)
            return
        # Many rows to a statement take a third of the time of one row to each.
        width = len(columns)
        values: list[Any] = [None] * (width * len(columns[0]))
        for at, column in enumerate(columns):
            values[at::width] = column
        marks = f"({','.join('?' * width)})"
        for start in range(0, len(values), width * ROWS_PER_INSERT):
            some = values[start : start + width * ROWS_PER_INSERT]
            rows = ",".join([marks] * (len(some) // width))
            cursor.execute(f"REPLACE INTO {table} VALUES {rows}", some)

    def _analyse(self, table: str) -> None:
        if not self._sqlite:  # PostgreSQL gathers no statistics on temporary tables by itself
            self._run(f"ANALYZE {table}")

    def _run(self, statement: str, **parameters: Any) -> Any:
        return self._connection.execute(text(statement), parameters)
