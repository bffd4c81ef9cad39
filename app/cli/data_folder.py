"""Catching a command that is run in the wrong folder, where it would start an empty database."""

from pathlib import Path

from app.settings import Settings, load_settings
from app.store.engines import engine_for
from posterior.errors import InputError

DEMO = Path("bayesrec-demo")  # as in the Makefile


def missing_database(settings: Settings) -> Path | None:
    """The SQLite file that opening the database would make."""
    engine = engine_for(settings)
    file = Path(engine.url.database or "")
    return file.resolve() if engine.name == "sqlite" and not file.exists() else None


def settings_with_database() -> Settings:
    """For a command that has nothing to do in a new database."""
    settings = load_settings()
    if file := missing_database(settings):
        demo = f" The demo's is BAYESREC_DATA_DIR={DEMO}." if DEMO.is_dir() else ""
        raise InputError(
            f"There is no database at {file}. Import ratings first, "
            f"or set BAYESREC_DATA_DIR to your data folder.{demo}"
        )
    return settings
