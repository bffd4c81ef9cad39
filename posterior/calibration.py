"""From a score and its variances to probabilities over the scale's levels.

An ordered logit with the spread c (k · factor variance + noise variance)^p, reweighted by the
user's *habits*: how often they give each level, against how often the logit would have them.
The factor variance of a user with few ratings is first raised by their *doubt*, and their
score is drawn, by their *pull*, toward that of the item's usual raters.
Real ratings have heavier tails than a Gaussian, so a logit fits them better than a probit.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from posterior.arrays import Doubles, Floats
from posterior.jit import kernel, reads, real, writes

FLOOR = 1e-5  # no level is ever impossible
LIKE_GAUSSIAN = 1.702  # the logistic curve of this slope is within 0.01 of the standard normal's
SETTLED = 12  # ratings, from which a user has no pull
DOUBT_PATIENCE = 3  # a user with this many ratings gets half of `newcomer_doubt`


class Moments(NamedTuple):
    """Of the scores of some user-item pairs."""

    mean: Floats
    factor_variance: Floats  # the part that more data would remove
    noise_variance: Floats


@kernel(
    *(reads("float32"), reads("float32"), reads("float32"), reads("float64")),
    *(real, real, real, reads("float64", 2), writes("float64", 2)),
)
def _logit(
    mean: Floats,
    factor_variance: Floats,
    noise_variance: Floats,
    cut_points: Doubles,
    spread: float,
    factor_weight: float,
    power: float,
    habits: Doubles,
    out: Doubles,
) -> None:
    own_habits, last = int(len(habits) > 1), len(cut_points)
    for pair in range(len(mean)):
        variance = factor_weight * factor_variance[pair] + noise_variance[pair]
        sharpness = LIKE_GAUSSIAN / (spread * variance**power)
        below = mass = 0.0
        for level in range(last + 1):
            up_to = 1.0
            if level < last:
                up_to = 1 / (1 + math.exp((mean[pair] - cut_points[level]) * sharpness))
            out[pair, level] = (up_to - below + FLOOR) * habits[pair * own_habits, level]
            below, mass = up_to, mass + out[pair, level]
        for level in range(last + 1):
            out[pair, level] /= mass


@dataclass(frozen=True)
class Calibration:
    """The defaults follow the model's own Gaussian, cut at the likelihood's cut points."""

    cut_points: Doubles
    spread: float = 1.0  # c
    factor_weight: float = 1.0  # k
    power: float = 0.5  # p
    habit_power: float = 0.0
    habit_smoothing: float = 2.0  # imagined ratings of each level, added to both counts
    habit_patience: float = 5.0  # a user with this many ratings gets half of `habit_power`
    newcomer_doubt: float = 0.0  # D
    newcomer_pull: float = 0.0  # A

    def probabilities(self, moments: Moments, habits: Doubles) -> Doubles:
        """(pairs, levels). `habits` has one row for all pairs, or one for each."""
        out = np.empty((len(moments.mean), len(self.cut_points) + 1))
        _logit(*moments, self.cut_points, self.spread, self.factor_weight, self.power, habits, out)
        return out

    def doubt(self, histograms: Doubles) -> Doubles:
        """(users,) multiples of the factor variance. Newcomers differ from one another by more
        than a prior that was learnt from established users allows."""
        doubts: Doubles = 1 + self.newcomer_doubt / (1 + histograms.sum(axis=1) / DOUBT_PATIENCE)
        return doubts

    def pull(self, histograms: Doubles) -> Doubles:
        """(users,) multiples of `Factors.rater_shifts`. Of a newcomer, the most that is known may
        be that they would rate this item at all."""
        pulls: Doubles = self.newcomer_pull * (1 - histograms.sum(axis=1) / SETTLED).clip(0) ** 2
        return pulls

    def habits(self, histograms: Doubles, rated: Moments) -> Doubles:
        """(users, levels) weights, from the levels that users gave and the moments of the scores
        of what they rated."""
        expected = self.probabilities(rated, np.ones((1, histograms.shape[1])))
        counts = histograms.sum(axis=1, keepdims=True)
        ratio = (histograms + self.habit_smoothing) / (counts * expected + self.habit_smoothing)
        weights: Doubles = ratio ** (self.habit_power * counts / (counts + self.habit_patience))
        return weights
