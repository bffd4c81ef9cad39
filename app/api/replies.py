"""The shapes of the replies that several routes share."""

from typing import Literal

from pydantic import BaseModel, Field


class FromModel(BaseModel):
    model_version: int


class Named(BaseModel):
    item_id: str
    title: str | None


class Interval(BaseModel):
    """The shortest run of levels that holds at least the probability asked for."""

    low: float
    high: float
    probability: float = Field(description="What it really holds")


class Chance(BaseModel):
    rating: float
    probability: float


class Prediction(BaseModel):
    user_id: str | None = Field(description="Null for a visitor")
    item_id: str
    rating: float = Field(description="The expected rating")
    std: float = Field(description="The spread of the rating that will be given")
    model_std: float = Field(description="The part of `std` that more data would remove")
    interval: Interval
    p_like: float = Field(description="The probability of a rating that counts as liked")
    basis: Literal["personal", "new_user", "new_item", "new_user_and_item"]
    distribution: list[Chance] | None = None
