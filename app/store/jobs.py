"""Training jobs. One is active at a time, and a running one holds a lease that it must renew."""

from dataclasses import asdict
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, insert, select, update
from sqlalchemy.exc import IntegrityError

from app.errors import ConflictError, NotFoundError
from app.store.schema import jobs
from app.values import SECOND, now
from training.options import Options

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
LEASE_SECONDS = 30


class Job(NamedTuple):
    id: int
    status: Status
    options: dict[str, Any]
    progress: float
    model_version: int | None
    error: str | None
    created_at: int
    finished_at: int | None


_COLUMNS = jobs.c[Job._fields]


def enqueue(connection: Connection, options: Options) -> Job:
    fail_lapsed(connection)
    row = insert(jobs).values(
        status="queued", active=True, options=asdict(options), progress=0, created_at=now()
    )
    try:
        return Job(*connection.execute(row.returning(*_COLUMNS)).one())
    except IntegrityError:
        raise ConflictError("A training job is already under way. Wait for it to end.") from None


def active(connection: Connection) -> Job | None:
    row = connection.execute(select(*_COLUMNS).where(jobs.c.active)).first()
    return Job(*row) if row else None


def claim(connection: Connection) -> Job | None:
    """Take the queued job, if there is one."""
    start = update(jobs).where(jobs.c.active, jobs.c.status == "queued")
    start = start.values(status="running", lease_until=now() + LEASE_SECONDS * SECOND)
    row = connection.execute(start.returning(*_COLUMNS)).first()
    return Job(*row) if row else None


def renew(connection: Connection, job_id: int, progress: float) -> bool:
    """False if the job has been ended by someone else."""
    beat = update(jobs).where(jobs.c.id == job_id, jobs.c.active)
    beat = beat.values(progress=progress, lease_until=now() + LEASE_SECONDS * SECOND)
    return connection.execute(beat).rowcount > 0


def end(connection: Connection, job_id: int, status: Status, **outcome: Any) -> bool:
    """False if it had ended already."""
    finish = update(jobs).where(jobs.c.id == job_id, jobs.c.active)
    finish = finish.values(status=status, active=None, finished_at=now(), **outcome)
    return connection.execute(finish).rowcount > 0


def fail_lapsed(connection: Connection) -> None:
    lapsed = connection.scalar(select(jobs.c.id).where(jobs.c.active, jobs.c.lease_until < now()))
    if lapsed is not None:
        end(connection, lapsed, "failed", error="The training process stopped answering.")


def get(connection: Connection, job_id: int) -> Job:
    row = connection.execute(select(*_COLUMNS).where(jobs.c.id == job_id)).first()
    if row is None:
        raise NotFoundError(f"There is no job {job_id}.")
    return Job(*row)


def newest_first(connection: Connection, limit: int = 100) -> list[Job]:
    query = select(*_COLUMNS).order_by(jobs.c.id.desc()).limit(limit)
    return [Job(*row) for row in connection.execute(query)]
