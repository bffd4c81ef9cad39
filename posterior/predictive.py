"""The predictive distribution of a rating, and the numbers that sum it up."""

import math
from typing import NamedTuple

import numpy as np

from posterior.arrays import Doubles, Floats, Indices
from posterior.calibration import Moments
from posterior.factors import Factors
from posterior.jit import kernel, reads, real, writes
from posterior.refresh import UserPosterior
from posterior.scale import Scale
from posterior.simd import dot


class Predictions(NamedTuple):
    """One entry for each item asked about."""

    rating: Doubles
    std: Doubles  # of the rating that will be given
    model_std: Doubles  # the part of `std` that more data would remove
    low: Doubles  # the shortest run of levels that holds the probability asked for,
    high: Doubles
    probability: Doubles  # and what it really holds
    p_like: Doubles
    distribution: Doubles  # (items, levels)


@kernel(
    *(reads("int32"), reads("float32", 2), reads("float32", 3), reads("float32")),
    *(reads("float32"), reads("float32", 2), real, real, writes("float32", 2)),
)
def _moments(
    items: Indices,
    basis: Floats,
    designs: Floats,
    item_noise: Floats,
    coordinates: Floats,
    draws: Floats,
    doubt: float,
    noise_variance: float,
    out: Floats,
) -> None:
    n_draws, width = draws.shape
    for n, item in enumerate(items):
        mean, squares = dot(coordinates, 0, basis, item * len(coordinates), len(coordinates)), 0.0
        for s in range(n_draws):
            squares += (
                dot(draws, s * width, designs, (item * n_draws + s) * width, width) - mean
            ) ** 2
        out[0, n], out[1, n] = mean, doubt * squares / n_draws
        out[2, n] = noise_variance * item_noise[item]


def moments(factors: Factors, user: UserPosterior, items: Indices) -> Moments:
    """The mean comes from the mean basis, and the variance from the draws around it."""
    out = np.empty((3, len(items)), np.float32)
    item_side = (factors.basis, factors.designs, factors.item_noise)
    _moments(items, *item_side, user.coordinates, user.draws, user.doubt, user.noise_variance, out)
    if user.pull:
        out[0] += user.pull * factors.rater_shifts[items]
    return Moments(out[0], out[1], out[2])


@kernel(
    *(reads("float64", 2), reads("float32"), reads("float32"), reads("float64")),
    *(reads("float64", 2), reads("float64"), real, writes("float64", 2)),
)
def _summarise(
    distribution: Doubles,
    factor_variance: Floats,
    noise_variance: Floats,
    levels: Doubles,
    spans: Doubles,
    liked: Doubles,
    level: float,
    out: Doubles,
) -> None:
    # Ratings are rounded to four decimals, or more on a scale shorter than 1.
    unit = 10.0 ** (4 - min(0, math.floor(math.log10(levels[-1] - levels[0]))))
    for n in range(len(distribution)):
        chances = distribution[n]
        mean = variance = p_like = 0.0
        for k in range(len(levels)):
            mean += chances[k] * levels[k]
            p_like += chances[k] * liked[k]
        for k in range(len(levels)):
            variance += chances[k] * (levels[k] - mean) ** 2
        removable = factor_variance[n] / (factor_variance[n] + noise_variance[n])

        first, length, held = 0, len(levels), 1.0
        for start in range(len(levels)):
            mass = 0.0
            for size in range(1, min(length, len(levels) - start) + 1):
                mass += chances[start + size - 1]
                if mass >= level and (size < length or mass > held):
                    first, length, held = start, size, mass
                    break

        out[0, n] = np.rint(mean * unit) / unit
        out[1, n] = np.ceil(math.sqrt(variance) * unit) / unit
        out[2, n] = np.ceil(math.sqrt(variance * removable) * unit) / unit
        out[3, n], out[4, n] = spans[0, first], spans[1, first + length - 1]
        out[5, n], out[6, n] = min(np.ceil(held * 1e4) / 1e4, 1), np.rint(p_like * 1e4) / 1e4


def summarise(
    distribution: Doubles, scores: Moments, scale: Scale, liked: Doubles, level: float
) -> Predictions:
    """`liked` is the share of each level that counts as liked."""
    out = np.empty((7, len(distribution)))
    _summarise(distribution, *scores[1:], scale.levels, scale.spans, liked, level, out)
    return Predictions(out[0], out[1], out[2], out[3], out[4], out[5], out[6], distribution)
