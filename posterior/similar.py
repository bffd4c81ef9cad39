"""Similar items: those that the same people choose, and judge alike."""

import numpy as np

from posterior.arrays import Doubles, Floats, Indices, Longs
from posterior.snapshot import Snapshot

TASTE_SHARE = 0.5


def similar(snapshot: Snapshot, item: int, items: Indices, n: int) -> tuple[Longs, Doubles]:
    """The positions in `items` of the `n` nearest to `item`, in order, and their similarities."""
    chosen = _cosines(snapshot.exposure.embeddings, item)
    judged = _cosines(_tastes(snapshot), item)
    values = ((1 - TASTE_SHARE) * chosen + TASTE_SHARE * judged)[items]
    order = np.argsort(-values, kind="stable")[:n]
    return order, values[order].astype(np.float64)


def _tastes(snapshot: Snapshot) -> Floats:
    """A vector for each item. The dot product of two is the covariance, across users, of their
    scores, each less the user's score for an average item."""
    factors, popularity = snapshot.factors, snapshot.exposure.popularity
    dim = factors.prior_precisions.shape[1]
    own = np.linalg.inv(np.linalg.cholesky(factors.prior_precisions)) @ factors.projections[:, :dim]
    linked = factors.prior_links[:, 1:] @ factors.projections  # the features are standardised
    _, root = np.linalg.qr(np.concatenate([*own, *linked]) / len(own) ** 0.5)
    tastes: Floats = (factors.basis - popularity @ factors.basis / popularity.sum()) @ root.T
    return tastes


def _cosines(vectors: Floats, row: int) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + np.float32(1e-12)
    cosines: Floats = vectors @ vectors[row] / (lengths * lengths[row])
    return cosines
