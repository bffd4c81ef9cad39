from pathlib import Path

import click


@click.command("restore")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup of either."""
    from app.backup import restore
    from app.settings import load_settings

    click.echo(f"Restored {restore(load_settings(), folder).describe()}")
