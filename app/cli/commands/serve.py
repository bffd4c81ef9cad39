from pathlib import Path

import click

from app.cli.options import EXISTING_FILE


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True)
@click.option("--ratings", type=EXISTING_FILE, help="Fill an empty database from this file.")
@click.option("--demo", is_flag=True, help="Fill an empty database with a generated bookshop.")
def command(host: str, port: int, workers: int, ratings: Path | None, demo: bool) -> None:
    """Serve the API, first training a model if there is none."""
    if demo and ratings:
        raise click.UsageError("Give --demo or your own files, not both.")

    import uvicorn

    from app.cli.startup import prepare, welcome
    from app.jobs import trainer
    from app.settings import load_settings
    from app.store.database import Database

    settings = load_settings()
    database = Database(settings)
    prepare(settings, database, ratings, demo)
    click.echo(welcome(settings, database, host, port))
    with trainer.in_background(database):
        uvicorn.run(
            "app.api.application:create",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            access_log=False,
        )
