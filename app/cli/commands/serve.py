import signal
import sys
from contextlib import closing, suppress
from pathlib import Path

import click

from app.cli.options import EXISTING_FILE


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True)
@click.option("--ratings", type=EXISTING_FILE, help="Fill an empty database from this file.")
@click.option("--items", type=EXISTING_FILE, help="Fill an empty catalogue from this file.")
@click.option("--demo", is_flag=True, help="Fill an empty database with a generated bookshop.")
@click.option(
    "--show-key/--hide-key",
    default=None,
    help="Print the admin key, in a link to the dashboard.  [default: only on a terminal]",
)
@click.option("--log-requests", is_flag=True, help="Log each request, not only slow or failed.")
def command(
    host: str,
    port: int,
    workers: int,
    ratings: Path | None,
    items: Path | None,
    demo: bool,
    show_key: bool | None,
    log_requests: bool,
) -> None:
    """Serve the API and the dashboard, first training a model if there is none."""
    if demo and (ratings or items):
        raise click.UsageError("Give --demo or your own files, not both.")

    from app import logs
    from app.cli import server
    from app.settings import load_settings

    settings = load_settings()
    with server.listen(host, port) as listener, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that either one unwinds
        logs.configure()

        from app.cli import startup  # on a first run, this compiles the kernels
        from app.jobs import trainer
        from app.store.database import Database

        with closing(Database(settings)) as database:
            startup.fill(database, ratings, items, demo)
            startup.check_liked_from(settings, database)
            if settings.trainer:
                startup.train_first_model(database)
            show_key = sys.stdout.isatty() if show_key is None else show_key
            click.echo(startup.welcome(settings, database, host, port, show_key))
            with trainer.in_background(database):
                server.run(listener, workers, log_requests)
