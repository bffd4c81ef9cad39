"""Regularised matrix factorisation by alternating least squares, on BPMF's kernel.

    minimise  Σ (r_ui - u · v - b_u - b_i)² + λ (‖U‖² + ‖V‖²) + λ_b ‖b‖²

With its noise set to zero, a Gibbs draw of one side is that side's exact minimiser.
"""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from posterior.arrays import Doubles, Floats
from posterior.conditional import Precisions, draw_rows, padded, width_for
from posterior.likelihood import scores
from training.learner import Progress
from training.ratings import Ratings
from training.search import Settings, descend
from training.workers import Block, Placed, Workers, cut_into_blocks

RANKS = (6, 14, 30)  # that are tried, where none is given
DEFAULT_SWEEPS = 15
RATIOS = (1.15, 2.0)  # between the values of λ, and of λ_b, that are tried


class Choice(NamedTuple):
    """`ridges` is (λ, λ_b), or (λ,) for no biases. λ is a share of the noise level."""

    rank: int
    ridges: Settings


class Solution(NamedTuple):
    users: Floats  # vectors: [factors, bias, 1]
    items: Floats  # designs: [factors, 1, bias]

    def mean_squared_error(self, ratings: Ratings) -> float:
        return float(np.mean((scores(ratings.by_user(), *self) - ratings.values) ** 2))


class LeastSquares:
    """Standardised ratings, ready to be factorised."""

    def __init__(self, ratings: Ratings, workers: Workers, sweeps: int, seed: int) -> None:
        self.sweeps, self.seed, self.n_items = sweeps, seed, len(ratings.item_ids)
        self._users = workers.place(cut_into_blocks(ratings.by_user()))
        self._items = workers.place(cut_into_blocks(ratings.by_item()))
        # About the largest singular value that noise alone would give the matrix of ratings.
        # λ removes every component weaker than itself, so its best value is somewhat under this.
        sizes = (len(ratings.user_ids), self.n_items)
        self.noise_level: float = sum((len(ratings) / size) ** 0.5 for size in sizes)

    def tune(
        self, ranks: Sequence[int], ridges: Settings, held_out: Ratings, progress: Progress
    ) -> tuple[Choice, float]:
        """The best choice found from these ridges, and its mean squared error."""

        @cache
        def error(rank: int, ridges: Settings) -> float:
            progress(ranks.index(rank) / len(ranks))
            return self.solve(Choice(rank, ridges)).mean_squared_error(held_out)

        found = []
        for rank in ranks:
            ridges = descend(partial(error, rank), ridges, RATIOS[: len(ridges)])
            found.append(Choice(rank, ridges))
        best = min(found, key=lambda choice: error(*choice))
        return best, error(*best)

    def solve(self, choice: Choice, progress: Progress = lambda _: None) -> Solution:
        rank, diagonal = choice.rank, self.diagonal(choice)
        dim, precisions = len(diagonal), Precisions.shared(np.diag(diagonal))

        def design(vectors: Floats) -> Floats:
            result = padded(vectors[:, :rank], width_for(dim))
            if dim > rank:
                result[:, rank], result[:, dim] = 1, vectors[:, rank]
            return result

        def solve_side(rows: Placed, other: Floats) -> Floats:
            return np.concatenate(rows.map(_solve_block, (design(other), precisions, dim)))

        items = 0.1 * np.random.default_rng(self.seed).standard_normal((self.n_items + 1, dim), "f")
        for sweep in range(self.sweeps):
            items = solve_side(self._items, solve_side(self._users, items))
            progress((sweep + 1) / self.sweeps)
        return Solution(solve_side(self._users, items), design(items))

    def diagonal(self, choice: Choice) -> Doubles:
        """The ridge on each coordinate of a row."""
        return np.array([choice.ridges[0] * self.noise_level] * choice.rank + [*choice.ridges[1:]])


def _solve_block(block: Block, step: tuple[Floats, Precisions, int]) -> Floats:
    (design, precisions, dim), n_rows = step, block.ratings.n_rows
    weights = np.ones(len(design), np.float32), np.ones(n_rows, np.float32)
    prior_mean, noise = np.zeros_like(design[:1]), np.zeros((n_rows, dim), np.float32)
    return draw_rows(block.ratings, design, *weights, prior_mean, precisions, noise).means
