"""From a file into the database."""

from pathlib import Path

from app.files.layout import Layout
from app.files.ratings import read_ratings
from app.settings import Settings
from app.store import ratings, state
from app.store.database import Database
from posterior.errors import InputError
from posterior.scale import Scale, infer_scale


def import_ratings(
    settings: Settings, database: Database, path: Path, layout: Layout
) -> tuple[ratings.Counts, Scale]:
    """Store the whole file or nothing."""
    with database.read() as connection:
        scale = Scale.parse(layout.scale) if layout.scale else state.stored_scale(connection)
    scale = scale or settings.scale
    scale = scale or infer_scale(row[2] for rows in read_ratings(path, None) for row in rows)
    counts = ratings.Counts()
    with database.write() as connection:
        state.adopt_scale(connection, scale)
        for rows in read_ratings(path, scale):
            ratings.put(connection, rows, counts, over_http=False)
        if counts == ratings.Counts():
            raise InputError(f"{path} holds no ratings.")
    return counts, scale
