"""Bringing snapshots into the service, choosing the live one, and clearing old ones away."""

import logging
import re
import shutil
import time
import uuid
from contextlib import suppress

from sqlalchemy import Connection

from app.errors import ConflictError
from app.settings import Settings
from app.store import jobs, models, ratings, state
from app.store.database import UNAVAILABLE, Database
from posterior.errors import InputError
from posterior.snapshot import Snapshot

log = logging.getLogger(__name__)
ADDING_SECONDS = 3_600  # after this long, a folder that `add` has not registered was abandoned


def folder_name(connection: Connection, job_id: int = 0) -> str:
    """A new name, which tells `prune` whose the folder is. Job 0 stands for `add`."""
    return f"{state.token(connection)}-{job_id}-{uuid.uuid4().hex[:12]}"


def was_added(record: models.ModelRecord) -> bool:
    return record.folder.split("-")[1] == "0"


def add(settings: Settings, database: Database, snapshot: Snapshot) -> int:
    """Register a snapshot from elsewhere. The first to pass the gate goes live at once."""
    with database.write() as connection:
        scale = state.stored_scale(connection) or state.adopt_scale(
            connection, settings.scale or snapshot.scale
        )
        if scale != snapshot.scale:
            raise InputError(
                f"The snapshot is for the scale {snapshot.scale}, but this service uses {scale}. "
                f"Train it again with --scale {scale}."
            )
        folder = folder_name(connection)
    snapshot.save(settings.snapshots / folder)
    with database.write() as connection:
        state.lock(connection)
        record = models.add(connection, folder, snapshot, ratings.total_changes(connection))
        if models.live(connection) is None and not record.objection:
            jobs.cancel_automatic(connection, f"Model {record.version} was added.")
            models.set_live(connection, record.version, pause=False)
    prune(settings, database)
    return record.version


def load(settings: Settings, database: Database, version: int) -> Snapshot:
    with database.read() as connection:
        folder = models.get(connection, version).folder
    return Snapshot.load(settings.snapshots / folder)


def activate(settings: Settings, database: Database, version: int) -> None:
    """Roll back or forward, to a snapshot that is seen to load. The choice stands, with automatic
    retraining paused, until someone trains again."""
    snapshot = load(settings, database, version)
    with database.write() as connection:
        state.lock(connection)
        models.get(connection, version)  # it may just have been pruned
        if (scale := state.stored_scale(connection)) != snapshot.scale:
            raise ConflictError(
                f"Model {version} is for the scale {snapshot.scale}, which has since been widened "
                f"to {scale}. Train a new one."
            )
        jobs.cancel_automatic(connection, f"Model {version} was activated.")
        models.set_live(connection, version, pause=True)


def prune(settings: Settings, database: Database) -> None:
    """Delete old models, and what killed processes left half done. A failure can wait its turn."""
    try:
        with database.write() as connection:
            state.lock(connection)
            outdated = _outdated(models.newest_first(connection), settings.keep_models)
            models.remove(connection, [record.version for record in outdated])
        for record in outdated:
            shutil.rmtree(settings.snapshots / record.folder, ignore_errors=True)
        _remove_unlisted(settings, database)
    except (*UNAVAILABLE, OSError) as error:
        log.warning("Old models were not pruned: %s", error)


def _outdated(records: list[models.ModelRecord], keep: int) -> list[models.ModelRecord]:
    """Models that the gate refused do not push out those that one could roll back to."""
    kept = {record.version for record in records[:1]}
    kept.update([record.version for record in records if not record.objection][:keep])
    return [record for record in records if not (record.live or record.version in kept)]


def _remove_unlisted(settings: Settings, database: Database) -> None:
    """Only folders of this database's making: another may share the data folder.

    The order of the reads matters. A folder that was seen, whose job then was not active, and
    which after that was not in the register, can never enter it.
    """
    folders = list(settings.snapshots.glob("*"))
    with database.read() as connection:
        job = jobs.active(connection)
        listed = {record.folder for record in models.newest_first(connection)}
        ours = re.compile(rf"\.?{state.token(connection)}-(\d+)-")  # with the dot: a partial one
    for folder in folders:
        if folder.name in listed or not (match := ours.match(folder.name)):
            continue
        with suppress(FileNotFoundError):  # another process got there first
            if job_id := int(match[1]):
                in_use = job is not None and job.id == job_id
            else:
                in_use = time.time() - folder.stat().st_mtime < ADDING_SECONDS
            if not in_use:
                shutil.rmtree(folder)
