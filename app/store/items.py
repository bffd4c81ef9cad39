"""The catalogue."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, update

from app.store.database import upsert
from app.store.schema import items, state

DEFAULTS: dict[str, Any] = {"title": None, "categories": [], "hidden": False, "deleted": False}


class Item(NamedTuple):
    item_id: str
    title: str | None
    categories: list[str]
    hidden: bool
    deleted: bool


def put(connection: Connection, changes: Sequence[dict[str, Any]]) -> None:
    """Each change has `item_id` and any other fields of `Item`. Those left out stay as they are."""
    # The lock on `state` makes revisions become visible in order.
    advance = update(state).values(catalogue_revision=state.c.catalogue_revision + 1)
    revision = connection.scalar(advance.returning(state.c.catalogue_revision))
    merged: dict[str, dict[str, Any]] = {}
    for change in changes:
        merged.setdefault(change["item_id"], {"deleted": False, "revision": revision}).update(
            change
        )
    by_fields: dict[frozenset[str], list[dict[str, Any]]] = {}
    for change in merged.values():
        by_fields.setdefault(frozenset(change), []).append(DEFAULTS | change)
    for fields, rows in by_fields.items():
        insert = upsert(connection, items)
        given = {name: insert.excluded[name] for name in fields - {"item_id"}}
        connection.execute(
            insert.on_conflict_do_update(index_elements=["item_id"], set_=given), rows
        )


def changed_since(connection: Connection, revision: int) -> list[Item]:
    query = select(*items.c[Item._fields]).where(items.c.revision > revision)
    return [Item(*row) for row in connection.execute(query)]
