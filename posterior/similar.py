"""Similar items: those that the same people choose, and judge alike.

The similarity is the mean of two cosines. One is between exposure embeddings. The other is the
correlation, across users, of the items' scores, each less the user's score for an average item.
An item with few ratings has short vectors that point anywhere, so both cosines are damped:

    a · b / √((|a|² + c) (|b|² + c)),    c a share of a typical item's |a|².
"""

import numpy as np

from posterior.arrays import Doubles, Floats, Indices, Longs
from posterior.factors import Factors
from posterior.selection import strongest
from posterior.snapshot import Snapshot

DAMPING = 0.1


class Similarity:
    """Keeps two numbers for each item beside the snapshot. Safe across threads."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._embeddings, self._basis = snapshot.exposure.embeddings, snapshot.factors.basis
        shares = snapshot.exposure.popularity / snapshot.exposure.popularity.sum()
        self._average, self._tastes = shares @ self._basis, _taste_covariance(snapshot.factors)
        centred = self._basis - self._average
        self._chosen_scales = _scales(self._embeddings, self._embeddings, shares)
        self._judged_scales = _scales(centred, centred @ self._tastes, shares)

    def nearest(self, item: int, items: Indices, n: int) -> tuple[Longs, Doubles]:
        """The positions in `items` of the `n` most like `item`, in order, and their scores."""
        taste = self._tastes @ (self._basis[item] - self._average) * self._judged_scales[item]
        judged = (self._basis @ taste - self._average @ taste) * self._judged_scales
        chosen = self._embeddings @ (self._embeddings[item] * self._chosen_scales[item])
        values = (chosen * self._chosen_scales + judged)[items] / 2
        order = strongest(values, n)
        return order, values[order].astype(np.float64)


def _taste_covariance(factors: Factors) -> Floats:
    """Of users' coordinates in the mean basis: the prior's own, plus what comes from the features,
    taken as independent and of unit variance."""
    dim = factors.prior_precisions.shape[1]
    own = np.linalg.inv(np.linalg.cholesky(factors.prior_precisions)) @ factors.projections[:, :dim]
    linked = factors.prior_links[:, 1:] @ factors.projections
    root = np.concatenate([*own, *linked])
    covariance: Floats = root.T @ root / len(own)
    return covariance


def _scales(left: Floats, right: Floats, shares: Floats) -> Floats:
    squares = np.einsum("ij,ij->i", left, right).clip(0)
    scales: Floats = 1 / np.sqrt(squares + DAMPING * (shares @ squares) + np.float32(1e-20))
    return scales
