"""The catalogue in a worker's memory, lined up with a model's items."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from app.serving.live_model import Model
from app.store.items import Item
from posterior.arrays import Indices, Mask

_NO_SLOTS: Indices = np.empty(0, np.int32)


@dataclass(frozen=True)
class Catalogue:
    """As of one revision or later, for one model. Requests share it without locks.

    Every item has a *slot*: its row in the model or, if the model has not seen it, a number past
    those. An update costs only what changed, because it adds to `items`, `slots` and `ids` in
    place. So only the newest catalogue may be updated, and by one thread at a time.
    """

    model: Model
    revision: int
    ids: list[str]  # by slot
    slots: dict[str, int]
    shown: Mask  # by slot: neither hidden nor deleted
    items: dict[str, Item] = field(default_factory=dict)
    shelves: dict[str, Indices] = field(default_factory=dict)  # the slots in each category

    @classmethod
    def empty(cls, model: Model) -> Catalogue:
        snapshot = model.recommender.snapshot
        shown = np.ones(snapshot.unseen_item, np.bool_)
        return cls(model, 0, snapshot.item_ids.copy(), snapshot.item_index.copy(), shown)

    def updated(self, revision: int, changes: Iterable[Item]) -> Catalogue:
        changed, shows = [], []
        arrivals: dict[str, list[int]] = defaultdict(list)  # has every category that is touched
        for item in changes:
            slot = self.slots.setdefault(item.item_id, len(self.ids))
            if slot == len(self.ids):
                self.ids.append(item.item_id)
            if before := self.items.get(item.item_id):
                for category in before.categories:
                    arrivals.setdefault(category, [])
            for category in item.categories:
                arrivals[category].append(slot)
            self.items[item.item_id] = item
            changed.append(slot)
            shows.append(not (item.hidden or item.deleted))

        shown, stays = np.zeros(len(self.ids), np.bool_), np.ones(len(self.ids), np.bool_)
        shown[: len(self.shown)] = self.shown
        shown[changed], stays[changed] = shows, False
        shelves = self.shelves.copy()
        for category, slots in arrivals.items():
            shelf = shelves.get(category, _NO_SLOTS)
            shelves[category] = np.append(shelf[stays[shelf]], np.array(slots, np.int32))
        return replace(self, revision=revision, shown=shown, shelves=shelves)

    def allowed(self, categories: Collection[str], exclude: Iterable[str]) -> Mask:
        """By slot: shown, not excluded and, if there are any `categories`, in one of them."""
        if categories:
            mask = np.zeros_like(self.shown)
            for category in categories:
                mask[self.shelves.get(category, _NO_SLOTS)] = True
            mask &= self.shown
        else:
            mask = self.shown.copy()
        for item_id in exclude:
            if (slot := self.slot(item_id)) is not None:
                mask[slot] = False
        return mask

    def slot(self, item_id: str) -> int | None:
        """None for an item that neither the model nor this revision has."""
        slot = self.slots.get(item_id)
        return slot if slot is not None and slot < len(self.shown) else None

    def title(self, item_id: str) -> str | None:
        item = self.items.get(item_id)
        return item.title if item else None
