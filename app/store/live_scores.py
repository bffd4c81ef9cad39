"""How well each model foresaw the ratings that arrived while it was live."""

from typing import NamedTuple

from sqlalchemy import JSON, Connection, func, select

from app.store.database import upsert
from app.store.schema import live_scores, ratings


class Scores(NamedTuple):
    """Sums over ratings, so that every worker can add its own."""

    ratings: int
    squared_error: float
    covered: int  # ratings that fell within their interval
    stated: float  # the probabilities of those intervals


def rated_so_far(connection: Connection, user_ids: list[str]) -> dict[str, dict[str, float]]:
    """In one row for each user, since a busy worker waits for the GIL after every row."""
    sqlite = connection.dialect.name == "sqlite"
    as_object = func.json_group_object if sqlite else func.json_object_agg
    query = select(ratings.c.user_id, as_object(ratings.c.item_id, ratings.c.rating, type_=JSON))
    query = query.where(ratings.c.user_id.in_(user_ids)).group_by(ratings.c.user_id)
    return dict(connection.execute(query).all())


def add(connection: Connection, model_version: int, scores: Scores) -> None:
    insert = upsert(connection, live_scores).values(model_version=model_version, **scores._asdict())
    sums = {name: live_scores.c[name] + insert.excluded[name] for name in Scores._fields}
    connection.execute(insert.on_conflict_do_update(index_elements=["model_version"], set_=sums))


def of_model(connection: Connection, model_version: int) -> Scores | None:
    query = select(*live_scores.c[Scores._fields])
    row = connection.execute(query.where(live_scores.c.model_version == model_version)).first()
    return Scores._make(row) if row else None
