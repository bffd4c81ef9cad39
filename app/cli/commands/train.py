from dataclasses import replace
from pathlib import Path

import click
from click.core import ParameterSource

from app.cli.file_options import file_options
from app.cli.options import EXISTING_FILE, training_options
from app.cli.output import describe_training, progress_bar
from app.files.layout import Layout
from training.options import Options


@click.command("train")
@training_options
@click.option("--ratings", type=EXISTING_FILE, help="Train on this file, with no database.")
@click.option("--output", type=click.Path(path_type=Path), help="A new folder for its snapshot.")
@click.option(
    "--ray",
    metavar="ADDRESS",
    help="Train on the Ray cluster whose head is at HOST:PORT. --threads is then for each node.",
)
@file_options
def command(
    options: Options, ratings: Path | None, output: Path | None, ray: str | None, layout: Layout
) -> None:
    """Train on the stored ratings and make the model live."""
    source = click.get_current_context().get_parameter_source("scale")
    scale_given = source is ParameterSource.COMMANDLINE
    if ratings and output:
        train_offline(ratings, layout, options, output, ray)
    elif ratings or output:
        raise click.UsageError("--ratings and --output go together.")
    elif replace(layout, scale=None) != Layout() or scale_given:
        raise click.UsageError(
            "Options for reading a file need --ratings. `bayesrec scale` widens the stored scale."
        )
    else:
        train_on_database(options, ray)


def train_on_database(options: Options, ray: str | None = None) -> None:
    from app.cli.data_folder import settings_with_database
    from app.jobs.run import train_now
    from app.store import models
    from app.store.database import Database

    settings = settings_with_database()
    if ray:
        settings = settings.model_copy(update={"ray_address": ray})
    database = Database(settings)
    with progress_bar("Training") as progress:
        version = train_now(settings, database, options, progress)
    with database.read() as connection:
        click.echo(describe_training(models.get(connection, version).report))
    click.echo(f"Model {version} is live.")


def train_offline(
    path: Path, layout: Layout, options: Options, output: Path, ray: str | None
) -> None:
    from app.files.ratings import load_ratings
    from app.settings import load_settings
    from posterior.snapshot import check_vacant
    from training.fit import fit

    check_vacant(output)
    settings = load_settings()
    with progress_bar("Training") as progress:
        ratings = replace(load_ratings(path, layout), times=None)  # two fifths of their memory
        snapshot = fit(ratings, options, progress, settings.liked_from, ray or settings.ray_address)
    snapshot.save(output)
    click.echo(describe_training(snapshot.report))
    click.echo(f"Saved for the scale {snapshot.scale}. To serve it: bayesrec models add {output}")
