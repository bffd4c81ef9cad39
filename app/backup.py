"""Backups, which look the same whichever database they came from.

A backup is a data folder without its key: a SQLite file and the snapshots that it lists.
"""

import os
import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from app.errors import ConflictError
from app.settings import Settings
from app.store import copying, models, schema
from app.store.database import Database
from app.store.engines import SQLITE_FILE
from posterior.errors import InputError
from posterior.snapshot import Snapshot, SnapshotError


class Contents(NamedTuple):
    ratings: int
    items: int
    models: int
    unreadable: list[int]  # the versions of models that are listed, but could not be copied

    def describe(self) -> str:
        text = f"{self.ratings:,} ratings, {self.items:,} catalogue items and {self.models} models."
        lost = (f"Model {n} is missing or damaged, and was left out." for n in self.unreadable)
        return " ".join([text, *lost])


def back_up(settings: Settings, folder: Path) -> Contents:
    """The service as of one moment, while it runs. The folder appears whole or not at all."""
    if folder.exists():
        raise InputError(f"{folder} exists already. A backup needs a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        contents = _copy(settings, _in_folder(settings, draft))
        draft.rename(folder)
    os.sync()
    return contents


def restore(settings: Settings, folder: Path) -> Contents:
    """Into an empty database. It is opened as a copy, so a backup is never written to."""
    if not (folder / SQLITE_FILE).is_file():
        raise InputError(f"{folder} is not a backup: it has no {SQLITE_FILE}.")
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".restore.", dir=settings.data_dir) as scratch:
        for file in folder.glob(f"{SQLITE_FILE}*"):  # with its log, if it has been served
            shutil.copyfile(file, Path(scratch, file.name))
        backup = _in_folder(settings, Path(scratch))
        backup.snapshots.symlink_to(_in_folder(settings, folder.resolve()).snapshots)
        return _copy(backup, settings)


def _in_folder(settings: Settings, folder: Path) -> Settings:
    return settings.model_copy(update={"data_dir": folder, "database_url": None})


def _copy(source: Settings, target: Settings) -> Contents:
    with (
        closing(Database(source)) as source_database,
        closing(Database(target)) as target_database,
        copying.at_one_moment(source_database) as reading,
        target_database.write() as writing,
    ):
        if not copying.is_empty(writing):
            raise ConflictError(
                "The database is not empty, and nothing was changed. To restore, point "
                "BAYESREC_DATA_DIR or BAYESREC_DATABASE_URL at a new one."
            )
        # Snapshots first, before pruning has time to take one.
        records = models.newest_first(reading)
        unreadable = [
            record.version
            for record in records
            if not _copy_snapshot(record.folder, source.snapshots, target.snapshots)
        ]
        copying.copy_tables(reading, writing)
        ratings, items = _count(writing, "ratings"), _count(writing, "items")
        return Contents(ratings, items, len(records) - len(unreadable), unreadable)


def _copy_snapshot(name: str, source: Path, target: Path) -> bool:
    """Checksums are verified on the way. A damaged model is no reason to lose the ratings."""
    with suppress(SnapshotError):  # it may have outlived its database; a name is never reused
        Snapshot.load(target / name)
        return True
    try:
        snapshot = Snapshot.load(source / name)
    except SnapshotError:
        return False
    shutil.rmtree(target / name, ignore_errors=True)
    snapshot.save(target / name)
    return True


def _count(connection: Connection, table: str) -> int:
    rows = select(func.count()).select_from(schema.metadata.tables[table])
    return connection.execute(rows).scalar_one()
