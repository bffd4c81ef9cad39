"""What to ask a user to rate next.

A question is worth the chance that the user can answer it, times the variance that the answer
would remove from the scores of the items that they are likely to meet. With K the covariance of
the user's scores, w the exposure and σ² the noise variance, item i is worth

    w_i Σ_k w_k K_ki² / (K_ii + σ_i²).

Questions are chosen one by one. After each, K shrinks by what its answer is expected to teach, so
the next one asks about something else.
"""

import numpy as np

from posterior.arrays import Doubles, Indices, Longs
from posterior.predictive import moments
from posterior.refresh import UserPosterior
from posterior.selection import strongest
from posterior.snapshot import Snapshot
from posterior.spread import factor_covariance, item_factors

SHORTLIST = 200  # beyond n, by exposure


def questions(
    snapshot: Snapshot, user: UserPosterior, items: Indices, n: int
) -> tuple[Longs, Doubles]:
    """The positions in `items` of the best `n` questions, in order, and their worth."""
    exposure = snapshot.exposure.of(user.embedding, items)
    shortlist = strongest(exposure, n + SHORTLIST)
    known = np.minimum(exposure[shortlist], 1).astype(np.float64)
    covariance = _score_covariance(snapshot, user, items[shortlist])
    noise = moments(snapshot.factors, user, items[shortlist]).noise_variance

    chosen: list[int] = []
    worths = []
    for _ in range(min(n, len(shortlist))):
        gains = known / (covariance.diagonal() + noise)
        worth = gains * (known @ covariance**2) / known.sum()
        worth[chosen] = -np.inf
        best = int(worth.argmax())
        chosen.append(best)
        worths.append(worth[best])
        covariance -= gains[best] * np.outer(covariance[best], covariance[best])
    return shortlist[chosen], np.array(worths)


def _score_covariance(snapshot: Snapshot, user: UserPosterior, items: Indices) -> Doubles:
    """(items, items): the part that comes from the user's factors, which answers can remove."""
    total = np.zeros((len(items), len(items)))
    for draw in range(len(user.draws)):
        factors = item_factors(snapshot.factors, items, draw)
        total += factors @ factor_covariance(snapshot.factors, user, draw) @ factors.T
    return total / len(user.draws)
