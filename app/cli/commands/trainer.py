import signal
import threading
from contextlib import suppress

import click


@click.command("trainer")
def command() -> None:
    """Run training jobs, away from the API.

    Give it the service's database and data folder, and set BAYESREC_TRAINER=false on the service.
    """
    from app import logs
    from app.jobs.trainer import Trainer
    from app.settings import load_settings
    from app.store.database import Database

    logs.configure()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        settings = load_settings()
        with Trainer(settings, Database(settings)).running():
            click.echo("The trainer is waiting for jobs.")
            threading.Event().wait()
