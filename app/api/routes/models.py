"""The trained models."""

from datetime import datetime
from typing import Any

from fastapi import Request
from pydantic import BaseModel, Field

from app import registry
from app.api.fields import Serial
from app.api.routing import keyed_router, service_of
from app.store import models
from app.values import as_datetime

router = keyed_router("admin", "models")


class TrainedModel(BaseModel):
    version: int
    live: bool
    objection: str | None = Field(description="Why it did not go live by itself, if it was refused")
    created_at: datetime
    options: dict[str, Any]
    seconds: float
    ratings: int
    users: int
    items: int
    calibrated: bool
    metrics: dict[str, Any] | None = Field(description="On held-out ratings; null with too few")
    diagnostics: dict[str, Any]

    @classmethod
    def of(cls, record: models.ModelRecord) -> TrainedModel:
        created_at = as_datetime(record.created_at)
        return cls(
            version=record.version,
            live=record.live,
            objection=record.objection,
            created_at=created_at,
            **record.report,
        )


class TrainedModels(BaseModel):
    models: list[TrainedModel]


@router.get("/v1/admin/models")
def list_models(request: Request) -> TrainedModels:
    """Newest first."""
    with service_of(request).database.read() as connection:
        return TrainedModels(models=[TrainedModel.of(m) for m in models.newest_first(connection)])


@router.post("/v1/admin/models/{version}/activate")
def activate_model(request: Request, version: Serial) -> TrainedModel:
    """Roll back or forward. Automatic retraining pauses until you next train."""
    service = service_of(request)
    registry.activate(service.settings, service.database, version)
    with service.database.read() as connection:
        return TrainedModel.of(models.get(connection, version))
