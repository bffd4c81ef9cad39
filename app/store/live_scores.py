"""How well each model foresaw the ratings that arrived while it was live."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from app.store.database import upsert
from app.store.schema import live_scores


class Scores(NamedTuple):
    """Sums over ratings, so that every worker can add its own."""

    ratings: int
    squared_error: float
    covered: int  # ratings that fell within their interval
    stated: float  # the probabilities of those intervals


def add(connection: Connection, model_version: int, scores: Scores) -> None:
    insert = upsert(connection, live_scores).values(model_version=model_version, **scores._asdict())
    sums = {name: live_scores.c[name] + insert.excluded[name] for name in Scores._fields}
    connection.execute(insert.on_conflict_do_update(index_elements=["model_version"], set_=sums))


def of_model(connection: Connection, model_version: int) -> Scores | None:
    query = select(*live_scores.c[Scores._fields])
    row = connection.execute(query.where(live_scores.c.model_version == model_version)).first()
    return Scores._make(row) if row else None
