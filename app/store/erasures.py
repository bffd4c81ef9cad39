"""Erased users. All that the database keeps of one is a digest of the id, and when it was."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Connection, delete, select, update

from app.store.database import upsert
from app.store.ratings import count_changes, touch
from app.store.schema import erasures, ratings, state, users
from app.values import now


def erase(connection: Connection, user_id: str) -> None:
    """Delete a user's rows. An unknown id is recorded too: a file yet to come may hold it."""
    connection.execute(update(state).values(erasures=state.c.erasures + 1))
    touch(connection, [user_id])
    deleted = connection.execute(delete(ratings).where(ratings.c.user_id == user_id)).rowcount
    connection.execute(delete(users).where(users.c.user_id == user_id))
    record = upsert(connection, erasures).values(digest=digest(user_id), erased_at=now())
    connection.execute(record.on_conflict_do_nothing())
    count_changes(connection, deleted)


def digests(connection: Connection) -> set[str]:
    return set(connection.scalars(select(erasures.c.digest)))


def among(user_ids: Iterable[str], erased: set[str]) -> set[str]:
    """The users whose digests are in `erased`."""
    return {user_id for user_id in user_ids if digest(user_id) in erased}


def forget(connection: Connection, user_ids: Iterable[str]) -> None:
    """Let files hold these users again."""
    for user_id in user_ids:
        connection.execute(delete(erasures).where(erasures.c.digest == digest(user_id)))


def digest(user_id: str) -> str:
    return hashlib.sha256(user_id.encode()).hexdigest()
