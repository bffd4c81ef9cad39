"""How a running job shows that it is alive, and how a dead one is found out."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Connection

from app.store import jobs
from app.store.database import UNAVAILABLE, Database, describe
from app.values import now

log = logging.getLogger(__name__)
HEARTBEAT_SECONDS = 0.5


@dataclass
class Lease:
    progress: float | None = None  # stored at the next renewal
    over: threading.Event = field(default_factory=threading.Event)  # the job has ended


@contextmanager
def held(database: Database, job_id: int, seconds: int) -> Iterator[Lease]:
    """Renew a job's lease from a thread."""
    lease = Lease()

    def renew(connection: Connection) -> None:
        if not jobs.renew(connection, job_id, seconds, lease.progress):
            lease.over.set()

    def beat() -> None:
        while not lease.over.wait(HEARTBEAT_SECONDS):
            write_patiently(database, renew, lease.over)

    heart = threading.Thread(target=beat, name="heartbeat", daemon=True)
    heart.start()
    try:
        yield lease
    finally:
        lease.over.set()
        heart.join()


def write_patiently(
    database: Database, change: Callable[[Connection], object], give_up: threading.Event
) -> None:
    """Outlast an import, a restart or a full disk. `change` must be safe to repeat, since a commit
    can succeed while its reply is lost."""
    warned = False
    while True:
        try:
            with database.write() as connection:
                change(connection)
            return
        except UNAVAILABLE as error:
            if not warned:
                log.warning("Training is waiting for the database: %s", describe(error))
            warned = True
        if give_up.wait(HEARTBEAT_SECONDS):
            return


def fail_if_abandoned(database: Database, seconds: int) -> bool:
    """Fail the running job if nothing runs it any more.

    A lapsed lease is not proof: an import may have held SQLite's lock, PostgreSQL may have been
    down, or clocks may differ. So the lease must also stay as it is through a third as long again,
    at moments when this process could write, and so could the holder.
    """
    with database.read() as connection:
        job = jobs.active(connection)
    if job is None or job.lease_until is None or job.lease_until > now():
        return False
    for _ in range(max(3, round(seconds / 3 / HEARTBEAT_SECONDS))):
        with database.write() as connection:
            if jobs.active(connection) != job:
                return False
        time.sleep(HEARTBEAT_SECONDS)
    with database.write() as connection:
        return jobs.active(connection) == job and jobs.end(
            connection, job.id, "failed", error="The training process stopped answering."
        )
