"""The register of trained models, and which one is live."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from app import gate
from app.errors import NotFoundError
from app.store import ratings
from app.store.database import next_number
from app.store.schema import live_scores, models, state
from app.values import now
from posterior.scale import Scale
from posterior.snapshot import Snapshot


class ModelRecord(NamedTuple):
    version: int
    folder: str
    created_at: int
    report: dict[str, Any]
    scale: str
    changes: int
    live: bool

    @property
    def objection(self) -> str | None:
        return gate.objection(self.report, Scale.parse(self.scale))


_LIVE = select(state.c.live_version).scalar_subquery()
_RECORDS = select(
    *models.c["version", "folder", "created_at", "report", "scale", "changes"],
    models.c.version.is_not_distinct_from(_LIVE),
)


def add(connection: Connection, folder: str, snapshot: Snapshot, changes: int) -> ModelRecord:
    """Hold `state.lock`. `changes` is `ratings.total_changes` from before training's read."""
    row = insert(models).values(
        version=next_number(models.c.version),
        folder=folder,
        created_at=now(),
        report=snapshot.report,
        scale=str(snapshot.scale),
        changes=changes,
    )
    return get(connection, connection.execute(row.returning(models.c.version)).scalar_one())


def get(connection: Connection, version: int) -> ModelRecord:
    row = connection.execute(_RECORDS.where(models.c.version == version)).first()
    if row is None:
        raise NotFoundError(f"There is no model version {version}.")
    return ModelRecord._make(row)


def live(connection: Connection) -> ModelRecord | None:
    row = connection.execute(_RECORDS.where(models.c.version == _LIVE)).first()
    return ModelRecord._make(row) if row else None


def changes_since_training(connection: Connection) -> int | None:
    """Ratings added, replaced or deleted since the live model's were read. None with no model."""
    record = live(connection)
    return ratings.total_changes(connection) - record.changes if record else None


def newest_first(connection: Connection) -> list[ModelRecord]:
    return [
        ModelRecord._make(row)
        for row in connection.execute(_RECORDS.order_by(models.c.version.desc()))
    ]


def set_live(connection: Connection, version: int, *, pause: bool) -> None:
    connection.execute(update(state).values(live_version=version, retraining_paused=pause))


def remove(connection: Connection, versions: list[int]) -> None:
    connection.execute(delete(models).where(models.c.version.in_(versions)))
    connection.execute(delete(live_scores).where(live_scores.c.model_version.in_(versions)))
