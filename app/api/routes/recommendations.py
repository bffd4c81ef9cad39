"""Top-N lists."""

from fastapi import Request, Response

from app.api.fields import Id, ListLength
from app.api.replies import FromModel, Prediction
from app.api.routing import keyed_router, reply, service_of
from app.serving.lists import recommend
from posterior.strategy import Strategy

router = keyed_router("read", "recommendations")


class Recommendation(Prediction):
    score: float
    title: str | None


class Recommendations(FromModel):
    items: list[Recommendation]


@router.get("/v1/users/{user_id:id}/recommendations", response_model=Recommendations)
async def recommend_to_user(
    request: Request, user_id: Id, n: ListLength = 10, strategy: Strategy = "best"
) -> Response:
    """The best items that a user has not rated."""
    return reply(recommend(await service_of(request).view(user_id), n, strategy))
