"""What `bayesrec serve` does before it answers."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import click
from sqlalchemy import select

from app.cli.commands.importing import import_items_file, import_ratings_file
from app.cli.commands.train import train_on_database
from app.errors import RefusalError
from app.files.layout import Layout
from app.keys import admin_key_file, stored_admin_key
from app.settings import Settings
from app.store import jobs, ratings, schema, state
from app.store.database import Database
from posterior.errors import InputError
from training.options import Options


def fill(
    database: Database, ratings_file: Path | None, items_file: Path | None, demo: bool
) -> None:
    """Fill only what has never been used, so that a restart undoes nobody's changes."""
    with database.read() as connection:
        used = ratings.total_changes(connection) > 0
        has_items = state.head(connection).catalogue_revision > 0
    if (used and (ratings_file or items_file or demo)) or (demo and has_items):
        click.echo(
            "The database has been used, so it is served as it is. Add to it with "
            "`bayesrec import`, or set BAYESREC_DATA_DIR to start afresh."
        )
        return
    # Items come first: if their file is refused, the database is still empty for the next try.
    if items_file and has_items:
        click.echo("The catalogue is in use. Add to it with `bayesrec import items`.")
    elif items_file:
        with _pointing_to_import("items", items_file):
            import_items_file(items_file)
    if ratings_file:
        with _pointing_to_import("ratings", ratings_file):
            import_ratings_file(ratings_file, Layout())
    if demo:
        from app.demo import fill as fill_with_demo

        fill_with_demo(database)
        click.echo("Filled the database with a generated bookshop: nothing in it is real.")


@contextmanager
def _pointing_to_import(kind: str, file: Path) -> Iterator[None]:
    """A refusal may advise an option, which only the import command takes."""
    try:
        yield
    except InputError as error:
        command = f"bayesrec import {kind} {shlex.quote(str(file))}"
        raise InputError(
            f"{error}\nOptions for reading the file go to `{command}`. "
            "Run that, then start the service again."
        ) from None


def check_liked_from(settings: Settings, database: Database) -> None:
    with database.read() as connection:
        if scale := state.stored_scale(connection) or settings.scale:
            scale.check_liked_from(settings.liked_from)


def train_first_model(database: Database) -> None:
    """If no model comes of it, the service still starts, to take more ratings."""
    with database.read() as connection:
        untrained = state.head(connection).live_version is None and not jobs.active(connection)
        if not (untrained and ratings.any_stored(connection)):
            return
    click.echo("Training the first model.")
    try:
        train_on_database(Options())
    except (InputError, RefusalError) as error:
        click.echo(f"There is no model yet. {error}", err=True)


def welcome(settings: Settings, database: Database, host: str, port: int, show_key: bool) -> str:
    """Where the service is, and a request that works."""
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    key = settings.admin_key[0] if settings.admin_key else stored_admin_key(settings)
    if show_key:  # a browser does not send the fragment to the server
        dashboard = f"{address}/#key={quote(key, safe='')}"
        header = shlex.quote(f"Authorization: Bearer {key}")
    elif settings.admin_key:
        dashboard = f"{address}/ (sign in with BAYESREC_ADMIN_KEY)"
        header = '"Authorization: Bearer ${BAYESREC_ADMIN_KEY%%[, ]*}"'
    else:
        file = admin_key_file(settings).resolve()
        dashboard = f"{address}/ (sign in with the key in {file})"
        header = f'"Authorization: Bearer $(cat {shlex.quote(str(file))})"'
    return (
        "\nbayesrec is starting. Stop it with Ctrl+C.\n\n"
        f"  Dashboard      {dashboard}\n"
        f"  API reference  {address}/docs\n\n"
        f"  curl -H {header} '{address}{_first_request(database, show_key)}'\n"
    )


def _first_request(database: Database, private: bool) -> str:
    """A real user's id is shown only where the key is, since it has no place in a log either."""
    with database.read() as connection:
        if state.head(connection).live_version is None:
            return "/v1/status"
        user_id = private and connection.scalar(select(schema.ratings.c.user_id).limit(1))
    return f"/v1/users/{quote(user_id or '1', safe='')}/recommendations?n=3"
