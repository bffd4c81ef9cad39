"""The register of trained models, and which one is live."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, insert, select, update

from app.errors import NotFoundError
from app.store.schema import models, state
from app.values import now


class ModelRecord(NamedTuple):
    version: int
    folder: str
    created_at: int
    report: dict[str, Any]
    live: bool


_RECORDS = select(
    *models.c["version", "folder", "created_at", "report"],
    models.c.version.is_not_distinct_from(select(state.c.live_version).scalar_subquery()),
)


def add(connection: Connection, folder: str, report: dict[str, Any]) -> int:
    row = insert(models).values(folder=folder, created_at=now(), report=report)
    return int(connection.execute(row.returning(models.c.version)).scalar_one())


def get(connection: Connection, version: int) -> ModelRecord:
    row = connection.execute(_RECORDS.where(models.c.version == version)).first()
    if row is None:
        raise NotFoundError(f"There is no model version {version}.")
    return ModelRecord._make(row)


def newest_first(connection: Connection) -> list[ModelRecord]:
    return [
        ModelRecord._make(row)
        for row in connection.execute(_RECORDS.order_by(models.c.version.desc()))
    ]


def set_live(connection: Connection, version: int) -> None:
    connection.execute(update(state).values(live_version=version))
