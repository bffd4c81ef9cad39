"""What the service holds about a user."""

from datetime import datetime
from typing import Literal

from fastapi import Request

from app.api import paging
from app.api.fields import Id
from app.api.replies import FromModel, Named
from app.api.routing import keyed_router, service_of
from app.store import items, ratings
from app.values import as_datetime
from posterior.spread import coordinate_spread

router = keyed_router("read", "users")


class StoredRating(Named):
    user_id: str
    rating: float
    timestamp: datetime


class StoredRatings(paging.Page):
    ratings: list[StoredRating]


class UserFactors(FromModel):
    """Coordinates in a basis that belongs to this model version."""

    user_id: str
    mean: list[float]
    std: list[float]
    basis: Literal["personal", "new_user"]


@router.get("/v1/users/{user_id:id}/ratings")
def list_ratings(
    request: Request,
    user_id: Id,
    limit: paging.PageSize = paging.DEFAULT_SIZE,
    cursor: paging.After | None = None,
) -> StoredRatings:
    """A user's ratings, in the order of the items' ids."""
    with service_of(request).database.read() as connection:
        found = ratings.page(connection, user_id, cursor, limit + 1)
        item_ids = [row[0] for row in found]
        catalogued = items.by_id(connection, item_ids)
    page = [
        StoredRating(
            user_id=user_id,
            item_id=item_id,
            title=catalogued[item_id].title if item_id in catalogued else None,
            rating=rating,
            timestamp=as_datetime(rated_at),
        )
        for item_id, rating, rated_at in found[:limit]
    ]
    return StoredRatings(ratings=page, next_cursor=paging.next_cursor(item_ids, limit))


@router.get("/v1/users/{user_id:id}/factors")
async def get_factors(request: Request, user_id: Id) -> UserFactors:
    """The posterior mean and standard deviation of a user's factors."""
    view = await service_of(request).view(user_id)
    user = view.user.posterior
    return UserFactors(
        user_id=user_id,
        mean=user.coordinates.tolist(),
        std=coordinate_spread(view.model.recommender.snapshot.factors, user).tolist(),
        basis="personal" if len(user.items) else "new_user",
        model_version=view.model.version,
    )
