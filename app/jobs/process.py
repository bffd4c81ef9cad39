"""The process that a trainer starts for a job that it has claimed."""

import os
import signal
import sys
import threading


def main(job_id: int) -> None:
    os.nice(10)  # before the imports start threads, which inherit it
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with_trainer, daemon=True).start()

    from app import logs
    from app.jobs.run import run
    from app.settings import load_settings
    from app.store import jobs
    from app.store.database import Database

    logs.configure()
    settings = load_settings()
    database = Database(settings)
    with database.read() as connection:
        job = jobs.get(connection, job_id)
    run(settings, database, job, lambda _: None)


def _die_with_trainer() -> None:
    """Standard input is a pipe from the trainer, which closes however the trainer ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
