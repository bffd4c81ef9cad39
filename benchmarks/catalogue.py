"""Lists, filters and catalogue changes on 100,000 generated items, without HTTP.

python -m benchmarks.catalogue
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from app.serving import lists
from app.serving.catalogue import Catalogue
from app.serving.live_model import Model
from app.serving.service import View
from app.serving.user_cache import User
from app.settings import Settings
from app.store import items
from app.store.database import Database
from benchmarks import report
from posterior.recommender import Recommender
from training.fit import fit
from training.options import Options
from training.synthetic import generate

ITEMS, REPEATS = 100_000, 20


def milliseconds(work: Callable[[], object]) -> float:
    """The median, in processor time."""
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return float(np.median(times)) * 1e3


def measure(model: Model, database: Database) -> Iterator[tuple[str, float]]:
    ids = model.recommender.snapshot.item_ids
    stock = [
        items.Item(each, f"Title {each}", [f"half {n % 2}", f"rare {n % 1_000}"], False, False)
        for n, each in enumerate(ids)
    ]
    with database.write() as connection:
        items.put(connection, [item._asdict() for item in stock])
    catalogue = Catalogue.empty(model).updated(1, stock)
    user = User.of(model, {each: 1 + n % 5 for n, each in enumerate(ids[:: len(ids) // 150])})
    view = View(model, catalogue, "someone", user)

    def top_ten(only: lists.Filter, detail: lists.Detail = lists.PLAIN) -> float:
        return milliseconds(lambda: lists.recommend(view, 10, "best", only, detail))

    yield "top 10", top_ten(lists.NO_FILTER)
    yield "top 10 of a category with 50%", top_ten(lists.Filter(["half 0"]))
    yield "top 10 of a category with 0.1%", top_ten(lists.Filter(["rare 1"]))
    yield "top 10 of 1,000 candidates", top_ten(lists.Filter(candidates=ids[:1_000]))
    yield "top 10 explained", top_ten(lists.NO_FILTER, lists.Detail(explain=True))
    yield "10 questions", milliseconds(lambda: lists.ask(view, 10, lists.NO_FILTER))
    yield "10 similar items", milliseconds(lambda: lists.neighbours(catalogue, ids[0], 10, ()))
    yield "taking in one changed item", milliseconds(lambda: catalogue.updated(2, stock[:1]))
    with database.read() as connection:
        search = milliseconds(lambda: items.page(connection, "no such title", None, 10))
    yield "a search that reads every title", search


def main() -> None:
    model = Model(1, Recommender(fit(generate(30_000, ITEMS, 60).ratings, Options(sweeps=20))))
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1, "blas"):
        database = Database(Settings(data_dir=Path(folder), database_url=None))
        n_items = model.recommender.snapshot.unseen_item
        report.table([f"{n_items:,} items, 150 ratings", "ms"], measure(model, database))
        database.close()


if __name__ == "__main__":
    main()
