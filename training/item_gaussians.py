"""What PMF and VABMF share: standardised ratings go in, and a Gaussian for each item comes out."""

from dataclasses import replace

import numpy as np

from posterior.arrays import Doubles, Floats
from posterior.conditional import aligned_zeros, padded, width_for
from posterior.factors import Factors
from posterior.likelihood import Likelihood
from training.basis import orthonormal
from training.learner import DRAWS, Stage
from training.ratings import Ratings

UNTUNED_NOISE = 0.7  # the noise variance, where there are too few ratings to hold any out
LEAST_NOISE = 1e-3  # added to a measured one, which equal ratings would make zero


def standardised(
    stage: Stage, likelihood: Likelihood | None
) -> tuple[Likelihood, Ratings, Ratings | None]:
    """The earlier stage's likelihood or else a new one, and this stage's ratings as it has them."""
    ratings, held_out = stage.ratings, stage.held_out
    likelihood = likelihood or Likelihood.fit(ratings.values, ratings.scale, ordinal=False)
    return likelihood, encoded(ratings, likelihood), held_out and encoded(held_out, likelihood)


def encoded(ratings: Ratings, likelihood: Likelihood) -> Ratings:
    return replace(ratings, values=likelihood.encode(ratings.values, ratings.scale))


def as_factors(
    means: Floats, spreads: Floats, user_precisions: Doubles, noise_precision: float, seed: int
) -> Factors:
    """means, spreads: (items + 1, rank + 1), of each item's factors and then its bias.
    user_precisions: (rank + 1,), of the zero-mean prior on a user's factors and bias.

    Draws come in mirrored pairs. Nothing rotates between them, so every one is projected as the
    mean is, and a prediction is the user's mean · the item's mean with no Monte Carlo error.
    """
    n_items, dim = means.shape
    width, rng = width_for(dim), np.random.default_rng(seed)

    def design(items: Floats) -> Floats:
        return padded(np.insert(items, dim - 1, 1, axis=1), width)

    designs = aligned_zeros(n_items, DRAWS, width)
    for draw in range(0, DRAWS, 2):
        deviations = spreads * rng.standard_normal(means.shape, np.float32)
        designs[:, draw] = design(means + deviations)
        designs[:, draw + 1] = design(means - deviations)
    basis = orthonormal(mean_design := design(means))

    def for_each_draw(array: Doubles) -> Floats:
        return np.repeat(array[None].astype(np.float32), DRAWS, axis=0)

    return Factors(
        designs=designs,
        item_roots=np.ones((n_items, DRAWS), np.float32),
        item_noise=np.ones(n_items, np.float32),
        noise_precisions=np.full(DRAWS, noise_precision, np.float32),
        weight_shape=None,
        prior_links=aligned_zeros(DRAWS, 1, width),
        prior_precisions=for_each_draw(np.diag(user_precisions)),
        basis=basis,
        projections=for_each_draw(mean_design.T @ basis),
        rater_shifts=np.zeros(n_items, np.float32),
    )
