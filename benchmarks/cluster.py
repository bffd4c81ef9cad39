"""What Ray adds to a sweep, and what it sends: two one-thread nodes beside two threads.

Both have the same two cores, so the difference is overhead, with no real network in it.
"""

import pickle
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.chain import sweep_milliseconds
from benchmarks.datasets import Dataset
from benchmarks.local_cluster import local_cluster
from benchmarks.plan import Plan
from benchmarks.report import table
from training.workers import Block, Placed, Workers, open_workers, threads

COUNTED_SWEEPS = 10
HEADER = (
    *("Data", "Threads, ms", "Ray, ms", "Overhead, ms"),
    *("Blocks, once, MB", "To each node, MB", "Back from all, MB"),
)


class Weighed(NamedTuple):
    """Workers that add up the pickled size of all that would travel."""

    workers: Workers
    sizes: Counter[str]
    placed: Placed | None = None

    def place(self, blocks: Sequence[Block]) -> Weighed:
        self._weigh("blocks", blocks)
        return self._replace(placed=self.workers.place(blocks))

    def map[Step, Result](self, work: Callable[[Block, Step], Result], step: Step) -> list[Result]:
        assert self.placed is not None
        self._weigh("steps", step)
        self._weigh("results", results := self.placed.map(work, step))
        return results

    def _weigh(self, kind: str, message: object) -> None:
        self.sizes[kind] += len(pickle.dumps(message, 5))


def run(plan: Plan) -> None:
    print("### A sweep of `bpmf` on Ray")
    with local_cluster() as cluster:
        table(HEADER, (_row(plan.dataset(size), cluster.address) for size in plan.sizes))


def _row(data: Dataset, address: str) -> Sequence[object]:
    ratings, sweeps = data.ratings(), 20 if data.name == "large" else 100
    with threads(2) as workers:
        here = sweep_milliseconds(ratings, workers, sweeps)
        sweep_milliseconds(ratings, weighed := Weighed(workers, Counter()), COUNTED_SWEEPS)
    with open_workers(1, address) as actors:
        there = sweep_milliseconds(ratings, actors, sweeps)
    each_sweep = (weighed.sizes[kind] / COUNTED_SWEEPS / 1e6 for kind in ("steps", "results"))
    return data, here, there, there - here, weighed.sizes["blocks"] / 1e6, *each_sweep
