"""Probabilistic matrix factorisation (Salakhutdinov and Mnih, 2007): the MAP estimate of

    r_ui ~ N(u · v + b_u + b_i, σ²),   u, v ~ N(0, σ²/λ I),   b ~ N(0, σ²/λ_b)

on standardised ratings. λ, λ_b and σ² come from held-out ratings.
"""

import numpy as np

from posterior.likelihood import Likelihood
from training.item_gaussians import LEAST_NOISE, UNTUNED_NOISE, as_factors, standardised
from training.learner import Fitted, Progress, Stage, part_of
from training.least_squares import LeastSquares
from training.options import Options
from training.search import Settings
from training.workers import Workers

DEFAULT_RANK = 30
DEFAULT_SWEEPS = 15


class Pmf:
    def __init__(self, options: Options, workers: Workers) -> None:
        self.workers, self.seed = workers, options.seed
        self.rank, self.sweeps = options.rank or DEFAULT_RANK, options.sweeps or DEFAULT_SWEEPS
        self.likelihood: Likelihood | None = None
        self.ridges: Settings | None = None
        self.noise_variance = UNTUNED_NOISE

    def fit(self, stage: Stage, progress: Progress) -> Fitted:
        self.likelihood, ratings, held_out = standardised(stage, self.likelihood)
        problem = LeastSquares(ratings, self.workers, self.rank, self.sweeps, self.seed)
        ridges = self.ridges or (0.6 * problem.noise_level(), 5.0)
        if held_out is not None:
            self.ridges = ridges = problem.tune(ridges, held_out, part_of(progress, 0, 0.9))
            progress = part_of(progress, 0.9, 1)
        solution = problem.solve(ridges, progress)
        if held_out is not None:
            self.noise_variance = solution.mean_squared_error(held_out) + LEAST_NOISE

        # Items are points, but for the one that nobody has rated: it is drawn from the prior.
        means = np.delete(solution.items[:, : self.rank + 2], self.rank, axis=1)
        precisions, spreads = problem.diagonal(ridges) / self.noise_variance, np.zeros_like(means)
        spreads[-1] = precisions**-0.5
        factors = as_factors(means, spreads, precisions, 1 / self.noise_variance, self.seed)
        diagnostics = {
            "rank": self.rank,
            "sweeps": self.sweeps,
            "factor_ridge": round(ridges[0], 3),
            "bias_ridge": round(ridges[1], 3),
        }
        return Fitted(self.likelihood, factors, diagnostics)
