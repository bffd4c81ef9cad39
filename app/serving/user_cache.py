"""The posteriors that a worker remembers."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from cachetools import LRUCache

from app import metrics
from app.serving.live_model import Model
from posterior.refresh import UserPosterior


class User(NamedTuple):
    posterior: UserPosterior
    unseen_rated: tuple[str, ...]  # what they rated that the model does not know

    @classmethod
    def of(cls, model: Model, rated: Mapping[str, float]) -> User:
        posterior, known = model.recommender.user(rated), model.recommender.snapshot.item_index
        all_known = len(posterior.items) == len(rated)
        return cls(
            posterior, () if all_known else tuple(each for each in rated if each not in known)
        )


class _Entry(NamedTuple):
    model_version: int
    revision: int | None
    user: User

    def size(self) -> int:
        """In bytes, roughly."""
        posterior, unseen_rated = self.user
        return 3_000 + posterior.draws.nbytes + 8 * len(posterior.items) + 100 * len(unseen_rated)


class UserCache:
    """Safe across threads. All who have never rated, and so have no revision, share one entry."""

    def __init__(self, megabytes: int) -> None:
        self._entries: LRUCache[str, _Entry] = LRUCache(megabytes * 2**20, _Entry.size)
        self._lock = threading.Lock()
        self._purges = 0

    def get(self, model: Model, user_id: str, revision: int | None) -> User | None:
        with self._lock:
            entry = self._entries.get(user_id if revision is not None else "")
        if entry and entry.revision == revision and entry.model_version == model.version:
            metrics.CACHE_HITS.inc()
            return entry.user
        return None

    def load(
        self, model: Model, user_id: str, revision: int | None, read: Callable[[], dict[str, float]]
    ) -> User:
        """Compute and keep a posterior. `read` gives the user's ratings."""
        metrics.CACHE_MISSES.inc()
        purges, rated = self._purges, read() if revision is not None else {}
        entry = _Entry(model.version, revision, User.of(model, rated))
        with self._lock, suppress(ValueError):  # larger than the whole cache
            if purges == self._purges and (rated or revision is None):  # else perhaps just erased
                self._entries[user_id if revision is not None else ""] = entry
        return entry.user

    def purge(self, current: Callable[[list[str]], Mapping[str, int]]) -> None:
        """Drop all who are no longer at the revision that `current` gives for their id."""
        with self._lock:
            self._purges += 1
            user_ids = list(self._entries)
        revisions = current(user_ids)
        for user_id in user_ids:
            with self._lock:
                entry = self._entries.get(user_id)
                if entry and entry.revision != revisions.get(user_id):
                    del self._entries[user_id]

    def __contains__(self, user_id: str) -> bool:
        return user_id in self._entries
