"""Training jobs."""

from datetime import datetime
from typing import Any

from fastapi import Request
from pydantic import BaseModel, Field

from app.api.fields import Body, Serial
from app.api.routing import keyed_router, service_of
from app.store import jobs
from app.values import as_datetime
from training.options import Model, ObjectiveName, Options

router = keyed_router("admin", "training")


class Retrain(Body):
    """`bayesrec train`'s options. What is left out is chosen by the model."""

    model: Model = Options.model
    rank: int | None = None
    sweeps: int | None = None
    seed: int = Options.seed
    threads: int | None = None
    device: str = Options.device
    objective: ObjectiveName = Options.objective


class Job(BaseModel):
    id: int
    status: jobs.Status
    reason: str | None = Field(description="Why it started by itself; null if it was asked for")
    progress: float
    model_version: int | None
    error: str | None
    options: dict[str, Any]
    created_at: datetime
    finished_at: datetime | None

    @classmethod
    def of(cls, job: jobs.Job) -> Job:
        finished_at = job.finished_at and as_datetime(job.finished_at)
        times = {"created_at": as_datetime(job.created_at), "finished_at": finished_at}
        return cls.model_validate(job._asdict() | times)


class Jobs(BaseModel):
    jobs: list[Job]


@router.post("/v1/admin/retrain", status_code=202)
def retrain(request: Request, body: Retrain | None = None) -> Job:
    """Start training on the stored ratings. The new model goes live unless it predicts held-out
    ratings clearly worse than a bias model. A job that started by itself gives way to this one."""
    options = Options(**(body or Retrain()).model_dump())
    with service_of(request).database.write() as connection:
        return Job.of(jobs.enqueue(connection, options))


@router.get("/v1/admin/jobs")
def list_jobs(request: Request) -> Jobs:
    """The latest hundred jobs, newest first."""
    with service_of(request).database.read() as connection:
        return Jobs(jobs=[Job.of(job) for job in jobs.newest_first(connection)])


@router.get("/v1/admin/jobs/{job_id}")
def get_job(request: Request, job_id: Serial) -> Job:
    with service_of(request).database.read() as connection:
        return Job.of(jobs.get(connection, job_id))


@router.delete("/v1/admin/jobs/{job_id}")
def cancel_job(request: Request, job_id: Serial) -> Job:
    """Cancel a queued or running job. The live model stays as it is."""
    with service_of(request).database.write() as connection:
        return Job.of(jobs.cancel(connection, job_id))
