from pathlib import Path

import click


@click.command("backup")
@click.argument("folder", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Copy the database and the models into a new folder. The service may be running."""
    from app.backup import back_up
    from app.settings import load_settings

    click.echo(f"Backed up to {folder}: {back_up(load_settings(), folder).describe()}")
