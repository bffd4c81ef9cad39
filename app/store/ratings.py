"""Ratings, and the revisions that follow them."""

import random
import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from sqlalchemy import Connection, delete, func, select, text

from app.store.database import upsert
from app.store.schema import rating_changes, ratings, users
from app.values import Rating, now

STRIPES = 16
Pair = tuple[str, str]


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
    winners, before = {}, counts.added + counts.replaced
    for user_id, item_id, rating, rated_at in rows:
        pair, rated_at = (user_id, item_id), moment if rated_at is None else rated_at
        if (old := current.get(pair)) is None:
            counts.added += 1
        elif rated_at < old[1]:
            counts.stale += 1
            continue
        elif rating == old[0]:
            counts.unchanged += 1
        else:
            counts.replaced += 1
        current[pair] = winners[pair] = (rating, rated_at)
    if winners:
        insert = upsert(connection, ratings)
        changed = {name: insert.excluded[name] for name in ("rating", "rated_at", "over_http")}
        connection.execute(
            insert.on_conflict_do_update(index_elements=["user_id", "item_id"], set_=changed),
            [
                dict(zip(ratings.c.keys(), (*pair, *value, over_http), strict=True))
                for pair, value in winners.items()
            ],
        )
    count_changes(connection, counts.added + counts.replaced - before)


def remove(connection: Connection, user_id: str, item_id: str) -> None:
    match = (ratings.c.user_id == user_id, ratings.c.item_id == item_id)
    if connection.scalar(select(ratings.c.rating).where(*match)) is not None:
        touch(connection, [user_id])
        count_changes(connection, connection.execute(delete(ratings).where(*match)).rowcount)


def touch(connection: Connection, user_ids: Iterable[str]) -> None:
    """Give users a new revision. Call it before changing their ratings: it locks them, always in
    one order, so writers to the same users queue and cannot deadlock."""
    revision, insert = secrets.randbits(63), upsert(connection, users)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["user_id"], set_={"revision": revision}),
        [{"user_id": user_id, "revision": revision} for user_id in sorted(user_ids)],
    )


def count_changes(connection: Connection, count: int) -> None:
    insert = upsert(connection, rating_changes).values(
        stripe=random.randrange(STRIPES), total=count
    )
    total = {"total": rating_changes.c.total + count}
    connection.execute(insert.on_conflict_do_update(index_elements=["stripe"], set_=total))


def total_changes(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(rating_changes.c.total))) or 0)


def of_user(connection: Connection, user_id: str) -> dict[str, float]:
    query = select(ratings.c.item_id, ratings.c.rating).where(ratings.c.user_id == user_id)
    return {item_id: rating for item_id, rating in connection.execute(query).all()}  # noqa: C416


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


def in_chunks(connection: Connection) -> Iterator[Sequence[Any]]:
    """Every (user id, item id, rating), as of one moment."""
    query = select(ratings.c.user_id, ratings.c.item_id, ratings.c.rating)
    yield from connection.execute(query.execution_options(yield_per=20_000)).partitions()


def _stored(connection: Connection, pairs: set[Pair]) -> dict[Pair, tuple[float, int]]:
    sqlite = connection.dialect.name == "sqlite"
    wanted = "json_each(:pairs)" if sqlite else "json_array_elements(CAST(:pairs AS json))"
    query = text(
        f"SELECT user_id, item_id, rating, rated_at FROM {wanted} AS pair CROSS JOIN ratings "
        "WHERE user_id = pair.value ->> 0 AND item_id = pair.value ->> 1"
    )
    found = connection.execute(query, {"pairs": orjson.dumps(list(pairs)).decode()})
    return {(user_id, item_id): (rating, at) for user_id, item_id, rating, at in found}
