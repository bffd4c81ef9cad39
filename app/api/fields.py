"""The types that requests are made of."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from app import limits
from app.values import check_id, parse_time
from posterior.errors import InputError
from posterior.scale import Scale


class Body(BaseModel):
    """Nothing is coerced, and an unknown field is an error."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


def check_ratings(ratings: Iterable[float], scale: Scale) -> None:
    """Those of a body's `ratings`. The scale is stored, so no annotation can check it."""
    for position, rating in enumerate(ratings):
        if not scale.contains(rating):
            raise InputError(
                f"body.ratings.{position}.rating: {rating:g} is not on the scale {scale}. "
                "Nothing was stored."
            )


def _digits(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _time(value: Any) -> int:
    if type(value) not in (str, int, float):
        raise InputError("a timestamp is ISO 8601 text or a Unix time")
    return parse_time(value)


def _storable(text: str) -> str:
    if "\0" in text:
        raise InputError("text cannot hold the character NUL")
    return text


Id = Annotated[str, Field(min_length=1, max_length=limits.ID_LENGTH), AfterValidator(check_id)]
BodyId = Annotated[Id, BeforeValidator(_digits, json_schema_input_type=Id | int)]
Timestamp = Annotated[int, PlainValidator(_time, json_schema_input_type=str | float)]
Level = Annotated[float, Field(gt=0, lt=1, description="The least that the interval must hold")]
ListLength = Annotated[int, Field(ge=1, le=limits.LIST_LENGTH)]
Serial = Annotated[int, Field(ge=0, lt=2**31)]
Seed = Annotated[int, Field(ge=0, lt=2**64, description="Makes `explore` repeat its draw")]
ItemIds = Annotated[list[BodyId], Field(max_length=limits.BATCH)]
Title = Annotated[str, Field(max_length=limits.TITLE_LENGTH), AfterValidator(_storable)]
Category = Annotated[
    str, Field(min_length=1, max_length=limits.CATEGORY_LENGTH), AfterValidator(_storable)
]
Categories = Annotated[list[Category], Field(max_length=limits.CATEGORIES)]
Search = Annotated[
    str,
    Field(max_length=limits.SEARCH_LENGTH, description="Words that the title must all hold"),
    AfterValidator(_storable),
]
