"""A worker's chores, done over and over on a thread of their own."""

import logging
import threading
from collections.abc import Callable

from app.store.database import UNAVAILABLE

log = logging.getLogger(__name__)
EVERY_SECONDS = 0.5
STOP_SECONDS = 5


class Upkeep:
    def __init__(self, *chores: Callable[[], None]) -> None:
        self._chores, self._stop = chores, threading.Event()
        self._thread = threading.Thread(target=self._work, name="upkeep", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """After one last round, unless the database holds that up."""
        self._stop.set()
        self._thread.join(STOP_SECONDS)

    def _work(self) -> None:
        last = False
        while not last:
            last = self._stop.wait(EVERY_SECONDS)
            for chore in self._chores:
                try:
                    chore()
                except UNAVAILABLE:
                    pass  # requests meet the same fault, and log it
                except Exception:
                    log.exception("%s failed", chore.__qualname__)
