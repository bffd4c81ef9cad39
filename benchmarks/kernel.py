"""The Gibbs kernel on one core, as a share of that core's float32 matrix-multiply peak.

Only the work that the mathematics needs is counted: for d = rank + 1, d(d + 3) operations for a
rating (a triangle of the Gram matrix, and the shift) and d³/3 + 3d² for a row (a Cholesky
factorisation and three solves).
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from llvmlite.binding import get_host_cpu_features
from threadpoolctl import threadpool_info, threadpool_limits

from app.files.layout import Layout
from app.files.ratings import load_ratings
from benchmarks.plan import Plan
from benchmarks.report import table
from posterior.conditional import Precisions, draw_rows, padded, width_for
from posterior.simd import LANES
from training.ratings import Ratings
from training.workers import cut_into_blocks

RANKS = (14, 30, 62, 126)
ROUNDS = 5  # the peak and the kernel take turns, and the best of each counts


def run(plan: Plan) -> None:
    """Each instruction set needs a process of its own, since libraries choose one on import."""
    native = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environments, features = [native], get_host_cpu_features()
    if features.get("avx512f"):
        features.update({name: False for name in features if name.startswith(("avx512", "avx10"))})
        avx2 = {
            "NUMBA_CPU_FEATURES": features.flatten(),
            "NUMBA_CACHE_DIR": str(plan.work / "numba-avx2"),
            "OPENBLAS_CORETYPE": "Haswell",
        }
        environments.append(native | avx2)
    files = [str(plan.dataset(name).file) for name in ("medium", "sparse")]
    for environment in environments:
        subprocess.run([sys.executable, "-m", __name__, *files], env=environment, check=True)


def measure(dense: Ratings, sparse: Ratings) -> None:
    rounds = [[_peak(), *(_both_sides(dense, rank + 1) for rank in RANKS)] for _ in range(ROUNDS)]
    peak, least = np.max(rounds, axis=0)[0], np.min(rounds, axis=0)[1:]
    blas = next(
        each.get("architecture") for each in threadpool_info() if each["user_api"] == "blas"
    )
    print(f"### The kernel, with vectors of {32 * LANES} bits")
    print(f"\nNumPy's float32 matrix product ({blas}) reaches {peak:.0f} GFLOP/s on one core.")

    def row(rank: int, seconds: float) -> Sequence[object]:
        dim, n_rows = rank + 1, len(dense.user_ids) + len(dense.item_ids)
        work = 2 * len(dense) * dim * (dim + 3) + n_rows * (dim**3 / 3 + 3 * dim**2)
        speed = work / seconds / 1e9
        return rank, 1000 * seconds, speed, f"{speed / peak:.0%}", 1000 * _both_sides(sparse, dim)

    header = ("Rank", "ml-1m, ms", "GFLOP/s", "Share of the peak", "movietweetings, ms")
    table(header, map(row, RANKS, least, strict=True))


def _peak(size: int = 2048) -> float:
    """In GFLOP/s."""
    left, right, product = np.ones((3, size, size), np.float32)
    return 2 * size**3 / _least_seconds(lambda: np.matmul(left, right, out=product)) / 1e9


def _both_sides(ratings: Ratings, dim: int) -> float:
    """Seconds to draw every user and every item."""
    rng, width = np.random.default_rng(0), width_for(dim)
    most = max(len(ratings.user_ids), len(ratings.item_ids)) + 1
    noise, ones = rng.standard_normal((most, dim), np.float32), np.ones(most, np.float32)
    design, means = padded(0.3 * noise, width), padded([[0]], width)
    precisions = Precisions.shared(10 * np.eye(dim))
    blocks = cut_into_blocks(ratings.by_user()) + cut_into_blocks(ratings.by_item())

    def draw() -> None:
        for block in blocks:
            rows = block.rows
            draw_rows(block.ratings, design, ones, ones[rows], means, precisions, noise[rows])

    return _least_seconds(draw)


def _least_seconds(action: Callable[[], object]) -> float:
    """Of processor time, over five runs."""
    times = []
    for _ in range(5):
        started = time.thread_time()
        action()
        times.append(time.thread_time() - started)
    return min(times)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        measure(*(load_ratings(Path(file), Layout()) for file in sys.argv[1:]))
