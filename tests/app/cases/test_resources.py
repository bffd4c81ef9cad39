"""Memory and threads stay in proportion to the work."""

import tracemalloc

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from posterior.recommender import Recommender
from posterior.refresh import refresh
from tests.support.camps import as_ratings, camp_rows
from training.fit import fit
from training.options import Options
from training.ratings import Ratings


def test_training_and_lists_need_no_matrix_of_all_users_and_items(rng):
    size, per_user = 20_000, 10
    users = np.repeat(np.arange(size), per_user).astype(str).tolist()
    # Everyone rates one item of their own, and nine that lean towards the best known.
    chosen = np.c_[np.arange(size), (size ** rng.random((size, per_user - 1))).astype(int)]
    items = chosen.ravel().astype(str).tolist()
    ratings = Ratings.from_columns([(users, items, rng.integers(1, 6, len(users)), None)])
    assert len(ratings.user_ids) == len(ratings.item_ids) == size

    tracemalloc.start()
    try:
        recommender, rated = Recommender(fit(ratings, Options(sweeps=10))), ratings.by_user()
        listed = 0
        for row in range(0, size, 200):  # each list is made on its own, so a sample shows the peak
            user = refresh(recommender.snapshot, *rated.row(row))
            listed += len(recommender.rank(user, recommender.unrated(user), 10)[0])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert listed == 10 * 100
    assert peak < 8 * size**2 / 10


def test_training_holds_blas_to_one_thread_and_then_lets_go():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    during = set()
    with threadpool_limits(2, "blas"):
        fit(as_ratings(camp_rows()), Options(sweeps=10), lambda _: during.update(blas_threads()))
        assert (during, blas_threads()) == ({1}, {2})
