"""A worker's state.

A user's posterior is a pure function of the snapshot and their ratings. So a worker needs only
one read to know whether what it has cached is current, whoever wrote last, and nothing has to be
replayed after a swap, a rollback or a restart.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from anyio import CapacityLimiter, Semaphore, to_thread

from app.errors import NotReadyError
from app.keys import Keyring
from app.serving.catalogue import Catalogue
from app.serving.live_accuracy import Scorer
from app.serving.live_model import LiveModel, Model
from app.serving.upkeep import Upkeep
from app.serving.user_cache import User, UserCache
from app.settings import Settings
from app.store import items, ratings, scrub, state
from app.store.database import Database
from app.store.heads import open_heads

MOST_WRITING = 16  # of 40 threads: writes that wait for a lock must leave some for reads
MOST_COMPUTING = 2  # in each queue: more threads would only fight for the GIL


class View(NamedTuple):
    """All that one answer is made from."""

    model: Model
    catalogue: Catalogue
    user_id: str | None  # None: a visitor
    user: User


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.database = settings, Database(settings)
        self.keys = Keyring(settings)
        self.live_model = LiveModel(settings, self.database)
        self.users = UserCache(settings.cache_megabytes)
        self.scorer = Scorer(self.database, self.live_model)
        self.scrubber = scrub.Scrubber(self.database)
        self.turn_to_write = Semaphore(MOST_WRITING, fast_acquire=True)
        self._computing = CapacityLimiter(MOST_COMPUTING)
        self._refreshing = CapacityLimiter(MOST_COMPUTING)  # so as not to wait behind long lists
        self._heads = open_heads(self.database)
        self._catalogue: Catalogue | None = None
        self._catalogue_lock = threading.Lock()
        self._purged = 0  # the erasures that the cache is rid of
        with suppress(NotReadyError):
            self.load_view("")
        self._upkeep = Upkeep(self._forget_erased, self.scrubber.scrub, self.scorer.score_waiting)

    async def view(self, user_id: str) -> View:
        """`load_view` for the event loop, which it leaves only if something is not at hand."""
        head = await self._heads(user_id)
        if catalogue := self._catalogue:
            model = catalogue.model
            if head[:2] == (model.version, catalogue.revision) and (
                user := self.users.get(model, user_id, head.user_revision)
            ):
                return View(model, catalogue, user_id, user)
        return await to_thread.run_sync(self._view_at, head, user_id, limiter=self._refreshing)

    async def compute[Result](self, work: Callable[[], Result]) -> Result:
        """Off the event loop, for work that keeps a processor busy."""
        return await to_thread.run_sync(work, limiter=self._computing)

    def load_view(self, user_id: str) -> View:
        with self.database.read() as connection:
            head = state.head(connection, user_id)
        return self._view_at(head, user_id)

    def _view_at(self, head: state.Head, user_id: str) -> View:
        catalogue = self.catalogue(head)
        user = self.user(catalogue.model, user_id, head.user_revision)
        return View(catalogue.model, catalogue, user_id, user)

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

        def read() -> dict[str, float]:
            with self.database.read() as connection:
                return ratings.of_user(connection, user_id)

        cached = self.users.get(model, user_id, revision)
        return cached or self.users.load(model, user_id, revision, read)

    def _forget_erased(self) -> None:
        """Whichever worker erased a user, nothing of them stays in this one's cache."""
        with self.database.read() as connection:
            erasures = state.head(connection).erasures
            if erasures != self._purged:
                self.users.purge(lambda user_ids: ratings.revisions(connection, user_ids))
                self._purged = erasures

    def close(self) -> None:
        self._upkeep.close()
        self._heads.close()
        self.database.close()
