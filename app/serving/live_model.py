"""The model that a worker serves."""

import logging
import threading
import time
from typing import NamedTuple

from app.errors import NotReadyError
from app.settings import Settings
from app.store import models
from app.store.database import Database
from posterior.recommender import Recommender
from posterior.snapshot import Snapshot, SnapshotError

log = logging.getLogger(__name__)
RETRY_SECONDS = 5


class Model(NamedTuple):
    version: int
    recommender: Recommender


class LiveModel:
    """Follows the live pointer. If the live model will not load, the one in memory goes on
    serving, and a worker that has none takes the newest that does load."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._loading = threading.Lock()
        self._failed: tuple[int | None, float] = (None, 0.0)  # a version, and when to try again
        self.loaded: Model | None = None

    def get(self, version: int | None) -> Model:
        """The model to serve once `version` has been seen live. It may wait for a load."""
        if version is None:
            raise NotReadyError(
                "There is no model yet. Store some ratings, and one is trained "
                + ("by itself, or " if self._settings.auto_retrain else "")
                + "when you POST /v1/admin/retrain or run `bayesrec train`. "
                "GET /v1/admin/jobs shows how that goes."
            )
        if self._should_load(version):
            with self._loading:
                if self._should_load(version):
                    self._follow()
        if self.loaded is None:
            raise NotReadyError(f"Model {version} cannot be loaded, nor can any other. Retrain.")
        return self.loaded

    def _should_load(self, version: int) -> bool:
        if self.loaded is not None and self.loaded.version == version:
            return False
        return version != self._failed[0] or time.monotonic() >= self._failed[1]

    def _follow(self) -> None:
        """The pointer is read again, so that a slow request cannot turn the worker back."""
        with self._database.read() as connection:
            live = models.live(connection)
        if live is None or not self._should_load(live.version) or self._load(live):
            return
        self._failed = (live.version, time.monotonic() + RETRY_SECONDS)
        if self.loaded is None:
            with self._database.read() as connection:
                records = models.newest_first(connection)
            # Those after the live one come last: someone may have rolled back from them.
            for record in sorted(records, key=lambda record: record.version > live.version):
                if record.version != live.version and not record.objection and self._load(record):
                    log.warning("Serving model %s in place of %s", record.version, live.version)
                    return

    def _load(self, record: models.ModelRecord) -> bool:
        try:
            snapshot = Snapshot.load(self._settings.snapshots / record.folder)
        except SnapshotError as error:
            log.error("Model %s was not loaded: %s", record.version, error)
            return False
        self.loaded = Model(record.version, Recommender(snapshot, self._settings.liked_from))
        return True
