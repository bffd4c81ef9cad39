"""A service to measure, in a folder and a database that are thrown away afterwards."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import migrations
from benchmarks.datasets import Dataset
from benchmarks.processes import BAYESREC, Cost, Server, bayesrec, serving
from posterior.snapshot import Snapshot, SnapshotError
from tests.support.postgres import running_postgres

DATABASES = ("sqlite", "postgresql")
SHORT_CHAIN = ("--sweeps", 40)  # a snapshot of full size, which costs as much to serve as any


@dataclass(frozen=True)
class Deployment:
    folder: Path
    settings: dict[str, str]

    @property
    def data_dir(self) -> Path:
        return Path(self.settings["BAYESREC_DATA_DIR"])

    def run(self, *arguments: object) -> Cost:
        return bayesrec(self.settings, *arguments)

    def serve(self, workers: int = 1) -> AbstractContextManager[Server]:
        return serving(self.settings, [*BAYESREC, "serve", "--workers", str(workers)])


@contextmanager
def empty(data: Dataset, database: str) -> Iterator[Deployment]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(dir=data.folder)))
        settings = {"BAYESREC_DATA_DIR": str(folder / "data")}
        if database == "postgresql":
            settings["BAYESREC_DATABASE_URL"] = stack.enter_context(running_postgres()).url()
        yield Deployment(folder, settings)


@contextmanager
def filled(data: Dataset, database: str) -> Iterator[Deployment]:
    """With the ratings, a catalogue and a live model. SQLite's file is kept for the next run."""
    with empty(data, database) as deployment:
        if database == "sqlite" and _kept_database(data).exists():
            shutil.copytree(_kept_database(data), deployment.data_dir)
        else:
            import_ratings(deployment, data)
        deployment.run("import", "items", data.catalogue)
        deployment.run("models", "add", snapshot(data))
        yield deployment


def import_ratings(deployment: Deployment, data: Dataset) -> Cost:
    cost = deployment.run("import", "ratings", data.file)
    if "BAYESREC_DATABASE_URL" not in deployment.settings and not _kept_database(data).exists():
        shutil.copytree(deployment.data_dir, draft := deployment.folder / "copy")
        draft.rename(_kept_database(data))
    return cost


def snapshot(data: Dataset) -> Path:
    """The kept snapshot, trained first if there is none that loads."""
    try:
        Snapshot.load(data.folder / "snapshot")
    except SnapshotError:
        train_snapshot(data)
    return data.folder / "snapshot"


def train_snapshot(data: Dataset) -> Cost:
    shutil.rmtree(folder := data.folder / "snapshot", ignore_errors=True)
    return bayesrec({}, "train", "--ratings", data.file, "--output", folder, *SHORT_CHAIN)


def _kept_database(data: Dataset) -> Path:
    """Named after the migrations, so that one with other tables is not reused."""
    sources = sorted(Path(migrations.__file__).parent.glob("versions/*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return data.folder / f"sqlite-{digest[:8]}"
