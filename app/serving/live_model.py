"""The model that a worker serves."""

import logging
import threading
import time
from typing import NamedTuple

from app import registry
from app.errors import NotReadyError
from app.settings import Settings
from app.store.database import Database
from posterior.recommender import Recommender
from posterior.snapshot import SnapshotError

log = logging.getLogger(__name__)
RETRY_SECONDS = 10


class Model(NamedTuple):
    version: int
    recommender: Recommender


class LiveModel:
    """Follows the live pointer. If a new model will not load, the old one goes on serving."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._loading = threading.Lock()
        self._failed: tuple[int | None, float] = (None, 0.0)  # a version, and when to try again
        self.loaded: Model | None = None

    def get(self, version: int | None) -> Model:
        """The model to serve while `version` is live. It may wait for a load."""
        if version is None:
            raise NotReadyError(
                "There is no model yet. Store some ratings, then POST /v1/admin/retrain "
                "or run `bayesrec train`."
            )
        if self._should_load(version):
            with self._loading:
                if self._should_load(version):
                    self._load(version)
        if self.loaded is None:
            raise NotReadyError(f"Model {version} cannot be loaded. Activate another, or retrain.")
        return self.loaded

    def _should_load(self, version: int) -> bool:
        if self.loaded is not None and self.loaded.version == version:
            return False
        return version != self._failed[0] or time.monotonic() >= self._failed[1]

    def _load(self, version: int) -> None:
        try:
            snapshot = registry.load(self._settings, self._database, version)
        except SnapshotError as error:
            log.error("Model %s was not loaded: %s", version, error)
            self._failed = (version, time.monotonic() + RETRY_SECONDS)
        else:
            self.loaded = Model(version, Recommender(snapshot, self._settings.liked_from))
