"""Top-N lists, and what to ask a user next."""

from functools import partial
from typing import Annotated, Self

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, model_validator

from app import limits
from app.api.direct import direct_router
from app.api.fields import (
    Body,
    BodyId,
    Categories,
    Id,
    ItemIds,
    Level,
    ListLength,
    Seed,
    check_ratings,
)
from app.api.replies import FromModel, Named, Prediction
from app.api.routing import keyed_router, reply, service_of
from app.serving import lists
from app.serving.service import Service, View
from app.serving.user_cache import User
from app.store import state
from posterior.errors import InputError
from posterior.recommender import DEFAULT_LEVEL
from posterior.strategy import Strategy

direct, usual = direct_router("read", "recommendations"), keyed_router("read", "recommendations")

# Up to these a list takes less than a millisecond, and a thread would only slow it.
QUICK_LENGTH, QUICK_ITEMS = 50, 20_000
QuestionCount = Annotated[int, Field(ge=1, le=limits.QUESTIONS)]


class VisitorRating(Body):
    item_id: BodyId
    rating: float


class Someone(Body):
    """A stored user, or a visitor whose ratings are used for this request and not stored."""

    user_id: BodyId | None = None
    ratings: list[VisitorRating] | None = Field(None, max_length=limits.VISITOR_RATINGS)
    categories: Categories = Field([], description="Any of them; none means all")
    exclude: ItemIds = Field([])

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        if self.user_id is not None and self.ratings is not None:
            raise InputError("give user_id or a visitor's ratings, not both")
        return self

    async def view(self, service: Service) -> View:
        if self.user_id is not None:
            return await service.view(self.user_id)
        nobody = await service.view("")
        return await service.compute(partial(_visitor, service, nobody, self.ratings or []))


class ListRequest(Someone):
    n: ListLength = 10
    strategy: Strategy = "best"
    seed: Seed | None = None
    candidates: ItemIds | None = Field(None, description="Rank only these")
    include_rated: bool = False
    explain: bool = False
    level: Level = DEFAULT_LEVEL
    distribution: bool = False

    @model_validator(mode="after")
    def _not_neither(self) -> Self:
        if self.user_id is None and self.ratings is None:
            raise InputError("give user_id, or a visitor's ratings, which may be []")
        return self


class QuestionRequest(Someone):
    n: QuestionCount = 10


class Reason(Named):
    """One of the user's own ratings."""

    rating: float
    effect: float = Field(description="How far `score` would fall without this rating")
    rating_effect: float = Field(description="How far the predicted rating would fall")


class Entry(Prediction):
    score: float = Field(description="What the list is ordered by")
    title: str | None


class Recommendation(Entry):
    because: list[Reason] | None = Field(None, description="With `explain`")


class Recommendations(FromModel):
    items: list[Recommendation]


class Questions(FromModel):
    items: list[Entry]


@direct.get("/v1/users/{user_id:id}/recommendations", response_model=Recommendations)
async def recommend_to_user(
    request: Request,
    user_id: Id,
    n: ListLength = 10,
    strategy: Strategy = "best",
    categories: Annotated[Categories, Query()] = [],  # noqa: B006
    seed: Seed | None = None,
    explain: bool = False,
    level: Level = DEFAULT_LEVEL,
    distribution: bool = False,
) -> Response:
    """The best items that a user has not rated."""
    service, detail = service_of(request), lists.Detail(level, distribution, explain)
    view = await service.view(user_id)
    return await _recommend(service, view, n, strategy, lists.Filter(categories), detail, seed)


@usual.post("/v1/recommendations", response_model=Recommendations)
async def recommend(request: Request, body: ListRequest) -> Response:
    """A list for a user or a visitor, with filters that apply before it is cut to `n`."""
    view = await body.view(service := service_of(request))
    only = lists.Filter(body.categories, body.exclude, body.candidates, body.include_rated)
    detail = lists.Detail(body.level, body.distribution, body.explain)
    return await _recommend(service, view, body.n, body.strategy, only, detail, body.seed)


@usual.get("/v1/users/{user_id:id}/questions", response_model=Questions)
async def ask_user(request: Request, user_id: Id, n: QuestionCount = 10) -> Response:
    """Items that the user is likely to know, and whose ratings would teach the most."""
    view = await service_of(request).view(user_id)
    return reply(await service_of(request).compute(partial(lists.ask, view, n, lists.NO_FILTER)))


@usual.post("/v1/questions", response_model=Questions)
async def ask(request: Request, body: QuestionRequest) -> Response:
    """Questions for a user or a visitor. Name in `exclude` those that they have skipped."""
    view, only = await body.view(service_of(request)), lists.Filter(body.categories, body.exclude)
    return reply(await service_of(request).compute(partial(lists.ask, view, body.n, only)))


def _visitor(service: Service, nobody: View, ratings: list[VisitorRating]) -> View:
    with service.database.read() as connection:
        scale = state.stored_scale(connection) or nobody.model.recommender.snapshot.scale
    check_ratings((row.rating for row in ratings), scale)
    user = User.of(nobody.model, {row.item_id: row.rating for row in ratings})
    return nobody._replace(user_id=None, user=user)


async def _recommend(
    service: Service,
    view: View,
    n: int,
    strategy: Strategy,
    only: lists.Filter,
    detail: lists.Detail,
    seed: int | None,
) -> Response:
    work = partial(lists.recommend, view, n, strategy, only, detail, seed)
    named = len(only.exclude) + len(only.candidates or ()) + len(view.user.unseen_rated)
    small = n <= QUICK_LENGTH and len(view.catalogue.shown) + 20 * named <= QUICK_ITEMS
    return reply(work() if small and not detail.explain else await service.compute(work))


router = APIRouter(routes=[*direct.routes, *usual.routes])
