"""The state of the service as a whole. It comes from the database, so every worker agrees."""

import math
from contextlib import suppress

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.errors import NotReadyError
from app.serving.service import Service
from app.store import live_scores, models, ratings, state
from posterior.scale import DEFAULT_SCALE


class RatingScale(BaseModel):
    min: float
    max: float
    step: float | None = Field(description="Null on a continuous scale")


class LiveAccuracy(BaseModel):
    """Of ratings that arrived while this model was live, each scored before it was learnt."""

    ratings: int
    rmse: float
    interval_coverage: float = Field(description="The share that fell within their interval")
    interval_probability: float = Field(description="The share that the intervals promised")

    @classmethod
    def of(cls, scores: live_scores.Scores) -> LiveAccuracy:
        return cls(
            ratings=scores.ratings,
            rmse=math.sqrt(scores.squared_error / scores.ratings),
            interval_coverage=scores.covered / scores.ratings,
            interval_probability=scores.stated / scores.ratings,
        )


class Status(BaseModel):
    scale: RatingScale
    liked_from: float = Field(description="The least rating that `p_like` counts")
    model_version: int | None = Field(description="Null before the first model")
    ratings_since_training: int = Field(description="Added, changed or deleted")
    retraining_paused: bool = Field(description="From a rollback until the next training")
    live_accuracy: LiveAccuracy | None = Field(description="Null until a rating has been scored")


def untrained_ratings(connection: Connection) -> int:
    changes = models.changes_since_training(connection)
    return ratings.total_changes(connection) if changes is None else changes


def status(service: Service) -> Status:
    with service.database.read() as connection:
        scale = state.stored_scale(connection) or service.settings.scale or DEFAULT_SCALE
        version = state.head(connection).live_version
        scores = live_scores.of_model(connection, version) if version else None
        changes, paused = untrained_ratings(connection), state.retraining_paused(connection)
    liked_from = service.settings.liked_from
    with suppress(NotReadyError):  # a model keeps its own threshold when the scale is widened
        liked_from = service.live_model.get(version).recommender.liked_from
    return Status(
        scale=RatingScale(min=scale.low, max=scale.high, step=scale.step),
        liked_from=scale.liked_from if liked_from is None else liked_from,
        model_version=version,
        ratings_since_training=changes,
        retraining_paused=paused,
        live_accuracy=LiveAccuracy.of(scores) if scores else None,
    )
