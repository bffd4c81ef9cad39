"""What to ask a user to rate next.

An answer teaches two things: how the user judges items, and which items they know. Each is taken
as a Gaussian over a shortlist of items. With K its covariance, σ² its noise and p the chance that
the user knows an item, observing item i removes the variance

    Σ_k p_k K_ki² / (K_ii + σ_i²)

from the items that the user is likely to meet. A question is worth p_i times the share of the
variance that it removes. Questions are chosen one by one, and after each K shrinks by what it is
expected to teach, so the next one asks about something else.
"""

from dataclasses import dataclass

import numpy as np

from posterior.arrays import Doubles, Indices, Longs
from posterior.exposure import Exposure
from posterior.predictive import moments
from posterior.refresh import UserPosterior
from posterior.selection import strongest
from posterior.snapshot import Snapshot
from posterior.spread import factor_covariance, item_factors

SHORTLIST = 200  # beyond n, by exposure
KNOWING_WEIGHT = 0.4  # in a question's worth; judging has the rest
SHARED = 0.5  # how much of the variance of knowing an item goes with knowing others
MOST_SURPRISE = 2.5  # in standard deviations: knowing one rare item must not outweigh the rest
LEAST_CHANCE = 1e-4


@dataclass
class _Belief:
    covariance: Doubles
    noise: Doubles

    def removable(self, weights: Doubles) -> Doubles:
        removed: Doubles = weights @ self.covariance**2 / (self.covariance.diagonal() + self.noise)
        return removed

    def observe(self, item: int, chance: float) -> None:
        column = self.covariance[item]
        self.covariance -= chance * np.outer(column, column) / (column[item] + self.noise[item])


def questions(
    snapshot: Snapshot, user: UserPosterior, skipped: Indices, items: Indices, n: int
) -> tuple[Longs, Doubles]:
    """The positions in `items` of the best `n` questions, in order, and their worth. The user
    has been asked about `skipped` and, unless they rated them, did not know them."""
    shortlist = strongest(snapshot.exposure.of(user.embedding, items), n + SHORTLIST)
    judging = _judging(snapshot, user, items[shortlist])
    chances, knowing = _knowing(snapshot.exposure, user.items, skipped, items[shortlist])
    judging_unit, knowing_unit = (
        chances @ belief.covariance.diagonal() + 1e-12 for belief in (judging, knowing)
    )

    chosen: list[int] = []
    worths = []
    for _ in range(min(n, len(shortlist))):
        worth = chances * (
            (1 - KNOWING_WEIGHT) * judging.removable(chances) / judging_unit
            + KNOWING_WEIGHT * knowing.removable(chances) / knowing_unit
        )
        worth[chosen] = -np.inf
        best = int(worth.argmax())
        chosen.append(best)
        worths.append(worth[best])
        judging.observe(best, chances[best])
        knowing.observe(best, 1)  # a skip tells as much as an answer
    return shortlist[chosen], np.array(worths)


def _judging(snapshot: Snapshot, user: UserPosterior, items: Indices) -> _Belief:
    """Of the user's scores. Only the part that comes from the user's factors can be learnt."""
    total = np.zeros((len(items), len(items)))
    for draw in range(len(user.draws)):
        factors = item_factors(snapshot.factors, items, draw)
        total += factors @ factor_covariance(snapshot.factors, user, draw) @ factors.T
    return _Belief(total / len(user.draws), moments(snapshot.factors, user, items).noise_variance)


def _knowing(
    exposure: Exposure, rated: Indices, skipped: Indices, items: Indices
) -> tuple[Doubles, _Belief]:
    """The chance that the user knows each item, and the belief around it.

    Knowing an item is 1 or 0, with its popularity for a mean. Standardised, it is modelled as
    f · z + noise, where z ~ N(0, I) is the user's and f is the direction of the item's embedding.
    """
    root = np.linalg.cholesky(exposure.precision)

    def model(some: Indices) -> tuple[Doubles, Doubles, Doubles]:
        directions = exposure.embeddings[some, : len(root)] @ root
        directions *= SHARED**0.5 / (np.linalg.norm(directions, axis=1, keepdims=True) + 1e-12)
        means = exposure.popularity[some].astype(np.float64).clip(LEAST_CHANCE, 0.99)
        return directions, means, np.sqrt(means * (1 - means))

    asked = np.append(rated, np.setdiff1d(skipped, rated))
    directions, means, spreads = model(asked)
    knew = np.arange(len(asked)) < len(rated)
    surprises = ((knew - means) / spreads).clip(-MOST_SURPRISE, MOST_SURPRISE)
    covariance = np.linalg.inv(np.eye(len(root)) + directions.T @ directions / (1 - SHARED))
    z = covariance @ (surprises @ directions) / (1 - SHARED)

    directions, means, spreads = model(items)
    loadings = directions * spreads[:, None]
    chances = (means + loadings @ z).clip(means / 10, 1)
    return chances, _Belief(loadings @ covariance @ loadings.T, (1 - SHARED) * spreads**2)
