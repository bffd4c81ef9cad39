from contextlib import closing
from pathlib import Path
from typing import get_args

import click

from app import limits
from app.cli.output import progress_bar
from posterior.strategy import Strategy

file_argument = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.group("export")
def command() -> None:
    """Write a file that ends in .csv, .csv.gz or .parquet."""


@command.command()
@file_argument
def ratings(file: Path) -> None:
    """Every rating, with its time."""
    from app.cli.data_folder import settings_with_database
    from app.files.exporting import export_ratings
    from app.store import state
    from app.store.database import Database

    with (
        closing(Database(settings_with_database())) as database,
        progress_bar("Exporting") as progress,
    ):
        count = export_ratings(database, file, progress)
        with database.read() as connection:
            scale = state.stored_scale(connection)
    click.echo(f"Wrote {count:,} ratings to {file}. Import them with --scale {scale}.")


@command.command()
@file_argument
@click.option("-n", "--n", type=click.IntRange(1, limits.LIST_LENGTH), default=10, help="Per user.")
@click.option("--strategy", type=click.Choice(get_args(Strategy)), default="best")
def recommendations(file: Path, n: int, strategy: Strategy) -> None:
    """Every user's list, from the live model."""
    from app.cli.data_folder import settings_with_database
    from app.files.exporting import export_recommendations
    from app.store.database import Database

    settings = settings_with_database()
    with closing(Database(settings)) as database, progress_bar("Exporting") as progress:
        count = export_recommendations(settings, database, file, progress, n, strategy)
    click.echo(f"Wrote {count:,} recommendations to {file}.")


@command.command()
@file_argument
def factors(file: Path) -> None:
    """Every user's and item's factors, from the live model."""
    from app.cli.data_folder import settings_with_database
    from app.files.exporting import export_factors
    from app.store.database import Database

    settings = settings_with_database()
    with closing(Database(settings)) as database, progress_bar("Exporting") as progress:
        count = export_factors(settings, database, file, progress)
    click.echo(f"Wrote the factors of {count:,} users and items to {file}.")
