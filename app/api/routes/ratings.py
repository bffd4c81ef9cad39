"""Storing and deleting ratings."""

from fastapi import Request, Response
from pydantic import Field

from app import limits
from app.api.fields import Body, BodyId, Id, Timestamp, check_ratings
from app.api.routing import keyed_router, reply, service_of
from app.store import ratings, state
from posterior.scale import DEFAULT_SCALE

router = keyed_router("write", "ratings")


class NewRating(Body):
    user_id: BodyId
    item_id: BodyId
    rating: float
    timestamp: Timestamp | None = Field(None, description="ISO 8601 or Unix time; now if left out")


class NewRatings(Body):
    ratings: list[NewRating] = Field(min_length=1, max_length=limits.BATCH)


@router.post("/v1/ratings", response_model=ratings.Counts)
def store_ratings(request: Request, body: NewRatings) -> Response:
    """Store all of the ratings or none. The reply means that they are durable."""
    service, counts = service_of(request), ratings.Counts()
    rows = [(row.user_id, row.item_id, row.rating, row.timestamp) for row in body.ratings]
    with service.database.read() as connection:
        trials = service.scorer.sample(connection, rows)
    with service.database.write() as connection:
        scale = state.stored_scale(connection) or state.adopt_scale(
            connection, service.settings.scale or DEFAULT_SCALE
        )
        check_ratings((row.rating for row in body.ratings), scale)
        ratings.put(connection, rows, counts, over_http=True)
    if counts.added:  # of two copies of a request that raced, one added nothing
        service.scorer.submit(trials)
    return reply(counts)


@router.delete("/v1/users/{user_id:id}/ratings/{item_id:id}", status_code=204)
def delete_rating(request: Request, user_id: Id, item_id: Id) -> None:
    """Delete a rating, if there is one."""
    with service_of(request).database.write() as connection:
        ratings.remove(connection, user_id, item_id)
