"""The noise: a rating has the precision τ · w_user · w_item, with w ~ Gamma(a, a) on each side."""

import math
from dataclasses import dataclass

import numpy as np

from posterior.arrays import Floats, Longs


@dataclass(frozen=True)
class NoisePrior:
    shape: float = 1.0  # τ ~ Gamma(shape, rate)
    rate: float = 0.5
    # log a is uniform between these. Where most ratings are the top mark, `a` would otherwise
    # collapse, as every user who gave only that mark is explained as having no noise.
    least_weight_shape: float = 8.0
    most_weight_shape: float = 200.0


def draw_precision(
    rng: np.random.Generator, n_ratings: int, squared_error: float, prior: NoisePrior
) -> float:
    """τ, given the sum of squared errors weighted by both sides."""
    return rng.gamma(prior.shape + n_ratings / 2) / (prior.rate + squared_error / 2)


def draw_weights(
    rng: np.random.Generator, counts: Longs, squared_errors: Floats, precision: float, a: float
) -> Floats:
    """Each row's w, given its squared errors weighted by the other side."""
    weights = rng.standard_gamma(a + counts / 2) / (a + precision * squared_errors / 2)
    return weights.astype(np.float32)


def draw_weight_shape(
    rng: np.random.Generator, weights: Floats, a: float, prior: NoisePrior
) -> float:
    """One Metropolis step on log a, whose conditional has a spread near √(2 / rows)."""
    proposal = a * math.exp(3 * rng.standard_normal() / math.sqrt(len(weights)))
    if not prior.least_weight_shape <= proposal <= prior.most_weight_shape:
        return a
    evidence = float((np.log(weights) - weights).mean(dtype=np.float64))

    def log_density(shape: float) -> float:
        return len(weights) * (shape * math.log(shape) - math.lgamma(shape) + shape * evidence)

    return proposal if -rng.exponential() < log_density(proposal) - log_density(a) else a
