"""The ratings that speed is measured on. Generated ones are written once, to the work folder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from app.files.layout import Layout
from app.files.ratings import load_ratings
from posterior.arrays import Longs
from training.ratings import Ratings
from training.synthetic import generate

SIZES = ("small", "medium", "large")
SPLITS = {"small": "ml-latest-small", "medium": "ml-1m", "sparse": "movietweetings"}
HEAVY_USER, HIT_ITEM = "0", "0"  # of the data set "lopsided"
RARE = "rare"  # the category of one item in a thousand


@dataclass(frozen=True)
class Dataset:
    name: str
    file: Path  # its ids are numbers
    folder: Path  # for what is derived from it

    def __str__(self) -> str:
        counts = f"{self.table.num_rows:,} ratings, {len(self.users):,} users"
        return f"{self.name} ({counts}, {len(self.items):,} items)"

    @cached_property
    def table(self) -> pa.Table:
        return csv.read_csv(self.file)

    @cached_property
    def users(self) -> list[str]:
        """In a seeded random order, as are `items`."""
        return _shuffled_ids(self.table["user_id"])

    @cached_property
    def items(self) -> list[str]:
        return _shuffled_ids(self.table["item_id"])

    @cached_property
    def catalogue(self) -> Path:
        """A file of made-up titles and categories."""
        genres = [RARE if k % 1000 == 0 else f"genre {k % 8}" for k in range(len(self.items))]
        titles = [f"Title {item_id}" for item_id in self.items]
        table = pa.table({"item_id": self.items, "title": titles, "categories": genres})
        csv.write_csv(table, path := self.folder / "items.csv")
        return path

    def ratings(self) -> Ratings:
        return load_ratings(self.file, Layout())

    def pairs(self, count: int) -> list[tuple[str, str]]:
        """Some rated pairs, at random."""
        size = self.table.num_rows
        rows = self.table.take(np.random.default_rng(0).choice(size, min(count, size), False))
        return [(str(row["user_id"]), str(row["item_id"])) for row in rows.to_pylist()]


@cache
def dataset(name: str, splits: Path, work: Path, trial: bool) -> Dataset:
    folder = work / (f"trial-{name}" if trial else name)
    folder.mkdir(parents=True, exist_ok=True)
    if name in SPLITS and not trial:
        return Dataset(name, splits / SPLITS[name] / "train.csv", folder)
    if not (file := folder / "ratings.csv").exists():
        make = (_TRIALS if trial else _GENERATED)[name]
        csv.write_csv(make(), draft := file.with_suffix(".partial"))
        draft.rename(file)
    return Dataset(name, file, folder)


def _typical(n_users: int, n_items: int, per_user: float) -> pa.Table:
    ratings = generate(n_users, n_items, per_user).ratings
    users, items = (np.array(ids).astype(int) for ids in (ratings.user_ids, ratings.item_ids))
    return _table(users[ratings.users], items[ratings.items], ratings.values.astype(int))


def _lopsided(n_users: int, n_items: int) -> pa.Table:
    """Everybody rates the hit and one other item, and one more user rates two items in three."""
    rng, crowd = np.random.default_rng(0), np.arange(1, n_users + 1)
    heavy = rng.choice(n_items, n_items * 2 // 3, replace=False)
    users = np.r_[np.zeros_like(heavy), crowd, crowd]
    items = np.r_[heavy, np.zeros_like(crowd), rng.integers(1, n_items, n_users)]
    scores = rng.normal(3.6, 0.5, n_users + 1)[users] + rng.normal(0, 0.5, n_items)[items]
    return _table(users, items, np.clip(rng.normal(scores, 0.8).round(), 1, 5).astype(int))


def _table(users: Longs, items: Longs, values: Longs) -> pa.Table:
    order = users.argsort(kind="stable")
    return pa.table({"user_id": users[order], "item_id": items[order], "rating": values[order]})


def _shuffled_ids(column: pa.ChunkedArray) -> list[str]:
    return list(map(str, np.random.default_rng(0).permutation(column.unique().to_numpy())))


_GENERATED: dict[str, Callable[[], pa.Table]] = {
    "large": lambda: _typical(200_000, 100_000, 101),
    "lopsided": lambda: _lopsided(1_000_000, 30_000),
}
_TRIALS: dict[str, Callable[[], pa.Table]] = {
    **dict.fromkeys(SPLITS, lambda: _typical(300, 400, 30)),
    "large": lambda: _typical(1_000, 1_000, 30),
    "lopsided": lambda: _lopsided(5_000, 1_500),
}
