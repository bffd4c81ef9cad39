from pathlib import Path

import click


@click.command("backup")
@click.argument("folder", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Copy the database and the models into a new folder. The service may be running."""
    from app.backup import back_up
    from app.cli.data_folder import settings_with_database

    contents = back_up(settings_with_database(), folder)
    click.echo(f"Backed up to {folder}: {contents.describe()}")
