"""Regularised matrix factorisation by alternating least squares, on BPMF's kernel.

    minimise  Σ (r_ui - u · v - b_u - b_i)² + λ (‖U‖² + ‖V‖²) + λ_b ‖b‖²

With its noise set to zero, a Gibbs draw of one side is that side's exact minimiser.
"""

from typing import NamedTuple

import numpy as np

from posterior.arrays import Floats
from posterior.conditional import Precisions, draw_rows, padded, width_for
from posterior.likelihood import scores
from training.learner import Progress
from training.ratings import Ratings
from training.search import Settings, descend
from training.workers import Block, Placed, Workers, cut_into_blocks

RATIOS = (1.2, 2.0)  # between the values of λ, and of λ_b, that are tried
TYPICAL_TRIES = 7


class Solution(NamedTuple):
    users: Floats  # vectors: [factors, bias, 1]
    items: Floats  # designs: [factors, 1, bias]

    def mean_squared_error(self, ratings: Ratings) -> float:
        return float(np.mean((scores(ratings.by_user(), *self) - ratings.values) ** 2))


class LeastSquares:
    """Some ratings, ready to be factorised. The ridges are (λ, λ_b), or without biases (λ,)."""

    def __init__(
        self, ratings: Ratings, workers: Workers, rank: int, sweeps: int, seed: int
    ) -> None:
        self.ratings, self.rank, self.sweeps, self.seed = ratings, rank, sweeps, seed
        self._users = workers.place(cut_into_blocks(ratings.by_user()))
        self._items = workers.place(cut_into_blocks(ratings.by_item()))

    def noise_level(self) -> float:
        """About the largest singular value that noise alone would give the matrix of ratings.
        λ removes every component weaker than itself, so its best value is a little under this."""
        per_row = len(self.ratings) / np.array(
            [len(self.ratings.user_ids), len(self.ratings.item_ids)]
        )
        return float(np.sqrt(per_row).sum() * (self.ratings.values.std() or 1))

    def tune(self, start: Settings, held_out: Ratings, progress: Progress) -> Settings:
        tried = []

        def error(ridges: Settings) -> float:
            tried.append(ridges)
            done = 1 - (1 - 1 / TYPICAL_TRIES) ** len(tried)
            return self.solve(ridges, lambda _: progress(done)).mean_squared_error(held_out)

        return descend(error, start, RATIOS[: len(start)])

    def solve(self, ridges: Settings, progress: Progress) -> Solution:
        rank, diagonal = self.rank, self.diagonal(ridges)
        dim, precisions = len(diagonal), Precisions.shared(np.diag(diagonal))

        def design(vectors: Floats) -> Floats:
            result = padded(vectors[:, :rank], width_for(dim))
            if dim > rank:
                result[:, rank], result[:, dim] = 1, vectors[:, rank]
            return result

        def solve_side(rows: Placed, other: Floats) -> Floats:
            return np.concatenate(rows.map(_solve_block, (design(other), precisions, dim)))

        shape = (len(self.ratings.item_ids) + 1, dim)
        items = 0.1 * np.random.default_rng(self.seed).standard_normal(shape, np.float32)
        for sweep in range(self.sweeps):
            items = solve_side(self._items, solve_side(self._users, items))
            progress((sweep + 1) / self.sweeps)
        return Solution(solve_side(self._users, items), design(items))

    def diagonal(self, ridges: Settings) -> Floats:
        """The ridge on each coordinate of a row."""
        return np.array([ridges[0]] * self.rank + list(ridges[1:]))


def _solve_block(block: Block, step: tuple[Floats, Precisions, int]) -> Floats:
    (design, precisions, dim), n_rows = step, block.ratings.n_rows
    weights = np.ones(len(design), np.float32), np.ones(n_rows, np.float32)
    prior_mean, noise = np.zeros_like(design[:1]), np.zeros((n_rows, dim), np.float32)
    return draw_rows(block.ratings, design, *weights, prior_mean, precisions, noise).means
