"""Top-N lists.

    best      exposure^γ × P(like)
    safe      the same, with the score taken at its lower 10% credible bound
    explore   the same, with the score taken from a fresh posterior draw (Thompson sampling)
    rating    the predicted rating alone

P(like) is at most 1, so exposure bounds the first three: a shortlist by exposure tells how much of
it an item needs to enter the list, which is therefore exact. For `rating` the shortlist is by the
mean score, which orders items almost, but not exactly, as the predicted rating does.
"""

import numpy as np

from posterior.arrays import Doubles, Floats, Indices, Longs
from posterior.calibration import Moments
from posterior.likelihood import row_scores
from posterior.predictive import moments
from posterior.refresh import UserPosterior
from posterior.selection import largest
from posterior.snapshot import Snapshot
from posterior.strategy import Strategy

SAFE_DEVIATIONS = np.float32(1.2816)


def rank(
    snapshot: Snapshot,
    user: UserPosterior,
    items: Indices,
    n: int,
    liked: Doubles,
    strategy: Strategy = "best",
    seed: int | None = None,
) -> tuple[Longs, Doubles]:
    """The positions in `items` of the best `n`, in order, and their scores."""
    if not len(items):
        return np.empty(0, np.int64), np.empty(0)
    if strategy == "rating":
        shortlist = largest(
            row_scores(user.coordinates, snapshot.factors.basis, items), 4 * n + 200
        )
        scores = moments(snapshot.factors, user, items[shortlist])
        ratings = snapshot.calibration.probabilities(scores, user.habits) @ snapshot.scale.levels
        order = np.argsort(-ratings, kind="stable")[:n]
        return shortlist[order], ratings[order]

    mixture = None
    if strategy == "explore":
        mixture = np.random.default_rng(seed).standard_normal(len(user.draws), np.float32)
    wanted, power = snapshot.exposure.of(user.embedding, items), snapshot.exposure.power

    def best_of(shortlist: Longs) -> tuple[Longs, Doubles]:
        judged = _judge(snapshot, user, items[shortlist], strategy, mixture)
        values = snapshot.calibration.probabilities(judged, user.habits) @ liked
        values *= np.power(wanted[shortlist], power, dtype=np.float64)
        order = (-values).argsort(kind="stable")[:n]
        return shortlist[order], values[order]

    shortlist = largest(wanted, 5 * n + 20)
    positions, values = best_of(shortlist)
    least = 0.9999 * values[-1] ** (1 / power)  # the exposure that an item needs to enter the list
    if len(shortlist) == len(items) or least >= wanted[shortlist[0]]:
        return positions, values
    return best_of((wanted >= least).nonzero()[0])


def _judge(
    snapshot: Snapshot,
    user: UserPosterior,
    items: Indices,
    strategy: Strategy,
    mixture: Floats | None,
) -> Moments:
    """The moments as the strategy sees them: `safe` and `explore` fix the score at one value."""
    scores = moments(snapshot.factors, user, items)
    if strategy == "best":
        return scores
    if mixture is None:
        shift = -SAFE_DEVIATIONS * np.sqrt(scores.factor_variance)
    else:
        # A standard normal mixture of the draws' deviations has the posterior's covariance.
        draws = np.einsum("isk,sk->is", snapshot.factors.designs[items], user.draws)
        draws += user.pull * snapshot.factors.rater_shifts[items, None]
        shift = (draws - scores.mean[:, None]) @ mixture / len(mixture) ** 0.5
    return Moments(scores.mean + shift, np.zeros_like(shift), scores.noise_variance)
