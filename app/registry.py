"""Bringing snapshots into the service, and choosing the live one."""

import uuid

from app.settings import Settings
from app.store import models, ratings, state
from app.store.database import Database
from posterior.errors import InputError
from posterior.snapshot import Snapshot


def keep(settings: Settings, snapshot: Snapshot) -> str:
    """Save a snapshot under a name of its own. It is no model until the register lists it."""
    folder = uuid.uuid4().hex
    snapshot.save(settings.snapshots / folder)
    return folder


def add(settings: Settings, database: Database, snapshot: Snapshot) -> int:
    """Register a snapshot that was trained elsewhere. The first model goes live at once."""
    with database.write() as connection:
        scale = state.stored_scale(connection) or state.adopt_scale(
            connection, settings.scale or snapshot.scale
        )
        if scale != snapshot.scale:
            raise InputError(
                f"The snapshot is for the scale {snapshot.scale}, but this service uses {scale}. "
                f"Train it again with --scale {scale}."
            )
    folder = keep(settings, snapshot)
    with database.write() as connection:
        version = models.add(connection, folder, snapshot, ratings.total_changes(connection))
        if state.head(connection).live_version is None:
            models.set_live(connection, version)
    return version


def load(settings: Settings, database: Database, version: int) -> Snapshot:
    with database.read() as connection:
        folder = models.get(connection, version).folder
    return Snapshot.load(settings.snapshots / folder)


def activate(settings: Settings, database: Database, version: int) -> None:
    """Roll back or forward, to a snapshot that is seen to load."""
    load(settings, database, version)
    with database.write() as connection:
        models.set_live(connection, version)
