"""The catalogue."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, select, update

from app import limits
from app.store.database import upsert
from app.store.schema import items, state
from posterior.errors import InputError

DEFAULTS: dict[str, Any] = {"title": None, "categories": [], "hidden": False, "deleted": False}


class Item(NamedTuple):
    item_id: str
    title: str | None
    categories: list[str]
    hidden: bool
    deleted: bool


_ACCENTS = re.compile(r"[\u0300-\u036f]")
_ITEMS = select(*items.c[Item._fields])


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
        if "title" in change:
            change["search_key"] = _folded(change["title"] or "")
        if "categories" in change:
            change["categories"] = list(dict.fromkeys(change["categories"]))
        by_fields.setdefault(frozenset(change), []).append(DEFAULTS | change)
    for fields, rows in by_fields.items():
        insert = upsert(connection, items)
        given = {name: insert.excluded[name] for name in fields - {"item_id"}}
        connection.execute(
            insert.on_conflict_do_update(index_elements=["item_id"], set_=given), rows
        )


def gathering_categories(
    connection: Connection, revision: int, changes: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The changes, each adding to the categories that its item was given since `revision`, and
    not replacing them. A file may have a row for each of an item's categories."""
    wanted = items.c.item_id.in_({each["item_id"] for each in changes if "categories" in each})
    query = select(items.c.item_id, items.c.categories, items.c.revision).where(wanted)
    given = {item_id: names for item_id, names, at in connection.execute(query) if at > revision}
    gathered = []
    for change in changes:
        if "categories" in change:
            names = list(dict.fromkeys([*given.get(change["item_id"], ()), *change["categories"]]))
            if len(names) > limits.CATEGORIES:
                raise InputError(
                    f"Item {change['item_id']!r} would have over {limits.CATEGORIES} categories."
                )
            given[change["item_id"]], change = names, change | {"categories": names}
        gathered.append(change)
    return gathered


def changed_since(connection: Connection, revision: int) -> list[Item]:
    return _read(connection, _ITEMS.where(items.c.revision > revision))


def by_id(connection: Connection, item_ids: Sequence[str]) -> dict[str, Item]:
    """Those that have been posted or deleted, of up to a page of ids."""
    found = _read(connection, _ITEMS.where(items.c.item_id.in_(item_ids)))
    return {item.item_id: item for item in found}


def page(connection: Connection, search: str, after: str | None, limit: int) -> list[Item]:
    """In the order of their ids: the items, unless deleted, whose title holds every word."""
    matches = [
        items.c.search_key.contains(word, autoescape=True) for word in _folded(search).split()
    ]
    query = _ITEMS.where(~items.c.deleted, items.c.item_id > (after or ""), *matches)
    return _read(connection, query.order_by(items.c.item_id).limit(limit))


def _folded(text: str) -> str:
    """Without letter case or accents, which each database would treat its own way."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())


def _read(connection: Connection, query: Executable) -> list[Item]:
    return [Item(*row) for row in connection.execute(query)]
