"""Each command from a cold start, with its peak memory."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import repeat
from statistics import median

from app.settings import Settings
from app.store.database import Database
from benchmarks.datasets import Dataset
from benchmarks.deployment import empty, import_ratings
from benchmarks.plan import Plan
from benchmarks.processes import bayesrec
from benchmarks.report import Row, table

HEADER = ("Command", "Seconds", "Peak memory, MB")
ROUNDS = 7  # of an import and its rival in turn, since a shared machine's speed drifts


def run(plan: Plan) -> None:
    cost = sorted(bayesrec({}, "--help") for _ in range(5))[2]
    plan.at_most("`bayesrec --help`", cost.seconds, 0.3, " s")
    table(HEADER, [("--help, the median of five", *cost)])
    for size in plan.sizes:
        print(f"### Commands with no database: {plan.dataset(size)}")
        table(HEADER, _offline(plan.dataset(size)))
    for data, database in plan.cases():
        print(f"### Commands: {data}, {database}")
        table(HEADER, _on_database(plan, data, database))


def _offline(data: Dataset) -> Iterator[Row]:
    yield "evaluate", *bayesrec({}, "evaluate", data.file)
    with empty(data, "sqlite") as scratch:
        output = scratch.folder / "snapshot"
        yield "train --ratings", *scratch.run("train", "--ratings", data.file, "--output", output)
        if data.name == "small":  # the neural models are slow on the others
            report = scratch.folder / "report.html"
            yield "compare", *scratch.run("compare", data.file, "--output", report)


def _on_database(plan: Plan, data: Dataset, database: str) -> Iterator[Row]:
    judged = (data.name, database) == ("medium", "sqlite")
    with empty(data, database) as deployment:
        yield "import ratings", *import_ratings(deployment, data)
        if database == "sqlite":
            yield "(a bare `executemany` of the same rows)", _bare_insert(data), ""
        if judged:
            ratio = median(_import_beside_bare_insert(data) for _ in range(ROUNDS))
            plan.at_most("Import, beside `executemany`", ratio, 3, "×")
        yield "import ratings, again", *deployment.run("import", "ratings", data.file)
        yield "import items", *deployment.run("import", "items", data.catalogue)
        yield "train", *deployment.run("train")
        yield "models list", *deployment.run("models", "list")
        yield "models activate", *deployment.run("models", "activate", 1)
        with deployment.serve() as server:
            yield "serve, until ready", server.seconds_to_ready, server.megabytes()
        if judged:
            plan.at_most("A restart, until ready", server.seconds_to_ready, 3, " s")
        for what, ending in (
            ("ratings", "csv"),
            ("ratings", "parquet"),
            ("recommendations", "csv"),
            ("factors", "parquet"),
        ):
            file = deployment.folder / f"{what}.{ending}"
            yield f"export {what}, {ending}", *deployment.run("export", what, file)
        yield "backup", *deployment.run("backup", backup := deployment.folder / "backup")
        with empty(data, database) as elsewhere:
            yield "restore", *elsewhere.run("restore", backup)


def _import_beside_bare_insert(data: Dataset) -> float:
    with empty(data, "sqlite") as scratch:
        return import_ratings(scratch, data).seconds / _bare_insert(data)


def _bare_insert(data: Dataset) -> float:
    """Seconds to insert ready-made rows, in the file's order, into the service's own table."""
    insert = (
        "INSERT INTO ratings (user_id, item_id, rating, rated_at, over_http) VALUES (?,?,?,?,?)"
    )
    seconds, now = 0.0, time.time_ns() // 1000
    with empty(data, "sqlite") as scratch:
        settings = Settings(data_dir=scratch.data_dir, database_url=None)
        with closing(Database(settings)) as database:
            with database.write() as connection:
                cursor = connection.connection.cursor()
                for batch in data.table.to_batches():
                    ids = (
                        batch[name].cast("string").to_pylist() for name in ("user_id", "item_id")
                    )
                    values = batch["rating"].cast("double").to_pylist()
                    rows = list(zip(*ids, values, repeat(now), repeat(0)))
                    started = time.perf_counter()
                    cursor.executemany(insert, rows)
                    seconds += time.perf_counter() - started
                committing = time.perf_counter()
            return seconds + time.perf_counter() - committing
