"""Ratings, and the revisions that follow them."""

import random
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import batched
from typing import Any

import orjson
from sqlalchemy import Connection, delete, func, select, text

from app import limits
from app.store.schema import rating_changes, ratings, users
from app.values import Rating, now
from posterior.errors import InputError

STRIPES = 16
IDS_OF_A_QUERY = 5_000
CHUNK = 500  # rows; with more alive at once, garbage collection slows whoever transposes them
_RATED = "(SELECT count(*) FROM ratings WHERE user_id = wanted.value ->> 0)"
type Pair = tuple[str, str]

# Every write runs these. Both databases read them alike, and building them costs more than running.
_PUT = text(
    "INSERT INTO ratings (user_id, item_id, rating, rated_at, over_http) "
    "VALUES (:user_id, :item_id, :rating, :rated_at, :over_http) "
    "ON CONFLICT (user_id, item_id) DO UPDATE SET "
    "rating = excluded.rating, rated_at = excluded.rated_at, over_http = excluded.over_http"
)
_TOUCH = text(
    "INSERT INTO users (user_id, revision) VALUES (:user_id, :revision) "
    "ON CONFLICT (user_id) DO UPDATE SET revision = excluded.revision"
)
_COUNT = text(
    "INSERT INTO rating_changes (stripe, total) VALUES (:stripe, :total) "
    "ON CONFLICT (stripe) DO UPDATE SET total = rating_changes.total + excluded.total"
)


@dataclass
class Counts:
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    stale: int = 0  # older than what was there
    rejected: int = 0


def put(connection: Connection, rows: Sequence[Rating], counts: Counts, *, over_http: bool) -> None:
    """Store rows as if one by one, adding to `counts`. The latest time wins, then the later row."""
    if not rows:
        return
    touch(connection, {row[0] for row in rows})
    current, moment = _stored(connection, {row[:2] for row in rows}), now()
    winners, before, grown = {}, counts.added + counts.replaced, set()
    for user_id, item_id, rating, rated_at in rows:
        pair, rated_at = (user_id, item_id), moment if rated_at is None else rated_at
        result = outcome(current.get(pair), rating, rated_at)
        vars(counts)[result] += 1
        if result == "added":
            grown.add(user_id)
        if result != "stale":
            current[pair] = winners[pair] = (rating, rated_at)
    if winners:
        names = ratings.c.keys()
        values = ((*pair, *value, over_http) for pair, value in winners.items())
        connection.execute(_PUT, [dict(zip(names, each, strict=True)) for each in values])
    if grown:
        over = f"SELECT wanted.value ->> 0 FROM {_each(connection)} WHERE {_RATED} > :most"
        parameters = {"wanted": _json([each] for each in grown), "most": limits.RATINGS_PER_USER}
        refuse_too_many(connection.execute(text(over), parameters).scalar())
    count_changes(connection, counts.added + counts.replaced - before)


def outcome(held: tuple[float, int] | None, rating: float, rated_at: int) -> str:
    """The field of `Counts` for a rating, given the rating and time that its pair holds."""
    if held is None:
        return "added"
    if rated_at < held[1]:
        return "stale"
    return "unchanged" if rating == held[0] else "replaced"


def refuse_too_many(user_id: str | None) -> None:
    if user_id is not None:
        raise InputError(
            f"User {user_id!r} would have more than {limits.RATINGS_PER_USER:,} ratings, "
            "the limit for one user."
        )


def remove(connection: Connection, user_id: str, item_id: str) -> None:
    match = (ratings.c.user_id == user_id, ratings.c.item_id == item_id)
    if connection.scalar(select(ratings.c.rating).where(*match)) is not None:
        touch(connection, [user_id])
        count_changes(connection, connection.execute(delete(ratings).where(*match)).rowcount)


def touch(connection: Connection, user_ids: Iterable[str]) -> None:
    """Give users a new revision. Call it before changing their ratings: it locks them, always in
    one order, so writers to the same users queue and cannot deadlock."""
    revision = secrets.randbits(63)
    connection.execute(
        _TOUCH, [{"user_id": each, "revision": revision} for each in sorted(user_ids)]
    )


def revisions(connection: Connection, user_ids: list[str]) -> dict[str, int]:
    """Of those who have ever rated, and have not been erased."""
    found: dict[str, int] = {}
    for asked in batched(user_ids, IDS_OF_A_QUERY, strict=False):
        query = select(users.c.user_id, users.c.revision).where(users.c.user_id.in_(asked))
        found.update(connection.execute(query).all())
    return found


def count_changes(connection: Connection, count: int) -> None:
    connection.execute(_COUNT, {"stripe": random.randrange(STRIPES), "total": count})


def total_changes(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(rating_changes.c.total))) or 0)


def of_user(connection: Connection, user_id: str) -> dict[str, float]:
    """Fetched as one row, since a busy worker waits for the GIL after every row."""
    as_object = "json_group_object" if connection.dialect.name == "sqlite" else "json_object_agg"
    query = f"SELECT CAST({as_object}(item_id, rating) AS text) FROM ratings WHERE user_id = :id"
    rated: dict[str, float] = orjson.loads(connection.scalar(text(query), {"id": user_id}) or "{}")
    return rated


def page(
    connection: Connection, user_id: str, after: str | None, limit: int
) -> list[tuple[str, float, int]]:
    """A user's (item id, rating, time) in item order, from the first item past `after`."""
    query = select(ratings.c.item_id, ratings.c.rating, ratings.c.rated_at)
    query = query.where(ratings.c.user_id == user_id, ratings.c.item_id > (after or ""))
    found = connection.execute(query.order_by(ratings.c.item_id).limit(limit))
    return [(item_id, rating, rated_at) for item_id, rating, rated_at in found]


def any_stored(connection: Connection) -> bool:
    return connection.scalar(select(ratings.c.rating).limit(1)) is not None


def count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(ratings)) or 0


def count_users(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(users)) or 0


def users_after(connection: Connection, after: str, limit: int) -> Sequence[str]:
    query = select(users.c.user_id).where(users.c.user_id > after)
    return connection.scalars(query.order_by(users.c.user_id).limit(limit)).all()


def in_chunks(connection: Connection) -> Iterator[Sequence[Any]]:
    """Every (user id, item id, rating), as of one moment."""
    return stream(connection, "SELECT user_id, item_id, rating FROM ratings")


def in_key_order(connection: Connection) -> Iterator[Sequence[Any]]:
    """Every (user id, item id, rating, time) in chunks, as of one moment."""
    query = "SELECT user_id, item_id, rating, rated_at FROM ratings ORDER BY user_id, item_id"
    return stream(connection, query)


def stream(connection: Connection, query: str) -> Iterator[Sequence[Any]]:
    """Chunks of the driver's own tuples, which are much quicker than SQLAlchemy's rows."""
    driver: Any = connection.connection
    on_server = {} if connection.dialect.name == "sqlite" else {"name": "stream", "binary": True}
    with closing(driver.cursor(**on_server)) as cursor:
        cursor.execute(query)
        while chunk := cursor.fetchmany(CHUNK):
            yield chunk


def _stored(connection: Connection, pairs: set[Pair]) -> dict[Pair, tuple[float, int]]:
    query = text(
        f"SELECT user_id, item_id, rating, rated_at FROM {_each(connection)} CROSS JOIN ratings "
        "WHERE user_id = wanted.value ->> 0 AND item_id = wanted.value ->> 1"
    )
    found = connection.execute(query, {"wanted": _json(pairs)})
    return {(user_id, item_id): (rating, at) for user_id, item_id, rating, at in found}


def _each(connection: Connection) -> str:
    """The elements of the JSON array `:wanted`, as a table."""
    if connection.dialect.name == "sqlite":
        return "json_each(:wanted) AS wanted"
    return "json_array_elements(CAST(:wanted AS json)) AS wanted"


def _json(keys: Iterable[Sequence[str]]) -> str:
    return orjson.dumps(list(keys)).decode()
