"""Which of a user's ratings did most to put an item in their list.

The effect of a rating is how far the item's score falls when the user is refreshed without it,
so every effect that is reported is exact. A refresh for each rating would be slow, so the ratings
worth trying are found first by the leave-one-out formula of ridge regression: without the
observation y_j of design d_j, the fitted value at t falls by

    tᵀ Σ d_j (y_j - fitted_j) / (1 - d_jᵀ Σ d_j),    Σ = (Λ + Σ_i d_i d_iᵀ)⁻¹.

That is exact for the exposure, and approximate for the predicted rating.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from posterior.arrays import Doubles, Floats, Indices, Longs
from posterior.predictive import moments
from posterior.recommender import Recommender
from posterior.refresh import UserPosterior, refresh
from posterior.selection import strongest
from posterior.spread import factor_covariance, item_factors, weighted_factors
from posterior.strategy import Strategy

REASONS = 3  # for each item
SUSPECTS = 6  # ratings tried for each item
FEWEST_TRIALS, MOST_TRIALS = 12, 200
MOST_WORK = 200_000  # ratings passed through the refresh, unless that allows too few trials
DRAWS = 4  # that the approximation averages over


class Reason(NamedTuple):
    item: int  # that the user rated
    rating: float
    effect: float  # on the score
    rating_effect: float  # on the predicted rating


def explain(
    recommender: Recommender,
    user: UserPosterior,
    items: Indices,
    strategy: Strategy = "best",
    seed: int = 0,
) -> list[list[Reason]]:
    """For each item, the ratings that raised its score most, the strongest first."""
    if not len(items) or not len(user.items):
        return [[] for _ in items]

    def outcome(someone: UserPosterior) -> Doubles:
        positions, scores = recommender.rank(someone, items, len(items), strategy, seed)
        return np.array([scores[positions.argsort()], recommender.predict(someone, items).rating])

    def without(entry: int) -> UserPosterior:
        rest = np.delete(user.items, entry), np.delete(user.ratings, entry)
        return refresh(recommender.snapshot, *rest)

    tried = _suspects(recommender, user, items, strategy)
    effects = outcome(user) - np.array([outcome(without(entry)) for entry in tried.tolist()])
    rated, ratings = user.items[tried].tolist(), user.ratings[tried].tolist()
    return [
        [
            Reason(rated[trial], ratings[trial], on_score[trial].item(), on_rating[trial].item())
            for trial in strongest(on_score, REASONS)
            if on_score[trial] > 0
        ]
        for on_score, on_rating in effects.T
    ]


def _suspects(
    recommender: Recommender, user: UserPosterior, items: Indices, strategy: Strategy
) -> Longs:
    """Positions in the user's ratings: every item's first suspect, then every second one, …"""
    count = len(user.items)
    if count <= FEWEST_TRIALS + SUSPECTS * len(items) // 2 <= MOST_TRIALS:
        return np.arange(count)
    pulls, targets = _rating_pulls(recommender, user, items)
    if strategy != "rating":
        # The logarithm of the score is γ log(exposure) + log P(like).
        more_pulls, more_targets = _exposure_pulls(recommender, user, items)
        pulls = np.hstack([pulls, more_pulls])
        targets = np.hstack([targets * _liking_slopes(recommender, user, items), more_targets])
    depth = max(SUSPECTS, FEWEST_TRIALS // len(items))
    ranked = np.array([strongest(pulls @ target, depth) for target in targets])
    trials = min(max(MOST_WORK // count, FEWEST_TRIALS), MOST_TRIALS)
    return np.array(list(dict.fromkeys(ranked.T.ravel().tolist()))[:trials])


def _pulls(designs: Floats, covariance: Doubles, residuals: Doubles) -> Floats:
    """(observations, dim): how far the fitted vector falls back without each."""
    directions: Floats = designs @ covariance.astype(np.float32)
    slack = np.maximum(1 - np.einsum("ij,ij->i", directions, designs), 1e-3)
    directions *= (residuals / slack)[:, None]
    return directions


def _rating_pulls(
    recommender: Recommender, user: UserPosterior, items: Indices
) -> tuple[Floats, Floats]:
    """Pulls and targets whose dot products are the effects on the items' mean scores."""
    factors, draws = recommender.snapshot.factors, range(min(DRAWS, len(user.draws)))
    # Standardised on the rating scale, a residual means the same under either likelihood.
    fitted = recommender.predict(user, user.items)
    residuals = (user.ratings - fitted.rating) / fitted.std
    pulls = [
        _pulls(weighted_factors(factors, user, s), factor_covariance(factors, user, s), residuals)
        for s in draws
    ]
    targets = [item_factors(factors, items, s) / len(draws) for s in draws]
    return np.hstack(pulls), np.hstack(targets)


def _exposure_pulls(
    recommender: Recommender, user: UserPosterior, items: Indices
) -> tuple[Floats, Floats]:
    """The same, for γ log(exposure)."""
    exposure = recommender.snapshot.exposure
    dim = len(exposure.precision)
    chosen = exposure.embeddings[user.items, :dim]
    covariance = np.linalg.inv(exposure.precision + chosen.T @ chosen)
    slopes = exposure.power / exposure.of(user.embedding, items)
    pulls = _pulls(chosen, covariance, 1 - chosen @ user.embedding[:dim])
    return pulls, exposure.embeddings[items, :dim] * slopes[:, None]


def _liking_slopes(recommender: Recommender, user: UserPosterior, items: Indices) -> Floats:
    """(items, 1): d log P(like) / d mean score, roughly: P(like) is taken for a probit."""
    scores = moments(recommender.snapshot.factors, user, items)
    chance = recommender.predict(user, items).p_like.clip(1e-3, 1 - 1e-3)
    variance = scores.factor_variance + scores.noise_variance
    slopes = np.exp(-(ndtri(chance) ** 2) / 2) / np.sqrt(2 * np.pi * variance) / chance
    column: Floats = slopes.astype(np.float32)[:, None]
    return column
