"""From a file into the database: all of it, or nothing."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from app.files.formats import Progress
from app.files.items_file import ItemsFile
from app.files.layout import Layout
from app.files.ratings_file import RatingsFile
from app.files.table import Table
from app.settings import Settings
from app.store import items, state
from app.store.database import Database
from app.store.staging import staging
from posterior.errors import InputError
from posterior.scale import Scale

READING_SHARE = 0.5  # of the time that an import of ratings takes


@dataclass
class Report:
    table: Table
    counts: dict[str, int]
    refusal: str | None  # why nothing was stored, other than that it was a dry run
    details: dict[str, Any] = field(default_factory=dict)


def import_ratings(
    settings: Settings,
    database: Database,
    path: Path,
    layout: Layout,
    progress: Progress = lambda _: None,
    *,
    dry_run: bool = False,
    overwrite: bool = False,
    restore_erased: bool = False,
) -> Report:
    """`overwrite` lets rows with no time replace ratings that were made over HTTP."""
    known = _known_scale(settings, database, layout)
    file = RatingsFile(path, layout, known, lambda done: progress(READING_SHARE * done))
    untimed = None if overwrite else file.moment
    with staging(database, settings.data_dir, untimed, restore_erased) as staged:
        for columns in file.read():
            staged.add(columns)
        counts, refusal = staged.weigh(), _refusal(file.table, file.good_rows, "ratings")
        counts.rejected += file.table.rejections.count
        if not refusal and staged.erased_rows == file.good_rows:
            refusal = f"Every rating in {path} is an erased user's. --restore-erased takes them."
        scale = known if refusal else file.scale()
        progress(0.85)
        if scale and not (refusal or dry_run):
            staged.commit(scale)
    details = {
        "erased": staged.erased_rows,
        "protected": staged.protected_rows,
        "scale": str(scale) if scale else None,
        "scale_inferred": known is None,
    }
    return Report(file.table, vars(counts), refusal, details)


def _known_scale(settings: Settings, database: Database, layout: Layout) -> Scale | None:
    with database.read() as connection:
        stored = state.stored_scale(connection)
    if not layout.scale:
        return stored or settings.scale
    given = Scale.parse(layout.scale)
    if stored and not given.includes(stored):
        raise InputError(f"--scale {given} leaves out some of the stored scale, {stored}.")
    return given


def import_items(
    database: Database,
    path: Path,
    layout: Layout,
    progress: Progress = lambda _: None,
    *,
    dry_run: bool = False,
) -> Report:
    """The file is read twice: to check it, and then, under the write lock, to store it."""
    passes_done = 0
    file = ItemsFile(path, layout, lambda done: progress((passes_done + done) / 2))
    good_rows = sum(map(len, file.read()))
    refusal, passes_done = _refusal(file.table, good_rows, "items"), 1
    if not (refusal or dry_run):
        with database.write() as connection:
            state.lock(connection)
            before = state.head(connection).catalogue_revision
            for changes in file.read():
                items.put(connection, items.gathering_categories(connection, before, changes))
    counts = {"items": good_rows, "rejected": file.table.rejections.count}
    return Report(file.table, counts, refusal)


def _refusal(table: Table, good_rows: int, noun: str) -> str | None:
    if table.refusal or good_rows:
        return table.refusal
    only = f", only {table.rejections}" if table.rejections.count else "."
    return f"{table.path} holds no {noun}{only}"
