"""The trainer: it waits for jobs, and gives each a process of its own."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from app.store import jobs
from app.store.database import Database

log = logging.getLogger(__name__)
POLL_SECONDS = 0.25


@contextmanager
def in_background(database: Database) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=work, args=(database, stop), name="trainer", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def work(database: Database, stop: threading.Event) -> None:
    while not stop.wait(POLL_SECONDS):
        try:
            if job := _next_job(database):
                _supervise(database, job, stop)
        except Exception:
            log.exception("The trainer met an error, and goes on")


def _next_job(database: Database) -> jobs.Job | None:
    with database.read() as connection:
        if jobs.active(connection) is None:
            return None
    with database.write() as connection:
        jobs.fail_lapsed(connection)
        return jobs.claim(connection)


def _supervise(database: Database, job: jobs.Job, stop: threading.Event) -> None:
    # -P: a folder named `app` in the working directory must not stand in for ours.
    with subprocess.Popen([sys.executable, "-P", "-m", "app.jobs.run", str(job.id)]) as process:
        while process.poll() is None:
            if stop.wait(POLL_SECONDS):
                process.kill()
    reason = "The service stopped" if stop.is_set() else "The training process ended"
    with database.write() as connection:  # nothing happens if the job recorded its own end
        jobs.end(
            connection, job.id, "failed", error=f"{reason} (exit status {process.returncode})."
        )
