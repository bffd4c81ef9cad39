"""Memory and threads stay in proportion to the work."""

from threadpoolctl import threadpool_info, threadpool_limits

from tests.support.camps import as_ratings, camp_rows
from training.fit import fit
from training.options import Options


def test_training_holds_blas_to_one_thread_and_then_lets_go():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    during = set()
    with threadpool_limits(2, "blas"):
        fit(as_ratings(camp_rows()), Options(sweeps=10), lambda _: during.update(blas_threads()))
        assert (during, blas_threads()) == ({1}, {2})
