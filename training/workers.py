"""Where the rows of a half-sweep are worked on.

Rows are cut into blocks by the data alone, and each block's random numbers are keyed by its
position. So one seed gives one result, whoever runs the blocks and however many of them there are.
"""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from posterior.arrays import Floats, SparseRows
from posterior.errors import InputError

ROW_COST = 50  # factorising a row takes about as long as adding this many ratings to it
BLOCK_COST = 200_000  # about two milliseconds: long enough to hide Python's share
MOST_BLOCKS = 256


class Block(NamedTuple):
    rows: slice
    ratings: SparseRows
    features: Floats  # (rows, features)


class Placed(Protocol):
    """Blocks that have been handed to workers."""

    def map[Step, Result](self, work: Callable[[Block, Step], Result], step: Step) -> list[Result]:
        """Run a pure function on every block. Results come in the order of the blocks."""


class Workers(Protocol):
    def place(self, blocks: Sequence[Block]) -> Placed: ...


def cut_into_blocks(ratings: SparseRows, features: Floats | None = None) -> list[Block]:
    """A power of two of runs of rows, each about the same work."""
    if features is None:
        features = np.empty((ratings.n_rows, 0), np.float32)
    cost = ratings.starts + ROW_COST * np.arange(ratings.n_rows + 1)
    count = 2 ** math.ceil(math.log2(np.clip(cost[-1] / BLOCK_COST, 1, MOST_BLOCKS)))
    bounds = np.unique(np.searchsorted(cost, np.linspace(0, cost[-1], count + 1))).tolist()
    return [
        Block(slice(first, stop), ratings.between(first, stop), features[first:stop])
        for first, stop in pairwise(bounds)
    ]


class Threads(NamedTuple):
    """Workers that are threads of this process."""

    pool: ThreadPoolExecutor
    blocks: Sequence[Block] = ()

    def place(self, blocks: Sequence[Block]) -> Threads:
        return Threads(self.pool, blocks)

    def map[Step, Result](self, work: Callable[[Block, Step], Result], step: Step) -> list[Result]:
        if len(self.blocks) == 1:
            return [work(self.blocks[0], step)]
        return list(self.pool.map(lambda block: work(block, step), self.blocks))


@contextmanager
def threads(count: int | None = None) -> Iterator[Threads]:
    """A pool of threads, with BLAS held to one: its own under ours would fight for the cores."""
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(count or usable_cpus()) as pool:
        yield Threads(pool)


def open_workers(count: int | None, ray_address: str | None) -> AbstractContextManager[Workers]:
    """`count` threads, here or on each node of a Ray cluster. None: one for each processor."""
    if ray_address is None:
        return threads(count)
    if find_spec("ray") is None:
        raise InputError(
            'Training on a cluster needs Ray. In a clone of bayesrec, run: pip install ".[ray]"'
        )
    from training.cluster import on_cluster

    return on_cluster(ray_address, count)


def usable_cpus(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The processors that this process may use, within a container's quota."""
    cpus = os.process_cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # not this version of cgroups, or "max"
            quota, period = map(
                int, " ".join((cgroup / name).read_text() for name in files).split()
            )
            if quota > 0:
                return min(cpus, math.ceil(quota / period))
    return cpus
