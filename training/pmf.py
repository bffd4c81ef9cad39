"""Probabilistic matrix factorisation (Salakhutdinov and Mnih, 2007): the MAP estimate of

    r_ui ~ N(u · v + b_u + b_i, σ²),   u, v ~ N(0, σ²/λ I),   b ~ N(0, σ²/λ_b)

on standardised ratings. λ, λ_b, σ² and, unless it is given, the rank come from held-out ratings.
"""

import numpy as np

from posterior.likelihood import Likelihood
from training.item_gaussians import LEAST_NOISE, UNTUNED_NOISE, as_factors, standardised
from training.learner import Fitted, Progress, Stage, part_of
from training.least_squares import DEFAULT_SWEEPS, RANKS, Choice, LeastSquares
from training.options import Options
from training.workers import Workers

FIRST_RIDGES = (0.6, 3.0)


class Pmf:
    def __init__(self, options: Options, workers: Workers) -> None:
        self.workers, self.seed = workers, options.seed
        self.sweeps = options.sweeps or DEFAULT_SWEEPS
        self.ranks = (options.rank,) if options.rank else RANKS
        self.choice, self.noise_variance = Choice(self.ranks[0], FIRST_RIDGES), UNTUNED_NOISE
        self.likelihood: Likelihood | None = None

    def fit(self, stage: Stage, progress: Progress) -> Fitted:
        self.likelihood, ratings, held_out = standardised(stage, self.likelihood)
        problem = LeastSquares(ratings, self.workers, self.sweeps, self.seed)
        if held_out is not None:
            tuning, progress = part_of(progress, 0, 0.9), part_of(progress, 0.9, 1)
            self.choice, error = problem.tune(self.ranks, FIRST_RIDGES, held_out, tuning)
            self.noise_variance = error + LEAST_NOISE
        rank, ridges = self.choice.rank, problem.diagonal(self.choice)
        designs = problem.solve(self.choice, progress).items

        # Items are points, but those that nobody has rated are drawn from the prior.
        means = np.column_stack([designs[:, :rank], designs[:, rank + 1]])
        precisions, spreads = ridges / self.noise_variance, np.zeros_like(means)
        spreads[np.bincount(ratings.items, minlength=len(means)) == 0] = precisions**-0.5
        factors = as_factors(means, spreads, precisions, 1 / self.noise_variance, self.seed)
        diagnostics = {
            "rank": rank,
            "sweeps": self.sweeps,
            "factor_ridge": round(float(ridges[0]), 3),
            "bias_ridge": round(float(ridges[-1]), 3),
        }
        return Fitted(self.likelihood, factors, diagnostics)
