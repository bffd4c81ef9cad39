"""When the service retrains by itself."""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from sqlalchemy import Connection

from app import registry
from app.settings import Settings
from app.store import jobs, models, ratings, state
from app.store.database import Database
from app.values import SECOND, now
from posterior.scale import Scale
from posterior.snapshot import Snapshot, SnapshotError
from training.options import Options

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 10, 6 * 3_600
# Between routine trainings: at least so many seconds, and so many times as long as one takes.
REST_SECONDS, REST_FACTOR = 10, 4


class Schedule:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._sound: set[tuple[Path, int, int]] = set()  # the files last seen to load

    def enqueue_if_due(self) -> jobs.Job | None:
        with self._database.read() as connection:
            if _must_wait(connection):
                return None
            live = models.live(connection)
        damaged = live is not None and self._is_damaged(self._settings.snapshots / live.folder)
        with self._database.read() as connection:
            if not self._reason(connection, live, damaged):
                return None
        with self._database.write() as connection:  # again, now that nobody else can decide
            state.lock(connection)
            if _must_wait(connection) or models.live(connection) != live:
                return None
            if not (reason := self._reason(connection, live, damaged)):
                return None
            return jobs.enqueue(connection, _options_after(live), reason)

    def _reason(
        self, connection: Connection, live: models.ModelRecord | None, damaged: bool
    ) -> str | None:
        if not ratings.any_stored(connection):
            return None
        if live is None:
            return "There is no model yet."
        if damaged:
            return f"The snapshot of model {live.version} is damaged or missing."
        total, trained_on = ratings.total_changes(connection), live.report["ratings"]
        # A model from elsewhere may know far more ratings than this database has ever held.
        if state.retraining_paused(connection) or total < trained_on / 2:
            return None
        if state.stored_scale(connection) != Scale.parse(live.scale):
            return "The scale was widened."
        changes, age = total - live.changes, (now() - live.created_at) / SECOND
        rested = age >= max(REST_SECONDS, REST_FACTOR * live.report["seconds"])
        if (
            changes >= trained_on * max(1, self._settings.retrain_share)
            or (changes >= trained_on * self._settings.retrain_share and rested)
            or (changes > 0 and age >= self._settings.retrain_hours * 3_600)
        ):
            return f"Changes to the ratings since model {live.version}: {changes:,}."
        return None

    def _is_damaged(self, folder: Path) -> bool:
        """Checksums are read only when the files have changed."""
        try:
            files = {(path, (s := path.stat()).st_size, s.st_ctime_ns) for path in folder.iterdir()}
            if not files or files != self._sound:
                Snapshot.load(folder)
        except OSError, SnapshotError:
            return True
        self._sound = files
        return False


def _options_after(live: models.ModelRecord | None) -> Options:
    """The live model's, less those that belong to another machine."""
    if live is None:
        return Options()
    options = Options(**live.report["options"])
    return (
        replace(options, threads=None, device=Options.device)
        if registry.was_added(live)
        else options
    )


def _must_wait(connection: Connection) -> bool:
    """While a job is active, and twice as long after each automatic one that came to nothing."""
    if jobs.active(connection):
        return True
    since_success = takewhile(
        lambda job: job.status != "succeeded", jobs.newest_first(connection, 20)
    )
    setbacks = [job.finished_at for job in since_success if job.reason and job.finished_at]
    if not setbacks:
        return False
    delay = min(FIRST_RETRY_SECONDS << (len(setbacks) - 1), LONGEST_RETRY_SECONDS)
    return now() < setbacks[0] + delay * SECOND
