"""Scoring a model that cannot be served: it predicts a number for a known user and item."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from posterior.arrays import Floats, Indices
from posterior.likelihood import Likelihood
from posterior.predictive import Predictions
from training.baselines import gaussian_predictions
from training.item_gaussians import LEAST_NOISE, UNTUNED_NOISE, encoded
from training.learner import Progress
from training.ratings import Ratings
from training.splits import hold_out


class Tuning(NamedTuple):
    kept: Ratings
    held_out: Ratings


class Regression(NamedTuple):
    # Of user and item numbers. The number after the last stands for one that training never saw.
    predict: Callable[[Indices, Indices], Floats]
    held_out_error: float | None  # the mean square
    settings: dict[str, Any]


class Regressor(Protocol):
    def __call__(self, ratings: Ratings, tuning: Tuning | None, progress: Progress) -> Regression:
        """Choose settings on `tuning`, if there is any, and then fit all the ratings."""


def fit_and_predict(
    regressor: Regressor,
    known: Ratings,
    test: Ratings,
    seed: int,
    liked_from: float,
    progress: Progress,
) -> tuple[Predictions, dict[str, Any]]:
    """It holds out the ratings that the servable models do. Its error there is its spread."""
    likelihood = Likelihood.fit(known.values, known.scale, ordinal=False)
    ratings = encoded(known, likelihood)
    tuning = Tuning(*parts) if (parts := hold_out(ratings, seed)) else None
    predict, error, settings = regressor(ratings, tuning, progress)
    users = _numbers(known.user_ids, test.user_ids)[test.users]
    items = _numbers(known.item_ids, test.item_ids)[test.items]
    means = likelihood.centre + likelihood.spread * predict(users, items).astype(float)
    noise = likelihood.spread**2 * (UNTUNED_NOISE if error is None else error + LEAST_NOISE)
    return gaussian_predictions(means, 0 * means, noise, known.scale, liked_from), settings


def _numbers(known_ids: Sequence[str], ids: Sequence[str]) -> Indices:
    numbers = {name: number for number, name in enumerate(known_ids)}
    return np.array([numbers.get(name, len(numbers)) for name in ids], np.int32)
