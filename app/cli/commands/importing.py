import json
from dataclasses import asdict
from pathlib import Path

import click

from app.cli.file_options import file_options
from app.cli.options import EXISTING_FILE, json_option
from app.files.layout import Layout


@click.group("import")
def command() -> None:
    """Bring a file into the database."""


@command.command("ratings")
@click.argument("file", type=EXISTING_FILE)
@file_options
@json_option
def ratings_command(file: Path, layout: Layout, as_json: bool) -> None:
    """Store a file of ratings: all of it, or nothing."""
    import_ratings_file(file, layout, as_json)


def import_ratings_file(file: Path, layout: Layout, as_json: bool = False) -> None:
    from app.files.importing import import_ratings
    from app.settings import load_settings
    from app.store.database import Database

    settings = load_settings()
    counts, scale = import_ratings(settings, Database(settings), file, layout)
    if as_json:
        click.echo(json.dumps(asdict(counts) | {"scale": str(scale)}))
    else:
        summary = ", ".join(f"{count:,} {name}" for name, count in asdict(counts).items())
        click.echo(f"Ratings on the scale {scale}: {summary}.")


def import_items_file(file: Path) -> None:
    import csv

    from app.settings import load_settings
    from app.store import items
    from app.store.database import Database
    from app.values import check_id

    with file.open(newline="", encoding="utf-8-sig") as text:
        changes = [
            {"item_id": check_id(item_id), "title": title, "categories": categories.split("|")}
            for item_id, title, categories in list(csv.reader(text))[1:]
        ]
    with Database(load_settings()).write() as connection:
        items.put(connection, changes)
    click.echo(f"Stored {len(changes):,} items.")
