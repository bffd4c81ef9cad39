"""Running one job: ratings from the database, a model into it."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

from app import registry
from app.errors import ConflictError
from app.settings import Settings, load_settings
from app.store import jobs, models, ratings, state
from app.store.database import Database
from training.fit import fit
from training.learner import Progress
from training.options import Options
from training.ratings import Ratings

log = logging.getLogger(__name__)
HEARTBEAT_SECONDS = 0.5
ENDED = "The job was ended before it finished."


def train_now(settings: Settings, database: Database, options: Options, progress: Progress) -> int:
    """Train in this process, as a job like any other. Gives the new live version."""
    with database.write() as connection:
        job = jobs.enqueue(connection, options)
        jobs.claim(connection)
    return run(settings, database, job, progress)


def run(settings: Settings, database: Database, job: jobs.Job, progress: Progress) -> int:
    try:
        with _holding_lease(database, job.id, progress) as report:
            with database.read() as connection:
                changes = ratings.total_changes(connection)
            stored, options = _stored_ratings(database), Options(**job.options)
            snapshot = fit(stored, options, report, settings.liked_from, settings.ray_address)
            folder = registry.keep(settings, snapshot)
        with database.write() as connection:
            version = models.add(connection, folder, snapshot, changes)
            if not jobs.end(connection, job.id, "succeeded", progress=1, model_version=version):
                raise ConflictError(ENDED)
            models.set_live(connection, version)
    except BaseException as error:
        with database.write() as connection:
            jobs.end(connection, job.id, "failed", error=str(error) or type(error).__name__)
        raise
    return version


def _stored_ratings(database: Database) -> Ratings:
    with database.read() as connection:
        chunks = (zip(*rows, strict=True) for rows in ratings.in_chunks(connection))
        columns = ((users, items, values, None) for users, items, values in chunks)
        return Ratings.from_columns(columns, state.stored_scale(connection))


@contextmanager
def _holding_lease(database: Database, job_id: int, progress: Progress) -> Iterator[Progress]:
    """Renew the lease from a thread. The progress function raises once the job has been ended."""
    done, over = 0.0, threading.Event()

    def beat() -> None:
        while not over.wait(HEARTBEAT_SECONDS):
            try:
                with database.write() as connection:
                    if not jobs.renew(connection, job_id, done):
                        over.set()
            except OperationalError:
                log.warning("Could not renew the lease of job %s", job_id)

    def report(share: float) -> None:
        nonlocal done
        if over.is_set():
            raise ConflictError(ENDED)
        progress(done := share)

    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        yield report
    finally:
        over.set()
        heart.join()


def main(job_id: int) -> None:
    """The process that the trainer starts for a job that it has claimed."""
    os.nice(10)
    settings = load_settings()
    database = Database(settings)
    with database.read() as connection:
        job = jobs.get(connection, job_id)
    run(settings, database, job, lambda _: None)


if __name__ == "__main__":
    main(int(sys.argv[1]))
