"""What `bayesrec serve` does before it listens."""

import shlex
from pathlib import Path
from urllib.parse import quote

import click
from sqlalchemy import select

from app.cli.commands.importing import import_ratings_file
from app.cli.commands.train import train_on_database
from app.files.layout import Layout
from app.keys import admin_key_file, stored_admin_key
from app.settings import Settings
from app.store import jobs, ratings, schema, state
from app.store.database import Database
from training.options import Options


def prepare(settings: Settings, database: Database, ratings_file: Path | None, demo: bool) -> None:
    """Fill a database that has never been used, and train a first model."""
    with database.read() as connection:
        used = ratings.total_changes(connection) > 0
    if used and (ratings_file or demo):
        click.echo(
            "The database has been used, so it is served as it is. Add to it with "
            "`bayesrec import`, or set BAYESREC_DATA_DIR to start afresh."
        )
    elif ratings_file:
        import_ratings_file(ratings_file, Layout())
    elif demo:
        from app.demo import fill

        fill(database)
        click.echo("Filled the database with a generated bookshop: nothing in it is real.")

    with database.read() as connection:
        untrained = state.head(connection).live_version is None and not jobs.active(connection)
        should_train = untrained and ratings.any_stored(connection)
    if should_train:
        train_on_database(Options())


def welcome(settings: Settings, database: Database, host: str, port: int) -> str:
    """Where the service is, and a request that works. It names the key without showing it."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    key = "${BAYESREC_ADMIN_KEY%%[, ]*}"
    if not settings.admin_key:
        stored_admin_key(settings)
        key = f"$(cat {shlex.quote(str(admin_key_file(settings).resolve()))})"
    with database.read() as connection:
        user_id = connection.scalar(select(schema.users.c.user_id).limit(1)) or "1"
    return (
        f"\nbayesrec is starting at {address} (API reference: {address}/docs). Try:\n\n"
        f'  curl -H "Authorization: Bearer {key}" '
        f"'{address}/v1/users/{quote(user_id, safe='')}/recommendations?n=3'\n"
    )
