"""What one run of the benchmarks was asked to do, and how it stands against the targets."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks.datasets import Dataset, dataset


class Target(NamedTuple):
    what: str
    measured: str
    target: str
    verdict: str


@dataclass(frozen=True)
class Plan:
    splits: Path
    work: Path  # keeps generated files, filled databases and snapshots between runs
    sizes: tuple[str, ...]
    databases: tuple[str, ...]
    seconds: int  # of each load
    trial: bool  # tiny generated data, to see that everything runs
    targets: list[Target] = field(default_factory=list)

    def dataset(self, name: str) -> Dataset:
        return dataset(name, self.splits, self.work, self.trial)

    def cases(self) -> Iterator[tuple[Dataset, str]]:
        """Each chosen size on each chosen database."""
        for size, database in product(self.sizes, self.databases):
            yield self.dataset(size), database

    def at_least(self, what: str, value: float, bound: float, unit: str) -> None:
        self._judge(what, f"{value:.3g}{unit}", f"at least {bound:.3g}{unit}", value >= bound)

    def at_most(self, what: str, value: float, bound: float, unit: str) -> None:
        self._judge(what, f"{value:.3g}{unit}", f"at most {bound:.3g}{unit}", value <= bound)

    def _judge(self, what: str, measured: str, target: str, met: bool) -> None:
        verdict = "trial data" if self.trial else "met" if met else "**missed**"
        self.targets.append(Target(what, measured, target, verdict))
