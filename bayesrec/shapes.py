"""What the client sends and gets: plain dictionaries, described for type checkers.

The service's `/docs` says what each field means.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict

from bayesrec.ids import Id

Strategy = Literal["best", "safe", "explore", "rating"]
# A user's id, or the ratings, by item, of a visitor who has no account.
type Who = Id | Mapping[str, float] | Mapping[int, float]


class NewRating(TypedDict):
    user_id: Id
    item_id: Id
    rating: float
    timestamp: NotRequired[datetime | str | float | None]


class NewItem(TypedDict):
    item_id: Id
    title: NotRequired[str | None]
    categories: NotRequired[list[str]]
    hidden: NotRequired[bool]


class Counts(TypedDict):
    added: int
    replaced: int
    unchanged: int
    stale: int


class Rating(TypedDict):
    user_id: str
    item_id: str
    title: str | None
    rating: float
    timestamp: str


class Item(TypedDict):
    item_id: str
    title: str | None
    categories: list[str]
    hidden: bool


class Interval(TypedDict):
    low: float
    high: float
    probability: float


class Chance(TypedDict):
    rating: float
    probability: float


class Prediction(TypedDict):
    user_id: str | None
    item_id: str
    rating: float
    std: float
    model_std: float
    interval: Interval
    p_like: float
    basis: Literal["personal", "new_user", "new_item", "new_user_and_item"]
    distribution: NotRequired[list[Chance]]
    model_version: int


class Reason(TypedDict):
    item_id: str
    title: str | None
    rating: float
    effect: float
    rating_effect: float


class Recommendation(Prediction):
    score: float
    title: str | None
    because: NotRequired[list[Reason]]


class Neighbour(TypedDict):
    item_id: str
    title: str | None
    score: float
    model_version: int


class Factors(TypedDict):
    mean: list[float]
    std: list[float]
    model_version: int


class Job(TypedDict):
    id: int
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    reason: str | None
    progress: float
    model_version: int | None
    error: str | None


class TrainedModel(TypedDict):
    version: int
    live: bool
    objection: str | None
    options: dict[str, Any]
    metrics: dict[str, Any] | None
    diagnostics: dict[str, Any]
