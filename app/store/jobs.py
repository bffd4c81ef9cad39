"""Training jobs. One is active at a time, and a running one holds a lease that it must renew."""

from dataclasses import asdict
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from app.errors import ConflictError, NotFoundError
from app.store.database import next_number
from app.store.schema import jobs
from app.values import SECOND, now
from training.options import Options

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
REMEMBERED = 1_000


class Job(NamedTuple):
    id: int
    status: Status
    reason: str | None  # why it started by itself
    options: dict[str, Any]
    progress: float
    model_version: int | None
    error: str | None
    created_at: int
    finished_at: int | None
    lease_until: int | None


_COLUMNS = jobs.c[Job._fields]


def enqueue(connection: Connection, options: Options, reason: str | None = None) -> Job:
    """A job that someone asks for takes the place of one that started by itself."""
    if reason is None:
        cancel_automatic(connection, "A job that was asked for took its place.")
    row = insert(jobs).values(
        id=next_number(jobs.c.id),
        status="queued",
        active=True,
        reason=reason,
        options=asdict(options),
        progress=0,
        created_at=now(),
    )
    try:
        job = Job(*connection.execute(row.returning(*_COLUMNS)).one())
    except IntegrityError:
        raise ConflictError(
            "A training job is already under way. Wait for it to end, "
            "or cancel it with DELETE /v1/admin/jobs/{id}."
        ) from None
    connection.execute(delete(jobs).where(jobs.c.id <= job.id - REMEMBERED))
    return job


def active(connection: Connection) -> Job | None:
    row = connection.execute(select(*_COLUMNS).where(jobs.c.active)).first()
    return Job(*row) if row else None


def claim(connection: Connection, lease_seconds: int) -> Job | None:
    """Take the queued job, if there is one."""
    start = update(jobs).where(jobs.c.active, jobs.c.status == "queued")
    start = start.values(status="running", lease_until=now() + lease_seconds * SECOND)
    row = connection.execute(start.returning(*_COLUMNS)).first()
    return Job(*row) if row else None


def renew(connection: Connection, job_id: int, lease_seconds: int, progress: float | None) -> bool:
    """False if the job has ended."""
    beat = update(jobs).where(jobs.c.id == job_id, jobs.c.active)
    beat = beat.values(
        progress=jobs.c.progress if progress is None else progress,
        lease_until=now() + lease_seconds * SECOND,
    )
    return connection.execute(beat).rowcount > 0


def end(connection: Connection, job_id: int, status: Status, **outcome: Any) -> bool:
    """False if it had ended already."""
    finish = update(jobs).where(jobs.c.id == job_id, jobs.c.active)
    finish = finish.values(status=status, active=None, finished_at=now(), **outcome)
    return connection.execute(finish).rowcount > 0


def cancel(connection: Connection, job_id: int) -> Job:
    """Whoever runs it finds out at the next renewal, and can no longer make a model live."""
    end(connection, job_id, "cancelled")
    job = get(connection, job_id)
    if job.status != "cancelled":
        raise ConflictError(f"Job {job_id} has already {job.status}.")
    return job


def cancel_automatic(connection: Connection, why: str) -> None:
    if (job := active(connection)) and job.reason:
        end(connection, job.id, "cancelled", error=why)


def get(connection: Connection, job_id: int) -> Job:
    row = connection.execute(select(*_COLUMNS).where(jobs.c.id == job_id)).first()
    if row is None:
        raise NotFoundError(f"There is no job {job_id}.")
    return Job(*row)


def newest_first(connection: Connection, limit: int = 100) -> list[Job]:
    query = select(*_COLUMNS).order_by(jobs.c.id.desc()).limit(limit)
    return [Job(*row) for row in connection.execute(query)]
