"""The refresh: a user's posterior, by a short Gibbs run from a snapshot and their ratings.

Each stored draw of the item side gets a chain of its own, which draws the user's factors and
then their noise weight. The chains are the rows of one call to the kernel, each under its draw's
prior. Every run uses the same random numbers, so all workers agree, and a change in the answer
comes from the ratings alone.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from posterior.arrays import Doubles, Floats, Indices, SparseRows
from posterior.calibration import Calibration, Moments
from posterior.conditional import draw_rows
from posterior.likelihood import row_scores
from posterior.snapshot import Snapshot

# Passes (discarded, kept). Hidden ordinal values add noise of their own, and mix more slowly.
GAUSSIAN_PASSES, ORDINAL_PASSES = (1, 1), (4, 6)
_SEED = np.random.SeedSequence(0)


@dataclass(frozen=True, slots=True)
class UserPosterior:
    items: Indices  # what the user rated, of the items that the model knows, ascending
    ratings: Floats
    embedding: Floats  # in the exposure model
    coordinates: Floats  # in the mean basis
    draws: Floats  # (draws, width): a vector to go with each stored draw of the items
    noise_variance: float  # on an item of weight 1
    histogram: Doubles  # (1, levels): how often they gave each level
    rated: Moments  # of their scores across the items that they rated, as one entry
    habits: Doubles  # (1, levels)
    doubt: float
    pull: float

    def recalibrated(self, calibration: Calibration) -> UserPosterior:
        habits, doubt, pull = _calibrated(calibration, self.histogram, self.rated)
        return replace(self, habits=habits, doubt=doubt, pull=pull)


@cache
def _noise(passes: int, n_draws: int, dim: int) -> Floats:
    return np.random.default_rng(1).standard_normal((passes, n_draws, dim), np.float32)


def refresh(snapshot: Snapshot, items: Indices, ratings: Floats) -> UserPosterior:
    """`items` are distinct rows of the snapshot, in any order."""
    order = items.argsort()
    items, ratings = items[order], ratings[order]
    factors = snapshot.factors

    embedding = snapshot.exposure.embed(items)
    features = snapshot.user_features.of_user(embedding, len(items))
    prior_means = features[: factors.prior_links.shape[1]] @ factors.prior_links
    means, draws, noise_variance = _run_chains(snapshot, items, ratings, prior_means)
    coordinates = means.ravel() @ factors.projections.reshape(means.size, -1) / len(means)

    histogram = snapshot.scale.histogram(ratings)[None]
    fitted, count = row_scores(coordinates, factors.basis, items), max(len(items), 1)
    centre = fitted.sum() / count
    fitted -= centre
    rated = Moments(*np.array([[centre], [0], [fitted @ fitted / count + noise_variance]], "f"))
    own = _calibrated(snapshot.calibration, histogram, rated)
    return UserPosterior(
        items, ratings, embedding, coordinates, draws, noise_variance, histogram, rated, *own
    )


def _calibrated(
    calibration: Calibration, histogram: Doubles, rated: Moments
) -> tuple[Doubles, float, float]:
    doubt, pull = calibration.doubt(histogram).item(), calibration.pull(histogram).item()
    return calibration.habits(histogram, rated), doubt, pull


def _run_chains(
    snapshot: Snapshot, items: Indices, ratings: Floats, prior_means: Floats
) -> tuple[Floats, Floats, float]:
    """Each chain's average conditional mean and last draw, and the expected noise variance."""
    factors, likelihood = snapshot.factors, snapshot.likelihood
    n_draws, dim, _ = factors.prior_precisions.shape
    design, roots = factors.designs.reshape(-1, prior_means.shape[1]), factors.item_roots.ravel()
    chains = np.arange(n_draws + 1)
    encoded = SparseRows(
        chains * len(items),
        (items * n_draws + chains[:-1, None].astype(np.int32)).ravel(),
        np.tile(likelihood.encode(ratings, snapshot.scale), n_draws),
    )
    discarded, kept = ORDINAL_PASSES if likelihood.ordinal else GAUSSIAN_PASSES
    rng = np.random.Generator(np.random.SFC64(_SEED))
    tau, a = factors.noise_precisions, factors.weight_shape

    draws, means = prior_means.copy(), np.zeros_like(prior_means)
    draws[:, dim] = 1
    weights, variances = tau, 1 / tau
    for step, noise in enumerate(_noise(discarded + kept, n_draws, dim)):
        observed = likelihood.observe(rng, encoded, draws, design, roots, weights)
        draws, centres, squared_errors = draw_rows(
            observed, design, roots, weights, prior_means, factors.precisions, noise
        )
        if step >= discarded:
            means += centres / kept
        if a is not None:
            shape, rate = a + len(items) / 2, a + tau * squared_errors / 2
            weights = tau * rng.standard_gamma(shape, n_draws, np.float32) / rate
            variances = rate / (shape - 1) / tau
    return means, draws, float(variances.sum()) / n_draws
