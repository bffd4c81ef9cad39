"""The catalogue."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from app import limits
from app.api import paging
from app.api.fields import Body, BodyId, Categories, Id, ListLength, Search, Title
from app.api.replies import FromModel, Named
from app.api.routing import keyed_router, reply, service_of
from app.errors import NotFoundError, NotReadyError
from app.serving.lists import neighbours
from app.store import items

reading, writing = keyed_router("read", "items"), keyed_router("write", "items")


class ItemChange(Body):
    """A field that is left out keeps its value."""

    item_id: BodyId
    title: Title | None = None
    categories: Categories = Field(default_factory=list)
    hidden: bool = Field(default_factory=bool, description="Keeps the item out of every list")


class ItemChanges(Body):
    items: list[ItemChange] = Field(min_length=1, max_length=limits.BATCH)


class Stored(BaseModel):
    stored: int = Field(description="How many distinct items")


class Item(Named):
    categories: list[str]
    hidden: bool

    @classmethod
    def of(cls, item: items.Item) -> Item:
        return cls.model_validate(item, from_attributes=True)


class Items(paging.Page):
    items: list[Item]


class Neighbour(Named):
    score: float = Field(description="The similarity, from -1 to 1")


class Neighbours(FromModel):
    items: list[Neighbour]


@writing.post("/v1/items")
def store_items(request: Request, body: ItemChanges) -> Stored:
    """Add or change items, all or none. Posting a deleted item brings it back."""
    changes = [change.model_dump(exclude_unset=True) for change in body.items]
    with service_of(request).database.write() as connection:
        items.put(connection, changes)
    return Stored(stored=len({change.item_id for change in body.items}))


@writing.delete("/v1/items/{item_id:id}", status_code=204)
def delete_item(request: Request, item_id: Id) -> None:
    """Take an item out of the catalogue and of every list. Its ratings stay."""
    with service_of(request).database.write() as connection:
        items.put(connection, [{"item_id": item_id, "deleted": True}])


@reading.get("/v1/items")
def list_items(
    request: Request,
    search: Search = "",
    limit: paging.PageSize = paging.DEFAULT_SIZE,
    cursor: paging.After | None = None,
) -> Items:
    """The catalogue in the order of its ids, hidden items included."""
    with service_of(request).database.read() as connection:
        found = items.page(connection, search, cursor, limit + 1)
    following = paging.next_cursor([item.item_id for item in found], limit)
    return Items(items=[Item.of(item) for item in found[:limit]], next_cursor=following)


@reading.get("/v1/items/{item_id:id}")
def get_item(request: Request, item_id: Id) -> Item:
    """An item of the catalogue, or one that the model knows from its ratings alone."""
    service = service_of(request)
    with service.database.read() as connection:
        item = items.by_id(connection, [item_id]).get(item_id)
    if item is None:
        with suppress(NotReadyError):
            if item_id in service.load_view("").model.recommender.snapshot.item_index:
                item = items.Item(item_id, **items.DEFAULTS)
    if item is None or item.deleted:
        raise NotFoundError(f"There is no item {item_id!r}.")
    return Item.of(item)


@reading.get("/v1/items/{item_id:id}/similar", response_model=Neighbours)
def similar_items(
    request: Request,
    item_id: Id,
    n: ListLength = 10,
    categories: Annotated[Categories, Query()] = [],  # noqa: B006
) -> Response:
    """Items that the same people choose, and judge alike."""
    return reply(neighbours(service_of(request).load_view("").catalogue, item_id, n, categories))


router = APIRouter(routes=[*reading.routes, *writing.routes])
