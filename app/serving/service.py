"""A worker's state.

A user's posterior is a pure function of the snapshot and their ratings. So a worker needs only
one read to know whether what it has cached is current, whoever wrote last, and nothing has to be
replayed after a swap, a rollback or a restart.
"""

import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from anyio import to_thread
from cachetools import LRUCache

from app.errors import NotReadyError
from app.keys import Keyring
from app.serving.catalogue import Catalogue
from app.serving.live_model import LiveModel, Model
from app.settings import Settings
from app.store import items, ratings, state
from app.store.database import Database
from posterior.refresh import UserPosterior

MOST_WARMED = 20  # users of one write


class User(NamedTuple):
    posterior: UserPosterior
    unseen_rated: tuple[str, ...]  # what they rated that the model does not know

    @classmethod
    def of(cls, model: Model, rated: Mapping[str, float]) -> "User":
        posterior, known = model.recommender.user(rated), model.recommender.snapshot.item_index
        all_known = len(posterior.items) == len(rated)
        return cls(
            posterior, () if all_known else tuple(each for each in rated if each not in known)
        )


class View(NamedTuple):
    """All that one answer is made from."""

    model: Model
    catalogue: Catalogue
    user_id: str | None  # None: a visitor
    user: User


class Cached(NamedTuple):
    key: tuple[int, int | None]  # model version and user revision
    user: User

    def size(self) -> int:
        """In bytes, roughly."""
        posterior, unseen_rated = self.user
        return 3_000 + posterior.draws.nbytes + 8 * len(posterior.items) + 100 * len(unseen_rated)


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.database = settings, Database(settings)
        self.keys = Keyring(settings)
        self.live_model = LiveModel(settings, self.database)
        self._quick_head = state.SqliteHeads(self.database) if self.database.is_sqlite else None
        self._catalogue: Catalogue | None = None
        self._users: LRUCache[str, Cached] = LRUCache(settings.cache_megabytes * 2**20, Cached.size)
        self._users_lock, self._catalogue_lock, self._warming = (threading.Lock() for _ in range(3))
        with suppress(NotReadyError):
            self.load_view("")

    async def view(self, user_id: str) -> View:
        """`load_view` for the event loop, which it leaves only if something is not at hand."""
        if self._quick_head and (catalogue := self._catalogue):
            head, model = self._quick_head(user_id), catalogue.model
            if head[:2] == (model.version, catalogue.revision) and (
                user := self._cached_user(model, user_id, head.user_revision)
            ):
                return View(model, catalogue, user_id, user)
        return await to_thread.run_sync(self.load_view, user_id)

    def load_view(self, user_id: str) -> View:
        with self.database.read() as connection:
            head = state.head(connection, user_id)
        catalogue = self.catalogue(head)
        return View(
            catalogue.model,
            catalogue,
            user_id,
            self.user(catalogue.model, user_id, head.user_revision),
        )

    def catalogue(self, head: state.Head) -> Catalogue:
        """The catalogue, and with it the model, at least as new as `head`."""
        model = self.live_model.get(head.live_version)
        with self._catalogue_lock:
            catalogue = self._catalogue or Catalogue.empty(model)
            if catalogue.model is not model:
                catalogue = Catalogue.empty(model).updated(
                    catalogue.revision, catalogue.items.values()
                )
            if catalogue.revision < head.catalogue_revision:
                with self.database.read() as connection:
                    changes = items.changed_since(connection, catalogue.revision)
                catalogue = catalogue.updated(head.catalogue_revision, changes)
            self._catalogue = catalogue
            return catalogue

    def user(self, model: Model, user_id: str, revision: int | None) -> User:
        """The ratings are read after the revision, so they are never older than it."""
        if user := self._cached_user(model, user_id, revision):
            return user
        rated = {}
        if revision is not None:
            with self.database.read() as connection:
                rated = ratings.of_user(connection, user_id)
        cached = Cached((model.version, revision), User.of(model, rated))
        with self._users_lock, suppress(ValueError):  # larger than the whole cache
            self._users[user_id if revision is not None else ""] = cached
        return cached.user

    def _cached_user(self, model: Model, user_id: str, revision: int | None) -> User | None:
        """All who have never rated share one entry."""
        with self._users_lock:
            cached = self._users.get(user_id if revision is not None else "")
        return cached.user if cached and cached.key == (model.version, revision) else None

    def warm(self, user_ids: Iterable[str]) -> None:
        """Refresh users who have just written, before they ask. Skipped when already busy at it."""
        if self._warming.acquire(blocking=False):
            try:
                with suppress(NotReadyError):
                    for user_id in list(user_ids)[:MOST_WARMED]:
                        self.load_view(user_id)
            finally:
                self._warming.release()

    def close(self) -> None:
        if self._quick_head:
            self._quick_head.close()
        self.database.close()
