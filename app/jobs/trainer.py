"""The trainer: it waits for jobs, and gives each a process of its own. Any number may run."""

import logging
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from app import registry
from app.jobs import lease
from app.jobs.schedule import Schedule
from app.settings import Settings, load_settings
from app.store import jobs
from app.store.database import UNAVAILABLE, Database, describe

log = logging.getLogger(__name__)
POLL_SECONDS, SCHEDULE_SECONDS, STOP_SECONDS = 0.25, 1, 5
# -P: a folder named `app` in the working directory must not stand in for ours.
JOB_COMMAND = (sys.executable, "-P", "-m", "app.jobs.process")


@contextmanager
def in_background(database: Database) -> Iterator[None]:
    """The trainer within `bayesrec serve`, unless the settings turn it off."""
    settings = load_settings()
    with Trainer(settings, database).running() if settings.trainer else nullcontext():
        yield


class Trainer:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._schedule, self._next_schedule = Schedule(settings, database), 0.0
        self._stop = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Leaving the block ends the job in hand, which is recorded as failed."""
        thread = threading.Thread(target=self._work, name="trainer", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            thread.join(STOP_SECONDS)  # it may be waiting for the database

    def _work(self) -> None:
        registry.prune(self._settings, self._database)
        last_fault = None
        while not self._stop.wait(1 if last_fault else POLL_SECONDS):
            try:
                self._step()
                last_fault = None
            except Exception as error:
                if (fault := describe(error)) != last_fault:
                    unexpected = not isinstance(error, UNAVAILABLE)
                    log.error("The trainer will try again: %s", fault, exc_info=unexpected)
                last_fault = fault

    def _step(self) -> None:
        settings, database = self._settings, self._database
        with database.read() as connection:
            job = jobs.active(connection)
        if job is None and settings.auto_retrain and time.monotonic() >= self._next_schedule:
            self._next_schedule = time.monotonic() + SCHEDULE_SECONDS
            job = self._schedule.enqueue_if_due()
        if job is None:
            return
        if job.status == "queued":
            with database.write() as connection:
                job = jobs.claim(connection, settings.lease_seconds)
            if job is None:
                return
            log.info("Job %s started. %s", job.id, job.reason or "It was asked for.")
            self._supervise(job)
        elif not lease.fail_if_abandoned(database, settings.lease_seconds):
            return
        registry.prune(settings, database)
        with database.read() as connection:
            job = jobs.get(connection, job.id)
        outcome = job.error or (f"Model {job.model_version} is live." if job.model_version else "")
        level = logging.ERROR if job.status == "failed" else logging.INFO
        log.log(level, "Job %s %s. %s", job.id, job.status, outcome)

    def _supervise(self, job: jobs.Job) -> None:
        """The trainer renews the lease too, since a process of low priority may be kept waiting."""
        with (
            lease.held(self._database, job.id, self._settings.lease_seconds) as held,
            subprocess.Popen([*JOB_COMMAND, str(job.id)], stdin=subprocess.PIPE) as process,
        ):
            while process.poll() is None:
                if self._stop.wait(0.05) or held.over.is_set():
                    process.kill()
        error = "The trainer was stopped." if self._stop.is_set() else _death(process.returncode)
        fail = partial(jobs.end, job_id=job.id, status="failed", error=error)
        lease.write_patiently(self._database, fail, self._stop)  # no change to a job that has ended


def _death(status: int) -> str:
    if status == -signal.SIGKILL:
        return "The training process was killed, perhaps for lack of memory."
    return f"The training process ended with status {status}."
