"""Running one job: ratings from the database, a model into it."""

import logging
from collections.abc import Callable
from functools import partial

from sqlalchemy import Connection

from app import registry
from app.errors import ConflictError, RefusalError
from app.jobs.lease import Lease, fail_if_abandoned, held, write_patiently
from app.settings import Settings
from app.store import jobs, models, ratings, state
from app.store.database import UNAVAILABLE, Database, describe
from posterior.errors import InputError
from posterior.snapshot import Snapshot
from training.fit import fit
from training.learner import Progress
from training.options import Options
from training.ratings import Ratings

log = logging.getLogger(__name__)


class _EndedError(Exception):
    """Someone else ended the job."""


def train_now(settings: Settings, database: Database, options: Options, progress: Progress) -> int:
    """Train in this process, as a job like any other. Gives the new live version."""
    fail_if_abandoned(database, settings.lease_seconds)
    with database.write() as connection:
        job = jobs.enqueue(connection, options)
        jobs.claim(connection, settings.lease_seconds)
    try:
        run(settings, database, job, progress)
    except KeyboardInterrupt:
        with database.write() as connection:
            jobs.end(connection, job.id, "cancelled")
        raise
    registry.prune(settings, database)
    with database.read() as connection:
        job = jobs.get(connection, job.id)
    if job.status != "succeeded" or job.model_version is None:
        raise ConflictError(job.error or f"Job {job.id} was cancelled.")
    return job.model_version


def run(settings: Settings, database: Database, job: jobs.Job, progress: Progress) -> None:
    """Take a claimed job to its end, and record the outcome in its row."""
    conclude: Callable[[Connection], object]
    with held(database, job.id, settings.lease_seconds) as lease:
        try:
            conclude = partial(_publish, job, *_train(settings, database, job, lease, progress))
        except _EndedError:
            return
        except Exception as error:
            if not isinstance(error, (InputError, RefusalError, OSError, *UNAVAILABLE)):
                log.exception("Job %s met an unexpected error", job.id)
            conclude = partial(jobs.end, job_id=job.id, status="failed", error=describe(error))
        write_patiently(database, conclude, lease.over)


def _train(
    settings: Settings, database: Database, job: jobs.Job, lease: Lease, progress: Progress
) -> tuple[Snapshot, str, int]:
    """A saved snapshot, its folder, and how many changes to the ratings it has seen."""

    def report(share: float) -> None:
        if lease.over.is_set():
            raise _EndedError
        lease.progress = share
        progress(share)

    with database.read() as connection:
        folder = registry.folder_name(connection, job.id)
        changes = ratings.total_changes(connection)
        stored = _stored_ratings(connection)
    options = Options(**job.options)
    snapshot = fit(stored, options, report, settings.liked_from, settings.ray_address)
    try:
        snapshot.save(settings.snapshots / folder)
    except OSError as error:
        raise OSError(f"The model could not be saved in {settings.snapshots}: {error}") from error
    return snapshot, folder, changes


def _stored_ratings(connection: Connection) -> Ratings:
    chunks = (zip(*rows, strict=True) for rows in ratings.in_chunks(connection))
    columns = ((users, items, values, None) for users, items, values in chunks)
    return Ratings.from_columns(columns, state.stored_scale(connection))


def _publish(
    job: jobs.Job, snapshot: Snapshot, folder: str, changes: int, connection: Connection
) -> None:
    """End the job, register its model and move the live pointer, all or none."""
    state.lock(connection)
    if not jobs.renew(connection, job.id, 0, progress=1):  # it also locks out a cancellation
        return
    record = models.add(connection, folder, snapshot, changes)
    if record.objection:
        error = (
            f"Model {record.version} did not go live. {record.objection} "
            f"To serve it anyway: bayesrec models activate {record.version}"
        )
        jobs.end(connection, job.id, "failed", model_version=record.version, error=error)
    else:
        jobs.end(connection, job.id, "succeeded", model_version=record.version)
        models.set_live(connection, record.version, pause=False)
