from contextlib import closing

import click


@click.command("scale", context_settings={"ignore_unknown_options": True})  # as in -10:10
@click.argument("wider", metavar="[MIN:MAX[:STEP]]", required=False)
def command(wider: str | None) -> None:
    """Show the rating scale, or widen it. Stored ratings keep their values."""
    from app.cli.data_folder import settings_with_database
    from app.settings import load_settings
    from app.store import state
    from app.store.database import Database
    from posterior.scale import Scale

    settings = settings_with_database() if wider is None else load_settings()
    with closing(Database(settings)) as database:
        with database.read() as connection:
            before, head = state.stored_scale(connection), state.head(connection)
        if wider is None:
            click.echo(before or "No scale is stored yet. The first import or rating sets it.")
            return
        with database.write() as connection:
            scale = state.adopt_scale(connection, Scale.parse(wider))
    click.echo(f"The scale is {scale}.")
    if head.live_version is not None and scale != before:
        click.echo("Predictions stay on the old scale until the next training.")
