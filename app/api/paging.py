"""Pages. A cursor holds the last id of a page, so that writes between pages skip or repeat
nothing. It is safe in a URL as it is."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from app import limits
from app.values import check_id
from posterior.errors import InputError

DEFAULT_SIZE = 100


def _last_id(cursor: str) -> str:
    try:
        return check_id(urlsafe_b64decode(cursor + "==").decode())
    except ValueError:
        raise InputError("this is not the next_cursor of a page") from None


After = Annotated[str, AfterValidator(_last_id), Field(description="A page's `next_cursor`")]
PageSize = Annotated[int, Field(ge=1, le=limits.PAGE)]


class Page(BaseModel):
    next_cursor: str | None = Field(description="Null on the last page")


def next_cursor(ids: Sequence[str], limit: int) -> str | None:
    """`ids` were read with `limit + 1`, to learn whether there are more."""
    if len(ids) <= limit:
        return None
    return urlsafe_b64encode(ids[limit - 1].encode()).decode().rstrip("=")
