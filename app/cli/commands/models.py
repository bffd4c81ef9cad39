from pathlib import Path

import click

from app.cli.output import print_table


@click.group("models")
def command() -> None:
    """List, add and activate trained models."""


@command.command("list")
def list_models() -> None:
    """Show the models, newest first, with their held-out scores."""
    from app.cli.data_folder import settings_with_database
    from app.store import models
    from app.store.database import Database

    with Database(settings_with_database()).read() as connection:
        records = models.newest_first(connection)
    print_table(
        ("version", "model", "trained", "ratings", "RMSE", "NDCG@10"),
        [
            (
                str(record.version)
                + (" (live)" if record.live else " (refused)" if record.objection else ""),
                record.report["options"]["model"],
                record.report["trained_at"],
                record.report["ratings"],
                *((record.report["metrics"] or {}).get(name) for name in ("rmse", "ndcg_at_10")),
            )
            for record in records
        ],
    )


@command.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def add(folder: Path) -> None:
    """Copy in a snapshot that was trained elsewhere."""
    from app import registry
    from app.settings import load_settings
    from app.store import models
    from app.store.database import Database
    from posterior.snapshot import Snapshot

    snapshot, settings = Snapshot.load(folder), load_settings()
    database = Database(settings)
    version = registry.add(settings, database, snapshot)
    with database.read() as connection:
        record = models.get(connection, version)
    next_step = "It is live." if record.live else f"To serve it: bayesrec models activate {version}"
    if record.objection:
        next_step = f"{record.objection} {next_step}"
    click.echo(f"Added as model {version}. {next_step}")


@command.command()
@click.argument("version", type=click.IntRange(0, 2**31 - 1))
def activate(version: int) -> None:
    """Roll back or forward to a version."""
    from app import registry
    from app.cli.data_folder import settings_with_database
    from app.store.database import Database

    settings = settings_with_database()
    registry.activate(settings, Database(settings), version)
    click.echo(f"Model {version} is live. Automatic retraining is paused until you next train.")
