import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from app.cli.file_options import file_options, items_file_options
from app.cli.options import EXISTING_FILE, json_option
from app.cli.output import progress_bar
from app.files.layout import Layout
from posterior.errors import InputError

if TYPE_CHECKING:
    from app.files.importing import Report
    from app.settings import Settings
    from app.store.database import Database

dry_run_option = click.option("--dry-run", is_flag=True, help="Check and count, but store nothing.")


@click.group("import")
def command() -> None:
    """Bring a file into the database: CSV, JSON Lines, Parquet or xlsx."""


@command.command("ratings")
@click.argument("file", type=EXISTING_FILE)
@dry_run_option
@json_option
@file_options
@click.option("--overwrite", is_flag=True, help="Let rows with no time replace HTTP ratings.")
@click.option("--restore-erased", is_flag=True, help="Bring back users who were erased.")
def ratings_command(file: Path, layout: Layout, as_json: bool, **choices: bool) -> None:
    """Store a file of ratings: all of it, or nothing."""
    if click.get_current_context().get_parameter_source("scale") is ParameterSource.ENVIRONMENT:
        layout = replace(layout, scale=None)  # BAYESREC_SCALE yields to a stored scale
    import_ratings_file(file, layout, as_json, **choices)


@command.command("items")
@click.argument("file", type=EXISTING_FILE)
@dry_run_option
@json_option
@items_file_options
def items_command(file: Path, layout: Layout, as_json: bool, dry_run: bool) -> None:
    """Store a file of ids, titles and categories: all of it, or nothing."""
    import_items_file(file, layout, as_json, dry_run)


def import_ratings_file(
    file: Path, layout: Layout, as_json: bool = False, dry_run: bool = False, **choices: bool
) -> None:
    from app.files.importing import import_ratings
    from app.settings import load_settings

    settings = load_settings()
    with _or_nothing(), closing(_open(settings)) as database, progress_bar("Importing") as bar:
        report = import_ratings(settings, database, file, layout, bar, dry_run=dry_run, **choices)
    details, notes = report.details, []
    if details["scale"] and details["scale_inferred"]:
        notes.append(f"The scale {details['scale']} was inferred. `bayesrec scale` can widen it.")
    if details["erased"]:
        notes.append(f"Rejected as erased users': {details['erased']:,}. See --restore-erased.")
    if details["protected"]:
        notes.append(
            f"Stale for having no time, where a rating was made over HTTP: "
            f"{details['protected']:,}. See --overwrite."
        )
    counts = ", ".join(f"{count:,} {name}" for name, count in report.counts.items())
    scale = f" on the scale {details['scale']}" if details["scale"] else ""
    _show(report, [f"Ratings{scale}: {counts}.", *notes], as_json, dry_run)


def import_items_file(
    file: Path, layout: Layout | None = None, as_json: bool = False, dry_run: bool = False
) -> None:
    from app.files.importing import import_items
    from app.settings import load_settings

    settings = load_settings()
    with _or_nothing(), closing(_open(settings)) as database, progress_bar("Importing") as bar:
        report = import_items(database, file, layout or Layout(), bar, dry_run=dry_run)
    summary = "Items: {items:,} read, {rejected:,} rejected.".format(**report.counts)
    _show(report, [summary], as_json, dry_run)


def _open(settings: Settings) -> Database:
    from app.cli.data_folder import missing_database
    from app.store.database import Database

    if file := missing_database(settings):
        click.echo(f"Starting a new database at {file}.", err=True)
    return Database(settings)


def _show(report: Report, lines: list[str], as_json: bool, dry_run: bool) -> None:
    """A dry run counts as the real one would, and fails where the real one would."""
    columns, rejections = report.table.columns, report.table.rejections
    labels = {role: columns.label(role) for role in columns.positions}
    if as_json:
        counts = report.counts
        if report.refusal and not dry_run:
            counts = dict.fromkeys(counts, 0) | {"rejected": counts["rejected"]}
        faults = [fault._asdict() for fault in rejections.first]
        outcome = {"stored": not (dry_run or report.refusal), "columns": labels, "errors": faults}
        click.echo(json.dumps(counts | report.details | outcome))
    elif dry_run or not report.refusal:
        shown = repr if columns.header else "column {}".format
        used = ", ".join(f"{role} from {shown(label)}" for role, label in labels.items())
        unused = f" Not used: {', '.join(map(repr, columns.unused))}." if columns.unused else ""
        click.echo("\n".join([f"Columns: {used}.{unused}", *lines]))
        if not report.refusal and rejections.count:
            click.echo(f"Skipped {rejections}")
        if not report.refusal and dry_run:
            click.echo("This was a dry run. Nothing was stored.")
    if report.refusal:
        with _or_nothing():
            raise InputError(report.refusal)


@contextmanager
def _or_nothing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{error}\nNothing was stored.") from None
