"""What is current: the scale, the live model, and the revisions that caches are checked against."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from app.store.schema import state, users
from posterior.errors import InputError
from posterior.scale import Scale


class Head(NamedTuple):
    live_version: int | None
    catalogue_revision: int
    user_revision: int | None  # None: the user has never rated
    erasures: int


_HEAD = select(
    state.c.live_version,
    state.c.catalogue_revision,
    select(users.c.revision).where(users.c.user_id == bindparam("user_id")).scalar_subquery(),
    state.c.erasures,
)


def head(connection: Connection, user_id: str = "") -> Head:
    return Head(*connection.execute(_HEAD, {"user_id": user_id}).one())


def lock(connection: Connection) -> None:
    """Hold the state still until the transaction ends. Take it before any other lock."""
    connection.execute(select(state.c.id).with_for_update())


def token(connection: Connection) -> str:
    return str(connection.scalar(select(state.c.token)))


def retraining_paused(connection: Connection) -> bool:
    return bool(connection.scalar(select(state.c.retraining_paused)))


def stored_scale(connection: Connection) -> Scale | None:
    text = connection.scalar(select(state.c.scale))
    return Scale.parse(text) if text else None


def adopt_scale(connection: Connection, scale: Scale) -> Scale:
    """Set the scale, or widen it."""
    text = connection.scalar(select(state.c.scale).with_for_update())
    if text and not scale.includes(Scale.parse(text)):
        raise InputError(
            f"The stored ratings are on the scale {text}. It can be widened, "
            f"but {scale} leaves some of it out."
        )
    connection.execute(update(state).values(scale=str(scale)))
    return scale
