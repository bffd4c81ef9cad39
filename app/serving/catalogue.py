"""The catalogue in a worker's memory, lined up with a model's items."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from app.serving.live_model import Model
from app.store.items import Item
from posterior.arrays import Mask


@dataclass(frozen=True)
class Catalogue:
    """As of one revision, for one model. Never changed, so requests share it without locks."""

    model: Model
    revision: int
    items: dict[str, Item]
    listed: Mask  # for each of the model's items: neither hidden nor deleted

    @classmethod
    def empty(cls, model: Model) -> "Catalogue":
        return cls(model, 0, {}, np.ones(model.recommender.snapshot.unseen_item, np.bool_))

    def updated(self, revision: int, changes: Iterable[Item]) -> "Catalogue":
        items, listed = self.items.copy(), self.listed.copy()
        rows = self.model.recommender.snapshot.item_index
        for item in changes:
            items[item.item_id] = item
            if (row := rows.get(item.item_id)) is not None:
                listed[row] = not (item.hidden or item.deleted)
        return Catalogue(self.model, revision, items, listed)

    def title(self, item_id: str) -> str | None:
        item = self.items.get(item_id)
        return item.title if item else None
